"""The images of a MOT sequence, and which of them each frame number means."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import read_text
from pearl_ops.core.numbers import is_number, number, whole_number
from pearl_ops.readers.frame_folders import in_natural_order
from pearl_ops.readers.paths import is_image, walk
from pearl_ops.readers.records import MAX_FRAMES
from pearl_ops.readers.source import Source


@dataclass(frozen=True)
class Sequence:
    image_folder: Path
    image_suffix: str
    images: dict[int, Path | None]
    """By frame number. An image may be absent."""
    size_wh: tuple[int, int] | None
    shift: int
    """What to add to a frame number of the labels."""
    length: int | None
    rate: float | None

    def image_of(self, frame: int) -> Path:
        return self.images.get(frame) or self.image_folder / f"{frame:06d}{self.image_suffix}"


def read_sequence(source: Source, folder: Path, labelled: Collection[int], *, is_one_of_many: bool) -> Sequence:
    """``labelled`` holds the frame numbers that the labels use."""
    info = _sequence_info(folder)
    length = whole_number(info.get("seqlength", 0))
    if length > MAX_FRAMES:
        raise PearlOpsError(f"seqLength is over the limit of {MAX_FRAMES:,} frames; correct it")
    size_wh = (whole_number(info["imwidth"]), whole_number(info["imheight"])) if "imwidth" in info else None
    image_folder = folder / info.get("imdir", "img1")
    if source.images:
        image_folder = source.images / folder.name if is_one_of_many else source.images
    images = _number_images([path for path in walk(image_folder) if is_image(path)])

    # The format counts frames from 1, but tools that cut videos number the images from 0, and some the labels too.
    if 0 in images and 0 not in labelled:
        is_cvat = (folder / "gt" / "labels.txt").exists()  # which numbers its frames as their images are named
        if max(labelled, default=1) > max(images) or length == len(images) or not labelled:
            images = {frame + 1: path for frame, path in images.items()}
            source.log.counts["sequences number their images from 0, so frame 1 was read as the first image."] += 1
        elif not is_cvat:
            raise PearlOpsError(
                "the images are numbered from 0, so frame 1 could be the first or the second; number them as the "
                "frames are or, if frame 1 is the first, give seqLength in a seqinfo.ini"
            )
    shift = 0
    last = max([length, *images])
    if 0 in labelled and 0 not in images and last:
        if max(labelled) >= last:
            raise PearlOpsError(f"it has the frames 0 to {max(labelled)} for images 1 to {last}; number them alike")
        shift = 1
        source.log.counts["sequences number their labels from 0, so frame 0 was read as the first image."] += 1

    first = 0 if 0 in images else 1
    all_images: dict[int, Path | None] = dict.fromkeys(range(first, first + length))
    all_images.update(images)
    return Sequence(image_folder, info.get("imext", ".jpg"), all_images, size_wh, shift, length or None, _rate(info))


def _rate(info: dict[str, str]) -> float | None:
    """Only times depend on it, so one that is no number does not stop the import."""
    written = info.get("framerate", "")
    return number(written) if is_number(written) and number(written) > 0 else None


def _sequence_info(folder: Path) -> dict[str, str]:
    info = {}
    for path in folder.iterdir():
        if path.name.lower() == "seqinfo.ini":
            for line in read_text(path).splitlines():
                key, _, value = line.partition("=")
                info[key.strip().lower()] = re.split(r"\s[#;]", value)[0].strip().strip("\"'")
    return info


def _number_images(paths: list[Path]) -> dict[int, Path]:
    """By the number that is their name or else, from 1, in the order of their names."""
    if numbered := {int(path.stem): path for path in paths if path.stem.isdecimal()}:
        return numbered
    return dict(enumerate(in_natural_order(paths), 1))
