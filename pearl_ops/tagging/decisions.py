"""From probabilities to tags that agree with each other, or to "not observable"."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from pearl_ops.core.defaults import NOT_APPLICABLE, NOT_OBSERVABLE
from pearl_ops.core.regions import FOUND_PARTS
from pearl_ops.ontology.model import Dimension, Ontology, Requirements

READINGS = 6 + len(FOUND_PARTS)
"""Of each crop: brightness, contrast, blur, width, height, clarity and each found part's presence."""
LEAST_PRESENCE = {"crown": 0.15, "torso": 0.15, "legs": 0.5}
"""Under this probability, a found part is taken to be cut off or hidden."""


class Conditions(NamedTuple):
    """How well each crop shows its person. NaN and ``None`` are unknown, and do not count against it."""

    height_px: np.ndarray
    brightness: np.ndarray
    visibility: np.ndarray
    clarity: np.ndarray | None = None
    presence: np.ndarray | None = None
    """A column for each of ``FOUND_PARTS``."""

    @classmethod
    def of(cls, readings: np.ndarray, visibility: np.ndarray | None = None) -> "Conditions":
        """From ``Tagger.readings``, or from the pixel properties alone, which are its first five columns."""
        brightness, _, _, width, height = readings[:, :5].T
        visibility = np.full(len(height), np.nan) if visibility is None else visibility
        # The longer side, because someone lying down is no harder to see.
        conditions = cls(np.maximum(width, height), brightness, visibility)
        if readings.shape[1] < READINGS:
            return conditions
        return conditions._replace(clarity=readings[:, 5], presence=readings[:, 6:])

    def of_rows(self, rows: np.ndarray) -> "Conditions":
        known = {name: column[rows] for name, column in self._asdict().items() if column is not None}
        return self._replace(**known)


class Tags(NamedTuple):
    """A value and its probability for each crop. In a multi-label dimension, a list of each."""

    values: list
    confidences: list


def decide(
    ontology: Ontology,
    probabilities: Mapping[str, pd.DataFrame],
    conditions: Conditions | Mapping[str, Conditions] | None,
    preferences: Mapping[str, np.ndarray] | None = None,
) -> dict[str, Tags]:
    """Without ``conditions``, no crop is held to be too small, dark or hidden.

    Args:
        conditions: for all dimensions, or for each.
        preferences: scores that choose a dimension's tag in place of its probabilities, which give the confidence.
    """
    tags: dict[str, Tags] = {}
    for name, dimension in ontology.dimensions.items():
        scores = probabilities[name].to_numpy().copy()
        preferred = (preferences or {}).get(name, scores).copy()
        for position, value in enumerate(dimension.values):
            is_ruled_out = _contradicts(dimension.value_requires.get(value, {}), tags, len(scores))
            scores[is_ruled_out, position] = 0
            preferred[is_ruled_out, position] = -1
        reasons = np.full(len(scores), None, dtype=object)
        for parent in dimension.requires:
            reasons[np.array(tags[parent].values, dtype=object) == NOT_OBSERVABLE] = NOT_OBSERVABLE
        if conditions is not None:
            own = conditions if isinstance(conditions, Conditions) else conditions[name]
            reasons[is_unobservable(dimension, own)] = NOT_OBSERVABLE
        reasons[_contradicts(dimension.requires, tags, len(scores)) | ~scores.any(axis=1)] = NOT_APPLICABLE
        if dimension.multi_label:
            tags[name] = _choose_several(dimension.values, scores, reasons)
        else:
            tags[name] = _choose_one(dimension.values, scores, preferred.argmax(axis=1), reasons)
    return tags


def _choose_one(values: list[str], scores: np.ndarray, best: np.ndarray, reasons: np.ndarray) -> Tags:
    rows = np.flatnonzero(~reasons.astype(bool))
    chosen = reasons.copy()
    chosen[rows] = np.array(values, object)[best[rows]]
    confidences = np.full(len(scores), None, object)
    confidences[rows] = scores[rows, best[rows]] / scores[rows].sum(axis=1)
    return Tags(chosen.tolist(), confidences.tolist())


def _choose_several(values: list[str], scores: np.ndarray, reasons: np.ndarray) -> Tags:
    tags = Tags([], [])
    for row, reason in zip(scores, reasons, strict=True):
        present = np.flatnonzero(row > 0.5)
        tags.values.append([reason] if reason else [values[at] for at in present])
        tags.confidences.append([] if reason else row[present].tolist())
    return tags


def _contradicts(requirements: Requirements, tags: Mapping[str, Tags], count: int) -> np.ndarray:
    result = np.zeros(count, bool)
    for parent, values in requirements.items():
        result |= ~np.isin(tags[parent].values, [*values, NOT_OBSERVABLE])
    return result


def is_unobservable(dimension: Dimension, conditions: Conditions) -> np.ndarray:
    is_under_a_limit = (
        (conditions.height_px < dimension.min_height)
        | (conditions.brightness < dimension.min_brightness)
        | (conditions.visibility < dimension.min_visibility)
    )
    if conditions.clarity is not None:
        is_under_a_limit |= conditions.clarity < dimension.min_clarity
    if conditions.presence is not None and dimension.region in FOUND_PARTS:
        presence = conditions.presence[:, list(FOUND_PARTS).index(dimension.region)]
        is_under_a_limit |= presence < LEAST_PRESENCE[dimension.region]
    return is_under_a_limit
