"""Refuse boxes whose four numbers plainly mean something else than their format says."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.matching.boxes import closest
from pearl_ops.readers.known_images import KnownImage, beside_truth, evenly_spaced
from pearl_ops.readers.records import Box, corners_to_xywh

LEAST_OVERLAP = 0.5
CLEAR_HITS = 10
CLEAR_RATIO = 2


def check_not_fractions(boxes: Sequence[Box], path: Path) -> None:
    """In pixels, no file has all its boxes inside the image's first pixel."""
    if any(box.is_relative or max(box.xywh) > 1.01 for box in boxes):
        return
    if any(0 < min(box.xywh[2:]) < 1 for box in boxes):
        raise PearlOpsError(
            f"The boxes in {path} are fractions of the image, but its format has pixels; multiply them by the size."
        )


def check_not_corners(boxes: Mapping[int, list[Box]], images: Sequence[KnownImage], path: Path) -> None:
    """torchvision's boxes are x1, y1, x2, y2, and scripts often save them where a width and a height belong."""
    if not all(_may_be_corners(box) for same_image in boxes.values() for box in same_image):
        return
    hits_as_written = 0
    hits_as_corners = 0
    for position in evenly_spaced(list(boxes)):
        as_corners = [replace(box, xywh=corners_to_xywh(*box.xywh)) for box in boxes[position]]
        hits_as_written += _count_hits(boxes[position], images[position])
        hits_as_corners += _count_hits(as_corners, images[position])
    if hits_as_corners >= max(CLEAR_HITS, CLEAR_RATIO * hits_as_written):
        raise PearlOpsError(
            f"The boxes in {path} fit the labels only as corners (x1, y1, x2, y2), but the file gives them as "
            "x, y, width and height; subtract x and y from the last two numbers."
        )


def _may_be_corners(box: Box) -> bool:
    x, y, width, height = box.xywh
    return width >= x and height >= y


def _count_hits(boxes: Sequence[Box], image: KnownImage) -> int:
    """How many true boxes one of these lies on."""
    found, truth = beside_truth(boxes, image)
    _, overlaps = closest(truth, found)
    return int((overlaps >= LEAST_OVERLAP).sum())
