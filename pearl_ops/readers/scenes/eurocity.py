"""EuroCity Persons: a JSON file for each image, as ``day/labels/val/CITY/CITY_00001.json``."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pearl_ops.core.files import plain_text, read_json, snake_case
from pearl_ops.core.numbers import number, whole_number
from pearl_ops.readers.declarations import Format
from pearl_ops.readers.records import Box, Frame, Scalar, corners_to_xywh
from pearl_ops.readers.source import Source, in_folders_like, sniff

SHARE_TAG = re.compile(r"(occluded|truncated) ?> ?(\d+)")
IGNORED_TAGS = {"sitting_lying", "behind_glass", "depiction"}


def find(source: Source) -> list[Path]:
    files = in_folders_like(source.named(r".*\.json"), lambda path: _is_eurocity(sniff(path)))
    return [path for path in files if '"score"' not in sniff(path)] or files  # results often lie beside the labels


def _is_eurocity(text: str) -> bool:
    return '"imagewidth"' in text and '"children"' in text


def read(source: Source, files: list[Path]) -> Iterator[Frame]:
    for path in files:
        with source.log.record(path):
            content = read_json(path)
            boxes = []
            for position, item in enumerate(content["children"], 1):
                with source.log.record(f"{path}, object {position}"):
                    boxes += [parse_object(part) for part in (item, *(item.get("children") or []))]  # a rider's bicycle
            size_wh = (whole_number(content["imagewidth"]), whole_number(content["imageheight"]))
            image = source.find_image(path.stem, path) or path.with_suffix(".png")
            attributes = _scene(path, content)
            yield Frame(image, str(path), boxes, size_wh, source.split_of(path), attributes=attributes)


def _scene(path: Path, content: dict[str, Any]) -> dict[str, Scalar]:
    attributes: dict[str, Scalar] = dict.fromkeys(_tags(content), True)
    if city := re.fullmatch(r"(.+)_\d+", path.stem):
        attributes["city"] = city[1]
    for folder in path.parts[-5:-1]:
        if folder.lower() in ("day", "night"):
            attributes["timeofday"] = folder.lower()
    return attributes


def parse_object(item: dict[str, Any]) -> Box:
    box = Box(item["identity"], corners_to_xywh(*(number(item[corner]) for corner in ("x0", "y0", "x1", "y1"))))
    box.attributes = {"occluded_over": 0, "truncated_over": 0}
    for tag in item.get("tags") or []:
        if share := SHARE_TAG.fullmatch(plain_text(tag).lower()):
            box.attributes[f"{share[1]}_over"] = int(share[2])
    tags = _tags(item)
    box.attributes |= dict.fromkeys(tags, True)
    box.attributes["ignore"] = not IGNORED_TAGS.isdisjoint(tags)
    box.attributes["iscrowd"] = "group" in box.label.lower()
    return box


def _tags(item: dict[str, Any]) -> list[str]:
    """Those that are a yes or a no, as names of fields."""
    tags = item.get("tags") or []
    if not isinstance(tags, list):
        raise ValueError("tags must be a list")
    return [snake_case(tag) for tag in tags if snake_case(tag) and not SHARE_TAG.fullmatch(plain_text(tag).lower())]


FORMAT = Format("eurocity", find, read, order=137, aliases=("eurocitypersons", "ecp"), lists_withheld_images=True)
