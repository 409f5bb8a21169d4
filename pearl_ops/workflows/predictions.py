"""Put a detector's saved output on a dataset."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import fiftyone as fo
from fiftyone.core.collections import SampleCollection

from pearl_ops import defaults
from pearl_ops.arguments import absolute
from pearl_ops.errors import PearlOpsError, some
from pearl_ops.readers.pairing import KnownImage, covered_images, pair_images
from pearl_ops.readers.paths import SPLIT_WORDS
from pearl_ops.readers.predictions import read_predictions
from pearl_ops.readers.records import Box, ReadLog
from pearl_ops.readers.source import Source
from pearl_ops.workflows import runs
from pearl_ops.workflows.boxes import read_frames
from pearl_ops.workflows.fields import declare, own_fields
from pearl_ops.workflows.importing import ClassNames, by_id, import_settings
from pearl_ops.workflows.scope import Scope
from pearl_ops.workflows.storage import write_samples

STEP = "predictions"
OVERWRITE = "choose another field, or replace it (overwrite=True, --overwrite)"


@dataclass(frozen=True)
class PredictionsResult:
    field: str
    boxes: int
    images: int
    unmatched: list[str]
    """The file's image names or ids that the dataset does not have, or images that could not be read."""
    notes: list[str]

    def __str__(self) -> str:
        return "\n".join([f"Put {self.boxes:,} predictions on {self.images:,} images in {self.field!r}.", *self.notes])


def import_predictions(
    samples: SampleCollection,
    path: str | Path,
    field: str = defaults.PRED_FIELD,
    *,
    format: str | None = None,
    class_names: ClassNames = None,
    skip_bad: bool = False,
    overwrite: bool = False,
) -> PredictionsResult:
    """Import COCO results, YOLO, KITTI or MOT text, BDD JSON or a table of boxes, from a file or a folder.

    Args:
        class_names: the detector's class names, in order or by id, if they are not the dataset's.
        overwrite: replace predictions that came from somewhere else.
    """
    scope, source = Scope.of(samples), Source(absolute(path), ReadLog(skip_bad=skip_bad))
    format, found = read_predictions(source, format)
    frames, log = read_frames(scope.images), source.log
    if frames.empty:
        raise PearlOpsError(f"There are no images in this view of {scope.dataset.name!r}; widen it.")
    images = _known_images(scope.images, frames["path"], frames["tags"])
    paired = pair_images(list(found), images, source.path, log, by_id=format in ("coco", "csv"))
    boxes: dict[int, list[Box]] = defaultdict(list)
    for key, position in paired.items():
        boxes[position] += found[key]
    imported = import_settings(scope.dataset)
    # YOLO counts classes from 0 and COCO from 1, so a dataset's ids only explain results of its own family.
    is_same_family = (imported.get("format") == "yolo") == (format == "yolo") or format == "csv"
    names = by_id(class_names or (imported.get("class_names") if is_same_family else None))
    _name_classes([box for same_image in boxes.values() for box in same_image], names, format, source)

    covered = frames.iloc[positions := covered_images(set(boxes), images)]
    labels = [_detections(boxes[at], frame) for at, frame in zip(positions, covered.itertuples(), strict=True)]
    origin = {"source": str(source.path), "format": format}
    prepare_field(scope, field, origin, list(covered.index), overwrite)
    write_samples(scope.dataset, list(covered.index), {field: labels})
    scope.refresh()

    unmatched = [key for key in found if key not in paired]
    if unmatched:
        log.notes.append(
            f"{sum(len(found[key]) for key in unmatched):,} predictions on {len(unmatched):,} images "
            f"were left out, because the dataset has no image {some(unmatched)}."
        )
    if len(covered) < len(frames):
        log.notes.append(f"{len(frames) - len(covered):,} images are in splits or videos that the file does not cover.")
    result = PredictionsResult(
        field, sum(map(len, boxes.values())), len(covered), list(map(str, unmatched)), log.lines()
    )
    print(result)
    return result


def prepare_field(scope: Scope, field: str, origin: dict, sample_ids: list[str], overwrite: bool) -> None:
    """Declare a predictions field. Predictions of another origin are replaced only when asked."""
    dataset, key = scope.dataset, runs.run_key(STEP, field)
    if not field.isidentifier() or field.startswith("_") or hasattr(fo.Sample, field):
        raise PearlOpsError(f"{field!r} cannot name a field; use letters, digits and underscores, as in 'predictions'.")
    if dataset.has_field(field) and field not in dataset.get_field_schema(embedded_doc_type=fo.Detections):
        raise PearlOpsError(f"Field {field!r} of {dataset.name!r} holds something other than boxes; choose another.")
    is_ours = field in own_fields(dataset, STEP) or not dataset.has_field(field)
    earlier = runs.list_runs(dataset, STEP).get(key)
    origins = earlier.settings["origins"] if earlier and dataset.has_field(field) else []
    if overwrite and dataset.has_field(field):
        write_samples(dataset, sample_ids, {field: [None] * len(sample_ids)})
        origins = origins if len(scope.all_frames.exists(field)) else []
    elif not is_ours or (origin not in origins and len(scope.all_frames.select(sample_ids).exists(field))):
        raise PearlOpsError(f"Field {field!r} of {dataset.name!r} already holds other boxes; {OVERWRITE}.")
    origins = [*(other for other in origins if other != origin), origin]
    runs.save_run(dataset, key, STEP, [field] * is_ours, {"field": field, "origins": origins})
    if is_ours:
        kind = fo.EmbeddedDocumentField
        declare(dataset, field, kind, "A detector's boxes", {"step": STEP}, embedded_doc_type=fo.Detections)


def _known_images(frames: SampleCollection, paths: Iterable[str], tags: Iterable[list[str]]) -> list[KnownImage]:
    def column(*names: str) -> list:
        return next((frames.values(name) for name in names if frames.has_field(name)), [None] * len(frames))

    splits = [next((SPLIT_WORDS[tag] for tag in own or [] if tag in SPLIT_WORDS), None) for own in tags]
    ids = [None if value is None else str(value) for value in column("source_id", "coco_id")]
    videos = [None if value is None else str(value) for value in column("video")]
    return [KnownImage(*row) for row in zip(paths, ids, splits, videos, column("frame"), strict=True)]


def _name_classes(boxes: list[Box], names: dict[int, str], format: str, source: Source) -> None:
    ids = {int(box.label) for box in boxes if box.label.isdecimal()}
    if not ids:
        return
    if not names:
        if format != "yolo" and {0, 1} <= ids:
            raise PearlOpsError(
                f"{source.path} has the class ids 0 and 1, and either could mean a person; "
                "name them (class_names=, --class-names)."
            )
        names = {0 if format == "yolo" or 0 in ids else 1: "person"}
    for box in boxes:
        box.label = names.get(int(box.label), box.label) if box.label.isdecimal() else box.label
    read_as = some(f"{class_id} = {names.get(class_id, '(no name)')}" for class_id in sorted(ids))
    source.log.notes.append(f"Class ids were read as {read_as} (class_names= changes that).")


def _detections(boxes: list[Box], frame: tuple) -> fo.Detections:
    _, path, _, width, height = frame
    if not (width > 0 or all(box.is_relative for box in boxes)):
        raise PearlOpsError(f"The size of {path} is unknown, so pixels cannot be placed on it; restore that image.")
    return fo.Detections(
        detections=[
            fo.Detection(label=box.label, bounding_box=box.relative_xywh((width, height)), confidence=box.confidence)
            for box in boxes
        ]
    )
