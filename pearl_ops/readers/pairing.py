"""Decide which image of a dataset each entry of a predictions file is about."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.readers.known_images import Candidates, KnownImage
from pearl_ops.readers.numbering import Found, match_frames, match_numbers
from pearl_ops.readers.paths import NameIndex, name_parts, shared_length, split_of
from pearl_ops.readers.records import Box, ImageKey
from pearl_ops.readers.repeats import join_results
from pearl_ops.readers.scenes.mot import without_detector
from pearl_ops.readers.source import Source


@dataclass
class Pairing:
    boxes: dict[int, list[Box]]
    """By the position of their image."""
    unmatched: list[ImageKey]
    """Keys with boxes whose image is not among the chosen ones."""
    empty_videos: set[str]
    """Videos that a file with no boxes is named after."""
    only_split: str | None
    """Where ids repeat between splits, the one split that the results can be about."""


def pair_images(
    found: Found,
    images: Sequence[KnownImage],
    source: Source,
    *,
    by_id: bool,
    image_ids: str | None = None,
    dataset_first_frame: int = 1,
) -> Pairing:
    """Keys are looked up in the whole dataset, so that boxes of an image outside the view never land on a namesake."""
    with_boxes = {key: boxes for key, boxes in found.items() if boxes}
    frames: Found = {key: boxes for key, boxes in with_boxes.items() if isinstance(key, tuple)}
    numbers = {key: boxes for key, boxes in with_boxes.items() if by_id and str(key).isdecimal()}
    names = [str(key) for key in found if isinstance(key, str) and key not in numbers]

    videos = _match_videos({str(key[0]) for key in frames}, images, source)
    candidates = match_frames(frames, videos, images, source, dataset_first_frame)
    candidates |= match_numbers(numbers, images, source, image_ids) if numbers else {}
    candidates |= _match_names(names, images, by_id, dataset_first_frame)
    candidates = _among_chosen(candidates, images)

    # A key without boxes only says that the detector saw an image, so an unclear one is no reason to stop.
    candidates = {key: at for key, at in candidates.items() if key in with_boxes or len(at) == 1}
    if with_boxes and not candidates.keys() & with_boxes.keys():
        raise _no_match(next(iter(with_boxes)), images, source.path, by_id)
    only_split = None
    if any(len(positions) > 1 for positions in candidates.values()):
        only_split = _only_split(candidates, images, source.path)
        candidates = {key: [at for at in each if images[at].split == only_split] for key, each in candidates.items()}

    boxes, used = _boxes_by_image(found, candidates, images, source.path)
    empty_names = [str(key) for key in names if key not in with_boxes and key not in candidates]
    unmatched = [key for key in with_boxes if key not in used]
    return Pairing(boxes, unmatched, _videos_named_in(empty_names, images), only_split)


def shown(key: object) -> str:
    return f"frame {key[1]} of {key[0]!r}" if isinstance(key, tuple) else repr(Path(str(key)).name)


def _match_videos(names: set[str], images: Sequence[KnownImage], source: Source) -> dict[str, str]:
    """The dataset's name for each video of the results that it has."""
    known = sorted({image.video for image in images if image.video is not None})
    spellings = {without_detector(video).casefold(): video for video in known}
    spellings |= {video.casefold(): video for video in known}
    matched = {}
    for name in names:
        if video := spellings.get(name.casefold()) or spellings.get(without_detector(name).casefold()):
            matched[name] = video
    chosen = {image.video for image in images if image.is_chosen}
    if not matched and len(names) == len(chosen) == 1 and (video := chosen.pop()) is not None:
        (name,) = names
        source.log.notes.append(f"The results for {name!r} were put on the only video, {video!r}.")
        return {name: video}
    return matched


def _match_names(names: list[str], images: Sequence[KnownImage], by_id: bool, first_frame: int) -> Candidates:
    if not names:
        return {}
    index = NameIndex([image.path for image in images])
    ids = defaultdict(list)
    other_names = defaultdict(list)
    for position, image in enumerate(images):
        if by_id and image.source_id is not None:
            ids[image.source_id].append(position)
        if (stem := name_parts(image.path)[-1]).isdecimal():
            other_names[str(int(stem))].append(position)  # 000012.png is often written as 12
        if image.video is not None and image.frame is not None:
            # Ultralytics names the results for a video's first frame walk_1.txt.
            other_names[f"{image.video.casefold()}_{image.frame - first_frame + 1}"].append(position)

    candidates: Candidates = {}
    for name in names:
        positions = ids.get(name) or index.find(name) or other_names.get(name_parts(name)[-1], [])
        if len(positions) > 1:
            shared = [_shared_folders(name, images[position].path) for position in positions]
            most = max(shared)
            positions = [position for position, count in zip(positions, shared, strict=True) if count == most]
        if positions:
            candidates[name] = positions
    return candidates


