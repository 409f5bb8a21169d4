"""Read a dataset in any format into checked records."""

import hashlib
import random
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pearl_ops.core.errors import PearlOpsError, UnreadableImageError, some
from pearl_ops.core.images import MAX_IMAGE_PIXELS, ImageTooLargeError, read_header
from pearl_ops.readers import conventions
from pearl_ops.readers.attributes.mapping import BUILT_IN, apply_mapping, read_mapping
from pearl_ops.readers.attributes.splits import make_split
from pearl_ops.readers.box_checks import check_not_fractions
from pearl_ops.readers.formats import FORMATS, UNLABELLED_FORMATS, recognise
from pearl_ops.readers.placing import place_on_videos
from pearl_ops.readers.records import Box, Frame, ReadLog, VideoFile, check_box_count
from pearl_ops.readers.repeats import without_repeated_boxes, without_repeated_images
from pearl_ops.readers.source import Source


@dataclass
class Reading:
    """Frames whose boxes are relative to the upright picture, and whose size is that of the file."""

    format: str
    frames: list[Frame]
    source: Source

    @property
    def has_boxes(self) -> bool:
        return FORMATS[self.format].has_boxes

    @property
    def is_video(self) -> bool:
        return any(frame.video_file for frame in self.frames[:1])

    @cached_property
    def digest(self) -> str:
        """Tells whether a dataset was imported from these very labels."""
        digest = hashlib.sha256()
        for frame in self.frames:
            digest.update(_hashed_text(frame).encode(errors="replace"))
        return digest.hexdigest()

    def summary(self) -> list[str]:
        labels = Counter(box.label for frame in self.frames for box in frame.boxes or [])
        samples = list({frame.video_file or frame.path: frame for frame in self.frames}.values())
        noun = "videos" if self.is_video else "images"
        splits = Counter(frame.split for frame in samples if frame.split)
        lines = [f"Read {len(samples):,} {noun} as {self.format} from {self.source.path}."]
        if self.is_video and self.has_boxes:
            lines.append(f"{sum(frame.is_labelled for frame in self.frames):,} frames are labelled.")
        if self.has_boxes:
            lines.append(f"{labels.total():,} boxes: {some((f'{n:,} {name}' for name, n in labels.most_common()), 8)}.")
        elif self.format not in UNLABELLED_FORMATS:
            lines.append(f"Labels: {some(sorted({name for frame in self.frames for name in frame.labels}), 40)}.")
        if splits:
            lines.append(f"Splits: {some(f'{count:,} {split}' for split, count in splits.items())}.")
        if unlabelled := sum(not frame.is_labelled for frame in samples):
            lines.append(f"{unlabelled:,} {noun} have no labels: they are tagged 'unlabelled' and left out of rates.")
        return lines + self.source.log.lines()


def _hashed_text(frame: Frame) -> str:
    """Datasets store the hash of this text. With any change to it, no import would know its earlier dataset."""
    boxes = ", ".join(
        f"Box(label={box.label!r}, xywh={box.xywh!r}, attributes={box.attributes!r}, "
        f"confidence={box.confidence!r}, is_relative={box.is_relative!r})"
        for box in frame.boxes or []
    )
    listed = "None" if frame.boxes is None else f"[{boxes}]"
    return (
        f"{{'path': {frame.path!r}, 'origin': None, 'boxes': {listed}, 'size_wh': {frame.size_wh!r}, "
        f"'split': {frame.split!r}, 'source_id': {frame.source_id!r}, 'attributes': {frame.attributes!r}, "
        f"'original_labels': {frame.original_labels!r}, 'labels': {frame.labels!r}}}"
    )


def read_dataset(
    source: Source, format: str | None = None, *, mapping: Path | None = None, max_samples: int | None = None
) -> Reading:
    if max_samples is not None and max_samples < 1:
        raise PearlOpsError(f"max_samples is {max_samples}, but it must be at least 1.")
    name, files = recognise(source, format)
    log = source.log
    frames = without_repeated_images(list(FORMATS[name].read(source, files)), log)
    if not frames:
        raise PearlOpsError(
            log.skipped[0] if log.skipped else f"{files[0]} lists no images; check that it is complete."
        )
    if FORMATS[name].has_boxes:
        _settle_boxes(frames, name, source)
        frames = place_on_videos(frames, source)
    elif name not in UNLABELLED_FORMATS:
        _translate_labels(frames, name, mapping, log)
        if not any(frame.split for frame in frames):
            make_split(frames)
            log.notes.append("The files give no split, so one was made that keeps each identity and video on one side.")
    if max_samples is not None:
        frames = _sample(frames, max_samples, log)
    elif frames[0].video_file:
        _note_unmentioned_videos(source, frames)
    elif name != "images":
        frames += _unmentioned_images(source, frames, set(files))
    checked = []
    for frame in frames:
        with log.record(frame.origin):
            if frame.boxes:
                check_box_count(frame.boxes)
                frame.boxes = without_repeated_boxes(frame.boxes, log)
            if frame.video_file:
                _fit_to_video(frame, frame.video_file, log)
            else:
                _fit_to_image(frame, log)
            checked.append(frame)
    return Reading(name, checked, source)


