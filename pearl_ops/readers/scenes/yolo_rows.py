"""YOLO's rows: a class, then a box, a pose or an outline, then perhaps a confidence, then perhaps a track id.

A row's length does not say which it holds, so all the rows of a folder are judged together.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pearl_ops.errors import PearlOpsError
from pearl_ops.readers.known_images import evenly_spaced
from pearl_ops.readers.lines import numbered_lines, numbers, whole_number
from pearl_ops.readers.records import Box, ReadLog, corners_to_xywh

MAX_RELATIVE = 2  # boxes may cross the border, but pixel coordinates are a mistake
USUAL_KEYPOINTS = 17
LEAST_KEYPOINTS = 3
LEAST_SHARE_INSIDE = 0.8


class Row(NamedTuple):
    place: str
    class_id: int
    values: tuple[float, ...]


class Layout(NamedTuple):
    keypoint_values: int
    """How many numbers lie between the box and any confidence."""
    has_track_id: bool


def read_rows(path: Path, log: ReadLog) -> list[Row]:
    rows = []
    for place, fields in numbered_lines(path, log):
        with log.record(place):
            values = numbers(fields[1:])
            if len(values) < 4:
                raise ValueError(f"a YOLO line needs a class and 4 numbers, not {len(values)}")
            if max(map(abs, values[:4])) > MAX_RELATIVE:
                raise ValueError("YOLO coordinates are fractions of the image, not pixels")
            rows.append(Row(place, whole_number(fields[0]), values))
    return rows


def find_layout(rows: Sequence[Row], keypoint_values: int | None = None) -> Layout:
    """``keypoint_values`` is what a YAML file declares."""
    if keypoint_values is None:
        keypoint_values = _count_keypoint_values(rows)
    tails = [row.values[4 + keypoint_values :] for row in rows]
    if not all(tail and tail[-1].is_integer() and tail[-1] >= 0 for tail in tails):
        return Layout(keypoint_values, has_track_id=False)
    if any(tail[-1] > 1 for tail in tails):
        return Layout(keypoint_values, has_track_id=True)
    # A last 0 or 1 could also be a confidence, or an outline's point on the border.
    if all(len(tail) == 1 for tail in tails):
        return Layout(keypoint_values, has_track_id=any(tail[-1] == 0 for tail in tails))
    follows_confidence = all(len(tail) % 2 == 0 and tail[-1] == 1 for tail in tails)
    is_quadrilateral = all(len(tail) == 4 for tail in tails)
    return Layout(keypoint_values, has_track_id=follows_confidence and not is_quadrilateral)


def make_box(row: Row, layout: Layout, label: str) -> Box:
    values = row.values[:-1] if layout.has_track_id else row.values
    values = values[:4] + values[4 + layout.keypoint_values :]
    confidence = values[-1] if len(values) % 2 else None
    if len(values) < 6:
        xywh = (values[0] - values[2] / 2, values[1] - values[3] / 2, values[2], values[3])
        return Box(label, xywh, confidence=confidence, is_relative=True)
    xs = values[0 : len(values) - 1 : 2]
    ys = values[1::2]
    if layout.keypoint_values or max(xs + ys) > MAX_RELATIVE:
        raise ValueError("the numbers after the box are not an outline, keypoints, a confidence or a track id")
    return Box(label, corners_to_xywh(min(xs), min(ys), max(xs), max(ys)), confidence=confidence, is_relative=True)


def _count_keypoint_values(rows: Sequence[Row]) -> int:
    """Poses all have one length, and their points lie in the box that the first four numbers give."""
    if len({len(row.values) for row in rows}) != 1:
        return 0
    table = np.array([row.values for row in evenly_spaced(list(rows))])
    after_box = table.shape[1] - 4
    ends_in_track_id = (table[:, -1] % 1 == 0).all() and (table[:, -1] >= 1).all()

    # A keypoint has two numbers, or three with its visibility.
    counts = {3: after_box // 3, 2: after_box // 2}
    if ends_in_track_id and after_box % 2 == 0:
        counts[2] -= 1
    for width in sorted(counts, key=lambda width: counts[width] != USUAL_KEYPOINTS):
        count = counts[width]
        if count < LEAST_KEYPOINTS:
            continue
        keypoints = table[:, 4 : 4 + count * width].reshape(len(table), count, width)
        if not _lie_in_their_boxes(keypoints, table[:, :4]):
            continue
        has_visibility_flags = width == 3 and np.isin(keypoints[..., 2], (0, 1, 2)).all()
        if has_visibility_flags or not _sizes_lie_among(keypoints, table[:, 2:4]):
            return count * width
        if count == USUAL_KEYPOINTS:
            raise PearlOpsError(
                f"{rows[0].place}: the row could be a pose or an outline; "
                "for poses, put a data.yaml with their names and kpt_shape beside the files."
            )
    return 0


def _lie_in_their_boxes(keypoints: np.ndarray, boxes: np.ndarray) -> bool:
    """``keypoints`` is (rows, points, 2 or 3), and a box is its centre and size. A hidden point is written as 0, 0."""
    points = keypoints[..., :2]
    is_seen = points.any(axis=2)
    if keypoints.shape[2] == 3:
        is_seen &= keypoints[..., 2] >= 0.5
    distances = np.abs(points - boxes[:, None, :2])
    is_inside = (distances <= 0.6 * boxes[:, None, 2:]).all(axis=2)
    return bool(is_seen.any() and is_inside[is_seen].mean() >= LEAST_SHARE_INSIDE)


def _sizes_lie_among(keypoints: np.ndarray, sizes: np.ndarray) -> bool:
    """In an outline, what would be a box's width and height is only a second point, near the others."""
    lowest = keypoints[..., :2].min(axis=1)
    highest = keypoints[..., :2].max(axis=1)
    margins = (highest - lowest).max(axis=1, keepdims=True) / 2
    is_near = ((lowest - margins <= sizes) & (sizes <= highest + margins)).all(axis=1)
    return bool(is_near.mean() >= LEAST_SHARE_INSIDE)
