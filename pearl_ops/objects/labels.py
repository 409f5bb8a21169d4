"""The labels that tags are scored against, and that a tagger learns from."""

from collections.abc import Mapping

import fiftyone as fo
import numpy as np
import pandas as pd
from fiftyone.core.collections import SampleCollection

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.matching.roles import Kind
from pearl_ops.objects.field_choice import choose_field
from pearl_ops.objects.table import Objects
from pearl_ops.objects.taggings import stored_ontology, tagged_dimensions, taggings_of
from pearl_ops.objects.tracks import FRAMES_A_VIEW, in_decoding_order, sure_tracks, view_quality
from pearl_ops.ontology.model import Dimension, Ontology
from pearl_ops.store.scope import Scope
from pearl_ops.tagging.comparison import label_positions
from pearl_ops.tagging.metrics import Labelled

TruthFields = Mapping[str, str] | None
"""For each dimension, a field or box attribute of the user's own that holds its labels."""


def truth_fields(objects: Objects, dimension: str, truth: TruthFields) -> list[str]:
    """Where a dimension's labels may stand. The first that has a value counts, so a review beats an import."""
    if truth and dimension in truth:
        if objects.values(truth[dimension]).isna().all():
            raise PearlOpsError(f"Nobody has a value in {truth[dimension]!r}; check the name of that label field.")
        return [truth[dimension]]
    return [defaults.REVIEW_PREFIX + dimension, defaults.LABEL_PREFIX + dimension]


def read_labels(objects: Objects, dimension: str, truth: TruthFields) -> list:
    rows = objects.read(truth_fields(objects, dimension, truth)).itertuples(index=False)
    labels = [next((value for value in row if value is not None), None) for row in rows]
    # Reviews are stored as lists once their dimension has been multi-label.
    return [label[0] if isinstance(label, list) and len(label) == 1 else label for label in labels]


def as_labelled(dimension: Dimension, labels: list, tags: list) -> dict[str, Labelled]:
    """A multi-label dimension is scored as a yes or a no for each of its values."""
    if not dimension.multi_label:
        return {dimension.name: Labelled(dimension.values, labels, tags)}
    return {
        f"{dimension.name} {value}": Labelled(
            ["yes", "no"], [_has(held, value) for held in labels], [_has(held, value) for held in tags]
        )
        for value in dimension.values
    }


def no_labels(objects: Objects, dimensions: Mapping[str, object]) -> PearlOpsError:
    example = defaults.LABEL_PREFIX + next(iter(dimensions))
    return PearlOpsError(
        f"Too few {objects.kind.noun} in {objects.scope.dataset.name!r} have a label, in a field such as {example!r}, "
        "that is a value of the ontology; import a labelled set, or name your own fields (truth=)."
    )


def labelled_objects(
    samples: SampleCollection, field: str | None, kind: Kind, ontology: Ontology, truth: TruthFields
) -> tuple[Objects, dict[str, np.ndarray]]:
    """Those with a label in some single-choice dimension, and each such dimension's labels as positions."""
    scope = Scope.of(samples)
    objects = Objects.of(scope, choose_field(scope, field, kind, ontology), kind)
    labels = {
        name: label_positions(dimension.values, read_labels(objects, name, truth))
        for name, dimension in ontology.dimensions.items()
        if not dimension.multi_label
    }
    labels = {name: positions for name, positions in labels.items() if (positions >= 0).any()}
    if not labels:
        raise no_labels(objects, ontology.dimensions)
    has_label = np.any([positions >= 0 for positions in labels.values()], axis=0)
    return objects.subset(has_label), {name: positions[has_label] for name, positions in labels.items()}


def tagged_ontologies(dataset: fo.Dataset, box_field: str | None, kind: Kind) -> list[Ontology]:
    """What these objects, or their images, are tagged with. The newest comes first."""
    taggings = [own for own in taggings_of(dataset, box_field, kind).values() if own["field"] in (box_field, None)]
    return [stored_ontology(own).select(tagged_dimensions(own)) for own in reversed(taggings)]


def example_numbers(objects: Objects, dimension: Dimension) -> np.ndarray:
    """The example that each box shows: its track or, in a dimension that changes, a few frames of its track."""
    if objects.box_field is None or objects.table["video"].isna().all():
        return np.arange(len(objects))
    tracks = sure_tracks(objects)
    if not dimension.changes:
        return tracks
    parts = np.nan_to_num(objects.table["frame"].to_numpy(float)) // FRAMES_A_VIEW
    return np.unique(np.column_stack([tracks, parts]), axis=0, return_inverse=True)[1].ravel()


def best_of_each(objects: Objects, numbers: np.ndarray, labels: np.ndarray | None = None) -> np.ndarray:
    """The row of each example's best view. With ``labels``, of its best view under each label that it has."""
    boxes = pd.DataFrame({"example": numbers, "label": 0 if labels is None else labels})
    if boxes["example"].duplicated().any():
        boxes = boxes.iloc[np.argsort(-view_quality(objects), kind="stable")]
    return np.sort(boxes[boxes["label"] >= 0].drop_duplicates().index)


def one_box_each(
    objects: Objects, labels: Mapping[str, np.ndarray], ontology: Ontology
) -> tuple[Objects, dict[str, np.ndarray]]:
    """A track as one example, so that an answer weighs the same however long its person stays in view."""
    if objects.table["video"].isna().all():
        return objects, dict(labels)
    kept = {}
    for name, positions in labels.items():
        best = best_of_each(objects, example_numbers(objects, ontology.dimensions[name]), positions)
        kept[name] = np.where(np.isin(np.arange(len(objects)), best), positions, -1)
    rows = in_decoding_order(objects, np.flatnonzero(np.any([positions >= 0 for positions in kept.values()], axis=0)))
    return objects.subset(rows), {name: positions[rows] for name, positions in kept.items()}


def _has(held: str | list[str] | None, value: str) -> str | None:
    if held is None:
        return None
    values = [held] if isinstance(held, str) else held
    if defaults.NOT_OBSERVABLE in values:
        return defaults.NOT_OBSERVABLE
    return "yes" if value in values else "no"
