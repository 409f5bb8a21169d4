"""Why each missed object was missed."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from pearl_ops.matching.boxes import TOLERANCE, areas, closest, intersections, match, overlaps, row_blocks

NEAR_IOU = 0.1
MERGED_IOU = 0.25
MERGED_COVER = 0.7


class Cause(StrEnum):
    """A miss takes the first of these that applies."""

    LOW_CONFIDENCE = "low_confidence"
    """A box under the threshold would have found it."""
    MERGED = "merged"
    """Its box went to a neighbour, or one box spans them both."""
    OTHER_CLASS = "other_class"
    """A box fits it, but has another class."""
    POORLY_PLACED = "poorly_placed"
    """A box that found nobody is nearest to it, but overlaps it too little."""
    UNSEEN = "unseen"


class Predicted(NamedTuple):
    """One image's predictions, at any confidence."""

    boxes: np.ndarray
    scores: np.ndarray
    of_other_classes: np.ndarray
    """Only those that reach the threshold."""


def find_causes(
    objects: np.ndarray, ignored: np.ndarray, predicted: Predicted, iou: float, confidence: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each object's cause, or ``None`` if it was found; the score that finds it, or NaN; and the false positives."""
    # Boxes choose in the order of their scores, so the faint ones change nothing for those above the threshold.
    matches = match(objects, ignored, predicted.boxes, predicted.scores, iou)
    scores = np.append(predicted.scores, np.nan)[matches.person_prediction]
    causes = np.full(len(objects), None, object)
    is_missed = ~(scores >= confidence)
    if is_missed.any():
        is_confident = predicted.scores >= confidence
        missed = objects[is_missed]
        applies = {
            Cause.LOW_CONFIDENCE: ~np.isnan(scores[is_missed]),
            Cause.MERGED: _is_merged(objects, predicted.boxes[is_confident], iou)[is_missed],
            Cause.OTHER_CLASS: closest(missed, predicted.of_other_classes)[1] >= iou - TOLERANCE,
            Cause.POORLY_PLACED: _has_a_loose_box(objects, predicted.boxes[is_confident & ~matches.is_hit])[is_missed],
        }
        causes[is_missed] = np.select(list(applies.values()), list(map(str, applies)), str(Cause.UNSEEN)).tolist()
    return causes, scores, matches.is_false_positive


def _is_merged(objects: np.ndarray, boxes: np.ndarray, iou: float) -> np.ndarray:
    """Of a missed object: any box that fits it has been taken by another."""
    is_merged = np.zeros(len(objects), bool)
    for block in row_blocks(len(boxes), len(objects)):
        overlap = overlaps(boxes[block], objects)
        spans = (intersections(boxes[block], objects) >= MERGED_COVER * areas(objects)) & (overlap >= MERGED_IOU)
        spans &= spans.sum(axis=1, keepdims=True) > 1
        is_merged |= (spans | (overlap >= iou - TOLERANCE)).any(axis=0)
    return is_merged


def _has_a_loose_box(objects: np.ndarray, spare_boxes: np.ndarray) -> np.ndarray:
    nearest, overlap = closest(spare_boxes, objects)
    return np.isin(np.arange(len(objects)), nearest[overlap >= NEAR_IOU])
