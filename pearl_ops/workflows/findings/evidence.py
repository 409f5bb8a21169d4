"""What a report needs in order to be signed: the tags' quality, and what it could have found."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from pearl_ops.core import defaults
from pearl_ops.objects.held_out import held_out
from pearl_ops.objects.labels import read_labels
from pearl_ops.objects.table import Objects
from pearl_ops.objects.taggings import measured_accuracies, taggings_of
from pearl_ops.ontology.accuracy import MeasuredAccuracy
from pearl_ops.report.assurance import ASSUMED_ACCURACY, Power
from pearl_ops.slices.clusters import Clusters
from pearl_ops.slices.paired import Changes
from pearl_ops.slices.power import smallest_rise, smallest_weakness
from pearl_ops.slices.results import Findings
from pearl_ops.store.paths import attribute_path, holder_of
from pearl_ops.tagging.metrics import Labelled, score_tags

POWER_CASES = ((1, 0.2), (1, 0.05), (2, 0.05))
MIN_SCORED = 30
RESAMPLED_VIDEOS = 10


def tag_quality(objects: Objects, clusters: Clusters) -> dict[str, dict[str, Any]]:
    labelled = {}
    for name, values in objects.choices.items():
        dimension = objects.dimensions[name].name
        paths = [
            attribute_path(objects.box_field, prefix + dimension)
            for prefix in (defaults.LABEL_PREFIX, defaults.REVIEW_PREFIX)
        ]
        if any(map(objects.scope.frames.has_field, paths)):
            prefix = holder_of(objects.stored[name].path).removesuffix(dimension)
            labels = pd.Series(read_labels(objects, dimension, None), dtype=object)
            labels = labels.where(held_out(objects, dimension, prefix), None)
            labelled[name] = Labelled(values, labels.tolist(), objects.attributes[name].tolist())
    # Resampling a handful of videos would give an interval that is too narrow, so then the tracks are resampled.
    levels = clusters.chains[0]
    groups = levels[0] if levels[0].max() + 1 >= RESAMPLED_VIDEOS else levels[-1]
    scores = score_tags(labelled, groups.tolist()) if labelled else None
    return {
        name: {"balanced_accuracy": list(item.balanced_accuracy), "scored": item.scored}
        for name, item in (scores.dimensions if scores else {}).items()
    }


def published_accuracies(objects: Objects) -> dict[str, MeasuredAccuracy]:
    """By column, for the tags whose model and prompts were measured on public data."""
    by_attribute = measured_accuracies(taggings_of(objects.scope.dataset, objects.box_field, objects.kind))
    found = {name: by_attribute.get(holder_of(objects.stored[name].path)) for name in objects.tagged}
    return {name: accuracy for name, accuracy in found.items() if accuracy}


def unmeasured_tags(objects: Objects, quality: dict[str, dict[str, Any]]) -> list[str]:
    """The columns of tags that were measured neither here nor on public data."""
    published = published_accuracies(objects)
    here = [name for name, item in quality.items() if item["scored"] >= MIN_SCORED]
    return [name for name in objects.tagged if name not in published and name not in here]


def power(
    found: Findings | Changes, objects: Objects, table: pd.DataFrame, quality: dict[str, dict[str, Any]], min_size: int
) -> Power:
    """``table`` has the columns that were searched."""
    measured = [item["balanced_accuracy"][0] for item in quality.values() if item["scored"] >= MIN_SCORED]
    published = [item.balanced_accuracy for name, item in published_accuracies(objects).items() if name in table]
    if not any(name in table for name in objects.tagged):
        basis, accuracies = "exact", [1.0]
    elif measured:
        basis, accuracies = "measured", measured
    elif published:
        basis, accuracies = "published", published
    else:
        basis, accuracies = "assumed", [ASSUMED_ACCURACY]
    accuracy = float(np.mean(accuracies))
    smallest = partial(smallest_weakness, found) if isinstance(found, Findings) else partial(smallest_rise, found)
    cases = [
        {"conditions": count, "share": share, "rate": smallest(count, share, accuracy, min_size)}
        for count, share in POWER_CASES
    ]
    return Power(accuracy, basis, cases)
