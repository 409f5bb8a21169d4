"""Pascal VOC: an XML file for each image."""

import math
import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from xml.etree.ElementTree import Element

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import read_text
from pearl_ops.core.numbers import number
from pearl_ops.readers.declarations import Format
from pearl_ops.readers.records import Box, Frame, around_turned, corners_to_xywh, plain_attributes
from pearl_ops.readers.source import Source, in_folders_like, sniff
from pearl_ops.readers.xml_files import parse_tree, typed


def find(source: Source) -> list[Path]:
    return in_folders_like(source.named(r".*\.xml"), lambda path: bool(re.search(r"(?i)<annotation[\s>]", sniff(path))))


def read(source: Source, files: list[Path]) -> Iterator[Frame]:
    splits = source.listed_splits()
    for path in files:
        with source.log.record(path):
            text = read_text(path)
            root = parse_xml(text, path)
            lines = _lines_of_objects(text)
            boxes = []
            for position, element in enumerate(root.findall("object")):
                place = f"line {lines[position]}" if position < len(lines) else f"object {position + 1}"
                with source.log.record(f"{path}, {place}"):
                    boxes.append(parse_object(element))
            width, height = (round(number(root.findtext(f"size/{side}") or 0)) for side in ("width", "height"))
            # The stem comes first, because <filename> is often stale.
            image = source.find_image(path.stem, path) or _by_filename(source, root, path)
            split = splits.get(path.stem) or source.split_of(path)
            yield Frame(image, str(path), boxes, (width, height) if width and height else None, split)


def _lines_of_objects(text: str) -> list[int]:
    before_each = re.split(r"(?i)<object(?=[\s>/])", text)[:-1]
    return [breaks + 1 for breaks in accumulate(part.count("\n") for part in before_each)]


def _by_filename(source: Source, root: Element, path: Path) -> Path:
    image = source.find_image(root.findtext("filename") or path.stem, path)
    if image is None or (path.parent / f"{image.stem}{path.suffix}").exists():  # that image has its own XML
        return (source.images or path.parent) / f"{path.stem}.jpg"
    return image


def parse_xml(text: str, path: Path) -> Element:
    root = parse_tree(text, path)
    if root.tag != "annotation":
        raise PearlOpsError(f"{path} is not a VOC annotation; move it out of the folder.")
    return root


def parse_object(element: Element) -> Box:
    values = {child.tag: child.text.strip() for child in element if child.text and child.text.strip()}
    for attribute in element.findall("attributes/attribute"):  # as CVAT writes them
        values[attribute.findtext("name", "")] = attribute.findtext("value", "").strip()
    attributes = {name: typed(name, text) for name, text in values.items() if text.lower() != "unspecified"}
    box = Box(values["name"], _read_box(element), plain_attributes(attributes, without=("name",)))
    # CVAT gives the box as it was before its turn.
    if isinstance(degrees := box.attributes.get("rotation"), float):
        box.xywh = around_turned(box.xywh, degrees)
    return box


def _read_box(element: Element) -> tuple[float, ...]:
    if element.find("bndbox") is None and element.find("robndbox") is not None:  # roLabelImg's turned box
        turned = {child.tag: number(child.text) for child in element.findall("robndbox/*")}
        xywh = (turned["cx"] - turned["w"] / 2, turned["cy"] - turned["h"] / 2, turned["w"], turned["h"])
        return around_turned(xywh, math.degrees(turned["angle"]))
    corners = {child.tag: child.text for child in element.findall("bndbox/*")}
    return corners_to_xywh(*(number(corners[name]) for name in ("xmin", "ymin", "xmax", "ymax")))


FORMAT = Format("voc", find, read, order=130, aliases=("pascalvoc",))
