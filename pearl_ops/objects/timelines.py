"""The boxes of each track in the order of time, and how long the detector goes without them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.objects.clustering import Clustering
from pearl_ops.objects.table import TRACK_NAMES, Objects
from pearl_ops.report.tracks import COLUMNS, track_table
from pearl_ops.store.boxes import names_in_use

DIGITS = 6  # so that 15 frames at 30 a second are not over half a second


@dataclass(frozen=True)
class Tracks:
    objects: Objects
    boxes: pd.DataFrame
    """Those in videos, track by track in the order of time, by their position in ``objects``.

    Each has its track's ``number`` from 0 and ``key``, its ``video``, and its time in ``frames`` and ``seconds``.
    """

    @classmethod
    def of(cls, objects: Objects, clustering: Clustering) -> "Tracks":
        table = objects.table
        boxes = table[["video", "time", "seconds"]].assign(frames=table["frame"], key=clustering.tracks)
        boxes = boxes.reset_index(drop=True).dropna(subset=["video", "key"]).sort_values("time", kind="stable")
        boxes["number"] = boxes.groupby(["video", "key"], sort=False).ngroup()
        return cls(objects, boxes.sort_values("number", kind="stable"))

    def __len__(self) -> int:
        return len(self.firsts)

    @cached_property
    def firsts(self) -> np.ndarray:
        """The position in ``objects`` of each track's first box."""
        return self.boxes.drop_duplicates("number").index.to_numpy(int)

    @cached_property
    def is_linked(self) -> np.ndarray:
        return self.objects.table["track"].isna().to_numpy()[self.firsts]

    @cached_property
    def names(self) -> list:
        """The user's own id of each track, else “linked 1” and so on within its video."""
        names: list = [None] * len(self)
        if not self.is_linked.all():
            starts = self.objects.subset(self.firsts)
            for _, values in starts.read(names_in_use(starts.scope.frames, starts.box_field, TRACK_NAMES)).items():
                own = [None if pd.isna(value) or value in (-1, "-1") else value for value in values.tolist()]
                names = [value if name is None else name for name, value in zip(names, own, strict=True)]
        places = pd.Series(self.is_linked).groupby(self.boxes.loc[self.firsts, "video"].to_numpy()).cumsum()
        return [f"linked {place}" if name is None else name for name, place in zip(names, places, strict=True)]

    def require(self, unit: str = "frames") -> None:
        if not len(self):
            raise PearlOpsError(
                "Waits and gaps need video, but these images are not frames of one; "
                "give each a field video and a field frame."
            )
        if len(videos := self.boxes.loc[self.boxes[unit].isna(), "video"].unique()):
            raise PearlOpsError(
                f"The frame rate of {some(videos)} is unknown, so seconds cannot be counted; "
                "give the images a field frame_rate, or state the limit in frames, such as “5 frames”."
            )

    def per_box(self, values: np.ndarray, outside: object = None) -> np.ndarray:
        """For each of ``objects``, the value of its track."""
        spread = np.full(len(self.objects), outside, object)
        spread[self.boxes.index] = np.asarray(values, object)[self.boxes["number"].to_numpy()]
        return spread

    def has_any(self, rows: np.ndarray) -> np.ndarray:
        """For each track, whether one of these ``rows`` of ``objects`` is in it."""
        return np.bincount(self.boxes["number"], rows[self.boxes.index], len(self)) > 0

    def elapsed(self, unit: str, starts: np.ndarray | None = None) -> pd.Series:
        """For each box, the time since its track's first box, or first of ``starts``. NaN before that."""
        times = self.boxes[unit]
        candidates = times if starts is None else times.where(starts[self.boxes.index])
        elapsed = (times - candidates.groupby(self.boxes["number"]).transform("min")).round(DIGITS)
        return elapsed.where(elapsed >= 0)

    def waits(self, missed: np.ndarray, unit: str, starts: np.ndarray | None = None) -> np.ndarray:
        """For each track, the time until it is found. NaN if it never is."""
        found_at = self.elapsed(unit, starts).mask(missed[self.boxes.index])
        return found_at.groupby(self.boxes["number"]).min().to_numpy()

    def stays(self, unit: str, starts: np.ndarray) -> np.ndarray:
        """For each track, the time from its first of ``starts`` to its last box."""
        return self.elapsed(unit, starts).groupby(self.boxes["number"]).max().to_numpy()

    def longest_gaps(self, missed: np.ndarray, unit: str, counts: np.ndarray | None = None) -> np.ndarray:
        """For each track, the most time that it is missed on end. Only the time of the rows that ``counts`` adds up."""
        rows = self.boxes.index
        numbers = self.boxes["number"]
        is_timed = missed[rows] if counts is None else (missed & counts)[rows]
        finds_so_far = np.cumsum(~missed[rows])
        gaps = (self._durations[unit] * is_timed).groupby([numbers, finds_so_far]).sum()
        is_unknown = self._durations[unit].isna().groupby(numbers).any()
        return gaps.groupby(level=0).max().round(DIGITS).mask(is_unknown).to_numpy()

    @cached_property
    def _durations(self) -> pd.DataFrame:
        """How long each box stands for: until the next of its track.

        At a track's end, or before a stretch in which it has no boxes, that is the usual step between its labels.
        """
        boxes = self.boxes
        until_next = -boxes.groupby("number")[["frames", "seconds"]].diff(-1)
        steps = until_next["frames"].where(until_next["frames"] > 0)
        step = steps.groupby(boxes["number"]).transform("quantile", 0.5, interpolation="lower")
        step = step.fillna(steps.groupby(boxes["video"]).transform("min")).fillna(1)
        usual = pd.DataFrame({"frames": step, "seconds": step * boxes["video"].map(self._frame_times).astype(float)})
        return until_next.where(until_next["frames"] < 2 * step, usual, axis=0)

    @property
    def _frame_times(self) -> pd.Series:
        """The usual seconds from one frame to the next, by video."""
        images = self.objects.images.sort_values("time")
        steps = images.groupby("video")[["frame", "seconds"]].diff()
        between = (steps["seconds"] / steps["frame"]).groupby(images["video"]).median()
        return between.fillna((images["seconds"] / images["frame"]).groupby(images["video"]).median())

    def table(self, missed: np.ndarray) -> pd.DataFrame:
        """A row for each track, as ``report.tracks`` has them."""
        if not len(self):
            return track_table()
        rows = self.boxes.index
        by_track = self.boxes.assign(missed=missed[rows], id=self.objects.ids[rows]).groupby("number")
        columns = {
            "video": by_track["video"].first(),
            "track": pd.Series(self.names, dtype=object),
            "frames": by_track.size(),
            "missed": by_track["missed"].sum(),
            "miss_rate": by_track["missed"].mean(),
            "first_found_after": self.waits(missed, "frames"),
            "longest_gap": self.longest_gaps(missed, "frames"),
            "first_found_after_seconds": self.waits(missed, "seconds"),
            "longest_gap_seconds": self.longest_gaps(missed, "seconds"),
            "first_frame": by_track["frames"].min().astype(int),
            "last_frame": by_track["frames"].max().astype(int),
            "is_linked": self.is_linked,
            "sample_id": self.objects.table["sample_id"].to_numpy()[self.firsts],
            "ids": by_track["id"].agg(list),
        }
        return pd.DataFrame(columns)[COLUMNS].reset_index(drop=True)


def extent_of(clustering: Clustering, rows: np.ndarray) -> dict[str, int | None]:
    """How many ``tracks`` and ``videos`` these rows lie in. Both are ``None`` for stills."""
    if clustering.videos.isna().all():
        return {"tracks": None, "videos": None}
    places = pd.DataFrame({"video": clustering.videos[rows], "track": clustering.tracks[rows]})
    tracks = len(places.dropna().drop_duplicates()) if clustering.tracks.notna().any() else None
    return {"tracks": tracks, "videos": places["video"].nunique()}
