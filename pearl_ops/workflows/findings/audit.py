"""All the steps in one call."""

from pathlib import Path
from typing import Annotated, Any

import fiftyone as fo
from fiftyone.core.collections import SampleCollection

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.options import Offered, Option, Picks, declared
from pearl_ops.core.saving import check_exists
from pearl_ops.core.video import split_frame
from pearl_ops.matching.roles import Kind
from pearl_ops.objects.question import check_threshold
from pearl_ops.objects.table import Objects
from pearl_ops.objects.taggings import choose_ontology, default_ontology
from pearl_ops.ontology.loading import OntologyLike
from pearl_ops.report.data import Report
from pearl_ops.store.paths import has_field
from pearl_ops.store.prediction_field import origins_of
from pearl_ops.store.scope import Scope
from pearl_ops.tagging.checkpoint import Checkpoint
from pearl_ops.tagging.options import Device, OntologyChoice, TaggingModel
from pearl_ops.tagging.tagger import Tagger
from pearl_ops.workflows.findings.weaknesses import Discover, find_weaknesses
from pearl_ops.workflows.ingest.detection import detect
from pearl_ops.workflows.ingest.detectors import DetectorLike, check_detector
from pearl_ops.workflows.ingest.importing import DatasetFormat, import_dataset
from pearl_ops.workflows.ingest.predictions import import_predictions
from pearl_ops.workflows.options import (
    ClassNames,
    Confidence,
    DatasetName,
    Fppi,
    Iou,
    MaxSamples,
    NewField,
    ObjectClass,
    ObjectLabels,
    Partial,
    ShowProgress,
    SkipBad,
    TruthField,
)
from pearl_ops.workflows.tags.tagging import tag


@declared
def audit(
    source: Annotated[
        str | Path | SampleCollection,
        Option(
            "A folder to import, or a dataset or view.",
            "Folder to import",
            offered=Offered.FORM,
            picks=Picks.FILE_OR_FOLDER,
            check=check_exists,
        ),
    ],
    *,
    objects: ObjectClass = defaults.OBJECTS,
    predictions: Annotated[
        str | Path | None,
        Option(
            "A detector's saved output, in place of running one.",
            "File or folder of predictions",
            offered=Offered.FORM,
            picks=Picks.FILE_OR_FOLDER,
            check=check_exists,
        ),
    ] = None,
    detector: Annotated[
        DetectorLike | None,
        Option(
            f"A hub or zoo name, a folder or a FiftyOne model. By default {defaults.DETECTOR}.",
            offered=Offered.FORM,
            picks=Picks.NAME_OR_PATH,
            check=check_detector,
        ),
    ] = None,
    pred_field: NewField = defaults.PRED_FIELD,
    gt_field: TruthField = defaults.GT_FIELD,
    ontology: OntologyChoice = None,
    model: TaggingModel = defaults.TAGGER,
    iou: Iou = defaults.IOU,
    confidence: Confidence = None,
    fppi: Fppi = None,
    person_labels: ObjectLabels = None,
    discover: Discover = True,
    format: DatasetFormat = None,
    name: DatasetName = None,
    max_samples: MaxSamples = None,
    class_names: ClassNames = None,
    partial: Partial = False,
    skip_bad: SkipBad = False,
    device: Device = None,
    progress: ShowProgress = True,
) -> Report:
    """Import ``source`` if it is a path, get predictions, tag the objects and find the weak slices.

    Predictions come from the file ``predictions``, else from ``detector``, else from ``pred_field`` as it is,
    else from the default detector. Without images, or an ontology for the objects, tagging and discovery are skipped.
    """
    if predictions and detector is not None:
        raise PearlOpsError("Both saved predictions and a detector were given; choose one.")
    check_threshold(confidence, fppi)
    kind = Kind.of(objects, person_labels)
    before = set(fo.list_datasets())
    samples = source
    if isinstance(source, str | Path):
        samples = import_dataset(source, format, name, max_samples=max_samples, skip_bad=skip_bad, progress=progress)
    scope = Scope.of(samples)
    try:
        # Whatever can fail quickly goes first, before any hours of work.
        tagger = _tagger(Objects.of(scope, gt_field, kind), ontology, model, device)
        if predictions:
            import_predictions(
                samples, predictions, pred_field, class_names=class_names, partial=partial, skip_bad=skip_bad
            )
        elif (detector := _detector_to_run(scope.dataset, pred_field, detector)) is not None:
            print(detect(samples, pred_field, detector, device=device, progress=progress))
    except PearlOpsError:
        if scope.dataset.name not in before:
            scope.dataset.delete()
        raise

    shared: dict[str, Any] = {"objects": objects, "person_labels": person_labels, "progress": progress}
    if tagger:
        print(tag(samples, gt_field, tagger.ontology, model, device=device, **shared))
    shared |= {"discover": discover and tagger is not None, "device": device}
    return find_weaknesses(samples, pred_field, gt_field, iou=iou, confidence=confidence, fppi=fppi, **shared)


def _tagger(objects: Objects, ontology: OntologyLike | None, model: str | Path, device: str | None) -> Tagger | None:
    has_images = any(Path(split_frame(path)[0]).exists() for path in objects.images["path"])
    has_ontology = ontology is not None or default_ontology(objects.kind) or Checkpoint.find(model)
    if has_images and has_ontology:
        return Tagger(choose_ontology(ontology, model, objects.kind), model, device)
    return None


def _detector_to_run(dataset: fo.Dataset, pred_field: str, given: DetectorLike | None) -> DetectorLike | None:
    """Unless one is given: the default for a new field, and for one that a detector began, that one, to finish it."""
    if given is not None:
        return given
    if not has_field(dataset, pred_field):
        return defaults.DETECTOR
    origins = origins_of(dataset, pred_field)
    if not origins or origins[-1].get("is_object") or not len(Scope.whole(dataset).frames.exists(pred_field, False)):
        return None
    return origins[-1].get("model")
