"""Commands that put a finding to the test."""

import sys
from pathlib import Path
from typing import Any

import click

import pearl_ops as po
from pearl_ops.cli.derived import step


@step("review")
@click.option("--export", type=click.Path(path_type=Path), help="Write the next crops and answers.csv in this folder.")
@click.option("--answers", type=click.Path(path_type=Path), help="Store the values of a filled-in answers.csv.")
def review(export: Path | None, answers: Path | None, which: str = "", **options: Any) -> None:
    """Confirm a slice by reviewing a sample of tags."""
    from pearl_ops.workflows.signoff.review_files import export_page, import_answers

    started = po.review(which=int(which) if which.isdecimal() else which or None, **options)
    if answers:
        import_answers(started, answers)
    click.echo(started)
    if export:
        path = export_page(started, export, min(started.result().more_needed, started.budget) or started.budget)
        click.echo(f"Look at the crops in {export}, fill in {path}, and pass it to --answers.")
        for asked in started.asked:
            click.echo(f"{asked.name}: {', '.join(asked.choices)}")


@step("compare-detectors")
def compare_detectors(**options: Any) -> None:
    """Find the slices that got worse, and better, since a baseline."""
    click.echo(po.compare_detectors(**options))


@step("check")
def check(**options: Any) -> None:
    """Check a YAML file of requirements. Exits with 0 if all are met, 3 if one is violated, 4 for too little data."""
    result = po.check(**options)
    click.echo(result)
    sys.exit(result.exit_code)


@step("verify-fix", "workflows.fixing.verifying:verify_stored")
def verify_fix(**options: Any) -> None:
    """Give each slice of a report a verdict under a retrained detector, and name what got worse."""
    from pearl_ops.workflows.fixing.verifying import verify_stored

    click.echo(verify_stored(**options))


COMMANDS = [review, compare_detectors, check, verify_fix]
