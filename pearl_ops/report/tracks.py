"""The table of a report's tracks, and who in it is never found, found late or lost for long."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from pearl_ops.report.wording import counted

COLUMNS = [
    *("video", "track", "frames", "missed", "miss_rate", "first_found_after", "longest_gap"),
    *("first_found_after_seconds", "longest_gap_seconds", "first_frame", "last_frame", "is_linked", "sample_id", "ids"),
]
FRACTIONAL = ["miss_rate", "first_found_after", "longest_gap", "first_found_after_seconds", "longest_gap_seconds"]
FOR_VIEWS = ["sample_id", "ids"]
USUAL_LIMITS = {"seconds": 0.5, "frames": 5}
"""A car in town goes 7 m in half a second, which is 5 frames at 10 a second."""


@dataclass(frozen=True)
class Duration:
    amount: float
    unit: str
    """``seconds`` or ``frames``."""

    def __str__(self) -> str:
        if self.unit == "seconds":
            return f"{self.amount:g} s"
        return "1 frame" if self.amount == 1 else f"{self.amount:g} frames"


def track_table(rows: Any = ()) -> pd.DataFrame:
    return pd.DataFrame(rows or None, columns=COLUMNS).astype(dict.fromkeys(FRACTIONAL, float))


def as_records(tracks: pd.DataFrame) -> list[dict[str, Any]]:
    """With ``None`` for NaN, which JSON lacks."""
    return tracks.astype(object).where(tracks.notna(), None).to_dict("records")


def limit_for(tracks: pd.DataFrame, amount: float | None = None) -> Duration:
    """In seconds if every video's rate is known, so that one number never has two units."""
    unit = "seconds" if tracks["longest_gap_seconds"].notna().all() else "frames"
    return Duration(USUAL_LIMITS[unit] if amount is None else amount, unit)


def is_late(tracks: pd.DataFrame, limit: Duration) -> pd.Series:
    """Those who are never found are late too."""
    waits = tracks["first_found_after_seconds" if limit.unit == "seconds" else "first_found_after"]
    return ~(waits <= limit.amount)


def is_lost(tracks: pd.DataFrame, limit: Duration) -> pd.Series:
    return tracks["longest_gap_seconds" if limit.unit == "seconds" else "longest_gap"] > limit.amount


@dataclass(frozen=True)
class TrackSummary:
    tracks: int
    videos: int
    never_found: int
    found_late: int
    """This and ``lost_for_long`` count only those who are found at some time."""
    lost_for_long: int
    late: Duration
    long: Duration
    linked: int

    @classmethod
    def of(cls, tracks: pd.DataFrame, late: float | None = None, long: float | None = None) -> "TrackSummary":
        is_found = tracks["first_found_after"].notna()
        late_limit = limit_for(tracks, late)
        long_limit = limit_for(tracks, long)
        return cls(
            tracks=len(tracks),
            videos=tracks["video"].nunique(),
            never_found=int((~is_found).sum()),
            found_late=int((is_late(tracks, late_limit) & is_found).sum()),
            lost_for_long=int((is_lost(tracks, long_limit) & is_found).sum()),
            late=late_limit,
            long=long_limit,
            linked=int(tracks["is_linked"].sum()),
        )

    def describe(self, noun: str) -> str:
        everyone = describe_rows(self.tracks, self.tracks, self.videos, noun)
        text = f"Of {everyone}, {_are(self.never_found)} never found."
        if self.never_found < self.tracks:
            text += (
                f" Of the rest, {_are(self.found_late)} found late (after over {self.late}) and "
                f"{_are(self.lost_for_long)} lost for long (missed for over {self.long} on end)."
            )
        if self.linked:
            text += (
                f" {self.linked:,} of the tracks had no id and were linked by overlap, which can split or join {noun}."
            )
        return text


def describe_rows(size: int, tracks: int | None, videos: int | None, noun: str) -> str:
    """Such as “900 people” in stills, and “900 boxes of 12 people in 3 videos”."""
    if not videos:
        return f"{size:,} {noun}"
    if tracks is None:
        return f"{size:,} {noun} in {counted(videos, 'video')}"
    who = f"{tracks:,} {noun}"
    if tracks == 1:
        who = "1 person" if noun == "people" else "1 track"
    boxes = "" if size == tracks else f"{size:,} boxes of "
    return f"{boxes}{who} in {counted(videos, 'video')}"


def describe_worst(tracks: pd.DataFrame, count: int) -> list[list[str]]:
    """For those missed longest: the video, the track, the frames missed, the wait and the longest gap."""
    gaps = "longest_gap_seconds" if limit_for(tracks).unit == "seconds" else "longest_gap"
    worst = tracks[tracks["missed"] > 0].sort_values(gaps, ascending=False, kind="stable").head(count)
    return [
        [
            str(row["video"]),
            str(row["track"]),
            f"{row['missed']:,} of {row['frames']:,}",
            _time(row["first_found_after"], row["first_found_after_seconds"]),
            _time(row["longest_gap"], row["longest_gap_seconds"]),
        ]
        for row in as_records(worst)
    ]


def _time(frames: float | None, seconds: float | None) -> str:
    if frames is None:
        return "never"
    return str(Duration(frames, "frames")) + ("" if seconds is None else f" ({seconds:.2f} s)")


def _are(count: int) -> str:
    return "1 is" if count == 1 else f"{count:,} are"
