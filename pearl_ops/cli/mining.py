"""The command that picks training images for a weak slice."""

from typing import Any

import click

from pearl_ops.cli.derived import step


@step("mine", "workflows.fixing.command:mine_stored")
def mine(**options: Any) -> None:
    """Pick varied training images that hold a weak slice, and export them."""
    from pearl_ops.workflows.fixing.command import mine_stored

    click.echo(mine_stored(**options))


COMMANDS = [mine]
