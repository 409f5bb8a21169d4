"""Overlap and greedy matching of boxes, each a row of (x, y, width, height)."""

from typing import NamedTuple

import numpy as np

TOLERANCE = 1e-9  # an overlap of exactly one half must survive the trip through relative coordinates
PAIRS_AT_ONCE = 2**16
"""All pairs of 10,000 boxes would take 800 MB an array. This many stay in the processor's cache."""


class Matches(NamedTuple):
    person_found: np.ndarray
    is_hit: np.ndarray
    is_false_positive: np.ndarray
    """A prediction on an ignore region is neither a hit nor a false positive."""
    person_overlap: np.ndarray
    """The IoU of the prediction that found each person, or 0."""
    person_prediction: np.ndarray
    """The position of that prediction, or −1."""


def areas(boxes: np.ndarray) -> np.ndarray:
    return boxes[:, 2] * boxes[:, 3]


def row_blocks(rows: int, columns: int) -> list[slice]:
    """Parts of a table of pairs that are small enough to hold. An ordinary image has one."""
    step = max(PAIRS_AT_ONCE // max(columns, 1), 1)
    return [slice(start, start + step) for start in range(0, rows, step)]


def intersections(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The area that each of the first boxes shares with each of the second. Give many boxes in ``row_blocks``."""
    # The axes are (x or y, first, second). NumPy is several times faster with the long axis last and contiguous.
    rows = first.T[:, :, None]
    columns = np.ascontiguousarray(second.T)[:, None]
    sides = np.minimum(rows[:2] + rows[2:], columns[:2] + columns[2:], order="C")
    sides -= np.maximum(rows[:2], columns[:2], order="C")
    np.maximum(sides, 0, out=sides)
    return sides[0] * sides[1]


def overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The IoU of each of the first boxes with each of the second. Give many boxes in ``row_blocks``."""
    shared = intersections(first, second)
    return shared / np.maximum(areas(first)[:, None] + areas(second) - shared, 1e-30)


def closest(boxes: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each box, which of the others it overlaps most, and that IoU. Without others, both are 0."""
    positions = np.zeros(len(boxes), int)
    ious = np.zeros(len(boxes))
    if len(others):
        for block in row_blocks(len(boxes), len(others)):
            overlap = overlaps(boxes[block], others)
            positions[block] = overlap.argmax(axis=1)
            ious[block] = overlap.max(axis=1)
    return positions, ious


def crowding(boxes: np.ndarray) -> np.ndarray:
    """The share of each box that the other boxes cover, summed and capped at 1."""
    covered = np.zeros(len(boxes))
    for block in row_blocks(len(boxes), len(boxes)):
        shared = intersections(boxes[block], boxes)
        np.fill_diagonal(shared[:, block], 0)
        covered[block] = shared.sum(axis=1)
    return np.minimum(covered / np.maximum(areas(boxes), 1e-30), 1)


def match(people: np.ndarray, ignored: np.ndarray, predictions: np.ndarray, scores: np.ndarray, iou: float) -> Matches:
    """In order of score, each prediction takes the free person that it overlaps most.

    Failing that, an ignore region that covers ``iou`` of the prediction's own area absorbs it.
    """
    found = np.zeros(len(people))
    found_by = np.full(len(people), -1)
    is_hit = np.zeros(len(predictions), bool)
    order = np.argsort(-scores, kind="stable")
    for block in row_blocks(len(order), len(people)):
        indices = order[block]
        overlap = overlaps(predictions[indices], people)
        overlap[overlap < iou - TOLERANCE] = 0
        for row in np.flatnonzero(overlap.any(axis=1)):
            free = np.where(found > 0, 0, overlap[row])
            if free.any():
                found[free.argmax()] = free.max()
                found_by[free.argmax()] = indices[row]
                is_hit[indices[row]] = True
    is_absorbed = _is_covered(predictions, ignored, iou)
    return Matches(found > 0, is_hit, ~is_hit & ~is_absorbed, found, found_by)


def _is_covered(boxes: np.ndarray, regions: np.ndarray, share: float) -> np.ndarray:
    """Whether any one region covers that share of each box."""
    is_covered = np.zeros(len(boxes), bool)
    for block in row_blocks(len(boxes), len(regions)):
        covered = intersections(boxes[block], regions) / np.maximum(areas(boxes[block])[:, None], 1e-30)
        is_covered[block] = (covered >= share - TOLERANCE).any(axis=1)
    return is_covered
