"""ASAM OpenLABEL: a JSON file for each recording, with its objects, its frames and a stream for each sensor."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import read_json, snake_case
from pearl_ops.core.numbers import whole_number
from pearl_ops.readers.declarations import Format
from pearl_ops.readers.frame_folders import frame_images
from pearl_ops.readers.paths import distinct_names, is_image, is_video
from pearl_ops.readers.records import Box, Clip, Frame, ReadLog, Scalar
from pearl_ops.readers.scenes.openlabel_objects import OTHER_SHAPES, Json, is_region, object_boxes
from pearl_ops.readers.source import Source, in_folders_like, sniff

Tracked = dict[str, list[tuple[str | None, Box]]]
"""By camera, each box with its track."""


def find(source: Source) -> list[Path]:
    return in_folders_like(source.named(r".*\.json"), lambda path: bool(re.search(r'"openlabel"\s*:', sniff(path))))


def read(source: Source, files: list[Path]) -> Iterator[Frame]:
    for path, name in distinct_names({path: path.stem for path in files}).items():
        with source.log.record(path):
            content = read_json(path)["openlabel"]
            if content.get("frames"):
                yield from _read_recording(source, content, path, name, is_only_file=len(files) == 1)
            else:
                yield from _read_still(source, content, path)


def _read_still(source: Source, content: Json, path: Path) -> Iterator[Frame]:
    cameras = _cameras(content)
    boxes = _read_boxes(content, {uid: {} for uid in content.get("objects") or {}}, str(path), source.log)
    for camera in _labelled_cameras(content, [boxes], path):
        name = cameras[camera].get("uri") or path.stem
        size_wh = _size(cameras[camera])
        image = source.image_or_placeholder(name, path) if size_wh else source.require_image(name, path)
        yield Frame(image, str(path), [box for _, box in boxes[camera]], size_wh, source.split_of(path))


def _read_recording(source: Source, content: Json, path: Path, name: str, *, is_only_file: bool) -> Iterator[Frame]:
    boxes = {}
    for key, frame in content["frames"].items():
        with source.log.record(place := f"{path}, frame {key}"):
            boxes[key] = _read_boxes(content, frame.get("objects") or {}, place, source.log)
    cameras = _labelled_cameras(content, list(boxes.values()), path)
    for camera in cameras:
        stream = _cameras(content)[camera]
        clip = Clip(name, path, 0, size_wh=_size(stream), is_dense=False, other_names=_file_names(stream))
        if len(cameras) > 1:
            clip = replace(clip, name=f"{name}/{camera}", other_names=(*clip.other_names, f"{name}_{camera}"))
        in_frames = {key: _stream_in(content["frames"][key], camera) for key in boxes}
        numbers = {key: _frame_number(key, in_frames[key], stream) for key in boxes}
        unnamed = sorted(numbers[key] for key in boxes if not _names_image(in_frames[key]))
        images = frame_images(source, clip, unnamed, is_only_clip=is_only_file and len(cameras) == 1)
        for key in sorted(boxes, key=numbers.__getitem__):
            for track, box in boxes[key][camera]:
                if track is not None:
                    box.attributes["track_id"] = f"{clip.name}/{track}"
            attributes: dict[str, Scalar] = {"video": clip.name, "frame": numbers[key]}
            if len(cameras) > 1:
                attributes["camera"] = camera
            image = images.get(numbers[key]) or source.image_or_placeholder(in_frames[key]["uri"], path)
            own_boxes = [box for _, box in boxes[key][camera]]
            place = f"{path}, frame {key}"
            yield Frame(image, place, own_boxes, clip.size_wh, source.split_of(path), None, attributes, clip=clip)


def _read_boxes(content: Json, objects: Json, place: str, log: ReadLog) -> Tracked:
    cameras = list(_cameras(content))
    boxes: Tracked = defaultdict(list)
    for uid, dynamic in objects.items():
        with log.record(f"{place}, object {uid}"):
            static = content["objects"][uid]
            track = None if is_region(static) else uid
            for camera, found in object_boxes(static, dynamic, cameras, log).items():
                boxes[camera] += [(track, box) for box in found]
    return boxes


def _cameras(content: Json) -> dict[str, Json]:
    streams = content.get("streams") or {}
    cameras = {
        name: stream for name, stream in streams.items() if snake_case(stream.get("type") or "camera") == "camera"
    }
    return cameras or {"": {}}


def _labelled_cameras(content: Json, frames: list[Tracked], path: Path) -> list[str]:
    """A camera without a single box is taken to be unlabelled, rather than empty."""
    cameras = list(_cameras(content))
    if labelled := [camera for camera in cameras if any(boxes.get(camera) for boxes in frames)]:
        return labelled
    holders = [content, *(content.get("frames") or {}).values()]
    data = (item.get("object_data") or {} for holder in holders for item in (holder.get("objects") or {}).values())
    if any(kind in shapes for shapes in data for kind in OTHER_SHAPES):
        raise PearlOpsError(f"{path} has only cuboids or outlines; export it with a 2D bbox for each object.")
    return cameras


def _size(stream: Json) -> tuple[int, int] | None:
    properties = stream.get("stream_properties") or {}
    for stated in (properties, *properties.values()):  # it stands in the intrinsics of whichever lens model
        if isinstance(stated, dict) and "width_px" in stated:
            return whole_number(stated["width_px"]), whole_number(stated["height_px"])
    return None


def _file_names(stream: Json) -> tuple[str, ...]:
    """A stream's ``uri`` is its video, or its folder of frames."""
    uri = Path(PureWindowsPath(stream.get("uri") or "").as_posix())
    if not uri.name:
        return ()
    return (str(uri.with_suffix("") if is_video(uri) else uri),)


def _stream_in(frame: Json, camera: str) -> Json:
    streams = (frame.get("frame_properties") or {}).get("streams") or {}
    if not camera and len(streams) == 1:
        (camera,) = streams
    return streams.get(camera) or {}


def _names_image(stream: Json) -> bool:
    return is_image(Path(stream.get("uri") or ""))


def _frame_number(key: str, in_frame: Json, stream: Json) -> int:
    """The camera's own count, which may differ from the recording's."""
    if "frame_stream" in _sync(in_frame):
        return whole_number(_sync(in_frame)["frame_stream"])
    if _sync(stream).get("frame_shift") and not _names_image(in_frame):
        raise PearlOpsError("a camera has a frame_shift, which could go either way; give each frame a frame_stream")
    return whole_number(key)


def _sync(stream: Json) -> Json:
    return (stream.get("stream_properties") or {}).get("sync") or {}


FORMAT = Format("openlabel", find, read, order=135, aliases=("asamopenlabel", "vcd"))
