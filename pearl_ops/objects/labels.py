"""The labels that tags are scored against, and the taggings on record."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from fiftyone.core.collections import SampleCollection

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.objects.field_choice import people_field
from pearl_ops.objects.table import Subjects
from pearl_ops.ontology.loading import load_ontology
from pearl_ops.ontology.model import Dimension, Ontology
from pearl_ops.store import runs
from pearl_ops.store.scope import Scope
from pearl_ops.tagging.comparison import label_positions
from pearl_ops.tagging.metrics import Labelled
from pearl_ops.tagging.tagger import Tagger

TruthFields = Mapping[str, str] | None
"""For each dimension, a field or box attribute of the user's own that holds its labels."""


def truth_fields(subjects: Subjects, dimension: str, truth: TruthFields) -> list[str]:
    """Where a dimension's labels may stand. The first that has a value counts, so a review beats an import."""
    if truth and dimension in truth:
        if subjects.values(truth[dimension]).isna().all():
            raise PearlOpsError(f"Nobody has a value in {truth[dimension]!r}; check the name of that label field.")
        return [truth[dimension]]
    return [defaults.REVIEW_PREFIX + dimension, defaults.LABEL_PREFIX + dimension]


def read_labels(subjects: Subjects, dimension: str, truth: TruthFields) -> list:
    columns = [subjects.values(name) for name in truth_fields(subjects, dimension, truth)]
    labels = [next((value for value in row if value is not None), None) for row in zip(*columns, strict=True)]
    # Reviews are stored as lists once their dimension has been multi-label.
    return [label[0] if isinstance(label, list) and len(label) == 1 else label for label in labels]


def as_labelled(dimension: Dimension, labels: list, tags: list) -> dict[str, Labelled]:
    """A multi-label dimension is scored as a yes or a no for each of its values."""
    if not dimension.multi_label:
        return {dimension.name: Labelled(dimension.values, labels, tags)}

    def answers(lists: list, value: str) -> list[str | None]:
        held = [[item] if isinstance(item, str) else item for item in lists]
        return [
            None
            if item is None
            else defaults.NOT_OBSERVABLE
            if defaults.NOT_OBSERVABLE in item
            else "yes"
            if value in item
            else "no"
            for item in held
        ]

    return {
        f"{dimension.name} {value}": Labelled(["yes", "no"], answers(labels, value), answers(tags, value))
        for value in dimension.values
    }


@dataclass(frozen=True)
class StoredTags:
    """Some people, and the stored settings behind each of their tags."""

    subjects: Subjects
    prefix: str
    dimensions: dict[str, Dimension]
    settings: dict[str, dict]

    @classmethod
    def of(cls, samples: SampleCollection, field: str | None, prefix: str) -> "StoredTags":
        scope = Scope.of(samples)
        taggings = [
            run.settings for run in runs.list_runs(scope.dataset, "tags").values() if run.settings["prefix"] == prefix
        ]
        tagged_fields = {settings["field"] for settings in taggings}
        if field is not None or scope.samples._is_patches:
            field = people_field(scope, field)
        elif len(tagged_fields) == 1:
            (field,) = tagged_fields
        elif None not in tagged_fields:
            field = people_field(scope, None)
        taggings = [settings for settings in taggings if settings["field"] == field]
        if not taggings:
            where = f"field {field!r}" if field else "the images"
            raise PearlOpsError(f"There are no {prefix}* tags on {where} of {scope.dataset.name!r}; run tag first.")
        dimensions = {}
        settings_of = {}
        for settings in taggings:  # the newest tagging of a dimension is the one in its field
            for name, dimension in tagged_dimensions(settings).items():
                dimensions[name] = dimension
                settings_of[name] = settings
        return cls(Subjects.of(scope, field, taggings[-1]["person_labels"]), prefix, dimensions, settings_of)

    @staticmethod
    def exist(scope: Scope, field: str | None, prefix: str) -> bool:
        taggings = runs.list_runs(scope.dataset, "tags").values()
        return any((run.settings["field"], run.settings["prefix"]) == (field, prefix) for run in taggings)

    def tags(self, dimension: str) -> pd.Series:
        return self.subjects.values(self.prefix + dimension)


def stored_ontology(settings: dict) -> Ontology:
    return load_ontology(json.loads(settings["ontology"]))


def stored_tagger(settings: dict, device: str | None) -> Tagger:
    """With the model, checkpoint, scoring rule and calibration that made a tagging."""
    tagger = Tagger(
        stored_ontology(settings),
        settings["model"],
        device,
        scoring=settings["scoring"],
        calibration=json.loads(settings["calibration"]),
        precision=settings.get("asked_precision", "auto"),  # what it came to may not suit this machine
    )
    if tagger.checkpoint and tagger.revision != settings["revision"]:
        raise PearlOpsError(f"The checkpoint {tagger.name} has changed since it made these tags; tag again.")
    return tagger


def tagged_dimensions(settings: dict) -> dict[str, Dimension]:
    """Those of a tagging whose tags no later one has wholly replaced."""
    dimensions = stored_ontology(settings).dimensions
    return {name: dimensions[name] for name in settings.get("dimensions", dimensions)}


def no_labels(subjects: Subjects, dimensions: Mapping[str, object]) -> PearlOpsError:
    example = defaults.LABEL_PREFIX + next(iter(dimensions))
    return PearlOpsError(
        f"Too few people in {subjects.scope.dataset.name!r} have a label, in a field such as {example!r}, that is a "
        "value of the ontology; import a labelled set, or name your own fields (truth=, --truth)."
    )


def labelled_people(
    samples: SampleCollection, field: str | None, ontology: Ontology, truth: TruthFields
) -> tuple[Subjects, dict[str, np.ndarray]]:
    """Those with a label in some single-choice dimension, and each such dimension's labels as positions."""
    scope = Scope.of(samples)
    dimensions = ontology.dimensions
    subjects = Subjects.of(scope, people_field(scope, field, ontology))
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
