"""Which video each image is a frame of, and their order in time."""

import fiftyone as fo
import numpy as np
import pandas as pd
from fiftyone.core.collections import SampleCollection

from pearl_ops.core.files import snake_case

VIDEO_NAMES = [f"{word}{ending}" for word in ("video", "sequence", "clip") for ending in ("", "_id", "_name")]
FRAME_NAMES = ["frame", "frame_number", "frame_index", "frame_id"]


def video_field(frames: SampleCollection) -> str | None:
    # A copy of FiftyOne's frames view keeps each frame's video in sample_id.
    names = [*VIDEO_NAMES, "sample_id"] if frames.has_field("frame_number") else VIDEO_NAMES
    return _first_field(frames, names, (fo.StringField, fo.IntField, fo.ObjectIdField))


def read_footage(frames: SampleCollection, known: pd.DataFrame) -> pd.DataFrame:
    """For the images ``known``, by id: the name of their ``video`` or ``None``, and a ``time`` that orders them."""
    video = video_field(frames)
    number = _first_field(frames, FRAME_NAMES, (fo.IntField, fo.FloatField))
    footage = pd.DataFrame({"video": None, "number": np.nan, "path": known["path"]}, known.index)
    for column, field in (("number", number), ("video", video)):
        if field is not None:
            ids, values = frames.values(["id", field])
            footage[column] = pd.Series(values, ids, dtype=object)
    footage["number"] = footage["number"].astype(float)
    footage["video"] = footage["video"].map(str, na_action="ignore").astype(object)
    if video is None:
        footage.loc[footage["number"].notna(), "video"] = "the video"

    # Without numbers, frames go by their paths, in which 9.jpg comes before 10.jpg.
    footage["length"] = footage["path"].str.len()
    order = footage.sort_values(["video", "number", "length", "path"]).index
    return footage[["video"]].assign(time=pd.Series(np.arange(len(order)), order))


def _first_field(frames: SampleCollection, names: list[str], kinds: tuple[type, ...]) -> str | None:
    fields = {snake_case(name): name for name, field in frames.get_field_schema().items() if isinstance(field, kinds)}
    return next((fields[name] for name in names if name in fields), None)
