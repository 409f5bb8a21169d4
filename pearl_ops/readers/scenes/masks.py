"""Boxes from label images: RailSem19, any semantic masks, and CARLA's instance images."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from scipy import ndimage

from pearl_ops.errors import PearlOpsError
from pearl_ops.images import open_image
from pearl_ops.readers.paths import NameIndex
from pearl_ops.readers.records import Box, Frame
from pearl_ops.readers.source import Source

RAILSEM_HUMAN = 11
CARLA_RIDER_OF = {12: 13}  # releases that number pedestrians 4 have no rider class
MASK_FOLDER = re.compile(r"mask|label|seg|semantic|annot|uint8|^gt", re.IGNORECASE)
MASK_ENDING = re.compile(r"[_-](mask|labels?|seg|semantic|gt|instance)$", re.IGNORECASE)


def _pngs_in(source: Source, folder: re.Pattern) -> list[Path]:
    return [
        path
        for path in source.named(r".*\.png")
        if any(map(folder.search, path.relative_to(source.root).parts[:-1])) or folder.search(path.stem.split("_")[-1])
    ]


def find_railsem(source: Source) -> list[Path]:
    return [path for path in _pngs_in(source, re.compile("^uint8$")) if re.fullmatch(r"rs\d+", path.stem)]


def find_semantic(source: Source) -> list[Path]:
    return _pngs_in(source, MASK_FOLDER)


def find_carla(source: Source) -> list[Path]:
    return _pngs_in(source, re.compile("instance", re.IGNORECASE))


def read_railsem(source: Source, files: list[Path]) -> Iterator[Frame]:
    source.class_id = RAILSEM_HUMAN if source.class_id is None else source.class_id
    return read_semantic(source, files)


def read_semantic(source: Source, files: list[Path]) -> Iterator[Frame]:
    class_id = _class_id(source, "give the value that marks people in them")

    def boxes_of(mask: np.ndarray) -> list[Box]:
        if mask.ndim == 3 and (mask[..., :3] != mask[..., :1]).any() and mask.shape[2] > 2:
            raise ValueError("the mask holds colours, not class ids")
        return boxes_of_instances(components((mask[..., 0] if mask.ndim == 3 else mask) == class_id), "person", source)

    return _frames(source, files, boxes_of)


def read_carla(source: Source, files: list[Path]) -> Iterator[Frame]:
    class_id = _class_id(source, "CARLA marks pedestrians with 4 in older releases and 12 in newer ones, so say which")

    def boxes_of(mask: np.ndarray) -> list[Box]:
        if mask.ndim != 3 or mask.shape[2] < 3:
            raise ValueError("a CARLA instance image has red, green and blue channels")
        instances = mask[..., 1].astype(np.int32) + 256 * mask[..., 2].astype(np.int32) + 1
        return [
            box
            for label, red in (("pedestrian", class_id), ("rider", CARLA_RIDER_OF.get(class_id, -1)))
            for box in boxes_of_instances(instances * (mask[..., 0].astype(np.int32) == red), label, source)
        ]

    return _frames(source, files, boxes_of)


def _class_id(source: Source, remedy: str) -> int:
    if source.class_id is None:
        raise PearlOpsError(f"{source.path} holds masks but no boxes; {remedy} (class_id=, --class-id).")
    return source.class_id


def _frames(source: Source, files: list[Path], boxes_of: Callable[[np.ndarray], list[Box]]) -> Iterator[Frame]:
    masks = set(files)
    source.image_files = [path for path in source.image_files if path not in masks]
    source.image_index = NameIndex(source.image_files)
    for path in files:
        with source.log.record(path):
            mask, stem = read_mask(path), MASK_ENDING.sub("", path.stem)
            image = source.find_image(f"{stem}_rgb", path) or source.image_or_placeholder(stem, path)
            yield Frame(image, str(path), boxes_of(mask), (mask.shape[1], mask.shape[0]), source.split_of(path))


def read_mask(path: Path) -> np.ndarray:
    with open_image(path) as image:
        return np.asarray(image)


def components(is_member: np.ndarray) -> np.ndarray:
    """Number the connected areas from 1. Pixels that touch at a corner are connected."""
    return ndimage.label(is_member, structure=np.ones((3, 3)))[0]


def boxes_of_instances(instances: np.ndarray, label: str, source: Source | None = None) -> list[Box]:
    """The box around each number above 0. With a source, areas under its least size are counted and left out."""
    pixels, boxes = np.bincount(instances.ravel()), []
    for number, extent in enumerate(ndimage.find_objects(instances), 1):
        if extent is None:
            continue
        if source and pixels[number] < source.min_pixels:
            source.log.counts[f"areas under {source.min_pixels} pixels were left out (min_pixels=)."] += 1
            continue
        rows, columns = extent
        boxes.append(Box(label, (columns.start, rows.start, columns.stop - columns.start, rows.stop - rows.start)))
    return boxes
