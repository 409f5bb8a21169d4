"""All the steps in one call."""

from collections.abc import Collection
from pathlib import Path

import fiftyone as fo
from fiftyone.core.collections import SampleCollection

from pearl_ops.core import defaults
from pearl_ops.core.arguments import check_fraction
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.progress import Progress
from pearl_ops.objects.table import Subjects
from pearl_ops.ontology.loading import OntologyLike
from pearl_ops.report.data import Report
from pearl_ops.store.prediction_field import origins_of
from pearl_ops.store.scope import Scope
from pearl_ops.tagging.tagger import Tagger
from pearl_ops.workflows.findings.weaknesses import find_weaknesses
from pearl_ops.workflows.ingest.detection import detect
from pearl_ops.workflows.ingest.importing import ClassNames, import_dataset
from pearl_ops.workflows.ingest.predictions import import_predictions
from pearl_ops.workflows.tags.tagging import tag


def audit(
    source: str | Path | SampleCollection,
    *,
    predictions: str | Path | None = None,
    detector: str | None = None,
    pred_field: str = defaults.PRED_FIELD,
    gt_field: str = defaults.GT_FIELD,
    ontology: OntologyLike | None = None,
    model: str | Path = defaults.TAGGER,
    iou: float = defaults.IOU,
    confidence: float = defaults.CONFIDENCE,
    person_labels: Collection[str] | None = None,
    format: str | None = None,
    name: str | None = None,
    max_samples: int | None = None,
    class_names: ClassNames = None,
    partial: bool = False,
    skip_bad: bool = False,
    device: str | None = None,
    progress: Progress = True,
) -> Report:
    """Import ``source`` if it is a path, get predictions, tag the people and find the weak slices.

    Predictions come from the file ``predictions``, else from ``detector``, else from ``pred_field`` as it is,
    else from the default detector. Where the images are absent, tagging is skipped. ``class_names`` and ``partial``
    describe the saved predictions, as in ``import_predictions``.
    """
    check_fraction("iou", iou)
    check_fraction("confidence", confidence)
    if predictions and detector:
        raise PearlOpsError("Both saved predictions and a detector were given; choose one.")
    before = set(fo.list_datasets())
    samples = source
    if isinstance(source, str | Path):
        samples = import_dataset(source, format, name, max_samples=max_samples, skip_bad=skip_bad, progress=progress)
    scope = Scope.of(samples)
    try:
        # Whatever can fail quickly goes first, before any hours of work.
        frames = Subjects.of(scope, gt_field, person_labels).frames
        has_images = any(Path(path).exists() for path in frames["path"])
        if has_images:
            Tagger(ontology, model, device)
        if predictions:
            import_predictions(
                samples, predictions, pred_field, class_names=class_names, partial=partial, skip_bad=skip_bad
            )
        elif detector := detector or _detector_to_run(scope.dataset, pred_field):
            print(detect(samples, pred_field, detector, device=device, progress=progress))
    except PearlOpsError:
        if scope.dataset.name not in before:
            scope.dataset.delete()
        raise
    if has_images:
        print(tag(samples, gt_field, ontology, model, person_labels=person_labels, device=device, progress=progress))
    return find_weaknesses(
        samples, pred_field, gt_field, iou=iou, confidence=confidence, person_labels=person_labels, progress=progress
    )


def _detector_to_run(dataset: fo.Dataset, pred_field: str) -> str | None:
    """The default for a new field, and for a field that a detector filled, that one again, to finish its work."""
    if not dataset.has_field(pred_field):
        return defaults.DETECTOR
    origins = origins_of(dataset, pred_field)
    if not origins or not len(dataset.exists(pred_field, False)):
        return None
    return origins[-1].get("model")
