"""Small pictures of boxes with a little of their surroundings, all of much the same shape."""

import base64
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from PIL import Image

from pearl_ops.core.images import map_images
from pearl_ops.vision.crops import pixel_bounds
from pearl_ops.vision.encoder import CropSource

MARGIN = 1.25
UPRIGHT = 2 / 3
"""A tile's width over its height. A wide box gets a square."""


@dataclass(frozen=True)
class Tile:
    uri: str
    window: tuple[int, int, int, int]
    """The part of the image that it shows, as x, y, w and h in pixels."""
    image_size: tuple[int, int]


def make_tiles(sources: Sequence[CropSource], side: int) -> Iterator[Tile | str]:
    """For each source in order, a tile of at most ``side`` pixels, or the reason why there is none."""

    def cut_all(image: Image.Image | str, same_image: list[CropSource]) -> list[Tile | str]:
        return [image if isinstance(image, str) else _cut(image, source, side) for source in same_image]

    by_image = ((path, list(same_image)) for path, same_image in groupby(sources, key=lambda source: source.path))
    for tiles in map_images(cut_all, by_image):
        yield from tiles


def _cut(image: Image.Image, source: CropSource, side: int) -> Tile | str:
    if (bounds := pixel_bounds(source.relative_xywh, image.size)) is None:
        return f"{source.path} has a box that is empty or outside the image."
    left, top, right, bottom = bounds
    shape = UPRIGHT if bottom - top >= right - left else 1
    wanted_height = MARGIN * max(bottom - top, (right - left) / shape)
    x, width = _span(left, right, wanted_height * shape, image.width)
    y, height = _span(top, bottom, wanted_height, image.height)

    picture = image.crop((x, y, x + width, y + height))
    picture.thumbnail((side, side))
    return Tile(as_data_uri(picture, quality=88), (x, y, width, height), image.size)


def as_data_uri(picture: Image.Image, quality: int) -> str:
    stream = io.BytesIO()
    picture.save(stream, "JPEG", quality=quality)
    return "data:image/jpeg;base64," + base64.b64encode(stream.getvalue()).decode()


def _span(start: int, end: int, wanted: float, limit: int) -> tuple[int, int]:
    """The start and length of a stretch around another, moved to lie within the image."""
    length = min(round(wanted), limit)
    return min(max((start + end - length) // 2, 0), limit - length), length
