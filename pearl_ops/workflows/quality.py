"""Try the tagger on a dataset's own crops without storing tags: calibrate it, and compare rules and models."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from fiftyone.core.collections import SampleCollection

from pearl_ops import defaults
from pearl_ops.errors import PearlOpsError
from pearl_ops.ontology.loading import OntologyLike, load_ontology
from pearl_ops.progress import Progress
from pearl_ops.tagging import calibration
from pearl_ops.tagging.comparison import compare_rules, label_positions
from pearl_ops.tagging.tagger import Tagger
from pearl_ops.workflows.labels import TruthFields, no_labels, read_labels
from pearl_ops.workflows.scope import Scope
from pearl_ops.workflows.subjects import Subjects, default_field


def _labelled_people(
    samples: SampleCollection, field: str | None, ontology: OntologyLike, truth: TruthFields
) -> tuple[Subjects, dict[str, np.ndarray]]:
    """Those with a label in some single-choice dimension, and each such dimension's labels as positions."""
    scope, dimensions = Scope.of(samples), load_ontology(ontology).dimensions
    subjects = Subjects.of(scope, default_field(scope, field))
    labels = {
        name: label_positions(dimension.values, read_labels(subjects, name, truth))
        for name, dimension in dimensions.items()
        if not dimension.multi_label
    }
    labels = {name: positions for name, positions in labels.items() if (positions >= 0).any()}
    if not labels:
        raise no_labels(subjects, dimensions)
    has_label = np.any([positions >= 0 for positions in labels.values()], axis=0)
    return subjects.subset(has_label), {name: positions[has_label] for name, positions in labels.items()}


def calibrate(
    samples: SampleCollection,
    field: str | None = None,
    ontology: OntologyLike = defaults.ONTOLOGY,
    model: str | Path = defaults.TAGGER,
    *,
    scoring: str = defaults.SCORING,
    truth: TruthFields = None,
    device: str | None = None,
    progress: Progress = True,
) -> calibration.Calibration:
    """Fit each dimension that has 20 labelled people or more. Pass the result to ``tag(calibration=...)``."""
    subjects, labels = _labelled_people(samples, field, ontology, truth)
    tagger = Tagger(ontology, model, device, scoring=scoring, dimensions=labels)
    encoded = subjects.embed(tagger, progress)
    groups, probabilities, fitted = subjects.groups().to_numpy()[encoded.rows], tagger.score(encoded.vectors), {}
    for name, positions in labels.items():
        known = positions[encoded.rows] >= 0
        if known.sum() >= calibration.MIN_LABELS and len(set(groups[known])) >= calibration.FOLDS:
            fitted[name] = calibration.fit_dimension(
                probabilities[name][known], positions[encoded.rows][known], groups[known]
            )
    if not fitted:
        raise PearlOpsError(
            f"No dimension has {calibration.MIN_LABELS} labelled crops from {calibration.FOLDS} people; label more."
        )
    return calibration.Calibration(fitted, {name: tagger.fingerprint(name) for name in fitted})


def compare_scoring(
    samples: SampleCollection,
    field: str | None = None,
    ontology: OntologyLike = defaults.ONTOLOGY,
    model: str | Path = defaults.TAGGER,
    *,
    truth: TruthFields = None,
    min_class_size: int = 10,
    device: str | None = None,
    progress: Progress = True,
) -> pd.DataFrame:
    """Balanced accuracy, with a row for each labelled dimension and a column for each scoring rule."""
    subjects, labels = _labelled_people(samples, field, ontology, truth)
    tagger = Tagger(ontology, model, device, scoring="region", dimensions=labels)
    encoded = subjects.embed(tagger, progress)
    known = {name: positions[encoded.rows] for name, positions in labels.items()}
    return compare_rules(tagger, encoded.vectors, known, min_class_size=min_class_size)


def inspect_crop(
    samples: SampleCollection,
    crop_id: str,
    field: str | None = None,
    ontology: OntologyLike = defaults.ONTOLOGY,
    models: Sequence[str | Path] = (defaults.TAGGER,),
    *,
    captions: Collection[str] = (),
    device: str | None = None,
) -> dict[str, pd.DataFrame]:
    """One crop's probabilities: a table for each dimension and one for ``captions``, with a column for each model.

    Args:
        crop_id: a box's id or, where ``field`` is ``None``, a sample's.
    """
    scope = Scope.of(samples)
    subjects = Subjects.of(scope, default_field(scope, field))
    if crop_id not in subjects.table.index:
        raise PearlOpsError(f"No person in this view has the id {crop_id!r}; give a box's id with its field.")
    subjects = subjects.subset(subjects.table.index == crop_id)
    columns: dict[str, dict[str, pd.Series]] = {}
    for model in [models] if isinstance(models, str | Path) else models:
        tagger = Tagger(ontology, model, device)
        vectors = subjects.embed(tagger, False).vectors
        tables = tagger.score(vectors)
        if captions:
            tables["free-text captions"] = tagger.score_captions(vectors, list(dict.fromkeys(captions)))
        for name, table in tables.items():
            columns.setdefault(name, {})[str(model)] = table.iloc[0]
    return {name: pd.DataFrame(by_model) for name, by_model in columns.items()}
