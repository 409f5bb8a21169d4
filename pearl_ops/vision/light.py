"""The light in which a person stands, measured around their box so that their clothes and skin play no part."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from PIL import Image

from pearl_ops.core.images import map_images
from pearl_ops.core.progress import Progress, track
from pearl_ops.vision.cache import VectorCache, file_identity, make_key
from pearl_ops.vision.crops import pixel_bounds
from pearl_ops.vision.encoder import CropSource

SAMPLED_ROWS = 48
IMAGES_A_BATCH = 64


def measure_light(sources: Sequence[CropSource], progress: Progress = True) -> np.ndarray:
    """From 0 to 1 for each source, or NaN where its image cannot be read or its box fills the image."""
    rows_of = defaultdict(list)
    for row, source in enumerate(sources):
        rows_of[source.path].append(row)
    boxes = {path: [sources[row].relative_xywh for row in rows] for path, rows in rows_of.items()}
    keys = {}
    for path in rows_of:
        with suppress(OSError):
            keys[path] = make_key("light", file_identity(path), boxes[path])

    cache = VectorCache()
    found = dict(zip(keys, cache.get(list(keys.values())), strict=True))
    missing = [path for path, values in found.items() if values is None]
    starts = range(0, len(missing), IMAGES_A_BATCH)
    for start in track(starts, "Measuring the light", len(starts), progress):
        batch = missing[start : start + IMAGES_A_BATCH]
        found |= zip(batch, map_images(_light_in_image, ((path, boxes[path]) for path in batch)), strict=True)
        cache.put({keys[path]: values for path in batch if (values := found[path]) is not None})

    light = np.full(len(sources), np.nan)
    for path, values in found.items():
        if values is not None:
            light[rows_of[path]] = values
    return light


def _light_in_image(image: Image.Image | str, boxes: list[tuple[float, ...]]) -> np.ndarray | None:
    if isinstance(image, str):
        return None
    luma = np.asarray(image.convert("L"))
    return np.array([light_around(luma, box) for box in boxes], np.float32)


def light_around(luma: np.ndarray, relative_xywh: Sequence[float]) -> float:
    """The median luma within half the box's longer side. A median, so that a neighbour's coat does not count either."""
    if (bounds := pixel_bounds(relative_xywh, (luma.shape[1], luma.shape[0]))) is None:
        return np.nan
    left, top, right, bottom = bounds
    margin = max(right - left, bottom - top, 4) // 2
    step = max(4 * margin // SAMPLED_ROWS, 1)
    rows = np.arange(max(top - margin, 0), min(bottom + margin, luma.shape[0]), step)
    columns = np.arange(max(left - margin, 0), min(right + margin, luma.shape[1]), step)
    is_inside = np.outer((rows >= top) & (rows < bottom), (columns >= left) & (columns < right))
    around = luma[np.ix_(rows, columns)][~is_inside]
    return float(np.median(around)) / 255 if len(around) else np.nan
