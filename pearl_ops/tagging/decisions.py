"""From probabilities to tags that agree with each other, or to "not observable"."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from pearl_ops.core.defaults import NOT_APPLICABLE, NOT_OBSERVABLE
from pearl_ops.ontology.model import Dimension, Ontology, Requirements


class Conditions(NamedTuple):
    """How well each crop shows its person. NaN is unknown, and does not count against it."""

    height_px: np.ndarray
    brightness: np.ndarray
    visibility: np.ndarray

    @classmethod
    def of(cls, pixels: np.ndarray, visibility: np.ndarray | None = None) -> "Conditions":
        brightness, *_, width, height = pixels.T
        visibility = np.full(len(height), np.nan) if visibility is None else visibility
        # The longer side, because someone lying down is no harder to see.
        return cls(np.maximum(width, height), brightness, visibility)

    def of_rows(self, rows: np.ndarray) -> "Conditions":
        return Conditions(*(column[rows] for column in self))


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
    return (
        (conditions.height_px < dimension.min_height)
        | (conditions.brightness < dimension.min_brightness)
        | (conditions.visibility < dimension.min_visibility)
    )
