"""The taggings on record, and the settings behind each stored tag."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import fiftyone as fo
import pandas as pd
from fiftyone.core.collections import SampleCollection

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.matching.roles import Kind
from pearl_ops.objects.field_choice import choose_field
from pearl_ops.objects.table import Objects
from pearl_ops.ontology.accuracy import MeasuredAccuracy
from pearl_ops.ontology.loading import OntologyLike, load_ontology
from pearl_ops.ontology.model import Dimension, Ontology
from pearl_ops.store import runs
from pearl_ops.store.scope import Scope
from pearl_ops.tagging.checkpoint import Checkpoint, ontology_for

STEP = "tags"
Taggings = dict[str, dict[str, Any]]
"""Each run's settings by its key, the oldest first."""


def all_taggings(dataset: fo.Dataset) -> Taggings:
    return {key: run.settings for key, run in runs.list_runs(dataset, STEP).items()}


def taggings_at(dataset: fo.Dataset, box_field: str | None, prefix: str) -> Taggings:
    """Those that write to the same fields."""
    return {
        key: own for key, own in all_taggings(dataset).items() if (own["field"], own["prefix"]) == (box_field, prefix)
    }


def taggings_of(dataset: fo.Dataset, box_field: str | None, kind: Kind) -> Taggings:
    """Those that describe such objects or their images. An image is also described by the tags of its boxes."""
    return {
        key: settings
        for key, settings in all_taggings(dataset).items()
        if box_field is None or settings["field"] is None or (settings["field"] == box_field and _is_of(settings, kind))
    }


def default_ontology(kind: Kind) -> str | None:
    if kind.is_human:
        return defaults.ONTOLOGY
    return "vehicle" if kind.overlaps(Kind("vehicle")) else None


def ontology_subject(kind: Kind) -> str:
    """Of an ontology that is made for such objects."""
    return "vehicle" if default_ontology(kind) == "vehicle" else "person"


def choose_ontology(ontology: OntologyLike | None, model: str | Path, kind: Kind) -> Ontology:
    """The one given, else the checkpoint's, else that of such objects."""
    if ontology is None and Checkpoint.find(model) is None and (ontology := default_ontology(kind)) is None:
        raise PearlOpsError(f"No preset describes {kind.noun}; give an ontology of your own (ontology=).")
    return ontology_for(ontology, model)


def stored_ontology(settings: Mapping[str, Any]) -> Ontology:
    return load_ontology(json.loads(settings["ontology"]))


def tagged_dimensions(settings: Mapping[str, Any]) -> dict[str, Dimension]:
    """Those of a tagging whose tags no later one has wholly replaced."""
    dimensions = stored_ontology(settings).dimensions
    return {name: dimensions[name] for name in settings.get("dimensions", dimensions)}


def measured_accuracies(taggings: Taggings) -> dict[str, MeasuredAccuracy | None]:
    """By attribute, such as ``tag_hat``: the accuracy measured for what made its tags, or ``None``.

    It is ``None`` for another model, rule or wording than was measured, for a trained checkpoint, where a calibration
    moved tags, and where some of the attribute's tags come from any of these.
    """
    found: dict[str, MeasuredAccuracy | None] = {}
    for settings in taggings.values():
        calibrated = json.loads(settings.get("calibration") or "{}").get("dimensions", {})
        for name, dimension in tagged_dimensions(settings).items():
            attribute = settings["prefix"] + name
            accuracy = dimension.accuracy(settings["revision"], settings["scoring"])
            is_shifted = bool(calibrated.get(name, {}).get("shifts"))
            if is_shifted:
                accuracy = None
            found[attribute] = _lower(found.get(attribute, accuracy), accuracy)
    return found


def _lower(one: MeasuredAccuracy | None, other: MeasuredAccuracy | None) -> MeasuredAccuracy | None:
    if one is None or other is None:
        return None
    return min(one, other, key=lambda item: item.balanced_accuracy)


@dataclass(frozen=True)
class StoredTags:
    """Some objects, and the stored settings behind each of their tags."""

    objects: Objects
    prefix: str
    dimensions: dict[str, Dimension]
    settings: dict[str, dict]

    @classmethod
    def of(cls, samples: SampleCollection, field: str | None, prefix: str, objects: str = "person") -> "StoredTags":
        scope = Scope.of(samples)
        kind = Kind.of(objects)
        tagged_fields = {own["field"] for own in all_taggings(scope.dataset).values() if own["prefix"] == prefix}
        if field is not None or scope.patches_field:
            field = choose_field(scope, field, kind)
        elif len(tagged_fields) == 1:
            (field,) = tagged_fields
        elif None not in tagged_fields:
            field = choose_field(scope, None, kind)

        taggings = taggings_at(scope.dataset, field, prefix).values()
        if not taggings:
            where = f"field {field!r}" if field else "the images"
            raise PearlOpsError(f"There are no {prefix}* tags on {where} of {scope.dataset.name!r}; run tag first.")
        if not (own := [settings for settings in taggings if field is None or _is_of(settings, kind)]):
            raise PearlOpsError(f"No {kind.noun} in {field!r} are tagged; tag them, or choose others (objects=).")

        dimensions = {}
        settings_of = {}
        for settings in own:  # the newest tagging of a dimension is the one in its field
            for name, dimension in tagged_dimensions(settings).items():
                dimensions[name] = dimension
                settings_of[name] = settings
        if (newest := Kind.from_settings(own[-1])).name == kind.name:
            kind = newest
        return cls(Objects.of(scope, field, kind), prefix, dimensions, settings_of)

    def tags(self, dimension: str) -> pd.Series:
        return self.objects.values(self.prefix + dimension)


def _is_of(settings: Mapping[str, Any], kind: Kind) -> bool:
    tagged = Kind.from_settings(settings)
    return tagged.name == kind.name or tagged.overlaps(kind)
