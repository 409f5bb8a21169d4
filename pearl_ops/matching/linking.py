"""Join the boxes of a video into tracks by their overlap, where the labels give no ids."""

from collections.abc import Iterable

import numpy as np
from scipy.optimize import linear_sum_assignment

from pearl_ops.matching.assignment import assign
from pearl_ops.matching.boxes import overlaps, row_blocks

# A wrong link makes two people count as one, which only widens an interval. A missing link would narrow it.
LEAST_OVERLAP = 0.1
LONGEST_GAP = 10
MAX_PAIRS_HELD = 2**24
"""128 MB of costs. Beyond that, each row of them is worked out when it is needed, which is slower."""


def link_boxes(boxes: np.ndarray, frames: Iterable[np.ndarray]) -> np.ndarray:
    """Each box's track, as the row of that track's first box. ``frames`` gives each frame's rows, in order of time."""
    tracks = np.arange(len(boxes))
    last_seen = np.zeros(len(boxes), int)
    ends = np.empty(0, int)
    for position, rows in enumerate(frames):
        ends = ends[position - last_seen[ends] <= LONGEST_GAP]
        earlier, later = _best_pairs(boxes[ends], boxes[rows])
        tracks[rows[later]] = tracks[ends[earlier]]
        last_seen[rows] = position
        ends = np.concatenate([np.delete(ends, earlier), rows])
    return tracks


def _best_pairs(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pairing with the most overlap in all, as positions among the first boxes and among the second."""
    if len(first) > len(second):
        return _best_pairs(second, first)[::-1]
    second = np.asfortranarray(second)  # as overlaps reads it
    if len(first) * len(second) <= MAX_PAIRS_HELD:
        costs = np.empty((len(first), len(second)))
        for block in row_blocks(*costs.shape):
            costs[block] = _costs(first[block], second)
        rows, partners = linear_sum_assignment(costs)
        paid = costs[rows, partners]
    else:
        partners = assign(lambda row: _costs(first[[row]], second)[0], len(first), len(second))
        paid = np.array([_costs(first[[row]], second[[partner]]).item() for row, partner in enumerate(partners)])
    linked = np.flatnonzero(paid < 0)
    return linked, partners[linked]


def _costs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    overlap = overlaps(first, second)
    overlap[overlap < LEAST_OVERLAP] = 0
    return -overlap
