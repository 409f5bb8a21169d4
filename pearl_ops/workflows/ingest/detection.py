"""Run a detector over a dataset."""

from collections.abc import Iterator, Mapping
from typing import Annotated

import fiftyone as fo
from fiftyone.core.utils import iter_batches
from PIL import Image

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError, UnreadableImageError, some, warn
from pearl_ops.core.images import load_rgb, read_header
from pearl_ops.core.options import Offered, Option, Picks, declared
from pearl_ops.core.progress import Progress, track
from pearl_ops.store.detection_targets import choose_target
from pearl_ops.store.images import every_frame
from pearl_ops.store.prediction_field import check_field
from pearl_ops.store.scope import Scope
from pearl_ops.tagging.options import Device
from pearl_ops.workflows.ingest.detectors import DetectorLike, check_detector, open_detector
from pearl_ops.workflows.ingest.predictions import PredictionsResult
from pearl_ops.workflows.options import NewField, Samples, ShowProgress

GPU_BATCH_SIZE = 8

DetectorChoice = Annotated[
    DetectorLike,
    Option(
        "A hub name, a folder, or the name of a model in FiftyOne's zoo. In Python, also a FiftyOne, Ultralytics or "
        "transformers model.",
        label="Detector",
        offered=Offered.FORM,
        picks=Picks.NAME_OR_PATH,
        check=check_detector,
    ),
]
MinConfidence = Annotated[
    float,
    Option("Boxes are kept down to this, so that a report can use any threshold above it.", least=0.0, most=1.0),
]
BatchSize = Annotated[
    int | None, Option(f"How many images go in a pass. By default {GPU_BATCH_SIZE} on a GPU and 1 on a CPU.", least=1)
]
Overwrite = Annotated[
    bool,
    Option(
        "Replace the predictions that are there. They stay until every image is done.",
        label="Replace the predictions in that field",
        offered=Offered.FORM,
    ),
]


@declared
def detect(
    samples: Samples,
    field: NewField = defaults.PRED_FIELD,
    model: DetectorChoice = defaults.DETECTOR,
    *,
    min_confidence: MinConfidence = 0.05,
    device: Device = None,
    batch_size: BatchSize = None,
    overwrite: Overwrite = False,
    progress: ShowProgress = True,
) -> PredictionsResult:
    """Store a detector's boxes in ``field``. Each image is saved as it finishes, and a rerun does only the rest."""
    scope = Scope.of(samples)
    check_field(scope.dataset, field)
    paths = every_frame(scope)
    if not paths:
        raise PearlOpsError(f"There are no images in this view of {scope.dataset.name!r}; widen it.")

    unread: dict[str, str] = {}
    box_count = 0
    with open_detector(model, device) as detector:
        origin = detector.origin | {"min_confidence": min_confidence, "classes": "all"}
        target = choose_target(scope, field, origin, list(paths), overwrite)
        todo = {sample_id: path for sample_id, path in paths.items() if sample_id not in target.done}
        if batch_size is None:
            batch_size = GPU_BATCH_SIZE if detector.is_on_gpu else 1
        for images in _read_batches(todo, batch_size, unread, progress):
            found = detector.predict_all(list(images.values()), min_confidence=min_confidence)
            for sample_id, predictions in zip(images, found, strict=True):
                boxes = [
                    fo.Detection(label=label, bounding_box=box, confidence=score) for label, box, score in predictions
                ]
                target.add(sample_id, fo.Detections(detections=boxes))
                box_count += len(boxes)

    if len(unread) == len(paths):
        raise PearlOpsError(f"No image could be read: {next(iter(unread.values()))}")
    target.finish(list(unread))
    scope.refresh()
    notes = _notes(len(paths) - len(todo), unread)
    return PredictionsResult(field, box_count, len(todo) - len(unread), [paths[key] for key in unread], notes)


def _read_batches(
    paths: Mapping[str, str], batch_size: int, unread: dict[str, str], progress: Progress
) -> Iterator[dict[str, Image.Image]]:
    """Images by sample id. For each that cannot be read, ``unread`` gets the reason."""
    sample_ids = list(paths)
    if batch_size > 1:
        # Only images of one shape can share a pass.
        sample_ids.sort(key=lambda sample_id: _size_of(paths[sample_id]))
    for batch in iter_batches(track(sample_ids, "Detecting", len(sample_ids), progress), batch_size):
        images = {}
        for sample_id in batch:
            try:
                images[sample_id] = load_rgb(paths[sample_id])
            except UnreadableImageError as error:
                unread[sample_id] = str(error)
        if images:
            yield images


def _size_of(path: str) -> tuple[int, int]:
    try:
        return read_header(path)[0]
    except UnreadableImageError:  # reported when it is loaded
        return 0, 0


def _notes(already_done: int, unread: Mapping[str, str]) -> list[str]:
    notes = []
    if already_done:
        notes.append(f"{already_done:,} images were already done.")
    if unread:
        notes.append(f"Detection is partial: {len(unread):,} images could not be read. {some(unread.values())}")
        warn(notes[-1])
    return notes
