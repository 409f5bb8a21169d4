"""MOTChallenge: ``gt/gt.txt`` in a folder for each sequence, and results in the same rows."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import read_text
from pearl_ops.core.numbers import numbers, whole_number
from pearl_ops.readers.class_lists import read_name_lines
from pearl_ops.readers.lines import numbered_lines, optional_number
from pearl_ops.readers.records import Box, Entries, Frame, ReadLog, Scalar
from pearl_ops.readers.scenes.mot_sequences import Sequence, read_sequence
from pearl_ops.readers.source import Source

CLASSES = {
    **{1: "pedestrian", 2: "person on vehicle", 3: "car", 4: "bicycle", 5: "motorbike", 6: "non-motorized vehicle"},
    **{7: "static person", 8: "distractor", 9: "occluder", 10: "occluder", 11: "occluder", 12: "reflection"},
    13: "crowd",
}
PUBLIC_DETECTOR = re.compile(r"-(DPM|FRCNN|SDP)$", re.IGNORECASE)


class Row(NamedTuple):
    place: str
    frame: int
    track: int
    xywh: tuple[float, ...]
    score: float | None
    """In the ground truth, 0 for a box that does not count."""
    rest: tuple[float | None, ...]
    """A class and a visibility, or a position in the world."""


def without_detector(video: str) -> str:
    """MOTChallenge ships a sequence once for each public detector, whose name ends that of the copy."""
    return PUBLIC_DETECTOR.sub("", video)


def find(source: Source) -> list[Path]:
    return source.named(r"gt\.txt")


def read(source: Source, files: list[Path]) -> Iterator[Frame]:
    truth_files: dict[Path, Path | None] = {_folder_of(path): path for path in files}
    for info_file in source.named(r"seqinfo\.ini"):
        truth_files.setdefault(info_file.parent, None)  # a sequence whose labels are withheld
    given_names = source.class_names
    for folder, video in _without_copies(truth_files, source.log).items():
        path = truth_files[folder]
        with source.log.record(path or folder):
            rows = read_rows(path, source.log) if path else []
            sequence = read_sequence(source, folder, {row.frame for row in rows}, is_one_of_many=len(truth_files) > 1)
            split = source.split_of(path or folder / "seqinfo.ini")
            names = given_names or _listed_names(path)
            if names and not given_names:
                source.class_names_by_split.setdefault(split or "", names)
                source.class_names = source.class_names or names
            boxes = _true_boxes(rows, video, names, sequence, source.log)
            for frame in sorted({*boxes, *sequence.images}):
                attributes: dict[str, Scalar] = {"video": video, "frame": frame}
                own_boxes = boxes[frame] if path else None
                place = f"{path or folder}, frame {frame}"
                yield Frame(sequence.image_of(frame), place, own_boxes, sequence.size_wh, split, None, attributes)


def _folder_of(path: Path) -> Path:
    return path.parents[1] if path.parent.name.lower() == "gt" else path.parent


def _without_copies(truth_files: dict[Path, Path | None], log: ReadLog) -> dict[Path, str]:
    """The name of each sequence's video, by the folder of its first copy."""
    copies = defaultdict(list)
    for folder, path in truth_files.items():
        content = tuple(read_text(path).split()) if path and PUBLIC_DETECTOR.search(folder.name) else ()
        copies[folder.parent, without_detector(folder.name), content].append(folder)
    videos = {}
    for (_, shared_name, _), folders in copies.items():
        videos[folders[0]] = shared_name if len(folders) > 1 else folders[0].name
        log.counts["copies of a sequence, made for other public detectors, were left out."] += len(folders) - 1
    return videos


def _listed_names(path: Path | None) -> dict[int, str]:
    """CVAT lists its own classes beside the labels."""
    if path is None or not (listed := path.with_name("labels.txt")).exists():
        return {}
    return read_name_lines(listed, first=1)


