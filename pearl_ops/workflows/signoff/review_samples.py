"""A stored review as a random sample of people, from which any detector's miss rate in a slice can be estimated."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pearl_ops.objects.answers import REVIEW_STEP
from pearl_ops.objects.outcome_storage import outcome_attribute
from pearl_ops.objects.table import Objects
from pearl_ops.slices.review import sampling_weights
from pearl_ops.store import runs
from pearl_ops.workflows.findings import reports
from pearl_ops.workflows.signoff.review import Sample, load_sample

LEAST_ANSWERS = 50


@dataclass(frozen=True)
class Weighted:
    weights: np.ndarray
    """For each person, how many they stand for: 0 if they were not drawn, and 1 if they could not have been."""
    size: int


def review_sample(objects: Objects, dimensions: Collection[str], meets_exact: np.ndarray) -> Weighted | None:
    """The largest review that asked for these dimensions, among everyone or among those who ``meets_exact``."""
    dataset = objects.scope.dataset
    found = []
    for key in runs.list_runs(dataset, REVIEW_STEP):
        sample = load_sample(dataset, key)
        if sample is None or not set(dimensions) <= {asked.name for asked in sample.asked}:
            continue
        if (is_covered := _drawn_from(sample, objects, meets_exact)) is None:
            continue
        answered = sample.answered(dataset)
        reviews = answered.plan.reviews()
        size = int(reviews[len(answered.ids)])
        weights = sampling_weights(answered.plan, len(answered.ids))
        if weights is not None and size >= min(LEAST_ANSWERS, sample.budget, reviews[-1]):
            drawn = pd.Series(weights, answered.ids)
            found.append(Weighted(np.where(is_covered, drawn.reindex(objects.ids, fill_value=0), 1.0), size))
    return max(found, key=lambda item: item.size, default=None)


def _drawn_from(sample: Sample, objects: Objects, meets_exact: np.ndarray) -> np.ndarray | None:
    """Those of ``objects`` who could have been drawn, or ``None`` if it is a review of other people."""
    people = objects.ids
    queued = pd.Index([item.id for item in sample.queue])
    population = sum(sample.plan.sizes)
    everyone = np.ones(len(people), bool)
    for rows in (everyone, meets_exact):
        if rows.sum() == population and queued.isin(people[rows]).all():
            return rows

    # On a view, they are a part of the people of the report that the review began with.
    for key in reports.list_reports(objects.scope.dataset):
        report = reports.load_report(objects.scope.dataset, key)
        if report.people == population and report.settings["field"] == objects.box_field:
            is_counted = objects.values(outcome_attribute(objects.scope.dataset, key)).notna().to_numpy()
            if is_counted[people.isin(queued)].all() and people.isin(queued).any():
                return is_counted
    return None
