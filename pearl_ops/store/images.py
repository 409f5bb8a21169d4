"""Read images into a table, with the video that each is a frame of and their order in time."""

import re
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import fiftyone as fo
import numpy as np
import pandas as pd
from bson import ObjectId
from fiftyone.core.collections import SampleCollection

from pearl_ops.core.errors import UnreadableImageError
from pearl_ops.core.files import snake_case
from pearl_ops.core.images import read_header
from pearl_ops.store.paths import value_path

VIDEO_NAMES = [f"{word}{ending}" for word in ("video", "sequence", "clip") for ending in ("", "_id", "_name")]
FRAME_NAMES = ["frame", "frame_number", "frame_index", "frame_id"]
RATE_NAMES = ["frame_rate", "fps"]
FOOTAGE = ["video", "frame", "seconds", "time"]


def read_images(frames: SampleCollection) -> pd.DataFrame:
    """By id: ``path``, ``tags``, ``width``, ``height``, and where each stands in its video.

    That is a ``video`` or ``None``, a ``frame`` number, its ``seconds`` or NaN, and a ``time`` that orders all images.
    """
    ids, paths, tags, widths, heights = frames.values(["id", "filepath", "tags", "metadata.width", "metadata.height"])
    for row, path in enumerate(paths):
        if not (widths[row] and heights[row]):
            with suppress(UnreadableImageError):
                widths[row], heights[row] = read_header(path)[0]
    sizes = {"width": np.array(widths, float), "height": np.array(heights, float)}
    images = pd.DataFrame({"path": paths, "tags": tags, **sizes}, index=pd.Index(ids, dtype=object))
    return images.join(_read_footage(frames, images["path"]))


def read_values(frames: SampleCollection, name: str) -> pd.Series:
    """One field by image id, which is empty if there is no such field. A label gives its text."""
    if (kind := frames.get_field(name)) is None:
        return pd.Series([], dtype=object)
    ids, values = frames.values(["id", value_path(name, kind)])
    return pd.Series(values, ids, dtype=object)


def values_of(frames: SampleCollection, name: str, ids: Collection[str]) -> pd.Series:
    """As ``read_values``, for these images, with ``None`` for no value."""
    values = read_values(frames, name).to_dict()
    return pd.Series([values.get(image_id) for image_id in ids], ids, dtype=object)


def images_with(frames: SampleCollection, path: str) -> list[str]:
    """The ids of the images on which a field is set."""
    return frames.exists(path).values("id") if frames.has_field(path.partition(".")[0]) else []


def paths_by_id(dataset: fo.Dataset, ids: Collection[str]) -> dict[str, str]:
    return _paths(dataset, {"_id": {"$in": list(map(ObjectId, set(ids)))}})


def paths_named(dataset: fo.Dataset, names: Collection[str]) -> set[str]:
    pattern = r"[/\\](" + "|".join(map(re.escape, names)) + ")$"
    return set(_paths(dataset, {"filepath": {"$regex": pattern}}).values()) if names else set()


def paths_with_text(dataset: fo.Dataset, field_paths: Collection[str]) -> list[str]:
    """Of the images that hold text in any of these fields, in the order of their ids."""
    found = _paths(dataset, {"$or": [{path: {"$type": "string"}} for path in field_paths]})
    return [found[image_id] for image_id in sorted(found)]


def _paths(dataset: fo.Dataset, query: dict[str, Any]) -> dict[str, str]:
    return {str(item["_id"]): item["filepath"] for item in dataset._sample_collection.find(query, {"filepath": True})}


def _read_footage(frames: SampleCollection, paths: pd.Series) -> pd.DataFrame:
    # A copy of FiftyOne's frames view keeps each frame's video in sample_id.
    video_names = [*VIDEO_NAMES, "sample_id"] if frames.has_field("frame_number") else VIDEO_NAMES
    video = _first_field(frames, video_names, (fo.StringField, fo.IntField, fo.ObjectIdField))
    number = _first_field(frames, FRAME_NAMES, (fo.IntField, fo.FloatField))
    footage = pd.DataFrame({"video": None, "number": np.nan, "path": paths}, paths.index)
    if number is not None:
        footage["number"] = read_values(frames, number).astype(float)
    if video is not None:
        footage["video"] = read_values(frames, video).map(str, na_action="ignore").astype(object)
    else:
        footage.loc[footage["number"].notna(), "video"] = "the video"

    # Without numbers, frames go by their paths, in which 9.jpg comes before 10.jpg.
    footage["length"] = footage["path"].map(len)
    order = footage.sort_values(["video", "number", "length", "path"]).index
    footage["time"] = pd.Series(np.arange(len(order)), order)
    footage["frame"] = footage["number"].fillna(footage.groupby("video")["time"].rank()).astype(float)
    rate = _first_field(frames, RATE_NAMES, (fo.IntField, fo.FloatField))
    rates = read_values(frames, rate).astype(float) if rate else np.nan
    footage["seconds"] = (footage["frame"] / rates).replace([np.inf, -np.inf], np.nan)
    return footage[FOOTAGE]


def _first_field(frames: SampleCollection, names: list[str], kinds: tuple[type, ...]) -> str | None:
    fields = {snake_case(name): name for name, field in frames.get_field_schema().items() if isinstance(field, kinds)}
    return next((fields[name] for name in names if name in fields), None)