def _shared_folders(name: object, path: str) -> int:
    return len(set(name_parts(name)[:-1]) & set(name_parts(path)[:-1]))


def _among_chosen(candidates: Candidates, images: Sequence[KnownImage]) -> Candidates:
    chosen = {key: [at for at in positions if images[at].is_chosen] for key, positions in candidates.items()}
    return {key: positions for key, positions in chosen.items() if positions}


def _no_match(key: ImageKey, images: Sequence[KnownImage], path: Path, by_id: bool) -> PearlOpsError:
    first = next(image for image in images if image.is_chosen)
    theirs: object = first.path
    if isinstance(key, tuple) and first.video is not None:
        theirs = (first.video, first.frame)
    elif by_id and first.source_id is not None:
        theirs = first.source_id
    return PearlOpsError(
        f"No image in {path} is in the dataset: the file has ids such as {shown(key)}, and the dataset "
        f"has {shown(theirs)}; import the predictions that were made for it."
    )


def _only_split(candidates: Candidates, images: Sequence[KnownImage], path: Path) -> str:
    """The split that the file's name gives, or else the only one that has all the ids and is mostly covered by them."""
    sizes = Counter(image.split for image in images if image.split and image.is_chosen)
    fitting = [
        split
        for split in sorted(sizes)
        if all(sum(images[at].split == split for at in positions) == 1 for positions in candidates.values())
    ]
    covered = [split for split in fitting if 2 * len(candidates) >= sizes[split]]
    if (named := split_of([path.name])) in fitting:
        return str(named)
    if len(covered) == 1:
        return covered[0]
    key = next(key for key, positions in candidates.items() if len(positions) > 1)
    raise PearlOpsError(
        f"In {path}, {shown(key)} could be any of {some(images[at].path for at in candidates[key])}; "
        "name the images with their folders, or import into one split or video, "
        "such as dataset.match_tags('val')."
    )


def _boxes_by_image(
    found: Found, candidates: Candidates, images: Sequence[KnownImage], path: Path
) -> tuple[dict[int, list[Box]], set[ImageKey]]:
    """Each image's boxes, and the keys that gave them."""
    keys_of = defaultdict(list)
    for key, (position,) in candidates.items():
        keys_of[position].append(key)
    boxes: dict[int, list[Box]] = {}
    used: set[ImageKey] = set()
    for position, keys in keys_of.items():
        if len(keys) > 1:
            keys = _nearest(keys, images[position].path)
        used.update(keys)
        boxes[position] = list(found[keys[0]])
        for key in keys[1:]:
            if _is_same_name(key, keys[0]):
                boxes[position] += found[key]
            else:
                origins = f"{path} ({_whole(keys[0])} and {_whole(key)})"
                boxes[position] = join_results(boxes[position], found[key], origins)
    return boxes, used


def _nearest(keys: list[ImageKey], image_path: str) -> list[ImageKey]:
    """Of day/1.jpg and night/1.jpg, only one is the dataset's day/1.jpg."""
    best = max(keys, key=lambda key: _shared_folders(key, image_path))
    most = _shared_folders(best, image_path)
    return [key for key in keys if _shared_folders(key, image_path) == most or _is_same_name(key, best)]


def _is_same_name(first: ImageKey, second: ImageKey) -> bool:
    """Whether two keys differ only in spelling, or in how many folders they give."""
    if isinstance(first, tuple) or isinstance(second, tuple):
        return False
    first_parts = name_parts(first)[::-1]
    second_parts = name_parts(second)[::-1]
    return shared_length(first_parts, second_parts) == min(len(first_parts), len(second_parts))


def _whole(key: ImageKey) -> str:
    return shown(key) if isinstance(key, tuple) else key


def _videos_named_in(file_names: Iterable[str], images: Sequence[KnownImage]) -> set[str]:
    """For each file, the longest video name that stands as whole words in its stem, or else in its two folders."""
    videos = {image.video for image in images if image.video is not None}
    spelled = {video: _words(without_detector(video)) for video in sorted(videos)}
    named = set()
    for file_name in file_names:
        for part in name_parts(file_name)[:-4:-1]:
            words = _words(part)
            if fitting := [video for video in spelled if spelled[video] in words]:
                named.add(max(fitting, key=len))
                break
    return named


def _words(name: str) -> str:
    return " {} ".format(" ".join(re.findall(r"[^\W_]+", name.casefold())))
