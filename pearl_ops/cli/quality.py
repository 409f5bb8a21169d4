"""Commands about labels and the quality of tags."""

from pathlib import Path
from typing import Any

import click

import pearl_ops as po
from pearl_ops.cli import options as shared

assume_held_out = click.option(
    "--assume-held-out",
    is_flag=True,
    help="An older checkpoint or calibration, which kept no record of its crops, saw none of these people.",
)


def echo_accuracies(table: Any) -> None:
    click.echo(table.to_string(float_format="{:.3f}".format))
    if note := table.attrs.get("note"):
        click.echo(note)


@click.command("label-distribution")
@shared.on_dataset
@click.option("--figure", help="Draw the counts into this .png, .svg or .pdf.")
def label_distribution(**options: Any) -> None:
    """Count each category's labels."""
    for name, counts in po.label_distribution(shared.samples_of(options), **options).items():
        click.echo(f"{name}: " + ", ".join(f"{value} {count:,}" for value, count in counts.items()))


@click.command("evaluate-tags")
@shared.on_dataset
@shared.people_field
@shared.truth
@shared.prefix
@click.option("--min-class-size", default=1, help="Leave smaller classes out of balanced accuracy and mA.")
@assume_held_out
def evaluate_tags(**options: Any) -> None:
    """Score tags against labels."""
    scores = po.evaluate_tags(shared.with_people(options), **options)
    for name, item in scores.dimensions.items():
        left_out = "".join(f"; {count:,} {reason}" for reason, count in item.left_out.items())
        click.echo(f"{name} ({item.scored:,} scored{left_out})\n{item.by_class().to_string()}\n")
    click.echo(scores)


@click.command("diagnose-tags")
@shared.on_dataset
@shared.people_field
@shared.truth
@shared.prefix
@shared.device
@click.option("--figures", help="Save the figures in this folder.")
@assume_held_out
def diagnose_tags(figures: str | None, **options: Any) -> None:
    """Tell poor prompts from what the model cannot see."""
    diagnosis = po.diagnose_tags(shared.with_people(options), **options)
    click.echo(diagnosis)
    if figures:
        click.echo(f"Saved {len(diagnosis.save_figures(figures))} figures in {figures}.")


@click.command()
@shared.on_dataset
@shared.people_field
@shared.ontology
@shared.model
@shared.scoring
@shared.truth
@shared.device
@click.option("--out", required=True, help="The JSON file to write, for tag --calibration.")
@assume_held_out
def calibrate(out: str, **options: Any) -> None:
    """Make the confidences true to labelled crops."""
    calibration = po.calibrate(shared.with_people(options), **options)
    calibration.save(out)
    click.echo(calibration)


@click.command("compare-scoring")
@shared.on_dataset
@shared.people_field
@shared.ontology
@shared.model
@shared.truth
@shared.device
@click.option("--min-class-size", default=10, help="Leave smaller classes out of balanced accuracy.")
@assume_held_out
def compare_scoring(**options: Any) -> None:
    """Compare the naive, linear, non-linear and region rules on labelled crops."""
    echo_accuracies(po.compare_scoring(shared.with_people(options), **options))


@click.command("inspect-crop")
@shared.on_dataset
@click.argument("crop_id")
@shared.people_field
@shared.ontology
@click.option("--model", "models", multiple=True, callback=shared.or_none, help="Repeatable. Default: the tags' own.")
@click.option("--caption", "captions", multiple=True, help="Free text to score. Repeatable.")
@shared.device
@click.option("--figure", help="Draw the bars into this .png, .svg or .pdf.")
def inspect_crop(figure: str | None, **options: Any) -> None:
    """Print one crop's probabilities, with several models side by side."""
    tables = po.inspect_crop(shared.with_people(options), **options)
    for name, table in tables.items():
        click.echo(f"{name}\n{table.to_string(float_format='{:.3f}'.format)}\n")
    if figure:
        from pearl_ops.report.figures import save_inspection

        save_inspection(tables, Path(figure).expanduser())


COMMANDS = [label_distribution, evaluate_tags, diagnose_tags, calibrate, compare_scoring, inspect_crop]
