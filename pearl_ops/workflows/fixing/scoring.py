"""How surely each candidate belongs to a slice, from 0 to 1: the product of a score for each condition.

What the pool stores, or a box's geometry, answers first. A model then judges the rest, of the candidates still in play.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from pearl_ops.core import defaults
from pearl_ops.core.progress import Progress
from pearl_ops.objects.measuring import MEASUREMENTS
from pearl_ops.objects.table import sources_of
from pearl_ops.report.data import StoredColumn
from pearl_ops.slices.conditions import Condition
from pearl_ops.store.boxes import read_attributes
from pearl_ops.store.images import values_of
from pearl_ops.store.paths import holder_of, split_path
from pearl_ops.vision.measures import NAMES, measure_boxes
from pearl_ops.workflows.fixing.candidates import Source, find_candidates
from pearl_ops.workflows.fixing.judging import Judge
from pearl_ops.workflows.fixing.pool import Pool
from pearl_ops.workflows.fixing.target import Target

RULED_OUT = 0.01
"""The most that is left to a candidate who is known to fail a condition. Near misses keep the most of it."""
IN_PLAY = 0.05
PROPOSALS_AN_IMAGE = 4
ERRORS = {Source.DETECTOR.value: 0.05, Source.LOCATOR.value: 0.15}
"""How far a proposed box's measurements are off, as a share of their value."""


def score_candidates(pool: Pool, target: Target, least_images: int, progress: Progress) -> tuple[pd.DataFrame, Judge]:
    """The candidates with their ``score``. Those of the best ``least_images`` stay in play, however poor."""
    boxes = find_candidates(pool, target, progress)
    known = {term: _known_scores(boxes, pool, term, target, progress) for term in target.terms}
    scores = boxes["confidence"].to_numpy(float) * np.nanprod([np.ones(len(boxes)), *known.values()], axis=0)
    boxes = boxes.assign(score=scores)

    judge = Judge(pool, target, progress)
    open_terms = [term for term, own in known.items() if np.isnan(own).any()]
    if boxes.empty or not (open_terms or target.phrase):
        return boxes, judge
    in_play = _in_play(boxes, least_images)
    playing = boxes[in_play]
    scores = scores[in_play]
    for term in open_terms:
        if (is_open := np.isnan(known[term][in_play])).any():
            scores[is_open] *= judge.condition(playing[is_open], term, attribute_of(target.report.columns[term.column]))
    if target.phrase:
        scores *= judge.phrase(playing, target.phrase)
    boxes.loc[in_play, "score"] = scores
    boxes.loc[~in_play, "score"] = 0.0
    return boxes, judge


def attribute_of(column: StoredColumn) -> str:
    """Its name on a box or an image. A pool may keep on boxes what the report kept on crops, or the other way round."""
    return holder_of(split_path(column.path)[1])


def _in_play(boxes: pd.DataFrame, least_images: int) -> np.ndarray:
    rank = boxes.groupby("sample_id")["score"].rank(method="first", ascending=False)
    is_among_best = (rank == 1) & (
        boxes["score"].where(rank == 1).rank(method="first", ascending=False) <= least_images
    )
    is_few = (boxes["source"] == Source.LABEL) | (rank <= PROPOSALS_AN_IMAGE)
    return (is_among_best | (is_few & (boxes["score"] >= IN_PLAY))).to_numpy()


def _known_scores(boxes: pd.DataFrame, pool: Pool, term: Condition, target: Target, progress: Progress) -> np.ndarray:
    """NaN where only a model can tell."""
    column = target.report.columns[term.column]
    name = attribute_of(column)
    measured = name.removeprefix(defaults.MEASURED_PREFIX)
    if name != measured and measured in MEASUREMENTS:
        values = _measure(boxes, pool, measured, progress)
        return _compare(term, values, boxes["source"].map(ERRORS).to_numpy(float))

    if column.is_tag and (tagging := target.tagging_of(name)):
        return _tag_scores(boxes, pool, term, column, name, tagging[2])
    values = _stored(boxes, pool, name)
    if term.operator != "==":
        return _compare(term, pd.to_numeric(values, errors="coerce"), np.full(len(boxes), np.nan))
    holds = _has(values, term, column)
    # A flag that is only ever set to true is false where it is absent.
    is_flag = isinstance(term.value, bool) and values.notna().any() and not values.map(lambda v: v is False).any()
    is_known = values.notna() | (is_flag & (boxes["source"] == Source.LABEL))
    return np.where(is_known, np.where(holds, 1, RULED_OUT), np.nan)


def _tag_scores(
    boxes: pd.DataFrame, pool: Pool, term: Condition, column: StoredColumn, name: str, dimension: str
) -> np.ndarray:
    """A review beats a label, and that beats a stored tag, which counts by its confidence."""
    tags = _stored(boxes, pool, name)
    sureness = _stored(boxes, pool, f"{name}_confidence")
    sureness = sureness.fillna(
        values_of(pool.scope.frames, f"{name}.confidence", boxes["sample_id"]).set_axis(tags.index)
    )
    sure = np.array([value if isinstance(value, float) else 0.9 for value in sureness])
    scores = np.where(_has(tags, term, column), 0.5 + sure / 2, RULED_OUT + (1 - sure) / 2)
    scores[tags.isna()] = np.nan
    for prefix in (defaults.LABEL_PREFIX, defaults.REVIEW_PREFIX):
        labels = _stored(boxes, pool, prefix + dimension)
        scores = np.where(labels.notna(), np.where(_has(labels, term, column), 1, RULED_OUT), scores)
    return scores


def _has(values: pd.Series, term: Condition, column: StoredColumn) -> np.ndarray:
    wanted: Any = term.value if column.member is None else column.member
    holds = np.array([wanted in value if isinstance(value, list) else value == wanted for value in values], bool)
    if term.value is False:
        return ~holds if column.member is not None else holds | values.isna().to_numpy()
    return holds


def _stored(boxes: pd.DataFrame, pool: Pool, name: str) -> pd.Series:
    """A labelled box's own value, or else its image's."""
    values = values_of(pool.scope.frames, name, boxes["sample_id"]).set_axis(boxes.index)
    if pool.field is None:
        return values
    own = read_attributes(pool.scope.frames, pool.field, [name])[name].reindex(boxes.index)
    return own.where(own.notna(), values)


def _measure(boxes: pd.DataFrame, pool: Pool, name: str, progress: Progress) -> pd.Series:
    if name not in NAMES:
        return boxes[name] if name in boxes else pd.Series(np.nan, boxes.index)
    values, _ = measure_boxes(sources_of(boxes, pool.images), progress)
    return pd.Series(values[:, NAMES.index(name)], boxes.index).round(4)


def _compare(term: Condition, values: pd.Series, errors: np.ndarray) -> np.ndarray:
    """Exact where the error is NaN. Otherwise the score falls smoothly across the threshold."""
    numbers = values.to_numpy(float, na_value=np.nan)
    margin = (numbers - term.value) / (abs(term.value) or 1)
    margin = {">=": margin, "<": -margin, "==": -np.abs(margin)}[term.operator]
    exact = np.where(term.holds(pd.Series(numbers)), 1, RULED_OUT / (1 + 10 * np.abs(margin)))
    return np.where(np.isnan(errors), exact, expit(margin / errors))
