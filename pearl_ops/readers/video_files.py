"""Find the video file that a clip's labels are about, and read what a dataset needs to know of it."""

from pathlib import Path

from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.core.video import VIDEO_SUFFIXES, probe
from pearl_ops.readers.paths import is_video
from pearl_ops.readers.records import Clip, VideoFile
from pearl_ops.readers.source import Source


def read_video_file(path: Path) -> VideoFile:
    video = probe(path)
    return VideoFile(path, video.size_wh, video.frames, video.frame_rate, path.stat().st_size)


def find_videos(source: Source, clip: Clip) -> list[Path]:
    """The files that fit best: by name, or else by lying in the clip's own folder."""
    named = _named(source, clip)
    if source.images or clip.folder is None:
        return named
    inside = [path for path in source.video_files if path.is_relative_to(clip.folder)]
    if inside:
        return [path for path in named if path in inside] or inside
    beside = [clip.folder.parent / f"{clip.folder.name}{suffix}" for suffix in sorted(VIDEO_SUFFIXES)]
    return [path for path in beside if path.is_file()] or named


def given_video(source: Source) -> Path | None:
    """``images=`` may be the video itself."""
    return source.images if source.images and source.images.is_file() and is_video(source.images) else None


def only_video(found: list[Path], clip: Clip) -> Path:
    if not found:
        raise PearlOpsError(
            f"there is no video file named {clip.name}, though other sequences have one, and a dataset holds "
            "either videos or images; add the file"
        )
    if len(found) > 1:
        raise PearlOpsError(f"its video could be any of {some(found)}; keep one, or give its folder (images=)")
    return found[0]


def _named(source: Source, clip: Clip) -> list[Path]:
    for name in (clip.name, *clip.other_names):
        if positions := source.video_index.find(name, clip.origin):
            return [source.video_files[position] for position in positions]
    return []
