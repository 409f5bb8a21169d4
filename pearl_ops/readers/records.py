"""The plain records that every reader gives, and the log of what it left out."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pearl_ops.core.errors import PearlOpsError, one_line
from pearl_ops.core.files import plain_text, snake_case

MAX_BOXES_PER_IMAGE = 10_000
MAX_FRAMES = 1_000_000
Scalar = str | bool | int | float


@dataclass
class Box:
    label: str
    xywh: tuple[float, ...]
    """In pixels from the top-left corner (0, 0), or in fractions of the image where ``is_relative``."""
    attributes: dict[str, Scalar] = field(default_factory=dict)
    confidence: float | None = None
    is_relative: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.label, str) or not self.label.strip():
            raise ValueError("the box has no class")
        self.label = plain_text(self.label)
        if len(self.xywh) == 5:
            raise ValueError("a box needs 4 numbers, not 5: the last could be a rotation or a score")
        if len(self.xywh) != 4:
            raise ValueError(f"a box needs 4 numbers, not {len(self.xywh)}")
        if min(self.xywh[2:]) < 0:
            raise ValueError("the box has a negative width or height")

    def relative_xywh(self, size_wh: tuple[int, int]) -> list[float]:
        width, height = (1, 1) if self.is_relative else size_wh
        x, y, w, h = self.xywh
        return [x / width, y / height, w / width, h / height]


ImageKey = str | tuple[str, int]
"""How results name an image: by a name or an id, or by a video and a frame number."""
Entries = Iterator[tuple[ImageKey, list[Box]]]


@dataclass(frozen=True)
class Clip:
    """What label files say of a whole video, whether it comes as a file, as images or not at all."""

    name: str
    origin: Path
    first: int
    """The number of its first frame."""
    length: int | None = None
    size_wh: tuple[int, int] | None = None
    rate: float | None = None
    """How many frame numbers pass in a second."""
    is_dense: bool = True
    """Whether a frame that the labels do not mention holds nobody, rather than being unlabelled."""
    is_sampled: bool = False
    """Whether the numbers count frames taken from the video at ``rate``, rather than the video's own."""
    other_names: tuple[str, ...] = ()
    """What else its file may be called, without a suffix."""
    folder: Path | None = None
    """A folder that holds this clip alone."""


@dataclass(frozen=True)
class VideoFile:
    path: Path
    size_wh: tuple[int, int]
    frames: int
    frame_rate: float | None
    size_bytes: int


@dataclass
class Frame:
    """One image. With neither boxes nor labels it is unlabelled; with an empty list of boxes it has no people."""

    path: Path
    origin: str
    """Where its record stands, for messages."""
    boxes: list[Box] | None = None
    size_wh: tuple[int, int] | None = None
    split: str | None = None
    source_id: str | None = None
    """The id by which a results file names it."""
    attributes: dict[str, Scalar] = field(default_factory=dict)
    original_labels: dict[str, str | list[str]] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    """The original labels in the ontology's terms."""
    clip: Clip | None = None
    """With the attributes ``video`` and ``frame``."""
    video_file: VideoFile | None = None
    """Where it is a frame of that file, and no image. Its ``frame`` then counts from 1."""

    @property
    def is_labelled(self) -> bool:
        return self.boxes is not None or bool(self.original_labels)


class ReadLog:
    """Stops at a bad record, or lists it and goes on. Also collects what the user should know."""

    def __init__(self, *, skip_bad: bool = False) -> None:
        self.skip_bad = skip_bad
        self.skipped: list[str] = []
        self.notes: list[str] = []
        self.counts: Counter[str] = Counter()

    @contextmanager
    def record(self, place: object) -> Iterator[None]:
        """Parse one record inside this block. ``place`` is its file, and its line or position."""
        try:
            yield
        except _Stop:
            raise
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            if isinstance(error, PearlOpsError):
                problem = str(error).rstrip(".")
                problem = problem if problem.startswith(str(place)) else f"{place}: {problem}"
            elif isinstance(error, KeyError):
                problem = f"{place}: {error} is missing; add it"
            else:
                problem = f"{place}: {one_line(error)}; correct it"
            if not self.skip_bad:
                raise _Stop(f"{problem}, or skip bad records (skip_bad=True).") from error
            self.skipped.append(f"{problem}.")

    def lines(self) -> list[str]:
        counted = [f"{count:,} {what}" for what, count in self.counts.items() if count]
        return [*self.notes, *counted, *(f"Skipped {problem}" for problem in self.skipped)]


class _Stop(PearlOpsError):
    """Already names its place, so that an enclosing record passes it on as it is."""


def corners_to_xywh(x1: float, y1: float, x2: float, y2: float) -> tuple[float, ...]:
    return x1, y1, x2 - x1, y2 - y1


def around_turned(xywh: tuple[float, ...], degrees: float) -> tuple[float, ...]:
    """The upright box around a box that is turned about its centre."""
    if degrees % 180 == 0:
        return xywh
    x, y, width, height = xywh
    cos = abs(math.cos(math.radians(degrees)))
    sin = abs(math.sin(math.radians(degrees)))
    new_width = width * cos + height * sin
    new_height = width * sin + height * cos
    return x + (width - new_width) / 2, y + (height - new_height) / 2, new_width, new_height


def plain_attributes(values: Mapping[str, Any] | None, *, without: tuple[str, ...] = ()) -> dict[str, Scalar]:
    """A record's single values, under field-safe names."""
    named = {snake_case(name): value for name, value in (values or {}).items() if isinstance(value, Scalar)}
    kept = {name: value for name, value in named.items() if name and name not in without}
    return {name: plain_text(value) if isinstance(value, str) else value for name, value in kept.items()}


def frame_range(first: int, last: int, labelled: Collection[int] = ()) -> range:
    """The numbers of a video's frames, which must include the labelled ones."""
    if last - first >= MAX_FRAMES:
        raise PearlOpsError(f"frame {last:,} is over the limit of {MAX_FRAMES:,} frames; correct it")
    frames = range(first, last + 1)
    for frame in labelled:
        if frame not in frames:
            raise PearlOpsError(f"frame {frame:,} has a box, but the frames are {first:,} to {last:,}; correct it")
    return frames


def check_box_count(boxes: list[Box]) -> None:
    if len(boxes) > MAX_BOXES_PER_IMAGE:
        raise PearlOpsError(f"one image has {len(boxes):,} boxes, over the limit of {MAX_BOXES_PER_IMAGE:,}; thin them")
