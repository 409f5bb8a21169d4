"""BDD100K and Scalabel JSON: detection, tracking, and the oldest layout with a file for each image."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pearl_ops.core.files import read_json
from pearl_ops.core.numbers import number, whole_number
from pearl_ops.readers.declarations import Format
from pearl_ops.readers.lines import optional_number
from pearl_ops.readers.records import Box, Clip, Frame, ReadLog, corners_to_xywh, plain_attributes
from pearl_ops.readers.source import Source, in_folders_like, sniff

SIZE_WH = (1280, 720)
LABELS_A_SECOND = 5


def is_bdd(text: str) -> bool:
    return bool(re.search(r'"(box2d|timeofday|videoName)"\s*:|"name"[^][]*"labels"\s*:\s*(null|\[\s*\])', text))


def find(source: Source) -> list[Path]:
    files = in_folders_like(source.named(r".*\.json"), lambda path: is_bdd(sniff(path)))
    return [path for path in files if '"score"' not in sniff(path)] or files  # results often lie beside the labels


def read(source: Source, files: list[Path]) -> Iterator[Frame]:
    for path in files:
        with source.log.record(path):
            for place, record in frame_records(read_json(path), path):
                with source.log.record(place):
                    yield _frame(source, record, path, place)


def frame_records(content: Any, path: Path) -> list[tuple[str, dict[str, Any]]]:
    """The frames of any of the layouts, each with its place, a ``name`` and ``labels``."""
    if isinstance(content, dict):
        frames = content.get("frames", [content])
        if any("objects" in frame for frame in frames):
            labels = [item for frame in frames for item in frame.get("objects") or []]
            frames = [{"name": path.stem, **content, "labels": labels}]
        content = frames
    return [(f"{path}, frame {position}", record) for position, record in enumerate(content, 1)]


def video_of(record: dict[str, Any]) -> str | None:
    return record.get("videoName") or record.get("video_name")


def _frame(source: Source, record: dict[str, Any], path: Path, place: str) -> Frame:
    video = video_of(record)
    attributes = plain_attributes(record.get("attributes"))
    if video:
        attributes["video"] = video
        if (index := record.get("frameIndex", record.get("index"))) is not None:
            attributes["frame"] = whole_number(index)
    image = source.image_or_placeholder(f"{video}/{record['name']}" if video else record["name"], path)
    stated = record.get("size")
    size_wh = (whole_number(stated["width"]), whole_number(stated["height"])) if stated else None
    clip = None
    if video and "frame" in attributes:
        clip = Clip(str(video), path, 0, size_wh=size_wh, rate=LABELS_A_SECOND, is_dense=False, is_sampled=True)
    return Frame(
        image,
        place,
        parse_labels(record, place, source.log),
        size_wh or (None if image.exists() else SIZE_WH),
        source.split_of(path, by_name=True),
        attributes=attributes,
        clip=clip,
    )


def parse_labels(record: dict[str, Any], place: str, log: ReadLog) -> list[Box]:
    boxes = []
    for position, label in enumerate(record.get("labels") or [], 1):
        with log.record(f"{place}, label {position}"):
            if label.get("box2d") is None:
                log.counts["labels without a box (lanes, areas) were left out."] += 1
            else:
                boxes.append(parse_label(label, video_of(record)))
    return boxes


def parse_label(label: dict[str, Any], video: str | None = None) -> Box:
    x1, y1, x2, y2 = (number(label["box2d"][corner]) for corner in ("x1", "y1", "x2", "y2"))
    attributes = plain_attributes(label.get("attributes"))
    if "crowd" in attributes:
        attributes["iscrowd"] = attributes.pop("crowd")
    if video and label.get("id") not in (None, -1, "-1"):
        attributes["track_id"] = f"{video}/{label['id']}"
    confidence = optional_number(label.get("score"))
    return Box(label["category"], corners_to_xywh(x1, y1, x2 + 1, y2 + 1), attributes, confidence)


FORMAT = Format("bdd100k", find, read, order=150, aliases=("bdd",), lists_withheld_images=True)
