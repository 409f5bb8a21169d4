"""Cityscapes: instance masks or, where there are none, polygons."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from pearl_ops.core.files import read_json, snake_case
from pearl_ops.core.numbers import numbers, whole_number
from pearl_ops.readers.declarations import Format
from pearl_ops.readers.known_classes import CITYSCAPES
from pearl_ops.readers.records import Box, Frame, corners_to_xywh
from pearl_ops.readers.scenes.mask_areas import boxes_of_instances, boxes_of_objects, components, read_mask, values_in
from pearl_ops.readers.source import Source

FIRST_CLASS_WITH_INSTANCES = 24
LAST_VOID_ID = 6
VOID_LABELS = ("unlabeled", "ego vehicle", "rectification border", "out of roi", "static", "dynamic", "ground")


def find(source: Source) -> list[Path]:
    for ending in (r"gtFine_instanceIds\.png", r"gtFine_polygons\.json", r"instanceIds\.png", r"polygons\.json"):
        if files := source.named(f".*_{ending}"):
            return files
    return []


def read(source: Source, files: list[Path]) -> Iterator[Frame]:
    for path in files:
        with source.log.record(path):
            if path.suffix.lower() == ".png":
                mask = read_mask(path)
                boxes = boxes_of_mask(mask, source)
                size_wh = (mask.shape[1], mask.shape[0])
                is_void = mask.max() <= LAST_VOID_ID
            else:
                content = read_json(path)
                boxes = []
                size_wh = whole_number(content["imgWidth"]), whole_number(content["imgHeight"])
                for position, item in enumerate(content["objects"], 1):
                    with source.log.record(f"{path}, object {position}"):
                        boxes += parse_object(item)
                is_void = all(item.get("label") in VOID_LABELS for item in content["objects"])
            name = re.sub(r"(?i)(_gt(Fine|Coarse))?_[a-z]+$", "_leftImg8bit.png", path.stem)
            image = source.find_image(name, path) or path.with_name(name)
            frame = Frame(image, str(path), boxes, size_wh, source.split_of(path), None, {"city": name.split("_")[0]})
            if is_void and frame.split not in ("train", "val"):  # the test split's labels are withheld
                frame.boxes = None
            yield frame


def boxes_of_mask(mask: np.ndarray, source: Source) -> list[Box]:
    """A pixel holds class × 1000 + instance, or the bare class for a group."""
    if mask.ndim != 2:
        raise ValueError("an instanceIds image has one 16-bit channel")
    mask = mask.astype(np.int32)
    values = values_in(mask)
    boxes = []
    for class_id, label in CITYSCAPES.items():
        if any(value // 1000 == class_id for value in values):
            boxes += boxes_of_instances(np.where(mask // 1000 == class_id, mask % 1000 + 1, 0), label)
        if class_id not in values:
            continue
        areas = components(mask == class_id)
        if class_id < FIRST_CLASS_WITH_INSTANCES:
            boxes += boxes_of_objects(areas, label, source)
        else:
            boxes += [_group(label, box.xywh) for box in boxes_of_instances(areas, label)]
    return boxes


def _group(label: str, xywh: tuple[float, ...]) -> Box:
    return Box(f"{label} group", xywh, {"iscrowd": True})


def parse_object(item: dict[str, Any]) -> list[Box]:
    if not isinstance(item["label"], str):
        raise ValueError("the object has no class")
    written = snake_case(item["label"]).replace("_", " ")
    label = written.removesuffix("group").rstrip()
    if label not in CITYSCAPES.values() or item.get("deleted"):
        return []
    xs, ys = zip(*map(numbers, item["polygon"]), strict=True)
    xywh = corners_to_xywh(min(xs), min(ys), max(xs) + 1, max(ys) + 1)
    return [Box(label, xywh) if label == written else _group(label, xywh)]


FORMAT = Format("cityscapes", find, read, order=30)
