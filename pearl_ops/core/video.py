"""Read the frames of video files, upright and in the order shown. ``drive.mp4#frame=1`` names the first."""

import re
import threading
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from PIL import Image

from pearl_ops.core.errors import UnreadableImageError, one_line

if TYPE_CHECKING:
    import av

VIDEO_SUFFIXES = frozenset({".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".wmv"})
FRAME_PATH = re.compile(r"(.*)#frame=(\d+)", re.DOTALL)
_open = threading.local()


class Video(NamedTuple):
    size_wh: tuple[int, int]
    seconds: list[float]
    """When each frame is shown, from the first. The steps differ where the frame rate varies."""
    stamps: list[int]
    """The same in the file's own units, or nothing where its frames have none to seek by."""
    keyframes: list[int]

    @property
    def frames(self) -> int:
        return len(self.seconds)

    @property
    def frame_rate(self) -> float | None:
        """The mean."""
        return (self.frames - 1) / self.seconds[-1] if self.seconds[-1] else None


def frame_path(video: str | Path, number: int) -> str:
    return f"{video}#frame={number}"


def split_frame(path: str | Path) -> tuple[str, int | None]:
    """The file, and the frame's number if the path names one."""
    found = FRAME_PATH.fullmatch(str(path))
    return (found[1], int(found[2])) if found else (str(path), None)


def probe(path: str | Path) -> Video:
    """It counts the frames that are really there, whatever the header says, and decodes only the first."""
    with _explaining(path):
        status = Path(path).stat()
        return _probe(str(path), status.st_size, status.st_mtime_ns)


def read_frame(path: str, number: int) -> Image.Image:
    """Each thread keeps its last video open, so frames that are asked for in order are decoded once."""
    video = probe(path)
    if not 1 <= number <= video.frames:
        raise UnreadableImageError(
            f"{path} has {video.frames:,} frames, so no frame {number:,}; it may be cut short, or not be the "
            "video that was labelled."
        )
    reader = getattr(_open, "reader", None)
    _open.reader = None  # so that one that fails is not used again
    with _explaining(path):
        if reader is None or reader.video is not video:
            reader = _Reader(path, video)
        image = reader.read(number - 1)
    _open.reader = reader
    return image


class _Reader:
    def __init__(self, path: str, video: Video) -> None:
        self.video = video
        self._path = path
        self._start()

    def _start(self) -> None:
        self._container = _open_file(self._path)
        self._frames = self._container.decode(video=0)
        self._next = 0

    def read(self, wanted: int) -> Image.Image:
        stamps = self.video.stamps
        keyframe = self.video.keyframes[bisect_right(self.video.keyframes, wanted) - 1]
        if wanted < self._next and keyframe == 0:
            self._start()
        elif wanted < self._next or keyframe > self._next:
            self._container.seek(stamps[keyframe], stream=self._container.streams.video[0])
            self._frames = self._container.decode(video=0)
        for frame in self._frames:
            position = bisect_right(stamps, frame.pts) - 1 if stamps and frame.pts is not None else self._next
            self._next = position + 1
            if position == wanted:
                return _upright(frame)
            if position > wanted:
                break
        raise UnreadableImageError(f"Frame {wanted + 1:,} of {self._path} cannot be decoded; replace the file.")


@lru_cache(maxsize=2048)
def _probe(path: str, *_identity: int) -> Video:
    with _open_file(path) as container:
        if not container.streams.video:
            raise UnreadableImageError(f"{path} holds no video; replace the file.")
        first = next(container.decode(video=0), None)
    with _open_file(path) as container:
        stream = container.streams.video[0]
        packets = [
            (item.pts, item.is_keyframe) for item in container.demux(stream) if item.size and not item.is_discard
        ]
        # AVI's stamps count frames as they are stored, which need not be as they are shown.
        is_stamped = container.format.name != "avi" and all(stamp is not None for stamp, _ in packets)
        unit = float(stream.time_base or 0)
        rate = float(stream.average_rate or stream.guessed_rate or 0)
    if first is None:
        raise UnreadableImageError(f"{path} has no frame that can be decoded; replace the file.")
    size = _upright(first).size
    if not is_stamped:
        return Video(size, [position / rate if rate else 0 for position in range(len(packets))], [], [0])
    shown: list[Any] = sorted(packets)
    stamps = [stamp for stamp, _ in shown]
    keyframes = [position for position, (_, is_keyframe) in enumerate(shown) if is_keyframe or position == 0]
    return Video(size, [(stamp - stamps[0]) * unit for stamp in stamps], stamps, keyframes)


def _open_file(path: str) -> "av.container.InputContainer":
    import av  # here, because GPU workers that tag images may lack it

    # Only the file itself: a playlist under a video's name must not lead to other files or hosts.
    formats = "mov,avi,matroska,webm,mpeg,mpegts,asf,h264,hevc"
    return av.open(path, container_options={"protocol_whitelist": "file", "format_whitelist": formats})


def _upright(frame: "av.VideoFrame") -> Image.Image:
    """Phones store their frames sideways, with the angle by which players turn them."""
    return frame.to_image().rotate(frame.rotation, expand=True)


@contextmanager
def _explaining(path: str | Path) -> Iterator[None]:
    import av

    try:
        yield
    except FileNotFoundError:
        raise UnreadableImageError(f"{path} does not exist; put the video there.") from None
    except (av.FFmpegError, OSError) as error:
        reason = getattr(error, "strerror", None) or one_line(error)
        raise UnreadableImageError(
            f"{path} cannot be decoded ({reason}); it may be cut short, so replace it."
        ) from error
