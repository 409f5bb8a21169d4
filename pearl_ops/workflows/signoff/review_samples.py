"""A stored review as a random sample of people, from which any detector's miss rate in a slice can be estimated."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pearl_ops.objects.slice_views import outcome_attribute
from pearl_ops.objects.table import Subjects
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


def review_sample(subjects: Subjects, dimensions: Collection[str], meets_exact: np.ndarray) -> Weighted | None:
    """The largest review that asked for these dimensions, among everyone or among those who ``meets_exact``."""
    dataset = subjects.scope.dataset
    found = []
    for key in runs.list_runs(dataset, reports.REVIEW_STEP):
        sample = load_sample(dataset, key)
        if sample is None or not set(dimensions) <= {asked.name for asked in sample.asked}:
            continue
        if (is_covered := _drawn_from(sample, subjects, meets_exact)) is None:
            continue
        answered = sample.answered(dataset)
        size = len(answered.ids)
        weights = sampling_weights(answered.plan, size)
        if weights is not None and size >= min(LEAST_ANSWERS, sample.budget, len(sample.queue)):
            drawn = pd.Series(weights, answered.ids)
            found.append(Weighted(np.where(is_covered, drawn.reindex(subjects.table.index, fill_value=0), 1.0), size))
    return max(found, key=lambda item: item.size, default=None)


def _drawn_from(sample: Sample, subjects: Subjects, meets_exact: np.ndarray) -> np.ndarray | None:
    """Those of ``subjects`` who could have been drawn, or ``None`` if it is a review of other people."""
    people = subjects.table.index
    queued = pd.Index([item.id for item in sample.queue])
    population = sum(sample.plan.sizes)
    everyone = np.ones(len(people), bool)
    for rows in (everyone, meets_exact):
        if rows.sum() == population and queued.isin(people[rows]).all():
            return rows

    # On a view, they are a part of the people of the report that the review began with.
    for key in reports.list_reports(subjects.scope.dataset):
        report = reports.load_report(subjects.scope.dataset, key)
        if report.people == population and report.settings["field"] == subjects.field:
            is_counted = subjects.values(outcome_attribute(subjects.scope.dataset, key)).notna().to_numpy()
            if is_counted[people.isin(queued)].all() and people.isin(queued).any():
                return is_counted
    return None
