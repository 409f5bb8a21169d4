"""The tracks in a review: the box to show of each, and the boxes that its answer is stored on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pearl_ops.objects.table import Objects
from pearl_ops.objects.tracks import sure_tracks, view_quality, whole_videos


@dataclass(frozen=True)
class Track:
    boxes: dict[str, str]
    """The id of each box's image, by the box's id."""
    sample_id: str
    """With the path and the box, its best view."""
    path: str
    box: list[float]


def tracks_of(objects: Objects, queued: pd.Index) -> tuple[list[int], list[Track]]:
    """The number of each queued box's track, and those tracks, with the boxes that a view hides."""
    everyone = whole_videos(objects)
    boxes = everyone.table[["sample_id"]].assign(track=sure_tracks(everyone), quality=view_quality(everyone))
    numbers, wanted = pd.factorize(boxes.loc[queued, "track"])
    rows_by_track = boxes.groupby("track").indices
    members = [rows_by_track[track] for track in wanted]
    quality = boxes["quality"].to_numpy()
    best = everyone.subset(np.array([rows[quality[rows].argmax()] for rows in members]))
    tracks = [
        Track(boxes["sample_id"].iloc[rows].to_dict(), sample_id, source.path, list(source.relative_xywh))
        for rows, sample_id, source in zip(members, best.sample_ids, best.sources(), strict=True)
    ]
    return numbers.tolist(), tracks
