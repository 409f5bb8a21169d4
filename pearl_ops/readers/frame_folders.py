"""Find the images of a clip whose labels count frames from 0 and name no files."""

import re
from collections.abc import Sequence
from pathlib import Path

from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.readers.records import Clip
from pearl_ops.readers.source import Source
from pearl_ops.readers.video_files import find_videos


def frame_images(source: Source, clip: Clip, frames: Sequence[int], *, is_only_clip: bool) -> dict[int, Path]:
    """An image for each frame, or the place where an absent one would be."""
    folder = _folder_of(source, clip, is_only_clip)
    if folder and len(source.images_by_folder[folder]) < len(frames) and find_videos(source, clip):
        folder = None  # a preview or a few stills
    images = _numbered(source.images_by_folder[folder], frames, folder) if folder and frames else {}
    folder = folder or (source.images or clip.origin.parent) / clip.name
    return {frame: images.get(frame) or folder / f"frame_{frame:06d}.png" for frame in frames}


def _folder_of(source: Source, clip: Clip, is_only_clip: bool) -> Path | None:
    folders = list(source.images_by_folder)
    own = []
    if source.images and is_only_clip:
        own = folders
    elif clip.folder and not source.images:
        own = [folder for folder in folders if folder.is_relative_to(clip.folder)]
    if len(own) == 1:
        return own[0]
    for name in (clip.name, *clip.other_names):
        named = [folders[position] for position in source.folder_index.find(name, clip.origin)]
        if len(named) > 1:
            raise PearlOpsError(f"its frames could be in any of {some(named)}; give their folder (images=)")
        if named:
            return named[0]
    return None


def _numbered(paths: list[Path], frames: Sequence[int], folder: Path) -> dict[int, Path]:
    """By the number that ends each name, or else in order, if there is just one image for each frame."""
    by_number = {int(digits[0]): path for path in paths if (digits := re.search(r"\d+$", path.stem))}
    wanted = set(frames)
    has_own_numbers = len(by_number) == len(paths)
    if has_own_numbers and by_number.keys() == wanted:
        return by_number
    if len(paths) == len(wanted) and 0 in wanted:
        return dict(zip(sorted(wanted), in_natural_order(paths), strict=True))
    if has_own_numbers and min(by_number) != 1 and by_number.keys() & wanted:
        return by_number
    raise PearlOpsError(
        f"it is unclear which of the {len(paths):,} images in {folder} are its {len(wanted):,} frames; "
        "number the images from 0, as the frames are"
    )


def in_natural_order(paths: list[Path]) -> list[Path]:
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name))
