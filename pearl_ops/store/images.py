"""Read images into a table, with the video that each is a frame of and their order in time."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import Any

import fiftyone as fo
import numpy as np
import pandas as pd
from bson import ObjectId

from pearl_ops.core.errors import UnreadableImageError
from pearl_ops.core.files import snake_case
from pearl_ops.core.images import read_header
from pearl_ops.core.video import frame_path, probe
from pearl_ops.store.frames import Frames, VideoFrames, add_missing_frames, all_videos
from pearl_ops.store.locking import locked
from pearl_ops.store.paths import documents_of, is_video, value_path
from pearl_ops.store.scope import Scope

VIDEO_NAMES = [f"{word}{ending}" for word in ("video", "sequence", "clip") for ending in ("", "_id", "_name")]
FRAME_NAMES = ["frame", "frame_number", "frame_index", "frame_id"]
RATE_NAMES = ["frame_rate", "fps"]
FOOTAGE = ["video", "frame", "seconds", "time"]


def read_images(frames: Frames) -> pd.DataFrame:
    """By id: ``path``, ``tags``, ``width``, ``height``, and where each stands in its video.

    That is a ``video`` or ``None``, a ``frame`` number, its ``seconds`` or NaN, and a ``time`` that orders all images.
    """
    if isinstance(frames, VideoFrames):
        return _read_video_frames(frames)
    ids, paths, tags, widths, heights = frames.values(["id", "filepath", "tags", "metadata.width", "metadata.height"])
    for row, path in enumerate(paths):
        if not (widths[row] and heights[row]):
            with suppress(UnreadableImageError):
                widths[row], heights[row] = read_header(path)[0]
    sizes = {"width": np.array(widths, float), "height": np.array(heights, float)}
    images = pd.DataFrame({"path": paths, "tags": tags, **sizes}, index=pd.Index(ids, dtype=object))
    return images.join(_read_footage(frames, images["path"]))


def read_values(frames: Frames, name: str) -> pd.Series:
    """One field by image id, which is empty if there is no such field. A label gives its text."""
    if (kind := frames.get_field(name)) is None:
        return pd.Series([], dtype=object)
    ids, values = frames.values(["id", value_path(name, kind)])
    return pd.Series(values, ids, dtype=object)


def values_of(frames: Frames, name: str, ids: Collection[str]) -> pd.Series:
    """As ``read_values``, for these images, with ``None`` for no value."""
    values = read_values(frames, name).to_dict()
    return pd.Series([values.get(image_id) for image_id in ids], ids, dtype=object)


def images_with(frames: Frames, path: str) -> list[str]:
    """The ids of the images on which a field is set."""
    return frames.exists(path).values("id") if frames.has_field(path.partition(".")[0]) else []


def every_frame(scope: Scope) -> dict[str, str]:
    """The paths of a view's images, by id. Frames that nobody has stored anything on are added to the dataset."""
    frames = scope.frames
    if not isinstance(frames, VideoFrames):
        return dict(zip(*scope.images.values(["id", "filepath"]), strict=True))
    if not frames.source._is_frames:
        videos = frames.source.values(["sample_id" if frames.source._is_clips else "id", "filepath"])
        counts = {}
        for video_id, path in zip(*videos, strict=True):
            with suppress(UnreadableImageError):  # its labelled frames are then reported as unreadable
                counts[video_id] = probe(path).frames
        with locked(scope.dataset):
            add_missing_frames(scope.dataset, counts)
    ids = scope.images.values("id")
    paths = paths_by_id(scope.dataset, ids)
    return {image_id: paths[image_id] for image_id in ids if image_id in paths}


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
    if not is_video(dataset):
        return {str(item["_id"]): item["filepath"] for item in documents_of(dataset).find(query, ["filepath"])}
    files = {item["_id"]: item["filepath"] for item in dataset._sample_collection.find({}, ["filepath"])}
    found = documents_of(dataset).find(query, ["_sample_id", "frame_number"])
    return {str(item["_id"]): frame_path(files[item["_sample_id"]], item["frame_number"]) for item in found}


