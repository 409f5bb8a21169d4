"""How the paths of fields are spelled, and where they lead: to a dataset's images, or to its videos' frames."""

import re
from collections.abc import Iterable
from typing import Any

import fiftyone as fo
from pymongo.collection import Collection

from pearl_ops.matching.roles import IGNORE_FLAGS

BOXES = ".detections"
FRAMES = "frames."
# Keys joined by dots. The database reads a key that starts with $ as an expression, and fails on the other forms.
KEY = r"[^$.\0][^.\0]*"
ATTRIBUTE_PATH = re.compile(rf"{KEY}(\.{KEY}){{0,20}}")


def frame_field(name: str) -> str:
    """A field of a video's frames goes by its own name, as it does in FiftyOne's frames views."""
    return name.removeprefix(FRAMES)


def boxes_path(field: str) -> str:
    return field + BOXES


def attribute_path(field: str | None, name: str) -> str:
    """Where an attribute of an object lives: on the box, or on the sample where the image is the object."""
    return f"{boxes_path(field)}.{name}" if field else name


def split_path(path: str) -> tuple[str | None, str]:
    """The ``field`` and the ``name`` that ``attribute_path`` was given."""
    field, separator, name = path.rpartition(f"{BOXES}.")
    return field if separator else None, name


def value_path(name: str, kind: Any) -> str:
    """The path of a field's plain values, which for a label is its text."""
    inner = {fo.Classification: ".label", fo.Classifications: ".classifications.label", fo.Group: ".name"}
    return name + inner.get(getattr(kind, "document_type", None), "")


def holder_of(path: str) -> str:
    """The ``name`` that ``value_path`` was given."""
    return path.removesuffix(".label").removesuffix(".classifications")


def box_paths(field: str) -> list[str]:
    """What matching depends on."""
    return [attribute_path(field, name) for name in ("label", "bounding_box", "confidence", *IGNORE_FLAGS)]


def of_each_box(field: str, name: str) -> dict:
    """For the database: a list of an attribute's values, with null where a box lacks it.

    Every name of an attribute enters a query here. One that is no path is an attribute that no box has.
    """
    value = f"$$this.{name}" if ATTRIBUTE_PATH.fullmatch(name) else None
    return {"$map": {"input": f"${boxes_path(field)}", "in": value}}


def value_expression(path: str) -> dict:
    """For the database: a field's value, or a list of its boxes' values."""
    field, name = split_path(path)
    return of_each_box(field, name) if field else {"$ifNull": [f"${path}", None]}


def is_video(dataset: fo.Dataset) -> bool:
    """Of a grouped dataset that has both, the images are used."""
    kinds = set(dataset.group_media_types.values()) if dataset.media_type == "group" else {dataset.media_type}
    return "video" in kinds and "image" not in kinds


def is_on_frames(dataset: fo.Dataset, path: str) -> bool:
    """A new field of a video dataset is one of its frames, as is one that both they and the videos have."""
    root = path.partition(".")[0]
    return is_video(dataset) and (dataset.has_frame_field(root) or not dataset.has_sample_field(root))


def full_path(dataset: fo.Dataset, path: str) -> str:
    """As the dataset itself spells it."""
    return FRAMES + path if is_on_frames(dataset, path) else path


def get_field(dataset: fo.Dataset, path: str) -> Any:
    return dataset.get_field(full_path(dataset, path))


def has_field(dataset: fo.Dataset, path: str) -> bool:
    return get_field(dataset, path) is not None


def documents_of(dataset: fo.Dataset) -> Collection:
    """One for each image or frame."""
    return dataset._frame_collection if is_video(dataset) else dataset._sample_collection


def paths_in_use(dataset: fo.Dataset, paths: Iterable[str]) -> list[str]:
    """Those that some image or box has. All that none has cost one pass together."""
    documents = documents_of(dataset)
    unseen = {path: {path: {"$exists": True}} for path in paths}
    wanted = list(unseen)
    while unseen and (holder := documents.find_one({"$or": list(unseen.values())}, ["_id"])):
        unseen = {path: query for path, query in unseen.items() if not documents.find_one(holder | query, ["_id"])}
    return [path for path in wanted if path not in unseen]
