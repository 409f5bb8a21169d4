"""Penn-Fudan: PASCAL annotation text, version 1.00."""

import re
from collections.abc import Iterator
from pathlib import Path

from pearl_ops.core.files import read_text
from pearl_ops.core.numbers import whole_number
from pearl_ops.readers.declarations import Format
from pearl_ops.readers.records import Box, Frame
from pearl_ops.readers.source import Source, in_folders_like, sniff

SIZE = re.compile(r"image\s*size.*:\s*(\d+)\s*x\s*(\d+)", re.IGNORECASE)
OBJECT_COUNT = re.compile(r"objects\s*with\s*ground\s*truth\s*:\s*(\d+)", re.IGNORECASE)
BOX = re.compile(r'"(?:PAS)?([^"]*)".*:\s*\((.*),(.*)\)\s*-\s*\((.*),(.*)\)', re.IGNORECASE)


def find(source: Source) -> list[Path]:
    return in_folders_like(source.named(r"(?!readme).*\.txt"), lambda path: bool(OBJECT_COUNT.search(sniff(path))))


def read(source: Source, files: list[Path]) -> Iterator[Frame]:
    for path in files:
        with source.log.record(path):
            text = read_text(path)
            size = SIZE.search(text)
            count = OBJECT_COUNT.search(text)
            if not (size and count):
                raise ValueError("the line 'Image size' or 'Objects with ground truth' is missing")
            lines = [pair for pair in enumerate(text.splitlines(), 1) if re.match(r"(?i)\s*bounding\s*box", pair[1])]
            if len(lines) != int(count[1]):
                raise ValueError(f"it announces {count[1]} objects but has {len(lines)} boxes")
            boxes = []
            for index, line in lines:
                with source.log.record(f"{path}, line {index}"):
                    boxes.append(parse_line(line))
            image = source.find_image(path.stem, path) or path.with_suffix(".png")
            yield Frame(image, str(path), boxes, (int(size[1]), int(size[2])), source.split_of(path))


def parse_line(line: str) -> Box:
    if not (match := BOX.search(line)):
        raise ValueError("the box is not written as (Xmin, Ymin) - (Xmax, Ymax)")
    x1, y1, x2, y2 = (whole_number(value) for value in match.groups()[1:])
    xywh = (x1 - 1, y1 - 1, x2 - x1 + 1, y2 - y1 + 1)  # pixels count from 1, and both corners are inside
    name = match[1].lower()
    if not name.startswith("person"):
        return Box(name, xywh)
    return Box("person", xywh, {"pose": pose} if (pose := name.removeprefix("person")) else {})


FORMAT = Format("pennfudan", find, read, order=120)
