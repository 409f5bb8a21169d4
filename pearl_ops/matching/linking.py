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

# For tags it is the other way round: a wrong link gives someone another's tag, and a missing one costs only time.
SURE_OVERLAP = 0.5
RIVAL_SHARE = 0.7
"""A second box is a rival if it overlaps by this share of the best one's overlap."""
LARGEST_JUMP = 1.3
"""In width or height, from one frame to the next."""
LONGEST_SURE_STEP = 6
"""In frames: five labels a second, at the usual rate."""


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


def link_surely(boxes: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """As ``link_boxes``, but cut wherever a link is in doubt. ``frames`` has each box's frame number."""
    pieces = np.arange(len(boxes))
    order = np.argsort(frames, kind="stable")
    numbers, starts = np.unique(frames[order], return_index=True)
    by_frame = np.split(order, starts[1:])
    steps = np.diff(numbers)
    # Labels may be on every n-th frame. A longer step than theirs is a gap.
    usual_step = steps.min(initial=LONGEST_SURE_STEP)
    for position in np.flatnonzero(steps <= usual_step):
        before = by_frame[position]
        after = by_frame[position + 1]
        earlier, later = _sure_pairs(boxes[before], boxes[after])
        pieces[after[later]] = pieces[before[earlier]]
    return pieces


def _sure_pairs(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Those that are each other's clear choice, and alike in size."""
    forward, is_clear_forward = _clear_choices(first, second)
    backward, is_clear_backward = _clear_choices(second, first)
    is_mutual = backward[forward] == np.arange(len(first))
    sizes = first[:, 2:]
    next_sizes = second[forward, 2:]
    is_alike = (np.maximum(sizes, next_sizes) <= LARGEST_JUMP * np.minimum(sizes, next_sizes)).all(axis=1)
    linked = np.flatnonzero(is_mutual & is_clear_forward & is_clear_backward[forward] & is_alike)
    return linked, forward[linked]


def _clear_choices(boxes: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each box, which of the others it overlaps most, and whether by enough and with no rival."""
    choices = np.zeros(len(boxes), int)
    is_clear = np.zeros(len(boxes), bool)
    for block in row_blocks(len(boxes), len(others)):
        overlap = overlaps(boxes[block], others)
        choices[block] = overlap.argmax(axis=1)
        best = overlap.max(axis=1)
        overlap[np.arange(len(overlap)), choices[block]] = 0
        is_clear[block] = (best >= SURE_OVERLAP) & (overlap.max(axis=1) < RIVAL_SHARE * best)
    return choices, is_clear
