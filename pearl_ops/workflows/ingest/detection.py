"""Run a Hugging Face detector over a dataset."""

from typing import TYPE_CHECKING

import fiftyone as fo
from fiftyone.core.collections import SampleCollection

from pearl_ops.core import defaults
from pearl_ops.core.arguments import check_fraction
from pearl_ops.core.errors import PearlOpsError, some, warn
from pearl_ops.core.images import UnreadableImageError, load_rgb
from pearl_ops.core.progress import Progress, track
from pearl_ops.matching.roles import Role, role_of
from pearl_ops.store.detection_targets import choose_target
from pearl_ops.store.prediction_field import check_field
from pearl_ops.store.scope import Scope
from pearl_ops.workflows.ingest.predictions import PredictionsResult

if TYPE_CHECKING:
    from pearl_ops.vision.detector import Detector


def detect(
    samples: SampleCollection,
    field: str = defaults.PRED_FIELD,
    model: "str | Detector" = defaults.DETECTOR,
    *,
    min_confidence: float = 0.05,
    device: str | None = None,
    overwrite: bool = False,
    progress: Progress = True,
) -> PredictionsResult:
    """Store a detector's people in ``field``. Each image is saved as it finishes, and a rerun does only the rest.

    Args:
        min_confidence: kept low, so that a report can use any threshold above it.
        overwrite: replace predictions that came from somewhere else. They stay until every image is done.
    """
    from pearl_ops.vision.detector import Detector

    scope = Scope.of(samples)
    check_fraction("min_confidence", min_confidence)
    check_field(scope.dataset, field)
    sample_ids, paths = scope.images.values(["id", "filepath"])
    if not sample_ids:
        raise PearlOpsError(f"There are no images in this view of {scope.dataset.name!r}; widen it.")
    detector = model if isinstance(model, Detector) else Detector(str(model), device=device)
    # A detector whose classes have no names we know keeps them all, and the report asks which is the person.
    kept = {label for label in detector.labels if role_of(label) is not Role.OTHER} or set(detector.labels)
    origin = {"model": detector.name, "revision": detector.revision, "min_confidence": min_confidence}
    if detector.undoes_padding:
        origin["padding"] = "undone"  # so that a rerun does not resume from boxes that were stored squashed
    target = choose_target(scope, field, origin, sample_ids, overwrite)
    todo = [
        (sample_id, path) for sample_id, path in zip(sample_ids, paths, strict=True) if sample_id not in target.done
    ]
    unread = []
    failures = {}
    boxes = 0
    for sample_id, path in track(todo, "Detecting people", len(todo), progress):
        try:
            found = detector.predict(load_rgb(path), min_confidence=min_confidence)
        except UnreadableImageError as error:
            unread.append(sample_id)
            failures[path] = str(error)
            continue
        people = [
            fo.Detection(label=label, bounding_box=box, confidence=score)
            for label, box, score in found
            if label in kept
        ]
        target.add(sample_id, fo.Detections(detections=people))
        boxes += len(people)
    if len(unread) == len(sample_ids):
        raise PearlOpsError(f"No image could be read: {next(iter(failures.values()))}")
    target.finish(unread)
    scope.refresh()
    notes = []
    if len(todo) < len(sample_ids):
        notes.append(f"{len(sample_ids) - len(todo):,} images were already done.")
    if failures:
        notes.append(f"Detection is partial: {len(failures):,} images could not be read. {some(failures.values())}")
        warn(notes[-1])
    return PredictionsResult(field, boxes, len(todo) - len(unread), list(failures), notes)
