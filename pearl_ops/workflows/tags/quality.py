"""Try the tagger on a dataset's own crops without storing tags: calibrate it, and compare rules and models."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd

from pearl_ops.core import defaults
from pearl_ops.core.arguments import as_names
from pearl_ops.core.errors import PearlOpsError, warn
from pearl_ops.core.options import Option, declared
from pearl_ops.matching.roles import Kind
from pearl_ops.objects.identities import crops_of
from pearl_ops.objects.labels import labelled_objects
from pearl_ops.objects.table import Objects
from pearl_ops.objects.taggings import choose_ontology
from pearl_ops.ontology.model import Ontology
from pearl_ops.tagging import calibration
from pearl_ops.tagging.checkpoint import Checkpoint
from pearl_ops.tagging.comparison import accuracies, compare_rules
from pearl_ops.tagging.metrics import LEFT_OUT
from pearl_ops.tagging.options import SCORING, Device, OntologyChoice, TaggingModel
from pearl_ops.tagging.seen import (
    Excluded,
    Exposure,
    SeenCrops,
    describe_excluded,
    only_excluded,
    reasons_to_leave_out,
    remedy_for,
)
from pearl_ops.tagging.tagger import Tagger
from pearl_ops.workflows.options import (
    AssumeHeldOut,
    FieldOrImages,
    MinClassSize,
    ObjectClass,
    Samples,
    ShowProgress,
    Truth,
)


@declared
def calibrate(
    samples: Samples,
    field: FieldOrImages = None,
    ontology: OntologyChoice = None,
    model: TaggingModel = defaults.TAGGER,
    *,
    objects: ObjectClass = defaults.OBJECTS,
    scoring: Annotated[str, SCORING] = defaults.SCORING,
    truth: Truth = None,
    assume_held_out: AssumeHeldOut = False,
    device: Device = None,
    progress: ShowProgress = True,
) -> calibration.Calibration:
    """Make the confidences true to labelled crops. Pass the result to ``tag(calibration=...)``.

    It fits each dimension that has 20 labels or more. It moves tags only where that clearly raises balanced accuracy,
    and does nothing where the fit is worse than none. A checkpoint is calibrated on those who did not train it.
    """
    kind = Kind.of(objects)
    ontology = choose_ontology(ontology, model, kind)
    chosen, labels = labelled_objects(samples, field, kind, ontology, truth)
    tagger = Tagger(ontology, model, device, scoring=scoring, dimensions=labels)
    labels, excluded = _held_out_labels(chosen, labels, tagger.ontology, tagger.exposures(), assume_held_out)
    encoded = chosen.embed(tagger, progress)
    groups = chosen.groups.to_numpy()[encoded.rows]
    probabilities = tagger.score(encoded.vectors)

    fitted = {}
    is_used = np.zeros(len(chosen), bool)
    for name, positions in labels.items():
        known = positions[encoded.rows] >= 0
        if known.sum() >= calibration.MIN_LABELS and len(set(groups[known])) >= calibration.FOLDS:
            fit = calibration.fit_dimension(probabilities[name][known], positions[encoded.rows][known], groups[known])
            fitted[name] = replace(fit, left_out=sum(excluded.get(name, {}).values()))
            is_used |= positions >= 0

    needed = f"{calibration.MIN_LABELS} labelled crops from {calibration.FOLDS} people"
    if not fitted and excluded:
        raise PearlOpsError(f"No dimension has {needed} left. {describe_excluded(excluded)} {remedy_for(excluded)}")
    if not fitted:
        raise PearlOpsError(f"No dimension has {needed}; label more.")
    skipped = [name for name in labels if name not in fitted]
    used_labels = {name: labels[name][is_used] for name in fitted}
    seen = SeenCrops.of(crops_of(chosen.subset(is_used), used_labels, tagger.ontology.dimensions))
    return calibration.Calibration(fitted, {name: tagger.fingerprint(name) for name in fitted}, seen, skipped)


@declared
def compare_scoring(
    samples: Samples,
    field: FieldOrImages = None,
    ontology: OntologyChoice = None,
    model: TaggingModel = defaults.TAGGER,
    *,
    objects: ObjectClass = defaults.OBJECTS,
    truth: Truth = None,
    min_class_size: MinClassSize = 10,
    assume_held_out: AssumeHeldOut = False,
    device: Device = None,
    progress: ShowProgress = True,
) -> pd.DataFrame:
    """Balanced accuracy, with a row for each labelled dimension and a column for each scoring rule.

    Those who trained a checkpoint are left out, as in ``compare_models``.
    """
    kind = Kind.of(objects)
    ontology = choose_ontology(ontology, model, kind)
    chosen, labels = labelled_objects(samples, field, kind, ontology, truth)
    tagger = Tagger(ontology, model, device, scoring="region", dimensions=labels)
    labels, excluded = _held_out_labels(chosen, labels, tagger.ontology, tagger.exposures(), assume_held_out)
    encoded = chosen.embed(tagger, progress)
    known = {name: positions[encoded.rows] for name, positions in labels.items()}
    return _noting(compare_rules(tagger, encoded.vectors, known, min_class_size=min_class_size), excluded)


@declared
def compare_models(
    samples: Samples,
    models: Annotated[Sequence[str | Path], Option("Hub names, folders or checkpoints.")],
    field: FieldOrImages = None,
    ontology: OntologyChoice = None,
    *,
    objects: ObjectClass = defaults.OBJECTS,
    truth: Truth = None,
    min_class_size: MinClassSize = 10,
    assume_held_out: AssumeHeldOut = False,
    device: Device = None,
    progress: ShowProgress = True,
) -> pd.DataFrame:
    """Balanced accuracy by labelled dimension, its mean and mA, with a column for each model or checkpoint.

    All are scored on the same people: those who trained none of them. ``attrs["left_out"]`` counts the others, and a
    dimension with nobody left is NaN. To test across datasets, train on one and pass another here.
    """
    if not (names := as_names(models)):
        raise PearlOpsError("There are no models to compare; name at least one.")
    kind = Kind.of(objects)
    ontology = choose_ontology(ontology, names[-1], kind)
    chosen, labels = labelled_objects(samples, field, kind, ontology, truth)
    checkpoints = [checkpoint for model in names if (checkpoint := Checkpoint.find(model))]
    exposures = {
        name: [exposure for checkpoint in checkpoints for exposure in checkpoint.exposures(ontology, name)]
        for name in labels
    }
    labels, excluded = _held_out_labels(chosen, labels, ontology, exposures, assume_held_out)
    columns = {}
    for model in names:
        tagger = Tagger(ontology, model, device, dimensions=labels)
        encoded = chosen.embed(tagger, progress)
        known = {name: positions[encoded.rows] for name, positions in labels.items()}
        columns[model] = accuracies(tagger.score(encoded.vectors), known, min_class_size)
    return _noting(pd.DataFrame(columns), excluded)


def _held_out_labels(
    chosen: Objects,
    labels: Mapping[str, np.ndarray],
    ontology: Ontology,
    exposures: Mapping[str, list[Exposure]],
    assume_held_out: bool,
) -> tuple[dict[str, np.ndarray], Excluded]:
    """The labels without those of people whom a tagger learned from, and how many those were."""
    crops = crops_of(chosen, labels, ontology.dimensions)
    reasons = reasons_to_leave_out(crops, exposures, assume_held_out=assume_held_out)
    kept = {}
    excluded = {}
    for name, positions in labels.items():
        kept[name] = np.where(reasons[name] == "", positions, LEFT_OUT)
        if counts := only_excluded(Counter(reasons[name][positions >= 0])):
            excluded[name] = counts
    return kept, excluded


def _noting(table: pd.DataFrame, excluded: Excluded) -> pd.DataFrame:
    table.attrs["left_out"] = excluded
    if excluded:
        note = describe_excluded(excluded)
        if table.loc[list(excluded)].isna().any(axis=None):
            note += f" Where no crop is left, there is no figure. {remedy_for(excluded)}"
        table.attrs["note"] = note
        warn(note)
    return table
