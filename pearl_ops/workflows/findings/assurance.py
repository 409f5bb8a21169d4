"""What a report needs in order to be signed: the tags' quality, its power and its provenance."""

from functools import partial
from importlib.metadata import version
from textwrap import shorten
from typing import Any

import numpy as np
import pandas as pd

import pearl_ops
from pearl_ops.core import defaults
from pearl_ops.objects.attributes import Columns
from pearl_ops.objects.held_out import held_out
from pearl_ops.objects.labels import read_labels, tagged_dimensions
from pearl_ops.objects.table import Subjects
from pearl_ops.report.assurance import ASSUMED_ACCURACY, Power
from pearl_ops.slices.clusters import Clusters
from pearl_ops.slices.paired import Changes
from pearl_ops.slices.power import smallest_rise, smallest_weakness
from pearl_ops.slices.results import Findings
from pearl_ops.store import prediction_field, runs
from pearl_ops.store.fields import attribute_path
from pearl_ops.tagging.metrics import Labelled, score_tags

POWER_CASES = ((1, 0.2), (1, 0.05), (2, 0.05))
MIN_SCORED = 30
RESAMPLED_VIDEOS = 10


def tag_quality(subjects: Subjects, columns: Columns, clusters: Clusters) -> dict[str, dict[str, Any]]:
    labelled = {}
    for name, values in columns.choices.items():
        dimension = columns.dimensions[name].name
        paths = [
            attribute_path(subjects.field, prefix + dimension)
            for prefix in (defaults.LABEL_PREFIX, defaults.REVIEW_PREFIX)
        ]
        if any(map(subjects.scope.frames.has_field, paths)):
            prefix = columns.stored[name].path.split(".")[0].removesuffix(dimension)
            labels = pd.Series(read_labels(subjects, dimension, None), dtype=object)
            labels = labels.where(held_out(subjects, dimension, prefix), None)
            labelled[name] = Labelled(values, labels.tolist(), columns.table[name].tolist())
    # Resampling a handful of videos would give an interval that is too narrow, so then the tracks are resampled.
    levels = clusters.chains[0]
    groups = levels[0] if levels[0].max() + 1 >= RESAMPLED_VIDEOS else levels[-1]
    scores = score_tags(labelled, groups.tolist()) if labelled else None
    return {
        name: {"balanced_accuracy": list(item.balanced_accuracy), "scored": item.scored}
        for name, item in (scores.dimensions if scores else {}).items()
    }


def power(found: Findings | Changes, has_tags: bool, quality: dict[str, dict[str, Any]], min_size: int) -> Power:
    measured = [item["balanced_accuracy"][0] for item in quality.values() if item["scored"] >= MIN_SCORED]
    accuracy, basis = (ASSUMED_ACCURACY, "assumed") if has_tags else (1.0, "exact")
    if has_tags and measured:
        accuracy = float(np.mean(measured))
        basis = "measured"
    smallest = partial(smallest_weakness, found) if isinstance(found, Findings) else partial(smallest_rise, found)
    cases = [
        {"conditions": count, "share": share, "rate": smallest(count, share, accuracy, min_size)}
        for count, share in POWER_CASES
    ]
    return Power(accuracy, basis, cases)


def provenance(subjects: Subjects, pred_field: str) -> dict[str, Any]:
    dataset = subjects.scope.dataset
    names = "model", "revision", "scoring", "precision", "abstain", "status"
    taggings = {
        key: {name: run.settings[name] for name in names} | {"dimensions": list(tagged_dimensions(run.settings))}
        for key, run in runs.list_runs(dataset, "tags").items()
        if subjects.field is None or run.settings["field"] in (subjects.field, None)
        if tagged_dimensions(run.settings)
    }
    versions = {name: version(name) for name in ("fiftyone", "numpy", "scipy", "scikit-learn", "torch", "transformers")}
    stages = [str(stage) for stage in subjects.scope.samples.view()._all_stages]
    return {
        "pearl_ops": pearl_ops.__version__,
        **versions,
        "view": [shorten(stage, 300) for stage in stages],
        "predictions": prediction_field.origins_of(dataset, pred_field) or None,
        "tags": taggings,
    }
