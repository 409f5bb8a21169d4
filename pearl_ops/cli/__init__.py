"""The ``pearl-ops`` command. Each subcommand passes its options to the function of the same name."""

import sys
import warnings

import click

from pearl_ops import __version__
from pearl_ops.cli import assurance, demo, quality, steps, training
from pearl_ops.errors import PearlOpsError, PearlOpsWarning


@click.group(
    commands=[*steps.COMMANDS, *assurance.COMMANDS, *quality.COMMANDS, *training.COMMANDS, demo.demo],
    context_settings={"show_default": True},
)
@click.version_option(__version__)
def cli() -> None:
    """Find out which people your detector misses."""


def main() -> None:
    warnings.simplefilter("ignore", PearlOpsWarning)  # each command prints them with its result
    try:
        cli()
    except PearlOpsError as error:
        sys.exit(f"Error: {error}")
