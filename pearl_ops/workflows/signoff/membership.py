"""Who is in a requirement's slice: surely, by a tag that may be wrong, or for all that anyone can tell."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pearl_ops.core.defaults import LABEL_PREFIX, NOT_APPLICABLE, NOT_OBSERVABLE, REVIEW_PREFIX
from pearl_ops.objects.table import Objects
from pearl_ops.report.assurance import ASSUMED_ACCURACY
from pearl_ops.slices.clusters import Clusters
from pearl_ops.slices.conditions import Condition
from pearl_ops.slices.statistics import wilson_interval
from pearl_ops.slices.tag_errors import doubt_of
from pearl_ops.store.fields import own_fields
from pearl_ops.store.paths import attribute_path, holder_of
from pearl_ops.workflows.findings import evidence, reports
from pearl_ops.workflows.signoff.review_samples import review_sample


@dataclass(frozen=True)
class Membership:
    weights: np.ndarray
    """For each person, how many of the slice they stand for. 0 for those outside it."""
    is_unsure: np.ndarray
    doubt: float = 1.0
    """The factor by which the errors of unreviewed tags may hide the slice's rate."""
    reviews: int = 0
    """The size of the review that the weights come from, if they do."""


@dataclass(frozen=True)
class _Answers:
    """To one condition, for each person."""

    meets: np.ndarray
    is_unknown: np.ndarray
    is_guess: np.ndarray
    """Whether it rests on a tag that has neither a review nor a label."""

    @property
    def is_possible(self) -> np.ndarray:
        return self.meets | self.is_unknown


def find_members(
    objects: Objects, clusters: Clusters, terms: Sequence[Condition], *, use_reviews: bool = True
) -> Membership:
    """Without ``use_reviews``, no box stands for others, so that whole tracks can be followed."""
    answers = {term: _answers(objects, term) for term in terms}
    tags = [term for term in terms if objects.stored[term.column].is_tag]
    everyone = np.ones(len(objects), bool)
    is_candidate = np.all([everyone, *(answers[term].is_possible for term in terms if term not in tags)], axis=0)
    is_possible = np.all([everyone, *(item.is_possible for item in answers.values())], axis=0)
    is_sure = np.all([everyone, *(item.meets for item in answers.values())], axis=0)
    is_guess = np.any([~everyone, *(item.is_guess for item in answers.values())], axis=0) & is_candidate
    if not is_guess.any():
        return Membership(is_possible.astype(float), is_possible & ~is_sure)

    # A review is a random sample of everyone, so its answers stand for the slice, whatever the tags say.
    meets_exact = np.all([everyone, *(answers[term].meets for term in terms if term not in tags)], axis=0)
    dimensions = {_dimension(objects, term) for term in tags}
    sample = review_sample(objects, dimensions, meets_exact) if use_reviews else None
    if sample and not _is_of_tracks(objects, sample.weights > 0):
        is_unasked = is_guess & is_candidate  # outside the review's people, or deleted answers
        weights = sample.weights * (is_possible | is_unasked)
        return Membership(weights, (weights > 0) & (is_unasked | ~is_sure), reviews=sample.size)

    quality = evidence.tag_quality(objects, clusters)
    doubt = 1.0
    for term in tags:
        is_tagged = ~answers[term].is_unknown
        share = float(answers[term].meets[is_tagged].mean()) if is_tagged.any() else 1.0
        values = len(objects.choices.get(term.column, (True, False)))
        doubt *= doubt_of(share, _accuracy(quality.get(term.column)), values)
    unchecked = max(is_guess[is_candidate].mean(), is_guess[is_possible].mean() if is_possible.any() else 0)
    return Membership(is_possible.astype(float), is_possible & ~is_sure, 1 + (doubt - 1) * float(unchecked))


def _is_of_tracks(objects: Objects, is_drawn: np.ndarray) -> bool:
    """A review of tracks sees only the tallest box of each, and those cannot stand for all boxes."""
    dataset = objects.scope.dataset
    for key in reports.list_reports(dataset):
        report = reports.load_report(dataset, key)
        if report.is_by_track and (report.tracks["frames"] > 1).any():
            drawn = objects.ids[is_drawn].intersection(report.tracks["ids"].explode())
            if len(drawn) and drawn.isin(reports.report_outcomes(dataset, report).objects.ids).all():
                return True
    return False


def _accuracy(quality: dict | None) -> float:
    """The assumed one, unless labels show that it is too high, or prove a higher one."""
    if quality is None or quality["scored"] < evidence.MIN_SCORED:
        return ASSUMED_ACCURACY
    measured, least, _ = quality["balanced_accuracy"]
    proven = min(least, wilson_interval(measured, quality["scored"])[0])
    return min(measured, max(proven, ASSUMED_ACCURACY))


def _answers(objects: Objects, term: Condition) -> _Answers:
    stored = objects.stored[term.column]
    values = objects.attributes[term.column]
    if not stored.is_tag:
        # A flag, or a list's member, is often set only where it holds.
        is_flag = stored.member is not None or (isinstance(term.value, bool) and not values.isin([False]).any())
        is_unknown = (values.isna() | values.isin([NOT_OBSERVABLE])).to_numpy() & (not is_flag)
        return _Answers(term.holds(values), is_unknown, np.zeros(len(values), bool))

    read = objects.values if stored.level == "box" else objects.image_values
    dimension = _dimension(objects, term)
    truth = read(REVIEW_PREFIX + dimension).combine_first(_known_labels(read(LABEL_PREFIX + dimension), objects, term))
    held = truth.combine_first(read(holder_of(stored.path))).map(_as_list)
    is_unknown = held.map(lambda own: own is None or NOT_OBSERVABLE in own).to_numpy(bool)
    has_value = held.map(lambda own: (stored.member or term.value) in (own or [])).to_numpy(bool)
    meets = ~has_value if stored.member and term.value is False else has_value
    return _Answers(meets & ~is_unknown, is_unknown, truth.isna().to_numpy())


def _known_labels(labels: pd.Series, objects: Objects, term: Condition) -> pd.Series:
    """A label in other words than the ontology's says nothing of who is in the slice."""
    if (dimension := objects.dimensions.get(term.column)) is None:
        return labels
    known = {*dimension.values, NOT_OBSERVABLE, NOT_APPLICABLE}
    return labels.where(labels.map(lambda label: known.issuperset(_as_list(label) or [])), None)


def _as_list(value: object) -> list | None:
    if isinstance(value, list):
        return value
    return None if pd.isna(value) else [value]


def _dimension(objects: Objects, term: Condition) -> str:
    stored = objects.stored[term.column]
    path = attribute_path(objects.box_field if stored.level == "box" else None, holder_of(stored.path))
    return own_fields(objects.scope.dataset, "tags")[path]["dimension"]
