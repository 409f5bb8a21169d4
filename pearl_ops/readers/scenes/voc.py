"""Pascal VOC: an XML file for each image."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException, ElementTree

from pearl_ops.errors import PearlOpsError
from pearl_ops.files import read_text
from pearl_ops.readers.lines import is_number, number
from pearl_ops.readers.records import Box, Frame, Scalar, corners_to_xywh, plain_attributes
from pearl_ops.readers.source import Source, in_folders_like, sniff

FLAGS = ("truncated", "occluded", "difficult", "ignore", "iscrowd")
TRUTH = {"0": False, "false": False, "no": False, "1": True, "true": True, "yes": True}


def find(source: Source) -> list[Path]:
    return in_folders_like(source.named(r".*\.xml"), lambda path: bool(re.search(r"(?i)<annotation[\s>]", sniff(path))))


def read(source: Source, files: list[Path]) -> Iterator[Frame]:
    splits = source.listed_splits()
    for path in files:
        with source.log.record(path):
            text = read_text(path)
            root = parse_xml(text, path)
            lines = [text.count("\n", 0, match.start()) + 1 for match in re.finditer(r"(?i)<object[\s>/]", text)]
            boxes = []
            for line, element in zip(lines, root.findall("object"), strict=False):
                with source.log.record(f"{path}, line {line}"):
                    boxes.append(parse_object(element))
            width, height = (round(number(root.findtext(f"size/{side}") or 0)) for side in ("width", "height"))
            # The stem comes first, because <filename> is often stale.
            image = source.find_image(path.stem, path) or _by_filename(source, root, path)
            split = splits.get(path.stem) or source.split_of(path)
            yield Frame(image, str(path), boxes, (width, height) if width and height else None, split)


def _by_filename(source: Source, root: Element, path: Path) -> Path:
    image = source.find_image(root.findtext("filename") or path.stem, path)
    if image is None or (path.parent / f"{image.stem}{path.suffix}").exists():  # that image has its own XML
        return (source.images or path.parent) / f"{path.stem}.jpg"
    return image


def parse_xml(text: str, path: Path) -> Element:
    try:
        root = ElementTree.fromstring(text.strip())
    except DefusedXmlException:
        raise PearlOpsError(f"{path} declares XML entities, which are never expanded; remove its DOCTYPE.") from None
    except ElementTree.ParseError as error:
        raise PearlOpsError(f"{path}, line {error.position[0]}: not valid XML ({error}); repair it.") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    if root.tag != "annotation":
        raise PearlOpsError(f"{path} is not a VOC annotation; move it out of the folder.")
    return root


def parse_object(element: Element) -> Box:
    values = {child.tag: child.text.strip() for child in element if child.text and child.text.strip()}
    for attribute in element.findall("attributes/attribute"):  # as CVAT writes them
        values[attribute.findtext("name", "")] = attribute.findtext("value", "").strip()
    corners = {child.tag: child.text for child in element.findall("bndbox/*")}
    xywh = corners_to_xywh(*(number(corners[name]) for name in ("xmin", "ymin", "xmax", "ymax")))
    attributes = {name: _typed(name, text) for name, text in values.items() if text.lower() != "unspecified"}
    return Box(values["name"], xywh, plain_attributes(attributes, without=("name",)))


def _typed(name: str, text: str) -> Scalar:
    if (name in FLAGS and text.lower() in TRUTH) or text.lower() in ("true", "false"):
        return TRUTH[text.lower()]
    return number(text) if is_number(text) else text
