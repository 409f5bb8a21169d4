"""YOLO's rows: a class, then a box, a pose or an outline, then perhaps a confidence, then perhaps a track id.

A row's length does not say which it holds, so all the rows of a folder are judged together.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.numbers import numbers, whole_number
from pearl_ops.readers.known_images import evenly_spaced
from pearl_ops.readers.lines import numbered_lines
from pearl_ops.readers.records import Box, ReadLog, corners_to_xywh

MAX_RELATIVE = 2  # boxes may cross the border, but pixel coordinates are a mistake
USUAL_KEYPOINTS = 17
LEAST_KEYPOINTS = 3
LEAST_SHARE_INSIDE = 0.8
LEAST_SHARE_OUTSIDE = 0.1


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
                if len(values) == 5 and max(map(abs, values[1:])) <= MAX_RELATIVE:
                    raise ValueError("a track id or a confidence stands before the box, but belongs after it")
                raise ValueError("YOLO coordinates are fractions of the image, not pixels")
            rows.append(Row(place, whole_number(fields[0]), values))
    return rows


def find_layout(rows: Sequence[Row], keypoint_values: int | None = None) -> Layout:
    """``keypoint_values`` is what a YAML file declares."""
    if keypoint_values is None:
        keypoint_values = _count_keypoint_values(rows)
    tails = [row.values[4 + keypoint_values :] for row in rows]
    _check_the_sixth_number([row for row in rows if len(row.values) == 5])
    return Layout(keypoint_values, _has_track_ids(tails))


def _has_track_ids(tails: list[tuple[float, ...]]) -> bool:
    """``tails`` are what follows each box and its keypoints. Ultralytics writes no ids where it tracks nobody yet."""
    with_id = [tail for tail in tails if _may_end_in_id(tail)]
    without = [tail for tail in tails if not _may_end_in_id(tail)]
    if any(tail[-1] > 1 for tail in without if tail):
        return False  # confidences in percent, of which some are whole
    if any(tail[-1] > 1 for tail in with_id):
        return True
    # A last 0 or 1 could also be a confidence, or an outline's point on the border.
    if without:
        all_have_confidences = all(len(tail) % 2 == 1 for tail in without)
        return all_have_confidences and any(len(tail) % 2 == 0 for tail in with_id)
    if all(len(tail) == 1 for tail in tails):
        return any(tail[-1] == 0 for tail in tails)
    follows_confidence = all(len(tail) % 2 == 0 and tail[-1] == 1 for tail in tails)
    is_quadrilateral = all(len(tail) == 4 for tail in tails)
    return follows_confidence and not is_quadrilateral


def _may_end_in_id(values: tuple[float, ...]) -> bool:
    return bool(values) and values[-1].is_integer() and values[-1] >= 0


def _check_the_sixth_number(rows: Sequence[Row]) -> None:
    """Other tools put the extra number of a row before the box, or end the row in an angle."""
    if not rows:
        return
    table = np.array([row.values for row in rows])
    is_outside = _leaves_the_image(table[:, :4])
    starts_with_id = is_outside.all() and (table[:, 0] % 1 == 0).all()
    fits_only_shifted = is_outside.mean() >= LEAST_SHARE_OUTSIDE and not _leaves_the_image(table[:, 1:]).any()
    if starts_with_id or fits_only_shifted:
        raise PearlOpsError(
            f"{rows[int(is_outside.argmax())].place}: the box lies outside the image, so a track id or a confidence "
            "seems to stand before it; move that to the end of each row."
        )
    last = table[:, 4]
    is_no_confidence = (last % 1 != 0) & ((last < 0) | (last > 1))
    if is_no_confidence.any() and np.abs(last).max() <= math.tau:
        raise PearlOpsError(
            f"{rows[int(is_no_confidence.argmax())].place}: the last number is no confidence, and could be a rotation; "
            "write a turned box as its four corners."
        )


def _leaves_the_image(boxes: np.ndarray) -> np.ndarray:
    """For each row of a centre and a size."""
    return (np.abs(boxes[:, :2] - 0.5) + boxes[:, 2:] / 2 > 0.52).any(axis=1)


def track_id_of(row: Row, layout: Layout) -> int | None:
    if layout.has_track_id and _may_end_in_id(row.values[4 + layout.keypoint_values :]):
        return int(row.values[-1])
    return None


def make_box(row: Row, layout: Layout, label: str) -> Box:
    values = row.values if track_id_of(row, layout) is None else row.values[:-1]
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
    """Poses have one length, but for a track id, and their points lie in the box that the first four numbers give."""
    length = min((len(row.values) for row in rows), default=0)
    longer = [row.values for row in rows if len(row.values) > length]
    if not rows or not all(len(values) == length + 1 and _may_end_in_id(values) for values in longer):
        return 0
    table = np.array([row.values[:length] for row in evenly_spaced(list(rows))])
    after_box = length - 4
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
        if not keypoints.any():  # no point was labelled
            return count * width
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
