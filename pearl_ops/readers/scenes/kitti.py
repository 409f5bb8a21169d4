"""KITTI object labels: a file for each image, with 15 fields on each line and a 16th for a score."""

from collections.abc import Iterator
from pathlib import Path

from pearl_ops.readers.lines import is_number, numbers, parse_lines
from pearl_ops.readers.records import Box, Frame, Scalar, corners_to_xywh
from pearl_ops.readers.source import Source, first_fields, in_folders_like


def is_kitti_line(fields: list[str]) -> bool:
    return len(fields) in (15, 16) and not is_number(fields[0]) and all(map(is_number, fields[1:]))


def find(source: Source) -> list[Path]:
    files = in_folders_like(source.named(r".*\.txt"), lambda path: is_kitti_line(first_fields(path)))
    # A detector's output often lies beside the labels, in the same format.
    return [path for path in files if path.parent.name.lower().startswith("label")] or files


def read(source: Source, files: list[Path]) -> Iterator[Frame]:
    splits = source.listed_splits()
    for path in files:
        with source.log.record(path):
            boxes = list(parse_lines(path, parse_line, source.log))
            split = splits.get(path.stem) or source.split_of(path)
            yield Frame(source.require_image(path.stem, path), str(path), boxes, split=split)


def parse_line(fields: list[str]) -> Box:
    if len(fields) not in (15, 16):
        raise ValueError(f"a KITTI line has 15 or 16 fields, not {len(fields)}")
    values = numbers(fields[1:])
    truncation, occlusion, distance = values[0], values[1], values[12]
    attributes: dict[str, Scalar] = {}
    if fields[0].lower() == "dontcare":
        attributes["ignore"] = True
    if truncation >= 0:
        attributes["truncation"] = truncation
    if occlusion >= 0:
        attributes["occlusion"] = int(occlusion)
    if distance > 0:
        attributes["distance_m"] = distance
    return Box(fields[0], corners_to_xywh(*values[3:7]), attributes, values[14] if len(values) > 14 else None)
