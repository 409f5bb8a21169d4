"""The ways in which a label can be wrong, and what one image's boxes say about them."""

from enum import StrEnum
from typing import NamedTuple

import numpy as np

from pearl_ops.matching.boxes import areas, closest, intersections, match, overlaps, row_blocks
from pearl_ops.matching.causes import NEAR_IOU

SAME_OBJECT_IOU = 0.5
CLAIMED_IOU = 0.25
"""A spare prediction that overlaps a missed label by this much is that label's object."""


class Fault(StrEnum):
    EMPTY = "empty"
    """The box holds no such object."""
    UNLABELLED = "unlabelled"
    """A prediction shows an object that has no label."""
    DUPLICATE = "duplicate"
    """Another box labels the same object."""
    BADLY_DRAWN = "badly_drawn"
    """The box is loose, tight or off its mark."""
    SIDEWAYS = "sideways"
    """The photo is turned on its side."""


class LabelClues(NamedTuple):
    is_found: np.ndarray
    support: np.ndarray
    """From 0 to 1: how surely some prediction, however faint, puts an object there."""
    partner: np.ndarray
    """The position of the prediction that found it or, failing that, of a spare one near it. Else −1."""
    partner_iou: np.ndarray
    twin: np.ndarray
    """The position of the label that it overlaps most, among those that have a better claim. Else −1."""
    twin_iou: np.ndarray


def examine_image(
    labels: np.ndarray, ignored: np.ndarray, predictions: np.ndarray, trust: np.ndarray, is_confident: np.ndarray
) -> tuple[LabelClues, np.ndarray]:
    """The clues to each label, and how much a label covers each stray prediction, with NaN for the other predictions.

    A stray is a confident prediction that no label, ignore region or better prediction accounts for.
    """
    confident = np.flatnonzero(is_confident)
    matches = match(labels, ignored, predictions[confident], trust[confident], SAME_OBJECT_IOU)
    partner = np.append(confident, -1)[matches.person_prediction]
    partner_iou = matches.person_overlap.copy()

    # A missed label takes the spare prediction that fits it best, of those that are nearest to it.
    spare = confident[matches.is_false_positive]
    nearest, nearest_iou = closest(predictions[spare], labels)
    is_stray = nearest_iou < SAME_OBJECT_IOU
    for position in np.flatnonzero(nearest_iou >= NEAR_IOU):
        label = nearest[position]
        if not matches.person_found[label]:
            is_stray[position] &= nearest_iou[position] < CLAIMED_IOU
            if nearest_iou[position] > partner_iou[label]:
                partner[label] = spare[position]
                partner_iou[label] = nearest_iou[position]

    is_repeat = _earlier_twins(predictions[confident], -trust[confident])[1] >= SAME_OBJECT_IOU
    strays = spare[is_stray & ~is_repeat[matches.is_false_positive]]
    covered = np.full(len(predictions), np.nan)
    covered[strays] = _most_covered(predictions[strays], labels)

    twins = _earlier_twins(labels, -matches.person_overlap)
    return LabelClues(matches.person_found, _support(labels, predictions, trust), partner, partner_iou, *twins), covered


def _support(labels: np.ndarray, predictions: np.ndarray, trust: np.ndarray) -> np.ndarray:
    support = np.zeros(len(labels))
    for block in row_blocks(len(labels), len(predictions)):
        fit = np.minimum(overlaps(labels[block], predictions) / SAME_OBJECT_IOU, 1)
        support[block] = (fit**2 * trust).max(axis=1, initial=0)
    return support


def _earlier_twins(boxes: np.ndarray, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each box, which of those before it in this order it overlaps most, or −1, and that IoU."""
    ranks = np.argsort(np.argsort(order, kind="stable"))
    twins = np.full(len(boxes), -1)
    ious = np.zeros(len(boxes))
    for block in row_blocks(len(boxes), len(boxes)):
        overlap = overlaps(boxes[block], boxes) * (ranks < ranks[block, None])
        ious[block] = overlap.max(axis=1)
        twins[block] = np.where(ious[block] > 0, overlap.argmax(axis=1), -1)
    return twins, ious


def _most_covered(boxes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The largest share of each box that lies in one label."""
    shared = np.zeros(len(boxes))
    for block in row_blocks(len(boxes), len(labels)):
        shared[block] = intersections(boxes[block], labels).max(axis=1, initial=0)
    return shared / np.maximum(areas(boxes), 1e-30)
