"""Commands for the main job."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

import pearl_ops as po
from pearl_ops.cli import options as shared
from pearl_ops.core import defaults

partial = click.option(
    "--partial", is_flag=True, help="The detector saw only the videos and splits that its results mention."
)


@click.command("import")
@click.argument("path")
@shared.importing
@click.option("--images", help="The folder of images, if they are not with the annotations.")
@click.option("--mapping", help="A table that translates attribute labels to the ontology.")
@shared.class_names
@click.option(
    "--class-id", type=int, multiple=True, callback=shared.or_none, help="For masks: a value of people. Repeatable."
)
@click.option(
    "--ignore-id", type=int, multiple=True, callback=shared.or_none, help="For masks: a value to ignore. Repeatable."
)
@click.option("--min-pixels", default=50, help="For masks: smaller areas become ignore regions.")
@shared.overwrite
def import_dataset(**options: Any) -> None:
    """Import a folder or an annotation file."""
    po.import_dataset(**options)


@click.command("import-predictions")
@shared.on_dataset
@click.argument("path")
@click.option("--field", default=defaults.PRED_FIELD)
@click.option("--format", help="coco, yolo, kitti, bdd, mot, mmdet, ultralytics or csv. By default it is recognised.")
@shared.class_names
@click.option("--image-ids", type=click.Choice(["id", "stem"]), help="What the numbers that name images are.")
@click.option("--first-frame", type=click.IntRange(0, 1), help="The number of a video's first frame in the results.")
@partial
@shared.skip_bad
@shared.overwrite
def import_predictions(**options: Any) -> None:
    """Import a detector's saved output."""
    po.import_predictions(shared.samples_of(options), **options)


@click.command()
@shared.on_dataset
@click.option("--field", default=defaults.PRED_FIELD)
@click.option("--model", default=defaults.DETECTOR, help="A Hugging Face object detector.")
@click.option("--min-confidence", default=0.05, help="Store predictions down to this confidence.")
@shared.device
@shared.overwrite
def detect(**options: Any) -> None:
    """Run a detector."""
    click.echo(po.detect(shared.samples_of(options), **options))


@click.command()
@shared.on_dataset
@click.option("--field", default=defaults.GT_FIELD)
@click.option("--min-area", default=0.0, help="In square pixels.")
@click.option("--min-height", default=0.0, help="In pixels.")
@click.option("--single-person", is_flag=True, help="Only people whom nobody overlaps.")
@shared.person_labels
@click.option("--export", "out_dir", help="Save the crops in this new folder.")
def pedestrians(out_dir: str | None, **options: Any) -> None:
    """Count the people that pass some filters, and export their crops."""
    patches = po.pedestrians(shared.samples_of(options), **options)
    click.echo(f"{len(patches):,} people.")
    if out_dir and len(patches):
        saved = po.export_crops(patches, out_dir, options["field"], person_labels=options["person_labels"])
        click.echo(f"Saved {len(saved):,} of their {len(patches):,} crops in {out_dir}.")


@click.command()
@shared.on_dataset
@shared.people_field
@shared.ontology
@shared.model
@shared.scoring
@click.option("--dimension", "dimensions", multiple=True, callback=shared.or_none, help="Tag only this. Repeatable.")
@click.option("--calibration", help="A file from the calibrate command.")
@click.option("--abstain/--no-abstain", default=True, help='Give "not observable" under a dimension\'s limits.')
@shared.person_labels
@shared.prefix
@shared.overwrite
@shared.device
@click.option("--precision", default="auto", type=click.Choice(defaults.PRECISIONS))
@click.option("--batch-size", default=32)
@click.option("--ray-address", help="Tag on this Ray cluster. auto finds one that runs on this machine.")
def tag(**options: Any) -> None:
    """Tag each person."""
    click.echo(po.tag(shared.with_people(options), **options))


@click.command("find-weaknesses")
@shared.on_dataset
@shared.matching
@click.option("--error", default="missed", help="missed, false_positive, localization, or a column of your own.")
@click.option("--error-below", type=float, help="The column's values under this are errors.")
@click.option("--error-above", type=float, help="The column's values over this are errors.")
@click.option("--adjust-for", multiple=True, callback=shared.or_none, help="A covariate, in place of the usual ones.")
@shared.searching
@shared.report_paths
def find_weaknesses(paths: Sequence[str], crops: bool, **options: Any) -> None:
    """Search for the kinds of people that the detector misses."""
    _report(paths, crops, lambda: po.find_weaknesses(shared.samples_of(options), **options))


@click.command()
@click.argument("dataset")
@shared.report_key
@shared.report_paths
def report(paths: Sequence[str], crops: bool, **options: Any) -> None:
    """Print or save a stored report."""
    _report(paths, crops, lambda: po.load_report(shared.samples_of(options), **options))


@click.command()
@click.argument("source", metavar="FOLDER")
@shared.report_paths
@click.option("--predictions", help="A detector's saved output, in place of running one.")
@shared.class_names
@partial
@click.option("--detector", help=f"A Hugging Face object detector.  [default: {defaults.DETECTOR}]")
@shared.pred_field
@shared.ontology
@shared.model
@shared.iou
@shared.confidence
@shared.person_labels
@shared.importing
@shared.device
def audit(paths: Sequence[str], crops: bool, **options: Any) -> None:
    """Import, detect, tag and report, without the App."""
    _report(paths, crops, lambda: po.audit(**options))


@click.command("miss-rate")
@shared.on_dataset
@shared.pred_field
@shared.gt_field
@click.option(
    "--subset", "subsets", multiple=True, help="reasonable, small, heavy or all. By default each that has people."
)
@shared.iou
@shared.person_labels
@click.option("--figure", help="Draw the curves into this .png, .svg or .pdf.")
def miss_rate(**options: Any) -> None:
    """Print the log-average miss rate of the standard subsets."""
    from pearl_ops.workflows.findings.miss_rate import summarise_miss_rates

    click.echo(summarise_miss_rates(shared.samples_of(options), **options))


def _report(paths: Sequence[str], crops: bool, make: Callable[[], Any]) -> None:
    from pearl_ops.report.export import check_report_path

    for path in paths:
        check_report_path(Path(path))
    made = make()
    click.echo(made)
    for path in paths:
        click.echo(f"Saved {made.save(path, crops=crops)}.")


COMMANDS = [import_dataset, import_predictions, detect, pedestrians, tag, find_weaknesses, report, audit, miss_rate]
