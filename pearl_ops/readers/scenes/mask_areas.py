"""Boxes around the areas of a label image."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import ndimage, signal

from pearl_ops.core.images import open_image
from pearl_ops.readers.records import Box
from pearl_ops.readers.source import Source

# In heights of the area. A raised hand is thinner than a head, and a bag or a shoulder is lower or less distinct.
HEAD_RISE = 0.08
HEAD_WIDTH = 0.07
HEAD_DEPTH = 0.25


def read_mask(path: Path) -> np.ndarray:
    with open_image(path) as image:
        return np.asarray(image)


def values_in(ids: np.ndarray) -> set[int]:
    return set(np.flatnonzero(np.bincount(ids.ravel().clip(min=0))).tolist())


def components(is_member: np.ndarray) -> np.ndarray:
    """Number the connected areas from 1. Pixels that touch at a corner are connected."""
    return ndimage.label(is_member, structure=np.ones((3, 3)))[0]


def boxes_of_instances(instances: np.ndarray, label: str) -> list[Box]:
    """The box around each number above 0."""
    return [Box(label, xywh) for xywh, _ in _areas(instances)]


def boxes_of_objects(instances: np.ndarray, label: str, source: Source) -> list[Box]:
    """As ``boxes_of_instances``, but a speck is flagged. It keeps its label, so that it hides no other class."""
    return [
        Box(label, xywh, {"ignore": True} if shape.sum() < source.min_pixels else {})
        for xywh, shape in _areas(instances)
    ]


def boxes_of_people(instances: np.ndarray, label: str, source: Source, *, may_be_merged: bool) -> list[Box]:
    """As ``boxes_of_instances``, but a speck or a group is an ignore region: a detector may find people there."""
    boxes = []
    for xywh, shape in _areas(instances):
        if shape.sum() < source.min_pixels:
            source.log.counts[f"areas under {source.min_pixels} pixels are ignore regions (min_pixels=)."] += 1
            boxes.append(Box("ignore", xywh, {"ignore": True}))
        elif may_be_merged and holds_several_people(shape):
            source.log.counts["areas are wider than tall or have several heads, and are ignored as groups."] += 1
            boxes.append(Box("person group", xywh, {"iscrowd": True}))
        else:
            boxes.append(Box(label, xywh))
    return boxes


def holds_several_people(shape: np.ndarray) -> bool:
    """A class mask joins people who touch. ``shape`` is true inside one connected area, and cut to its box."""
    height, width = shape.shape
    if width > height:
        return True
    skyline = np.pad(height - shape.argmax(axis=0), 1) / height
    without_arms = ndimage.grey_opening(skyline, size=max(round(HEAD_WIDTH * height), 1), mode="constant")
    # Peaks of exactly one height would both count, however small the dip between them.
    tilted = without_arms + np.linspace(0, 1e-9, len(skyline))
    heads, _ = signal.find_peaks(tilted, height=1 - HEAD_DEPTH, prominence=HEAD_RISE)
    return len(heads) > 1


def _areas(instances: np.ndarray) -> Iterator[tuple[tuple[int, ...], np.ndarray]]:
    """Each area's box, and which pixels of that box are its own."""
    for number, extent in enumerate(ndimage.find_objects(instances), 1):
        if extent is not None:
            rows, columns = extent
            xywh = (columns.start, rows.start, columns.stop - columns.start, rows.stop - rows.start)
            yield xywh, instances[extent] == number
