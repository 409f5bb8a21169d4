"""The boxes of a CVAT track, on its keyframes and between them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element

from pearl_ops.core.numbers import number, whole_number
from pearl_ops.readers.lines import is_gap
from pearl_ops.readers.records import Box, ReadLog, around_turned, corners_to_xywh, plain_attributes
from pearl_ops.readers.xml_files import TRUTH, typed

NO_VALUE = "__undefined__"
MOST_PAUSES = 0.1
"""As a share of a track's steps. With more, its boxes are keyframes."""


class Keyframe(NamedTuple):
    frame: int
    box: Box
    degrees: float
    is_outside: bool
    """The object is gone from this frame on."""


def read_keyframes(track: Element, place: str, log: ReadLog) -> list[Keyframe]:
    keyframes: dict[int, Keyframe] = {}
    for shape in track:
        if shape.tag != "box":
            log.counts["shapes that are no boxes (polygons, points) were left out."] += shape.tag != "attribute"
            continue
        with log.record(f"{place}, frame {shape.get('frame')}"):
            keyframe = _keyframe(shape, track)
            if keyframes.setdefault(keyframe.frame, keyframe) != keyframe:
                raise ValueError("the track has two different boxes on this frame")
    return [keyframes[frame] for frame in sorted(keyframes)]


def _keyframe(shape: Element, track: Element) -> Keyframe:
    written = [*track.findall("attribute"), *shape.findall("attribute")]
    texts = {item.attrib["name"]: (item.text or "").strip() for item in written}
    values = {name: typed(name, text) for name, text in texts.items() if text and text != NO_VALUE}
    attributes = {"occluded": _flag(shape, "occluded")} | plain_attributes(values)
    xywh = corners_to_xywh(*(number(shape.attrib[corner]) for corner in ("xtl", "ytl", "xbr", "ybr")))
    box = Box(track.attrib["label"], xywh, attributes)
    degrees = number(shape.get("rotation", 0))
    return Keyframe(whole_number(shape.attrib["frame"]), box, degrees, _flag(shape, "outside"))


def _flag(shape: Element, name: str) -> bool:
    text = shape.get(name, "0").strip().lower()
    if text not in TRUTH and not is_gap(text):
        raise ValueError(f"{name} is {text!r}, not 0 or 1")
    return TRUTH.get(text, False)


def boxes_along(keyframes: list[Keyframe], frames: range) -> Iterator[tuple[int, Box]]:
    """A box for each of the labelled frames on which the object is there."""
    if _is_written_out(keyframes, frames.step):
        yield from ((key.frame, _between(key, key, 0)) for key in keyframes if not key.is_outside)
        return
    held = keyframes[-1]._replace(frame=frames.stop)  # CVAT holds the last keyframe to the video's end
    for start, end in pairwise([*keyframes, held]):
        if not start.is_outside:
            for frame in range(start.frame, min(end.frame, frames.stop), frames.step):
                yield frame, _between(start, end, (frame - start.frame) / (end.frame - start.frame))


def _is_written_out(keyframes: list[Keyframe], step: int) -> bool:
    """Whether nearly every frame has its box. In JAAD, such a track just stops or pauses when its person is gone."""
    spans = [end.frame - start.frame for start, end in pairwise(keyframes) if not start.is_outside]
    return sum(span > step for span in spans) <= MOST_PAUSES * len(spans)


def _between(start: Keyframe, end: Keyframe, share: float) -> Box:
    xywh = tuple(first + share * (second - first) for first, second in zip(start.box.xywh, end.box.xywh, strict=True))
    shortest_turn = (end.degrees - start.degrees + 180) % 360 - 180
    upright = around_turned(xywh, start.degrees + share * shortest_turn)
    return replace(start.box, xywh=upright, attributes=dict(start.box.attributes))
