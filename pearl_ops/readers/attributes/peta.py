"""PETA: a ``Label.txt`` for each subset, whose lines hold an id and its positive attributes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from pearl_ops.core.files import read_text
from pearl_ops.readers.declarations import Format
from pearl_ops.readers.paths import name_parts
from pearl_ops.readers.records import Frame
from pearl_ops.readers.source import Source, sniff

ATTRIBUTE = re.compile(r"(personal|upperBody|lowerBody|hair|footwear|carrying|accessory)\w+", re.IGNORECASE)


def find(source: Source) -> list[Path]:
    return [path for path in source.named(r"label\.txt") if ATTRIBUTE.search(sniff(path))]


def read(source: Source, files: list[Path]) -> Iterator[Frame]:
    for path in files:
        subset = path.parents[1].name if path.parent.name.lower() == "archive" else path.parent.name
        images = defaultdict(list)
        for image in source.image_files:
            if image.parent == path.parent or (source.images and (len(files) == 1 or subset in image.parts)):
                stem = name_parts(image.name)[-1]
                for key in {stem, stem.split("_")[0]}:  # CUHK lists whole file names, the others their first part
                    images[key].append(image)
        lines = list(enumerate(read_text(path).splitlines(), 1))
        first = next(index for index, line in lines if ATTRIBUTE.search(line))
        for index, line in lines[first - 1 :]:
            if not line.strip(" \t;,"):
                continue
            with source.log.record(place := f"{path}, line {index}"):
                identity, attributes = parse_line(line)
                if identity not in images:
                    raise ValueError(f"no image beside it belongs to {identity!r}")
                for image in images[identity]:
                    group = f"{subset}/{identity}"
                    yield Frame(
                        image, place, attributes={"identity": group}, original_labels={"attributes": attributes}
                    )


def parse_line(line: str) -> tuple[str, list[str]]:
    identity, *attributes = re.findall(r"[^\s;,]+", line)
    if not any(map(ATTRIBUTE.fullmatch, attributes)):
        raise ValueError("the id is followed by no PETA attribute")
    spelled_alike = (name.replace("footwearSneakers", "footwearSneaker") for name in attributes)
    return name_parts(identity)[-1], list(spelled_alike)


FORMAT = Format("peta", find, read, order=80, has_boxes=False)