def _settle_boxes(frames: list[Frame], name: str, source: Source) -> None:
    check_not_fractions([box for frame in frames for box in frame.boxes or []], source.path)
    if FORMATS[name].lists_withheld_images:
        conventions.unlabel_withheld_split(frames, source.log)
    conventions.name_numbered_classes(frames, source.class_names)
    conventions.flag_groups(frames, source.log)
    conventions.drop_gaps(frames)
    frame_numbers = [frame.attributes.get("frame") for frame in frames]
    source.first_frame = 0 if 0 in frame_numbers else None


def _translate_labels(frames: list[Frame], name: str, mapping: Path | None, log: ReadLog) -> None:
    if not (BUILT_IN / f"{name}.csv").exists():
        name = "table"
    rules = read_mapping(mapping or BUILT_IN / f"{name}.csv")
    apply_mapping(frames, rules, log, keep_other_columns=FORMATS[name].has_any_columns)


def _unmentioned_images(source: Source, frames: list[Frame], annotation_files: set[Path]) -> list[Frame]:
    """Images that lie among the labelled ones. Those elsewhere are masks, previews or other cameras."""
    used = {frame.path for frame in frames} | annotation_files
    splits: dict[Path, set[str | None]] = {}
    for frame in frames:
        splits.setdefault(frame.path.parent, set()).add(frame.split)
    others = [path for path in source.image_files if path not in used]
    beside = [path for path in others if path.parent in splits]
    if elsewhere := Counter(path.parent for path in others if path.parent not in splits):
        folders = some(dict.fromkeys(folder.name for folder in elsewhere))
        source.log.notes.append(f"{elsewhere.total():,} images in folders without labels were left out: {folders}.")
    return [
        Frame(path, str(path), split=next(iter(splits[path.parent])) if len(splits[path.parent]) == 1 else None)
        for path in beside
    ]


def _note_unmentioned_videos(source: Source, frames: list[Frame]) -> None:
    used = {frame.video_file.path for frame in frames if frame.video_file}
    others = [path.name for path in source.video_files if path not in used]
    if others and any(frame.is_labelled for frame in frames):
        source.log.notes.append(f"{len(others):,} other videos were left out: {some(others)}.")


def _sample(frames: list[Frame], count: int, log: ReadLog) -> list[Frame]:
    """A seeded draw: the first files of a dataset tend to share one drive or city."""
    labelled = [frame for frame in frames if frame.is_labelled] or frames
    if count >= len(labelled):
        return labelled
    noun = "frames" if frames[0].video_file else "images"
    log.notes.append(f"They are a random {count:,} of {len(labelled):,} labelled {noun}.")
    return [labelled[index] for index in sorted(random.Random(0).sample(range(len(labelled)), count))]


def _fit_to_video(frame: Frame, file: VideoFile, log: ReadLog) -> None:
    drawn_on = frame.size_wh or file.size_wh
    if drawn_on != file.size_wh:
        log.counts["frames differ in size from what their labels state, so their boxes were scaled."] += 1
    frame.size_wh = file.size_wh
    for box in frame.boxes or []:
        box.xywh = tuple(box.relative_xywh(drawn_on))
        box.is_relative = True


def _fit_to_image(frame: Frame, log: ReadLog) -> None:
    stated = frame.size_wh
    orientation = 1
    if stated and not (min(stated) > 0 and stated[0] * stated[1] <= MAX_IMAGE_PIXELS):
        raise ValueError(f"the image size {stated[0]}×{stated[1]} is not within 1 to {MAX_IMAGE_PIXELS:,} pixels")
    try:
        frame.size_wh, orientation = read_header(frame.path)
    except ImageTooLargeError:
        raise
    except UnreadableImageError as error:
        if frame.path.exists() and (stated or all(box.is_relative for box in frame.boxes or [])):
            log.notes.append(str(error))
        elif stated:
            log.counts["images are absent: their boxes can be evaluated, but not tagged."] += 1
        else:
            raise
    drawn_on = stated or frame.size_wh or (1, 1)
    is_turned = orientation > 4 and frame.size_wh == drawn_on[::-1] and drawn_on[0] != drawn_on[1]
    if is_turned:
        log.counts["images were labelled without their EXIF rotation, so their boxes were turned upright."] += 1
    elif stated and stated != frame.size_wh:
        log.counts["images differ in size from what their labels state, so their boxes were scaled."] += 1
    for box in frame.boxes or []:
        box.xywh = tuple(box.relative_xywh(drawn_on))
        box.is_relative = True
        if is_turned:
            _turn_upright(box, orientation)


def _turn_upright(box: Box, orientation: int) -> None:
    """EXIF orientations 5 to 8 swap the axes, and then mirror none, one or both of them."""
    y, x, h, w = box.xywh
    box.xywh = (1 - x - w if orientation in (6, 7) else x, 1 - y - h if orientation in (7, 8) else y, w, h)
