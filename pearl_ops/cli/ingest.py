"""Commands that bring in datasets and predictions."""

from typing import Any

import click

import pearl_ops as po
from pearl_ops.cli.derived import step


@step("import", "import_dataset")
def import_dataset(**options: Any) -> None:
    """Import a folder or an annotation file."""
    po.import_dataset(**options)


@step("import-predictions")
def import_predictions(**options: Any) -> None:
    """Import a detector's saved output."""
    po.import_predictions(**options)


@step("detect")
def detect(**options: Any) -> None:
    """Run a detector."""
    click.echo(po.detect(**options))


@step("pedestrians", "workflows.ingest.patches:patch_out")
def pedestrians(**options: Any) -> None:
    """Count the people, or other objects, that pass some filters, and export their crops."""
    from pearl_ops.workflows.ingest.patches import patch_out

    click.echo(patch_out(**options))


COMMANDS = [import_dataset, import_predictions, detect, pedestrians]
