"""COCO detection JSON, and CityPersons' dialect of it."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import read_json
from pearl_ops.core.numbers import is_number, number, numbers, whole_number
from pearl_ops.readers.declarations import Format
from pearl_ops.readers.lines import id_text, is_gap
from pearl_ops.readers.records import Box, Frame, around_turned, plain_attributes
from pearl_ops.readers.source import Source, sniff

OTHER_TASKS = ("captions_", "person_keypoints_", "stuff_", "panoptic_", "image_info_")
STRUCTURE = ("id", "image_id", "category_id", "area", "height", "score", "vis_ratio", "num_keypoints")
IMAGE_STRUCTURE = (
    *("id", "file_name", "im_name", "width", "height"),
    *("license", "coco_url", "flickr_url", "date_captured"),
)
UNSET = ("0", "false", "no")


def find(source: Source) -> list[Path]:
    files = [path for path in source.named(r".*\.json") if _is_coco(sniff(path))]
    return [path for path in files if not path.name.startswith(OTHER_TASKS)] or files


def _is_coco(text: str) -> bool:
    return text.lstrip().startswith("{") and bool(re.search(r'"(images|annotations)"\s*:\s*\[|"category_id"', text))


def read(source: Source, files: list[Path]) -> Iterator[Frame]:
    for path in files:
        content = read_json(path)
        if missing := [key for key in ("images", "categories") if not isinstance(content.get(key), list)]:
            raise PearlOpsError(f"{path} has no {missing[0]!r} list; give a COCO file with boxes.")
        names: dict[int, str] = {}
        for position, category in enumerate(content["categories"], 1):
            with source.log.record(f"{path}, category {position}"):
                names[whole_number(category["id"])] = str(category["name"] or category["id"])
        source.class_names = names | source.class_names
        split = source.split_of(path, by_name=True) or ""
        # Two files of one split that number their classes differently leave it with no list that results could share.
        earlier = source.class_names_by_split.get(split, names)
        source.class_names_by_split[split] = names if earlier == names else {}
        frames: dict[str, Frame] = {}
        for position, image in enumerate(content["images"], 1):
            with source.log.record(place := f"{path}, image {position}"):
                if id_text(image["id"]) in frames:
                    raise ValueError(f"the id {image['id']} is used twice")
                frames[id_text(image["id"])] = _frame(source, image, path, place, is_labelled="annotations" in content)
        for position, annotation in enumerate(content.get("annotations") or [], 1):
            with source.log.record(f"{path}, annotation {position}"):
                frame = frames.get(id_text(annotation["image_id"]))
                if frame is None or frame.boxes is None:
                    raise ValueError(f"image_id {annotation['image_id']} is not among the images")
                frame.boxes.append(parse_annotation(annotation, names, frame.attributes.get("video")))
                has_shapes = annotation.get("segmentation") or annotation.get("keypoints")
                source.log.counts["outlines or keypoint sets were not imported, only their boxes."] += bool(has_shapes)
        yield from frames.values()


def _frame(source: Source, image: dict[str, Any], path: Path, place: str, *, is_labelled: bool) -> Frame:
    width, height = (round(number(image.get(side) or 0)) for side in ("width", "height"))
    attributes = plain_attributes(image, without=IMAGE_STRUCTURE) | plain_attributes(image.get("attributes"))
    if "video_id" in attributes:
        attributes["video"] = str(attributes.pop("video_id"))
    return Frame(
        source.image_or_placeholder(image.get("im_name") or image["file_name"], path),
        place,
        boxes=[] if is_labelled else None,
        size_wh=(width, height) if width and height else None,
        split=source.split_of(path, by_name=True),
        source_id=id_text(image["id"]),
        attributes=attributes,
    )


def parse_annotation(annotation: dict[str, Any], names: dict[int, str], video: object = None) -> Box:
    if (category := whole_number(annotation["category_id"])) not in names:
        raise ValueError(f"category_id {category} is not among the categories")
    attributes = plain_attributes(annotation, without=STRUCTURE) | plain_attributes(annotation.get("attributes"))
    for flag in attributes.keys() & {"iscrowd", "ignore"}:
        attributes[flag] = not is_gap(attributes[flag]) and id_text(attributes[flag]).lower() not in UNSET
    if not is_gap(annotation.get("vis_ratio")):
        attributes["visibility"] = number(annotation["vis_ratio"])
    if attributes.get("track_id") == -1:
        del attributes["track_id"]
    if "track_id" in attributes and video is not None:
        attributes["track_id"] = f"{video}/{attributes['track_id']}"
    box = Box(names[category], numbers(annotation["bbox"]), attributes)
    # CVAT gives the box as it was before its turn.
    if is_number(str(attributes.get("rotation"))):
        box.xywh = around_turned(box.xywh, number(attributes["rotation"]))
    return box


FORMAT = Format("coco", find, read, order=140, lists_withheld_images=True)