def _read_video_frames(frames: VideoFrames) -> pd.DataFrame:
    ids, video_ids, numbers = frames.values(["id", "sample_id", "frame_number"])
    videos = _read_videos(frames._root_dataset, set(video_ids))
    rows = []
    for video_id, number in zip(video_ids, numbers, strict=True):
        name, path, tags, size, seconds = videos[video_id]
        rows.append((frame_path(path, number), tags, *size, name, number, seconds(number)))
    columns = ["path", "tags", "width", "height", "video", "frame", "seconds"]
    images = pd.DataFrame(rows, pd.Index(ids, dtype=object), columns)
    images = images.astype(dict.fromkeys(["width", "height", "frame", "seconds"], float) | {"video": object})
    order = images.sort_values(["video", "frame"]).index
    return images.assign(time=pd.Series(np.arange(len(order)), order))


def _read_videos(dataset: fo.Dataset, wanted: Collection[str]) -> dict[str, tuple]:
    """By id: a name of its own, its path, tags and size, and a function from a frame's number to its time."""
    videos = all_videos(dataset)
    ids, paths, tags, metadata = videos.values(["id", "filepath", "tags", "metadata"])
    names = pd.Series([Path(path).stem for path in paths], ids, dtype=object)
    if field := _first_field(videos, VIDEO_NAMES, (fo.StringField, fo.IntField)):
        names = read_values(videos, field).map(str, na_action="ignore").fillna(names)
    for distinction in (_cameras(videos), pd.Series(ids, ids)):
        if distinction is not None:
            names = names.where(~names.duplicated(keep=False), names + "/" + distinction)
    rows = zip(ids, names, paths, tags, metadata, strict=True)
    return {key: (name, path, own, *_timing(path, stated)) for key, name, path, own, stated in rows if key in wanted}


def _timing(path: str, stated: fo.VideoMetadata | None) -> tuple[tuple, Callable[[int], float]]:
    """From the file where it can be read, since metadata knows nothing of a turned picture or a varying rate."""
    try:
        video = probe(path)
    except UnreadableImageError:
        size = getattr(stated, "frame_width", None), getattr(stated, "frame_height", None)
        rate = getattr(stated, "frame_rate", None) or np.nan
        return size, lambda number: (number - 1) / rate
    return video.size_wh, lambda number: video.seconds[number - 1] if number <= video.frames else np.nan


def _cameras(samples: Frames) -> pd.Series | None:
    """In a grouped dataset, each sample's slice."""
    field = samples._root_dataset.group_field
    return read_values(samples, field) if field and samples.has_field(field) else None


def _read_footage(frames: Frames, paths: pd.Series) -> pd.DataFrame:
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
    if (cameras := _cameras(frames)) is not None and (is_filmed := footage["video"].notna()).any():
        footage.loc[is_filmed, "video"] += "/" + cameras[footage.index[is_filmed]]

    # Without numbers, frames go by their paths, in which 9.jpg comes before 10.jpg.
    footage["length"] = footage["path"].map(len)
    order = footage.sort_values(["video", "number", "length", "path"]).index
    footage["time"] = pd.Series(np.arange(len(order)), order)
    footage["frame"] = footage["number"].fillna(footage.groupby("video")["time"].rank()).astype(float)
    rate = _first_field(frames, RATE_NAMES, (fo.IntField, fo.FloatField))
    rates = read_values(frames, rate).astype(float) if rate else np.nan
    footage["seconds"] = (footage["frame"] / rates).replace([np.inf, -np.inf], np.nan)
    return footage[FOOTAGE]


def _first_field(frames: Frames, names: list[str], kinds: tuple[type, ...]) -> str | None:
    fields = {snake_case(name): name for name, field in frames.get_field_schema().items() if isinstance(field, kinds)}
    return next((fields[name] for name in names if name in fields), None)
