"""Try the tagger on a dataset's own crops without storing tags: calibrate it, and compare rules and models."""

from collections.abc import Collection, Sequence
from pathlib import Path

import pandas as pd
from fiftyone.core.collections import SampleCollection

from pearl_ops import defaults
from pearl_ops.arguments import as_names
from pearl_ops.errors import PearlOpsError
from pearl_ops.ontology.loading import OntologyLike
from pearl_ops.progress import Progress
from pearl_ops.tagging import calibration
from pearl_ops.tagging.checkpoint import ontology_for
from pearl_ops.tagging.comparison import accuracies, compare_rules
from pearl_ops.tagging.tagger import Tagger
from pearl_ops.workflows.labels import TruthFields, labelled_people
from pearl_ops.workflows.scope import Scope
from pearl_ops.workflows.subjects import Subjects, default_field


def calibrate(
    samples: SampleCollection,
    field: str | None = None,
    ontology: OntologyLike | None = None,
    model: str | Path = defaults.TAGGER,
    *,
    scoring: str = defaults.SCORING,
    truth: TruthFields = None,
    device: str | None = None,
    progress: Progress = True,
) -> calibration.Calibration:
    """Fit each dimension that has 20 labelled people or more. Pass the result to ``tag(calibration=...)``."""
    subjects, labels = labelled_people(samples, field, ontology_for(ontology, model), truth)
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
    ontology: OntologyLike | None = None,
    model: str | Path = defaults.TAGGER,
    *,
    truth: TruthFields = None,
    min_class_size: int = 10,
    device: str | None = None,
    progress: Progress = True,
) -> pd.DataFrame:
    """Balanced accuracy, with a row for each labelled dimension and a column for each scoring rule."""
    subjects, labels = labelled_people(samples, field, ontology_for(ontology, model), truth)
    tagger = Tagger(ontology, model, device, scoring="region", dimensions=labels)
    encoded = subjects.embed(tagger, progress)
    known = {name: positions[encoded.rows] for name, positions in labels.items()}
    return compare_rules(tagger, encoded.vectors, known, min_class_size=min_class_size)


def compare_models(
    samples: SampleCollection,
    models: Sequence[str | Path],
    field: str | None = None,
    ontology: OntologyLike | None = None,
    *,
    truth: TruthFields = None,
    min_class_size: int = 10,
    device: str | None = None,
    progress: Progress = True,
) -> pd.DataFrame:
    """Balanced accuracy by labelled dimension, its mean and mA, with a column for each model or checkpoint.

    To test across datasets, train on one and pass another here.
    """
    if not (names := as_names(models)):
        raise PearlOpsError("There are no models to compare; name at least one.")
    ontology = ontology_for(ontology, names[-1])
    subjects, labels = labelled_people(samples, field, ontology, truth)
    columns = {}
    for model in names:
        tagger = Tagger(ontology, model, device, dimensions=labels)
        encoded = subjects.embed(tagger, progress)
        known = {name: positions[encoded.rows] for name, positions in labels.items()}
        columns[model] = accuracies(tagger.score(encoded.vectors), known, min_class_size)
    return pd.DataFrame(columns)


def inspect_crop(
    samples: SampleCollection,
    crop_id: str,
    field: str | None = None,
    ontology: OntologyLike | None = None,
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
    for model in as_names(models) or []:
        tagger = Tagger(ontology, model, device)
        vectors = subjects.embed(tagger, False).vectors
        tables = tagger.score(vectors)
        if captions:
            tables["free-text captions"] = tagger.score_captions(vectors, list(dict.fromkeys(as_names(captions) or [])))
        for name, table in tables.items():
            columns.setdefault(name, {})[model] = table.iloc[0]
    return {name: pd.DataFrame(by_model) for name, by_model in columns.items()}
