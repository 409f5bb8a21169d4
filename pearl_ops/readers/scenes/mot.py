"""MOTChallenge: ``gt/gt.txt`` in a folder for each sequence."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pearl_ops.core.files import read_text
from pearl_ops.core.numbers import numbers, whole_number
from pearl_ops.readers.class_lists import read_name_lines
from pearl_ops.readers.declarations import Format
from pearl_ops.readers.known_classes import MOT
from pearl_ops.readers.lines import numbered_lines, optional_number
from pearl_ops.readers.records import Box, Clip, Frame, ReadLog, Scalar
from pearl_ops.readers.scenes.mot_sequences import Sequence, read_sequence
from pearl_ops.readers.source import Source
from pearl_ops.readers.video_files import find_videos

VEHICLE_IDS = (3, 4, 5, 6)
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
            frames = sorted({*boxes, *sequence.images})
            clip = _clip(video, path or folder, folder, sequence, first=0 if 0 in frames else 1)
            if not frames and find_videos(source, clip):
                frames = [1]  # the file tells how many more there are
            for frame in frames:
                attributes: dict[str, Scalar] = {"video": video, "frame": frame}
                own_boxes = boxes[frame] if path else None
                place = f"{path or folder}, frame {frame}"
                image = sequence.image_of(frame)
                yield Frame(image, place, own_boxes, sequence.size_wh, split, attributes=attributes, clip=clip)


def _clip(video: str, origin: Path, folder: Path, sequence: Sequence, first: int) -> Clip:
    names = (folder.name, without_detector(video))
    return Clip(
        video, origin, first, sequence.length, sequence.size_wh, sequence.rate, other_names=names, folder=folder
    )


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


def class_id_of(row: Row) -> int | None:
    if not row.rest or row.rest[0] in (None, -1):
        return None
    return whole_number(row.rest[0])


def has_class_column(rows: list[Row]) -> bool:
    """Rows of ten fields end in a position in the world, unless the first of the three is always a class."""
    long_rows = [row for row in rows if len(row.rest) > 2]
    firsts = [row.rest[0] for row in long_rows]
    return all(first is None or (first.is_integer() and first >= -1) for first in firsts)


def _true_boxes(
    rows: list[Row], video: str, names: dict[int, str], sequence: Sequence, log: ReadLog
) -> dict[int, list[Box]]:
    has_classes = has_class_column(rows)
    if not names and all(len(row.rest) > 2 and row.rest[0] == 0 for row in rows):
        has_classes = False  # a position that was not measured
    boxes = defaultdict(list)
    for row in rows:
        with log.record(row.place):
            box = Box("pedestrian", row.xywh)
            if row.track != -1:
                box.attributes["track_id"] = f"{video}/{row.track}"
            box.attributes["ignore"] = row.score == 0
            if has_classes and (class_id := class_id_of(row)) is not None:
                box.label = _class_name(class_id, names)
                if not names and class_id in VEHICLE_IDS:  # their 0 only says that they are no pedestrians
                    box.attributes["ignore"] = False
                visibility = row.rest[1] if len(row.rest) == 2 else None
                if visibility is not None and visibility >= 0:
                    box.attributes["visibility"] = visibility
            boxes[row.frame + sequence.shift].append(box)
    return boxes


def _class_name(class_id: int, names: dict[int, str]) -> str:
    if class_id not in (names or MOT):
        known = f"among the {len(names)} class names" if names else "a MOT class"
        raise ValueError(f"{class_id} is not {known} (gt/labels.txt or class_names= gives your own)")
    return (names or MOT)[class_id]


FORMAT = Format("mot", find, read, order=50, lists_withheld_images=True)
