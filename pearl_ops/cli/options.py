"""Arguments and options that several commands share."""

from collections.abc import Callable
from typing import Any

import click

from pearl_ops.core import defaults


def stacked(*decorators: Callable) -> Callable:
    def apply(function: Callable) -> Callable:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def or_none(_context: object, _parameter: object, values: tuple[str, ...]) -> list[str] | None:
    return list(values) or None


def comma_list(_context: object, _parameter: object, text: str | None) -> list[str] | None:
    return [part.strip() for part in text.split(",")] if text else None


def pairs(_context: object, _parameter: object, values: tuple[str, ...]) -> dict[str, str]:
    if wrong := [value for value in values if "=" not in value]:
        raise click.BadParameter(f"{wrong[0]!r} is not DIMENSION=FIELD")
    return dict(value.split("=", 1) for value in values)


def samples_of(options: dict[str, Any]) -> Any:
    """Take the options of ``on_dataset`` out of ``options``, and give the collection that they name."""
    from pearl_ops.store.scope import load_samples

    return load_samples(options.pop("dataset"), options.pop("split", None), options.pop("view", None))


on_dataset = stacked(
    click.argument("dataset"),
    click.option("--split", help="Use only the images with this tag."),
    click.option("--view", help="Use only this saved view."),
)
gt_field = click.option("--gt-field", default=defaults.GT_FIELD, help="The field of people's boxes.")
pred_field = click.option("--pred-field", default=defaults.PRED_FIELD, help="The field of the detector's boxes.")
people_field = click.option(
    "--field", help="The field of boxes. By default ground_truth, or else each image is a person."
)
person_labels = click.option(
    "--person-label", "person_labels", multiple=True, callback=or_none, help="A label that means a person. Repeatable."
)
iou = click.option("--iou", default=defaults.IOU, help="The overlap that a hit needs.")
confidence = click.option("--confidence", default=defaults.CONFIDENCE, help="The confidence that a hit needs.")
device = click.option("--device", help="Such as cpu or cuda:1. By default the GPU, if there is one.")
overwrite = click.option("--overwrite", is_flag=True, help="Replace what is there.")
skip_bad = click.option("--skip-bad", is_flag=True, help="List bad records and go on.")
class_names = click.option(
    "--class-names", callback=comma_list, help="Names for class ids from 0, with commas between."
)
ontology = click.option("--ontology", help="A preset or a YAML file. By default a checkpoint's own, or pedestrian.")
model = click.option("--model", default=defaults.TAGGER, help="The tagger: a hub name, a folder or a checkpoint.")
scoring = click.option("--scoring", default=defaults.SCORING, type=click.Choice(defaults.SCORINGS))
prefix = click.option("--prefix", default=defaults.TAG_PREFIX, help="What the tags' fields start with.")
truth = click.option("--truth", multiple=True, callback=pairs, help="DIMENSION=FIELD, for labels of your own.")
report_paths = stacked(
    click.option("--report", "paths", multiple=True, help="Save as .json, .csv or .html. Repeatable."),
    click.option("--crops/--no-crops", default=True, help="Put example crops in an HTML report."),
)
report_key = click.option("--key", help="The report. By default the newest.")
min_size = click.option("--min-size", default=defaults.MIN_SIZE, help="The fewest people in a slice.")
matching = stacked(
    pred_field,
    gt_field,
    iou,
    confidence,
    person_labels,
    click.option("--group-by", help="An attribute whose people are not independent."),
)
searching = stacked(
    click.option("--exclude", multiple=True, help="Leave a column out of the search. Repeatable."),
    click.option("--depth", default=3, help="The most conditions in a slice."),
    min_size,
    click.option("--alpha", default=0.05, help="The accepted chance of any false report."),
    click.option("--key", help="The name to store it under."),
)
importing = stacked(
    click.option("--format", help="By default the layout is recognised."),
    click.option("--name", help="The dataset's name. By default the folder's."),
    click.option("--max-samples", type=int, help="Use a seeded random choice of this many images."),
    skip_bad,
)


def with_people(options: dict[str, Any]) -> Any:
    """As ``samples_of``, and settle ``--field``."""
    samples = samples_of(options)
    if options["field"] is None and samples.has_field(defaults.GT_FIELD):
        options["field"] = defaults.GT_FIELD
    return samples