def read_rows(path: Path, log: ReadLog) -> list[Row]:
    """``frame, id, left, top, width, height, confidence, ...``, with pixels counted from 1."""
    rows = []
    for place, fields in numbered_lines(path, log):
        with log.record(place):
            if len(fields) < 6:
                raise ValueError(f"a MOT line has at least 6 fields, not {len(fields)}")
            left, top, width, height = numbers(fields[2:6])
            score, *rest = [optional_number(field) for field in fields[6:]] or [None]
            xywh = (left - 1, top - 1, width, height)
            rows.append(Row(place, whole_number(fields[0]), whole_number(fields[1]), xywh, score, tuple(rest)))
    return rows


def _class_id(row: Row) -> int | None:
    if not row.rest or row.rest[0] in (None, -1):
        return None
    return whole_number(row.rest[0])


def _has_classes(rows: list[Row]) -> bool:
    """Rows of ten fields end in a position in the world, unless the first of the three is always a class."""
    long_rows = [row for row in rows if len(row.rest) > 2]
    firsts = [row.rest[0] for row in long_rows]
    return all(first is None or (first.is_integer() and first >= -1) for first in firsts)


def _true_boxes(
    rows: list[Row], video: str, names: dict[int, str], sequence: Sequence, log: ReadLog
) -> dict[int, list[Box]]:
    has_classes = _has_classes(rows)
    if not names and all(len(row.rest) > 2 and row.rest[0] == 0 for row in rows):
        has_classes = False  # a position that was not measured
    boxes = defaultdict(list)
    for row in rows:
        with log.record(row.place):
            box = Box("pedestrian", row.xywh)
            if row.track != -1:
                box.attributes["track_id"] = f"{video}/{row.track}"
            box.attributes["ignore"] = row.score == 0
            if has_classes and (class_id := _class_id(row)) is not None:
                box.label = _class_name(class_id, names)
                visibility = row.rest[1] if len(row.rest) == 2 else None
                if visibility is not None and visibility >= 0:
                    box.attributes["visibility"] = visibility
            boxes[row.frame + sequence.shift].append(box)
    return boxes


def _class_name(class_id: int, names: dict[int, str]) -> str:
    if class_id not in (names or CLASSES):
        known = f"among the {len(names)} class names" if names else "a MOT class"
        raise ValueError(f"{class_id} is not {known} (gt/labels.txt or class_names= gives your own)")
    return (names or CLASSES)[class_id]


def read_results(source: Source, path: Path) -> Entries:
    video = path.stem
    if video.lower() == "det":
        video = path.parents[1].name if path.parent.name.lower() == "det" else path.parent.name
    rows = read_rows(path, source.log)
    _check_for_a_later_class(rows, path)
    has_classes = _has_classes(rows)
    if _ends_in_confidence(rows):
        source.log.counts["files have a score of 1 throughout, so their last field was read as the confidence."] += 1
        rows = [row._replace(score=row.rest[1]) for row in rows]
    for row in rows:
        with source.log.record(row.place):
            class_id = _class_id(row) if has_classes else None
            label = "pedestrian" if class_id is None else str(class_id)
            yield (video, row.frame), [Box(label, row.xywh, {}, row.score)]


def _ends_in_confidence(rows: list[Row]) -> bool:
    """Some releases of BoxMOT write 1, the class and the confidence. A visibility there would reach 0 or 1."""
    return bool(rows) and all(row.score == 1 and len(row.rest) == 2 and 0 < (row.rest[1] or 0) < 1 for row in rows)


def _check_for_a_later_class(rows: list[Row], path: Path) -> None:
    """Where the eighth field is unused, whole numbers that vary in a later one may tell cars from people."""
    if any(row.rest and row.rest[0] not in (None, -1) for row in rows):
        return
    for field, column in enumerate(zip(*(row.rest for row in rows), strict=False), 8):
        values = {value for value in column if value not in (None, -1)}
        if len(values) > 1 and all(value.is_integer() for value in values):
            raise PearlOpsError(f"{path}: field {field} could be a class; move it to field 8 if so, or else write -1")
