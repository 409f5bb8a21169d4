"""CVAT's XML for video, which JAAD and PIE use: a file for each video, with a ``track`` for each object."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from xml.etree.ElementTree import Element

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import plain_text, read_text
from pearl_ops.core.numbers import whole_number
from pearl_ops.readers.declarations import Format
from pearl_ops.readers.frame_folders import frame_images
from pearl_ops.readers.paths import SPLIT_WORDS, distinct_names
from pearl_ops.readers.records import Box, Clip, Frame, ReadLog, Scalar, frame_range, plain_attributes
from pearl_ops.readers.scenes.cvat_tracks import Keyframe, boxes_along, read_keyframes
from pearl_ops.readers.source import Source, in_folders_like, sniff
from pearl_ops.readers.xml_files import parse_tree


@dataclass
class Task:
    clip: Clip
    frames: range
    boxes: dict[int, list[tuple[str, Box]]]
    """By frame, each with its track."""
    attributes: dict[str, Scalar]
    subset: str


def find(source: Source) -> list[Path]:
    return in_folders_like(source.named(r".*\.xml"), lambda path: _is_cvat(sniff(path)))


def _is_cvat(text: str) -> bool:
    return bool(re.search(r"(?i)<annotations[\s>]", text) and re.search(r"(?i)</?track[\s>]|>\s*interpolation", text))


def read(source: Source, files: list[Path]) -> Iterator[Frame]:
    tasks = {}
    for path in files:
        with source.log.record(path):
            tasks[path] = _read_task(path, source.log)
    names = distinct_names({path: task.clip.name for path, task in tasks.items()})
    splits = _listed_splits(source)
    for path, task in tasks.items():
        clip = replace(task.clip, name=names[path], other_names=(task.clip.name, *task.clip.other_names))
        split = splits.get(task.clip.name) or SPLIT_WORDS.get(task.subset.lower()) or source.split_of(path)
        with source.log.record(path):
            for frame, image in frame_images(source, clip, task.frames, is_only_clip=len(files) == 1).items():
                for track, box in task.boxes[frame]:
                    box.attributes["track_id"] = f"{clip.name}/{track}"
                boxes = [box for _, box in task.boxes[frame]]
                attributes: dict[str, Scalar] = {**task.attributes, "video": clip.name, "frame": frame}
                yield Frame(image, f"{path}, frame {frame}", boxes, clip.size_wh, split, None, attributes, clip=clip)


def _read_task(path: Path, log: ReadLog) -> Task:
    root = parse_tree(read_text(path), path)
    if root.tag != "annotations":
        raise PearlOpsError(f"{path} is not a CVAT annotation; move it out of the folder.")
    if root.find("meta/project") is not None:
        raise PearlOpsError(f"{path} is of a whole project, whose frames run on across videos; export each task.")
    if root.find("image") is not None:
        raise PearlOpsError(f"{path} is in CVAT's layout for images; export it as 'CVAT for video'.")

    tracks = []
    for position, track in enumerate(root.findall("track")):
        name = track.get("id", str(position)).strip()
        tracks.append((name, read_keyframes(track, f"{path}, track {name}", log)))
    if len(dict(tracks)) < len(tracks):
        raise PearlOpsError(f"{path} has two tracks with the same id; give each its own.")
    frames = _labelled_frames(root, [key for _, keyframes in tracks for key in keyframes if not key.is_outside])
    boxes = defaultdict(list)
    for name, keyframes in tracks:
        for frame, box in boxes_along(keyframes, frames):
            boxes[frame].append((name, box))
    _flag_groups(root, [box for pairs in boxes.values() for _, box in pairs])
    attributes = plain_attributes({item.tag: item.text for item in root.findall("meta/*/video_attributes/*")})
    return Task(_clip(root, path, frames), frames, boxes, attributes, _stated(root, "subset"))


def _stated(root: Element, name: str) -> str:
    """A task's export has it inside ``task``, and a job's inside ``job`` or beside that."""
    return plain_text(root.findtext(f"meta/*/{name}") or root.findtext(f"meta/{name}") or "")


def _labelled_frames(root: Element, keyframes: list[Keyframe]) -> range:
    """A task may start late, and take every n-th frame. Its ``size`` counts those that it takes."""
    first = whole_number(_stated(root, "start_frame") or 0)
    stated_step = re.search(r"step\s*=\s*([1-9]\d*)", _stated(root, "frame_filter"))
    step = int(stated_step[1]) if stated_step else 1
    used = {keyframe.frame for keyframe in keyframes}
    size = _stated(root, "size")
    last = first + (whole_number(size) - 1) * step if size else max(used, default=first)
    frames = frame_range(first, last, used)[::step]
    if skipped := [frame for frame in used if frame not in frames]:
        raise PearlOpsError(f"frame {min(skipped):,} has a box, but frame_filter skips it; correct it")
    return frames


def _clip(root: Element, path: Path, frames: range) -> Clip:
    # An export is a folder of its own with an annotations.xml. PIE adds _annt to the video's name.
    is_export = path.stem.lower() == "annotations"
    own_name = path.parent.name if is_export else path.stem.removesuffix("_annt")
    names = [PureWindowsPath(_stated(root, "source")).stem, _stated(root, "name"), own_name]
    name, *other_names = filter(None, names)
    size_wh = None
    if _stated(root, "original_size/width"):
        width = whole_number(_stated(root, "original_size/width"))
        size_wh = (width, whole_number(_stated(root, "original_size/height")))
    is_whole = frames.start == 0 and frames.step == 1 and root.find("meta/job") is None
    return Clip(
        name,
        path,
        first=0,
        length=len(frames) if is_whole and _stated(root, "size") else None,
        size_wh=size_wh,
        is_dense=is_whole,
        other_names=tuple(other_names),
        folder=path.parent if is_export else None,
    )


def _flag_groups(root: Element, boxes: list[Box]) -> None:
    """In JAAD, one person is a ``pedestrian`` or a ``ped``, and ``people`` is a group."""
    declared = {(label.text or "").strip() for label in root.findall("meta/*/labels/label/name")}
    if {"ped", "pedestrian"} & {*declared, *(box.label for box in boxes)}:
        for box in boxes:
            if box.label == "people":
                box.attributes["iscrowd"] = True


def _listed_splits(source: Source) -> dict[str, str]:
    """JAAD's, by video."""
    splits: dict[str, str] = {}
    for split in ("train", "val", "test"):
        if (path := source.root / "split_ids" / "default" / f"{split}.txt").is_file():
            splits |= dict.fromkeys(read_text(path).split(), split)
    return splits


FORMAT = Format("cvat", find, read, order=125, aliases=("cvatvideo", "jaad", "pie"))
