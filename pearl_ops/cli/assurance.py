"""Commands that put a finding to the test."""

import sys
from pathlib import Path
from typing import Any

import click

import pearl_ops as po
from pearl_ops.cli import options as shared
from pearl_ops.core import defaults


@click.command()
@click.argument("dataset")
@click.option("--slice", "which", help="Its rank in the report, or its conditions. By default the first with a tag.")
@shared.report_key
@click.option("--budget", default=defaults.REVIEW_BUDGET, help="Try a verdict after each this many people.")
@click.option("--export", type=click.Path(path_type=Path), help="Write the next crops and answers.csv in this folder.")
@click.option("--answers", type=click.Path(path_type=Path), help="Store the values of a filled-in answers.csv.")
def review(which: str | None, export: Path | None, answers: Path | None, **options: Any) -> None:
    """Confirm a slice by reviewing a sample of tags."""
    from pearl_ops.workflows.signoff.review_files import export_page, import_answers

    started = po.review(shared.samples_of(options), int(which) if which and which.isdecimal() else which, **options)
    if answers:
        import_answers(started, answers)
    click.echo(started)
    if export:
        path = export_page(started, export, min(started.result().more_needed, started.budget) or started.budget)
        click.echo(f"Look at the crops in {export}, fill in {path}, and pass it to --answers.")
        for asked in started.asked:
            click.echo(f"{asked.name}: {', '.join(asked.choices)}")


@click.command()
@shared.on_dataset
@shared.people_field
@click.option(
    "--require", "required", multiple=True, callback=shared.or_none, help="Such as 'age = child'. Repeatable."
)
@shared.min_size
@click.option("--table", nargs=2, help="Also print the counts of these two dimensions.")
def coverage(table: tuple[str, str] | None, **options: Any) -> None:
    """List the values and pairs of values that are too rare to judge."""
    counted = po.coverage(shared.samples_of(options), **options)
    click.echo(counted)
    if table:
        click.echo(counted.table(*table).to_string(float_format="{:.0f}".format, na_rep=""))


@click.command()
@click.argument("dataset")
@click.option("--by", multiple=True, help="A dimension. Give it twice for pairs.")
@click.option("--where", help="Such as 'age = child and height < 50'.")
@click.option("--iou", type=float, help="In place of the report's.")
@click.option("--confidence", type=float, help="In place of the report's.")
@shared.report_key
def explore(**options: Any) -> None:
    """Print a report's miss rate along dimensions, or for a slice of your own."""
    click.echo(po.explore(shared.samples_of(options), **options))


@click.command("compare-detectors")
@shared.on_dataset
@click.argument("baseline_field")
@shared.matching
@click.option("--baseline-confidence", type=float, help="By default --confidence.")
@shared.searching
def compare_detectors(**options: Any) -> None:
    """Find the slices that got worse, and better, since a baseline."""
    click.echo(po.compare_detectors(shared.samples_of(options), **options))


@click.command()
@shared.on_dataset
@click.argument("requirements")
@shared.matching
def check(**options: Any) -> None:
    """Check a YAML file of requirements. Exits with 0 if all are met, 3 if one is violated, 4 for too little data."""
    result = po.check(shared.samples_of(options), **options)
    click.echo(result)
    sys.exit(result.exit_code)


COMMANDS = [review, coverage, explore, compare_detectors, check]
