"""Match the numbers by which results name images and frames, without shifting any onto its neighbour."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.readers.known_images import Candidates, KnownImage, fits_clearly_better
from pearl_ops.readers.paths import name_parts
from pearl_ops.readers.records import Box, ImageKey
from pearl_ops.readers.source import Source

IMAGE_IDS = ("id", "stem")
Found = Mapping[ImageKey, list[Box]]
Numbering = dict[int, list[int]]
"""The positions of the images that bear each number."""


def match_numbers(
    found: Found, images: Sequence[KnownImage], source: Source, image_ids: str | None = None
) -> Candidates:
    """A number is an annotation file's id, or a file's stem: Ultralytics writes 123 for 000123.jpg."""
    ids = _numbering([image.source_id for image in images])
    stems = _numbering([name_parts(image.path)[-1] for image in images])
    if image_ids is not None:
        return _look_up(found, ids if image_ids == "id" else stems)
    are_stems = _are_stems(found, ids, stems, images, source.path)
    numbering = stems if are_stems else ids
    matched = _look_up(found, numbering)
    if matched and _is_off_by_one(found, numbering, images):
        raise PearlOpsError(
            f"The image ids in {source.path} appear to be off by one from the dataset's ids and file names; "
            "write each image's file name as its id or, if the ids are right, say what they are "
            "(image_ids='id' or 'stem')."
        )
    if matched and are_stems and ids:
        source.log.notes.append("The image ids were read as the numbers in the file names (image_ids= changes that).")
    return matched


def _numbering(names: list[str | None]) -> Numbering:
    numbering = defaultdict(list)
    for position, name in enumerate(names):
        if name is not None and name.isdecimal():
            numbering[int(name)].append(position)
    return dict(numbering)


def _look_up(found: Found, numbering: Numbering, shift: int = 0) -> Candidates:
    numbers = {key: int(str(key)) + shift for key in found}
    return {key: numbering[number] for key, number in numbers.items() if number in numbering}


def _are_stems(found: Found, ids: Numbering, stems: Numbering, images: Sequence[KnownImage], path: Path) -> bool:
    by_id = _look_up(found, ids)
    by_stem = _look_up(found, stems)
    if not by_stem or by_stem == by_id:
        return False
    has_leading_zeros = any(str(key) != str(int(str(key))) for key in found)
    if not by_id or has_leading_zeros or fits_clearly_better(by_stem, by_id, found, images):
        return True
    if len(by_stem) < len(found) or fits_clearly_better(by_id, by_stem, found, images):
        return False
    if len(by_id) < len(found):
        return True
    # A stem that several images share names none of them, and one that only narrows an id's images agrees with it.
    if any(len(by_stem[key]) > len(by_id[key]) for key in found):
        return False
    if all(set(by_stem[key]) <= set(by_id[key]) for key in found):
        return False
    raise PearlOpsError(
        f"The image ids in {path} could be the annotation file's ids or the numbers in the file names (stems), "
        "which name different images; say which (image_ids='id' or 'stem')."
    )


def _is_off_by_one(found: Found, numbering: Numbering, images: Sequence[KnownImage]) -> bool:
    written = {int(str(key)) for key in found}
    unknown = written - numbering.keys()
    if unknown == {0} and min(numbering) == 1 and max(numbering) not in written:
        return True
    if unknown == {max(numbering) + 1} and 0 in numbering and 0 not in written:
        return True
    matched = _look_up(found, numbering)
    return any(fits_clearly_better(_look_up(found, numbering, shift), matched, found, images) for shift in (-1, 1))


def check_positions(found: Found, images: Sequence[KnownImage], path: Path) -> None:
    """Where an id is an image's position in its split, a part of the split numbers its images differently."""
    positions = _numbering([image.source_id for image in images])
    written = [int(str(key)) for key in found if str(key).isdecimal()]
    has_no_gaps = sorted(positions) == list(range(1, len(positions) + 1))
    if positions and has_no_gaps and max(written, default=0) > len(positions):
        raise PearlOpsError(
            f"The image ids in {path} count up to {max(written):,} images of a split, but the dataset has "
            f"{len(positions):,}; import the whole split or, if the ids are right, say so (image_ids='id')."
        )


def match_frames(
    found: Found, videos: Mapping[str, str], images: Sequence[KnownImage], source: Source, dataset_first: int
) -> Candidates:
    """Match (video, frame) keys. ``videos`` gives the dataset's name for each of theirs that it has."""
    positions = defaultdict(list)
    last_frames: dict[str, int] = defaultdict(int)
    for position, image in enumerate(images):
        if image.video is not None and image.frame is not None:
            positions[image.video, image.frame].append(position)
            last_frames[image.video] = max(last_frames[image.video], image.frame)
    frames = {key: (videos[key[0]], key[1]) for key in found if isinstance(key, tuple) and key[0] in videos}

    def counted_from(first: int) -> Candidates:
        shifted = {key: (video, frame - first + dataset_first) for key, (video, frame) in frames.items()}
        return {key: positions[place] for key, place in shifted.items() if place in positions}

    if not frames:
        return {}
    if source.first_frame is not None:
        return counted_from(source.first_frame)

    has_zero = any(frame == 0 for _, frame in frames.values())
    ends_as_from_one = any(frame == last_frames[video] - dataset_first + 1 for video, frame in frames.values())
    is_from_zero = has_zero or fits_clearly_better(counted_from(0), counted_from(1), found, images)
    if is_from_zero:
        is_clear = dataset_first == 0 or not ends_as_from_one
    else:
        is_clear = dataset_first == 1 or ends_as_from_one
        is_clear = is_clear or fits_clearly_better(counted_from(1), counted_from(0), found, images)
    if not is_clear:
        raise PearlOpsError(
            f"The frames in {source.path} could count from 0 or from 1, and the dataset's count from {dataset_first}; "
            "give the number that the results use for a video's first frame (first_frame=)."
        )
    first = 0 if is_from_zero else 1
    if first != dataset_first:
        source.log.notes.append(f"The results' frames were read as counted from {first} (first_frame= changes that).")
    return counted_from(first)
