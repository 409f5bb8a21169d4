"""The ``pearl-ops`` command. Each subcommand passes its options to the function of the same name."""

import sys
import warnings

import click
from pymongo.errors import PyMongoError

from pearl_ops import __version__
from pearl_ops.cli import demo, findings, ingest, maintenance, mining, signoff, suspects, tags
from pearl_ops.cli.wording import Commands
from pearl_ops.core.errors import PearlOpsError, PearlOpsWarning, one_line

GROUPS = ingest, tags, findings, suspects, signoff, mining, maintenance


@click.group(
    cls=Commands,
    commands=[
        *(command for group in GROUPS for command in group.COMMANDS),
        demo.demo,
    ],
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
    except PyMongoError as error:
        cause = one_line(error).split(", Timeout:")[0].split(", full error:")[0]
        sys.exit(f"Error: The database failed ({cause}); see that it runs and has disk space, then run this again.")
