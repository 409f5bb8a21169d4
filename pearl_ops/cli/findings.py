"""Commands that find and show what a detector misses."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

import pearl_ops as po
from pearl_ops.cli.derived import step

report_paths = click.option("--report", "paths", multiple=True, help="Save as .json, .csv or .html. Repeatable.")
report_crops = click.option("--crops/--no-crops", default=True, help="Put example crops in an HTML report.")


@step("audit")
@report_paths
@report_crops
def audit(**options: Any) -> None:
    """Import, detect, tag and report, without the App."""
    _report(po.audit, **options)


@step("find-weaknesses")
@report_paths
@report_crops
def find_weaknesses(**options: Any) -> None:
    """Search for the kinds of people, or other objects, that the detector misses."""
    _report(po.find_weaknesses, **options)


@step("report", "load_report")
@report_paths
@report_crops
def report(**options: Any) -> None:
    """Print or save a stored report."""
    _report(po.load_report, **options)


@step("explore")
def explore(**options: Any) -> None:
    """Print a report's miss rate along dimensions, or for a slice or a phrase of your own."""
    click.echo(po.explore(**options))


@step("make-dimension")
def make_dimension(**options: Any) -> None:
    """Tag everyone yes or no for a phrase, such as one that was discovered."""
    click.echo(po.make_dimension(**options))


@step("coverage")
@click.option("--table", nargs=2, help="Also print the counts of these two dimensions.")
def coverage(table: tuple[str, str] | None, **options: Any) -> None:
    """List the values and pairs of values that are too rare to judge."""
    counted = po.coverage(**options)
    click.echo(counted)
    if table:
        click.echo(counted.table(*table).to_string(float_format="{:.0f}".format, na_rep=""))


@step("miss-rate", "workflows.findings.miss_rate:summarise_miss_rates")
def miss_rate(**options: Any) -> None:
    """Print the log-average miss rate of the standard subsets."""
    from pearl_ops.workflows.findings.miss_rate import summarise_miss_rates

    click.echo(summarise_miss_rates(**options))


def _report(make: Callable, paths: Sequence[str], crops: bool, **options: Any) -> None:
    from pearl_ops.report.export import check_report_path

    for path in paths:
        check_report_path(Path(path))
    made = make(**options)
    click.echo(made)
    for path in paths:
        click.echo(f"Saved {made.save(path, crops=crops)}.")


COMMANDS = [audit, find_weaknesses, report, explore, make_dimension, coverage, miss_rate]
