"""Overlap and greedy matching of boxes, each a row of (x, y, width, height)."""

from typing import NamedTuple

import numpy as np

TOLERANCE = 1e-9  # an overlap of exactly one half must survive the trip through relative coordinates


class Matches(NamedTuple):
    person_found: np.ndarray
    is_hit: np.ndarray
    is_false_positive: np.ndarray
    """A prediction on an ignore region is neither a hit nor a false positive."""
    person_overlap: np.ndarray
    """The IoU of the prediction that found each person, or 0."""


def areas(boxes: np.ndarray) -> np.ndarray:
    return boxes[:, 2] * boxes[:, 3]


def intersections(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    starts = np.maximum(first[:, None, :2], second[None, :, :2])
    ends = np.minimum((first[:, :2] + first[:, 2:])[:, None], (second[:, :2] + second[:, 2:])[None])
    return (ends - starts).clip(min=0).prod(axis=2)


def overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The IoU of each of the first boxes with each of the second."""
    shared = intersections(first, second)
    return shared / (areas(first)[:, None] + areas(second) - shared).clip(min=1e-30)


def crowding(boxes: np.ndarray) -> np.ndarray:
    """The share of each box that the other boxes cover, summed and capped at 1."""
    shared = intersections(boxes, boxes)
    np.fill_diagonal(shared, 0)
    return np.minimum(shared.sum(axis=1) / areas(boxes).clip(min=1e-30), 1)


def match(people: np.ndarray, ignored: np.ndarray, predictions: np.ndarray, scores: np.ndarray, iou: float) -> Matches:
    """In order of score, each prediction takes the free person that it overlaps most.

    Failing that, an ignore region that covers ``iou`` of the prediction's own area absorbs it.
    """
    overlap = overlaps(predictions, people)
    overlap[overlap < iou - TOLERANCE] = 0
    found, is_hit = np.zeros(len(people)), np.zeros(len(predictions), bool)
    order = np.argsort(-scores, kind="stable")
    for index in order[overlap[order].any(axis=1)]:
        free = np.where(found > 0, 0, overlap[index])
        if free.any():
            found[free.argmax()], is_hit[index] = free.max(), True
    covered = intersections(predictions, ignored) / areas(predictions)[:, None].clip(min=1e-30)
    return Matches(found > 0, is_hit, ~is_hit & ~(covered >= iou - TOLERANCE).any(axis=1), found)
