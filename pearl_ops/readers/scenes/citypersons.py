"""CityPersons: ``anno_val.mat``, or a JSON file for each image."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from pearl_ops.core.files import read_json
from pearl_ops.core.numbers import numbers, whole_number
from pearl_ops.readers.declarations import Format
from pearl_ops.readers.matlab import as_list, read_mat
from pearl_ops.readers.paths import split_of
from pearl_ops.readers.records import Box, Frame, Scalar
from pearl_ops.readers.source import Source, in_folders_like, sniff

CLASSES = {0: "ignore", 1: "pedestrian", 2: "rider", 3: "sitting person", 4: "person (other)", 5: "person group"}
SIZE_WH = (2048, 1024)


def find(source: Source) -> list[Path]:
    mats = source.named(r"anno_.*\.mat")
    return mats or in_folders_like(source.named(r".*\.json"), lambda path: '"bboxVis"' in sniff(path))


def read(source: Source, files: list[Path]) -> Iterator[Frame]:
    source.class_names = CLASSES
    # A results file numbers the images of a split from 1, in the order of the .mat, which is that of their names.
    positions: Counter[str | None] = Counter()
    for path in files:
        if path.suffix.lower() == ".mat":
            yield from _read_mat(source, path)
            continue
        split = source.split_of(path)
        positions[split] += 1
        with source.log.record(path):
            content = read_json(path)
            boxes = []
            for position, item in enumerate(content["objects"], 1):
                with source.log.record(f"{path}, object {position}"):
                    boxes.append(make_box(item["label"], numbers(item["bbox"]), numbers(item["bboxVis"])))
            name = f"{path.stem.removesuffix('_gtBboxCityPersons')}_leftImg8bit.png"
            image = source.find_image(name, path) or path.with_name(name)
            size_wh = whole_number(content["imgWidth"]), whole_number(content["imgHeight"])
            yield Frame(image, str(path), boxes, size_wh, split, str(positions[split]), {"city": name.split("_")[0]})


def _read_mat(source: Source, path: Path) -> Iterator[Frame]:
    for key, images in read_mat(path).items():
        for position, image in enumerate(as_list(images), 1):
            with source.log.record(place := f"{path}, image {position}"):
                # The stored type varies by image, and width × height overflows uint16.
                rows = np.asarray(image["bbs"], dtype=float).reshape(-1, 10).tolist()
                boxes = [parse_row(row) for row in rows]
                file = source.image_or_placeholder(f"{image['cityname']}/{image['im_name']}", path)
                split = split_of([path.name, key])
                yield Frame(file, place, boxes, SIZE_WH, split, str(position), {"city": str(image["cityname"])})


def parse_row(row: list[float]) -> Box:
    """class, x, y, w, h, instance id, and the visible part's x, y, w, h."""
    if row[0] not in CLASSES:
        raise ValueError(f"{row[0]:g} is not a CityPersons class")
    return make_box(CLASSES[int(row[0])], numbers(row[1:5]), numbers(row[6:10]))


def make_box(label: str, xywh: Sequence[float], visible_xywh: Sequence[float]) -> Box:
    attributes: dict[str, Scalar] = {"ignore": label == "ignore", "iscrowd": label == "person group"}
    if area := xywh[2] * xywh[3]:
        attributes["visibility"] = visible_xywh[2] * visible_xywh[3] / area
    return Box(label, tuple(xywh), attributes)


FORMAT = Format("citypersons", find, read, order=10, lists_withheld_images=True)
