"""Boxes that are wrong on purpose, from which to learn how a wrong label looks in a dataset's own images.

Each is seeded by the box that it is made from, so an edit elsewhere leaves it the same, and its embedding cached.
"""

import zlib

import numpy as np

from pearl_ops.matching.boxes import areas, intersections, overlaps

TRIES = 40
TOUCHED_SHARE = 0.1
DISTORTED_IOU = (0.25, 0.5)


def seeds_of(boxes: np.ndarray) -> np.ndarray:
    """Sorting by them gives a random order that does not depend on the other boxes."""
    return np.array([zlib.crc32(box.tobytes()) for box in np.ascontiguousarray(boxes.round(6))], np.int64)


def moved_away(box: np.ndarray, taken: np.ndarray) -> np.ndarray | None:
    """A relative box of the same size that hardly touches any of ``taken``, if the image has room for one."""
    size = box[2:].clip(max=1)
    corners = _random(box).random((TRIES, 2)) * (1 - size)
    moved = np.hstack([corners, np.tile(size, (TRIES, 1))])
    smaller = np.minimum(areas(moved)[:, None], areas(taken))
    is_clear = (intersections(moved, taken) <= TOUCHED_SHARE * smaller).all(axis=1)
    return moved[is_clear.argmax()] if is_clear.any() else None


def distorted(box: np.ndarray) -> np.ndarray | None:
    """The relative box stretched, shrunk or shifted so far that it no longer matches itself."""
    random = _random(box)
    sizes = box[2:] * np.exp(random.normal(0.15, (0.5, 0.3), (TRIES, 2)))
    centres = box[:2] + box[2:] * random.normal(0.5, (0.25, 0.12), (TRIES, 2))
    starts = (centres - sizes / 2).clip(0, 1)
    drawn = np.hstack([starts, (centres + sizes / 2).clip(0, 1) - starts])
    overlap = overlaps(drawn, box[None])[:, 0]
    is_bad = (DISTORTED_IOU[0] <= overlap) & (overlap < DISTORTED_IOU[1])
    return drawn[is_bad.argmax()] if is_bad.any() else None


def _random(box: np.ndarray) -> np.random.Generator:
    return np.random.default_rng(seeds_of(box[None])[0])
