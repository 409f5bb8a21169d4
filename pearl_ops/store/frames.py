"""The frames of videos, answering the same questions as a collection of images.

A field goes by its own name, without ``frames.``. Each frame also has the fields of its video.
"""

from collections.abc import Collection, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

import fiftyone as fo
from bson import ObjectId
from fiftyone.core.collections import SampleCollection

from pearl_ops.store.paths import get_field, is_on_frames, split_path, value_expression


class VideoFrames:
    def __init__(self, source: SampleCollection, filters: Sequence[dict] = ()) -> None:
        """``source`` holds videos or clips, or is one of FiftyOne's frames views."""
        self.source = source
        self._filters = filters
        self._root_dataset = source._root_dataset

    def __len__(self) -> int:
        return len(self.values("id"))

    def match(self, query: dict) -> "VideoFrames":
        return VideoFrames(self.source, [*self._filters, {"$match": query}])

    def select(self, ids: Collection[str]) -> "VideoFrames":
        return self.match({"_id": {"$in": list(map(ObjectId, ids))}})

    def exists(self, path: str, is_set: bool = True) -> "VideoFrames":
        return self.match({path: {"$ne": None} if is_set else None})

    def get_field(self, path: str) -> Any:
        return get_field(self._root_dataset, path)

    def has_field(self, path: str) -> bool:
        return self.get_field(path) is not None

    def get_field_schema(self, **filters: Any) -> dict[str, Any]:
        """A video's own boxes belong to no frame, so they are left out."""
        dataset = self._root_dataset
        of_videos = {} if filters.get("embedded_doc_type") is fo.Detections else dataset.get_field_schema(**filters)
        return {path: kind for path, kind in of_videos.items() if not is_on_frames(dataset, path)} | dict(
            dataset.get_frame_field_schema(**filters)
        )

    def get_dynamic_field_schema(self, fields: str) -> dict[str, Any]:
        return all_videos(self._root_dataset).get_dynamic_frame_field_schema(fields=fields)

    def values(self, paths: str | Sequence[str]) -> list:
        if isinstance(paths, str):
            return self.values([paths])[0]
        own = {"id": {"$toString": "$_id"}, "sample_id": {"$toString": "$_sample_id"}}
        own |= {path: value_expression(path) for path in paths if path not in own and self._is_own(path)}
        keys = {path: f"c{position}" for position, path in enumerate(own)}
        rows = list(self._aggregate([{"$project": {keys[path]: value for path, value in own.items()}}]))
        columns = []
        for path in paths:
            if path in own:
                columns.append([row.get(keys[path]) for row in rows])
            else:
                by_video = dict(zip(*all_videos(self._root_dataset).values(["id", path]), strict=True))
                columns.append([by_video.get(row[keys["sample_id"]]) for row in rows])
        return columns

    def count(self, path: str) -> int:
        return len(self._unwound(path))

    def distinct(self, path: str) -> list:
        return sorted(set(self._unwound(path)))

    def _aggregate(self, pipeline: list[dict]) -> Iterator[dict]:
        stages = [*self._filters, *pipeline]
        if self.source._is_frames:
            yield from self.source._aggregate(pipeline=stages)
            return
        seen = set()  # clips may overlap
        for frame in self.source._aggregate(frames_only=True, post_pipeline=stages):
            if frame["_id"] not in seen:
                seen.add(frame["_id"])
                yield frame

    def _is_own(self, path: str) -> bool:
        return is_on_frames(self._root_dataset, path)

    def _unwound(self, path: str) -> list:
        values = self.values(path)
        if split_path(path)[0]:
            values = [value for of_frame in values for value in of_frame or []]
        return [value for value in values if value is not None]


Frames = SampleCollection | VideoFrames


def all_videos(dataset: fo.Dataset) -> SampleCollection:
    return dataset.select_group_slices(media_type="video") if dataset.media_type == "group" else dataset


def add_missing_frames(dataset: fo.Dataset, counts: dict[str, int]) -> None:
    """Give each frame of these videos a document, by how many each video has. FiftyOne's own way needs ffprobe."""
    for video_id, count in counts.items():
        owner = {"_sample_id": ObjectId(video_id)}
        missing = set(range(1, count + 1)).difference(dataset._frame_collection.distinct("frame_number", owner))
        now = datetime.now(UTC)
        shared = owner | {"_dataset_id": dataset._doc.id, "created_at": now, "last_modified_at": now}
        if missing:
            dataset._frame_collection.insert_many([shared | {"frame_number": number} for number in sorted(missing)])


def current(frames_view: fo.DatasetView) -> fo.DatasetView:
    """A frames view is a copy. It is made again if the frames were edited since, or another view has replaced it."""
    dataset = frames_view._root_dataset
    copy = frames_view._dataset
    if copy.deleted or dataset._frame_collection.find_one({"last_modified_at": {"$gt": copy.created_at}}, ["_id"]):
        return fo.DatasetView._build(dataset, plain_stages(frames_view))
    return frames_view


def plain_stages(view: fo.DatasetView) -> list[dict]:
    """Without the state of a frames or patches stage, which names its own temporary copy."""
    stages = view._serialize(include_uuids=False)
    return [stage | {"kwargs": [list(pair) for pair in stage["kwargs"] if pair[0] != "_state"]} for stage in stages]
