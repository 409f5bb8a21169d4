"""KITTI's labels: a file for each image with 15 fields and perhaps a score, or for each video with two more."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.numbers import is_number, numbers, whole_number
from pearl_ops.readers.declarations import Format
from pearl_ops.readers.lines import parse_lines
from pearl_ops.readers.records import Box, Clip, Frame, Scalar, corners_to_xywh, frame_range
from pearl_ops.readers.source import Source, first_fields, in_folders_like
from pearl_ops.readers.video_files import find_videos, given_video

FRAME_RATE = 10
USUAL_SIZE_WH = (1242, 375)


def is_line(fields: list[str]) -> bool:
    return _is_object_line(fields) or is_tracking_line(fields)


def _is_object_line(fields: list[str]) -> bool:
    fields = _with_whole_class(fields)
    return len(fields) in (15, 16) and not is_number(fields[0]) and all(map(is_number, fields[1:]))


def is_tracking_line(fields: list[str]) -> bool:
    """A frame and a track id stand before the usual fields."""
    return all(map(is_number, fields[:2])) and _is_object_line(fields[2:])


def find(source: Source) -> list[Path]:
    files = in_folders_like(source.named(r".*\.txt"), lambda path: is_line(first_fields(path)))
    # A detector's output often lies beside the labels, in the same format.
    return [path for path in files if path.parent.name.lower().startswith("label")] or files


def read(source: Source, files: list[Path]) -> Iterator[Frame]:
    splits = source.listed_splits()
    is_tracking = any(is_tracking_line(first_fields(path)) for path in files[:20])
    for path in files:
        with source.log.record(path):
            if is_tracking:
                yield from _read_video(source, path)
                continue
            boxes = list(parse_lines(path, parse_line, source.log))
            split = splits.get(path.stem) or source.split_of(path)
            yield Frame(source.require_image(path.stem, path), str(path), boxes, split=split)


def _read_video(source: Source, path: Path) -> Iterator[Frame]:
    video = path.stem
    boxes = defaultdict(list)
    for frame, track, box in parse_tracking_file(path, source):
        if track != -1:
            box.attributes["track_id"] = f"{video}/{track}"
        boxes[frame].append(box)
    stems = {image.stem for image in source.image_files if image.parent.name == video and image.stem.isdecimal()}
    clip = Clip(video, path, 0, rate=FRAME_RATE)
    if not stems:
        yield from _without_images(source, clip, boxes)
        return
    first_image = source.require_image(f"{video}/{min(stems)}", path)
    images = {int(image.stem): image for image in first_image.parent.iterdir() if image.stem in stems}
    if absent := boxes.keys() - images.keys():
        raise PearlOpsError(f"frame {min(absent)} has no image in {first_image.parent}; add it")
    for frame, image in sorted(images.items()):
        attributes: dict[str, Scalar] = {"video": video, "frame": frame}
        place = f"{path}, frame {frame}"
        yield Frame(image, place, boxes[frame], split=source.split_of(path), attributes=attributes, clip=clip)


def _without_images(source: Source, clip: Clip, boxes: dict[int, list[Box]]) -> Iterator[Frame]:
    if not find_videos(source, clip) and not given_video(source):
        if source.image_files:
            raise PearlOpsError(f"there is no folder of images named {clip.name}; add it or give images=")
        source.log.counts["sequences have no images, so they were taken to be of KITTI's usual 1242×375."] += 1
    split = source.split_of(clip.origin)
    for frame in frame_range(0, max(boxes, default=0), boxes):
        image = clip.origin.with_suffix("") / f"{frame:06d}.png"
        attributes: dict[str, Scalar] = {"video": clip.name, "frame": frame}
        place = f"{clip.origin}, frame {frame}"
        yield Frame(image, place, boxes.get(frame, []), USUAL_SIZE_WH, split, attributes=attributes, clip=clip)


def parse_tracking_file(path: Path, source: Source) -> Iterator[tuple[int, int, Box]]:
    for frame, track, box in parse_lines(path, parse_tracking_line, source.log):
        if box.label == "Person":  # the tracking labels' name for someone who sits
            box.label = "Person_sitting"
        yield frame, track, box


def parse_tracking_line(fields: list[str]) -> tuple[int, int, Box]:
    """The frame, the track and the box. Truncation is a level from 0 to 2 here, and not a share."""
    box = parse_line(fields[2:])
    if "truncation" in box.attributes:
        box.attributes["truncation_level"] = int(box.attributes.pop("truncation"))
    return whole_number(fields[0]), whole_number(fields[1]), box


def parse_line(fields: list[str]) -> Box:
    fields = _with_whole_class(fields)
    if len(fields) not in (15, 16):
        raise ValueError(f"a KITTI line has 15 or 16 fields, not {len(fields)}")
    values = numbers(fields[1:])
    truncation = values[0]
    occlusion = values[1]
    distance = values[12]
    attributes: dict[str, Scalar] = {}
    if fields[0].lower() == "dontcare":
        attributes["ignore"] = True
    if truncation >= 0:
        attributes["truncation"] = truncation
    if occlusion >= 0:
        attributes["occlusion"] = int(occlusion)
    if distance > 0:
        attributes["distance_m"] = distance
    return Box(fields[0], corners_to_xywh(*values[3:7]), attributes, values[14] if len(values) > 14 else None)


def _with_whole_class(fields: list[str]) -> list[str]:
    """CVAT writes a class such as ``traffic light`` with its blank."""
    words = next((position for position, field in enumerate(fields) if is_number(field)), 0)
    return [" ".join(fields[:words]), *fields[words:]] if words > 1 else fields


FORMAT = Format("kitti", find, read, order=160)
