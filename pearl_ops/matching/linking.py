"""Join the boxes of a video into tracks by their overlap, where the labels give no ids."""

from collections.abc import Iterable

import numpy as np
from scipy.optimize import linear_sum_assignment

from pearl_ops.matching.boxes import overlaps

# A wrong link makes two people count as one, which only widens an interval. A missing link would narrow it.
LEAST_OVERLAP = 0.1
LONGEST_GAP = 10


def link_boxes(boxes: np.ndarray, frames: Iterable[np.ndarray]) -> np.ndarray:
    """Each box's track, as the row of that track's first box. ``frames`` gives each frame's rows, in order of time."""
    tracks = np.arange(len(boxes))
    last_seen = np.zeros(len(boxes), int)
    ends = np.empty(0, int)
    for position, rows in enumerate(frames):
        ends = ends[position - last_seen[ends] <= LONGEST_GAP]
        overlap = overlaps(boxes[ends], boxes[rows])
        overlap[overlap < LEAST_OVERLAP] = 0
        earlier, later = linear_sum_assignment(overlap, maximize=True)
        is_linked = overlap[earlier, later] > 0
        tracks[rows[later[is_linked]]] = tracks[ends[earlier[is_linked]]]
        last_seen[rows] = position
        ends = np.concatenate([np.delete(ends, earlier[is_linked]), rows])
    return tracks
