"""Cut people out of pictures and fit them to a model's square input."""

import math
from collections.abc import Sequence

from PIL import Image

from pearl_ops.core.regions import BODY_REGIONS

WHOLE_IMAGE = (0.0, 0.0, 1.0, 1.0)
PADDING_RGB = (128, 128, 128)


def pixel_bounds(relative_xywh: Sequence[float], size_wh: tuple[int, int]) -> tuple[int, int, int, int] | None:
    """The box in whole pixels, clipped to the picture; ``None`` where nothing of it is left."""
    if len(relative_xywh) != 4 or not all(value is not None and math.isfinite(value) for value in relative_xywh):
        return None
    x, y, w, h = relative_xywh
    width, height = size_wh
    left = max(round(x * width), 0)
    right = min(round((x + w) * width), width)
    top = max(round(y * height), 0)
    bottom = min(round((y + h) * height), height)
    return (left, top, right, bottom) if right > left and bottom > top else None


def crop_box(image: Image.Image, relative_xywh: Sequence[float]) -> Image.Image | None:
    bounds = pixel_bounds(relative_xywh, image.size)
    return image.crop(bounds) if bounds else None


def pad_to_square(crop: Image.Image, side: int, resample: Image.Resampling = Image.Resampling.BICUBIC) -> Image.Image:
    """Scale the longer side to ``side`` and centre the crop on grey. Stretching it instead costs accuracy."""
    scale = side / max(crop.size)
    resized = crop.resize((max(round(crop.width * scale), 1), max(round(crop.height * scale), 1)), resample)
    square = Image.new("RGB", (side, side), PADDING_RGB)
    square.paste(resized, ((side - resized.width) // 2, (side - resized.height) // 2))
    return square


def is_upright(crop: Image.Image) -> bool:
    """Body regions assume a head above the feet. A crop that is wider than tall is judged whole."""
    return crop.height >= crop.width


def crop_region(crop: Image.Image, region: str) -> Image.Image:
    top, bottom = BODY_REGIONS[region if is_upright(crop) else "whole"]
    return crop.crop((0, math.floor(top * crop.height), crop.width, math.ceil(bottom * crop.height)))
