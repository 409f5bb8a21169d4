"""CrowdHuman: an ``.odgt`` file for each split, with a line of JSON for each image."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pearl_ops.core.files import read_text
from pearl_ops.core.nesting import check_json_depth
from pearl_ops.core.numbers import numbers, whole_number
from pearl_ops.matching.roles import is_set
from pearl_ops.readers.declarations import Format
from pearl_ops.readers.records import Box, Frame
from pearl_ops.readers.source import Source, sniff


def find(source: Source) -> list[Path]:
    files = source.named(r".*\.odgt")
    return [path for path in files if '"dtboxes"' not in sniff(path)]  # a detector's results


def read(source: Source, files: list[Path]) -> Iterator[Frame]:
    for path in files:
        with source.log.record(path):
            text = read_text(path)
            check_json_depth(text, path)
            for position, line in enumerate(text.splitlines(), 1):
                if line.strip():
                    with source.log.record(place := f"{path}, line {position}"):
                        yield _frame(source, _parse_line(line), path, place)


def _parse_line(line: str) -> dict[str, Any]:
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"each line must be one image's JSON ({error.msg} at column {error.colno})") from None


def _frame(source: Source, record: dict[str, Any], path: Path, place: str) -> Frame:
    split = source.split_of(path, by_name=True)
    boxes = []
    for position, item in enumerate(record.get("gtboxes", []) if split == "test" else record["gtboxes"], 1):
        with source.log.record(f"{place}, box {position}"):
            boxes.append(parse_box(item))
    if "width" not in record:
        return Frame(source.require_image(record["ID"], path), place, boxes, split=split)
    size_wh = (whole_number(record["width"]), whole_number(record["height"]))
    return Frame(source.image_or_placeholder(record["ID"], path), place, boxes, size_wh, split)


def parse_box(item: dict[str, Any]) -> Box:
    """``fbox`` is the full body and ``vbox`` its visible part. ``mask`` covers crowds, reflections and pictures."""
    extra = item.get("extra") or {}
    box = Box(item["tag"], numbers(item["fbox"]))
    if box.label.lower() == "mask":
        return Box("ignore", box.xywh, {"ignore": True})
    box.attributes["ignore"] = is_set(extra.get("ignore", 0))
    if extra.get("occ") is not None:
        box.attributes["occluded"] = is_set(extra["occ"])
    area = box.xywh[2] * box.xywh[3]
    if area and item.get("vbox"):
        visible = Box(box.label, numbers(item["vbox"]))
        box.attributes["visibility"] = min(visible.xywh[2] * visible.xywh[3] / area, 1.0)
    return box


FORMAT = Format("crowdhuman", find, read, order=15, aliases=("odgt",), lists_withheld_images=True)
