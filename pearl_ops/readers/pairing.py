"""Decide which image of a dataset each entry of a predictions file is about."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pearl_ops.errors import PearlOpsError, some
from pearl_ops.readers.paths import NameIndex, name_parts, split_of
from pearl_ops.readers.predictions import ImageKey
from pearl_ops.readers.records import ReadLog


class KnownImage(NamedTuple):
    path: str
    source_id: str | None = None
    split: str | None = None
    video: str | None = None
    frame: int | None = None


def pair_images(
    keys: Sequence[ImageKey], images: Sequence[KnownImage], path: Path, log: ReadLog, *, by_id: bool
) -> dict[ImageKey, int]:
    """The position of each key's image, for the keys that have one."""
    candidates = _candidates(keys, images, by_id)
    if not candidates:
        first = images[0]
        theirs = (first.video, first.frame) if isinstance(keys[0], tuple) else by_id and first.source_id
        raise PearlOpsError(
            f"No image in {path} is in the dataset: the file has ids such as {_shown(keys[0])}, and the dataset "
            f"has {_shown(theirs or first.path)}; import the predictions that were made for it."
        )
    if any(len(found) > 1 for found in candidates.values()):
        split = _only_split(candidates, images, path)
        log.notes.append(f"The ids occur in several splits, and were read as those of {split!r}.")
        candidates = {key: [at for at in found if images[at].split == split] for key, found in candidates.items()}
    return {key: found[0] for key, found in candidates.items() if found}


def _shown(key: object) -> str:
    return f"frame {key[1]} of {key[0]!r}" if isinstance(key, tuple) else repr(Path(str(key)).name)


def _candidates(keys: Sequence[ImageKey], images: Sequence[KnownImage], by_id: bool) -> dict[ImageKey, list[int]]:
    names = NameIndex([image.path for image in images])
    ids: dict[ImageKey, list[int]] = defaultdict(list)
    numbered_stems: dict[ImageKey, list[int]] = defaultdict(list)
    for position, image in enumerate(images):
        if image.source_id is not None and by_id:
            ids[image.source_id].append(position)
        elif (stem := name_parts(image.path)[-1]).isdecimal():
            numbered_stems[str(int(stem))].append(position)  # 000012.png is often written as 12
        if image.video is not None and image.frame is not None:
            ids[image.video.casefold(), image.frame].append(position)
    videos = {image.video for image in images}
    is_one_video = len(videos) == 1 and len({key[0] for key in keys if isinstance(key, tuple)}) == 1
    has_ids = by_id and any(image.source_id is not None for image in images)

    def find(key: ImageKey) -> list[int]:
        if isinstance(key, tuple):  # with one video on each side, the file's name does not matter
            return ids.get((str(next(iter(videos)) if is_one_video else key[0]).casefold(), key[1]), [])
        if has_ids and key.isdecimal():
            return ids.get(key, [])
        return ids.get(key) or names.find(key) or numbered_stems.get(key, [])

    return {key: found for key in keys if (found := find(key))}


def _only_split(candidates: dict[ImageKey, list[int]], images: Sequence[KnownImage], path: Path) -> str:
    """The split that the file's name gives, or else the only one that has all the ids and is mostly covered by them."""
    fitting = [
        split
        for split in sorted({image.split for image in images if image.split})
        if all(sum(images[at].split == split for at in found) == 1 for found in candidates.values())
    ]
    covered = [split for split in fitting if 2 * len(candidates) >= sum(image.split == split for image in images)]
    if (named := split_of([path.name])) in fitting:
        return str(named)
    if len(covered) == 1:
        return covered[0]
    key, found = next((key, found) for key, found in candidates.items() if len(found) > 1)
    raise PearlOpsError(
        f"In {path}, {_shown(key)} could be any of {some(images[at].path for at in found)}; "
        "import into one split, such as dataset.match_tags('val') (--split val)."
    )


def covered_images(paired: set[int], images: Sequence[KnownImage]) -> list[int]:
    """The images that the detector saw: results omit images with no detections, but not whole splits or videos."""
    parts = [(image.split, image.video if image.frame is not None else None) for image in images]
    seen = {parts[position] for position in paired}
    return [position for position, part in enumerate(parts) if part in seen]
