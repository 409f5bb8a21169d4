"""The tracks, images and videos that make a dataset's people depend on each other."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.matching.linking import link_boxes
from pearl_ops.objects.table import Objects
from pearl_ops.slices.clusters import Clusters
from pearl_ops.store.boxes import XYWH


@dataclass(frozen=True)
class Clustering:
    clusters: Clusters
    videos: pd.Series
    """The name of each one's video, or ``None``."""
    tracks: pd.Series
    """Each one's track, given or linked by overlap, or ``None`` outside videos."""
    linked: int = 0
    """How many boxes had no track, and were linked by their overlap."""

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.linked:
            notes.append(f"{self.linked:,} boxes in videos have no track id, so they were linked by their overlap.")
        if self.videos.notna().all() and self.videos.nunique() == 1:
            notes.append("This is a single video, so the figures hold for its scene alone. Others may be far harder.")
        return notes


def cluster(objects: Objects, group_by: str | None = None) -> Clustering:
    """Every search, interval, review and requirement takes its clusters from here."""
    images = objects.table["sample_id"]
    videos = objects.table["video"]
    times = objects.table["time"].to_numpy()
    tracks = objects.table["track"].copy()
    is_loose = (tracks.isna() & videos.notna()).to_numpy() & (objects.box_field is not None)
    if is_loose.any():
        tracks[is_loose] = _link(objects.table[is_loose])
    in_videos = tracks.astype(object).where(videos.notna(), None)
    if group_by is not None:
        return Clustering(Clusters.of(_named_groups(objects, group_by).to_frame(), times=times), videos, in_videos)

    levels = pd.DataFrame({"video": videos, "track": tracks.fillna(images), "image": images})
    if videos.notna().any():
        # A photo among videos is a video of its own.
        levels["video"] = ("video " + videos.dropna()).reindex(videos.index).fillna(levels["track"])
        chains = [["video", "track"], ["video", "image"]]
        if (levels.groupby("track")["video"].nunique() > 1).any():
            chains.append(["track"])  # one identity, seen by several cameras
    else:
        chains = [["track"], ["image"]]
    if tracks.isna().all():
        del chains[1]
    clusters = Clusters.of(*(levels[names] for names in chains), times=times)
    return Clustering(clusters, videos, in_videos, int(is_loose.sum()))


def cluster_images(objects: Objects, images: pd.Index) -> Clusters:
    """Of the images themselves, with people or without, as for their false positives."""
    footage = objects.images.loc[images]
    levels = pd.DataFrame({"video": footage["video"], "image": images})
    return Clusters.of(levels.dropna(axis=1, how="all"), times=footage["time"].to_numpy())


def _link(table: pd.DataFrame) -> np.ndarray:
    boxes = table[XYWH].to_numpy()
    tracks = np.empty(len(table), object)
    for rows in table.groupby("video").indices.values():
        frames = table.iloc[rows].groupby("time").indices
        firsts = link_boxes(boxes[rows], (frames[time] for time in sorted(frames)))
        tracks[rows] = table.index[rows[firsts]]
    return tracks


def _named_groups(objects: Objects, group_by: str) -> pd.Series:
    is_on_samples = objects.scope.frames.has_field(group_by)
    values = objects.image_values(group_by) if is_on_samples else objects.values(group_by)
    if values.isna().all():
        raise PearlOpsError(f"No person or image has an attribute {group_by!r} to group by; check its name.")
    return values.map(str).where(values.notna(), objects.table["sample_id"])
