"""The 2D boxes of an OpenLABEL object, in each camera."""

import math
from collections import defaultdict
from typing import Any

from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.core.files import snake_case
from pearl_ops.core.numbers import numbers
from pearl_ops.matching.roles import IGNORE_REGIONS
from pearl_ops.readers.lines import optional_number
from pearl_ops.readers.records import Box, ReadLog, around_turned, plain_attributes

Json = dict[str, Any]
OTHER_SHAPES = ("cuboid", "poly2d", "poly3d", "point2d", "point3d", "mesh")


def object_boxes(static: Json, dynamic: Json, cameras: list[str], log: ReadLog) -> dict[str, list[Box]]:
    """By camera. What a frame says of the object goes before what holds for the whole file."""
    lasting = static.get("object_data") or {}
    current = dynamic.get("object_data") or {}
    shapes = _shapes(current) or _shapes(lasting)
    if not shapes and any(current.get(kind) for kind in OTHER_SHAPES):
        log.counts["labels without a 2D box (cuboids, outlines) were left out."] += 1

    boxes = defaultdict(list)
    for shape, xywh in shapes:
        values = _values(lasting) | _values(current) | _values(shape.get("attributes") or {})
        stream = values.pop("stream", None) or shape.get("coordinate_system") or static.get("coordinate_system")
        confidence = optional_number(values.pop("confidence", None))
        boxes[_camera(stream, cameras)].append(Box(static["type"], xywh, plain_attributes(values), confidence))
    if is_region(static):
        return boxes
    if any(len(several) > 1 for several in boxes.values()):
        log.counts["labels have several boxes, such as a head and a body, of which the largest was read."] += 1
    return {camera: [max(several, key=lambda box: box.xywh[2] * box.xywh[3])] for camera, several in boxes.items()}


def is_region(static: Json) -> bool:
    """All of a video's ignore regions may be written as one object."""
    return snake_case(static.get("type")) in IGNORE_REGIONS


def _shapes(data: Json) -> list[tuple[Json, tuple[float, ...]]]:
    """A box is its centre, its width and its height, and for ``rbbox`` an angle in radians."""
    shapes = []
    for kind, count in (("bbox", 4), ("rbbox", 5)):
        for shape in data.get(kind) or []:
            if not isinstance(shape["val"], list) or len(shape["val"]) != count:
                raise ValueError(f"a {kind} needs a list of {count} numbers")
            x, y, width, height, *angle = numbers(shape["val"])
            xywh = (x - width / 2, y - height / 2, width, height)
            shapes.append((shape, around_turned(xywh, math.degrees(angle[0])) if angle else xywh))
    return shapes


def _values(data: Json) -> Json:
    items = (item for kind in ("text", "num", "boolean") for item in data.get(kind) or [])
    return {item["name"]: item["val"] for item in items if item.get("name")}


def _camera(stream: str | None, cameras: list[str]) -> str:
    if stream in cameras:
        return stream
    if len(cameras) > 1:
        raise PearlOpsError(f"the box names none of the cameras {some(cameras)}; give one as its coordinate_system")
    return cameras[0]
