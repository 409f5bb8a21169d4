"""Measure each box's crop and the light around it, in one pass over the images."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from PIL import Image

from pearl_ops.core.images import map_images
from pearl_ops.core.progress import Progress, track
from pearl_ops.vision.cache import VectorCache, file_identity, make_key
from pearl_ops.vision.crops import crop_box, pixel_bounds
from pearl_ops.vision.encoder import CropSource
from pearl_ops.vision.properties import PIXEL_PROPERTIES, measure_pixels

SAMPLED_ROWS = 48
IMAGES_A_BATCH = 64
NAMES = ("light", *PIXEL_PROPERTIES)


def measure_boxes(sources: Sequence[CropSource], progress: Progress = True) -> tuple[np.ndarray, list[str]]:
    """A row of ``NAMES`` for each source, with NaN for what cannot be measured, and why images could not be read."""
    rows_of = defaultdict(list)
    for row, source in enumerate(sources):
        rows_of[source.path].append(row)
    boxes = {path: [sources[row].relative_xywh for row in rows] for path, rows in rows_of.items()}
    keys = {}
    for path in rows_of:
        with suppress(OSError):
            keys[path] = make_key(NAMES, file_identity(path), boxes[path])

    cache = VectorCache()
    found: dict[str, np.ndarray | str | None] = dict(zip(keys, cache.get(list(keys.values())), strict=True))
    missing = [path for path in rows_of if found.get(path) is None]
    starts = range(0, len(missing), IMAGES_A_BATCH)
    for start in track(starts, "Measuring boxes", len(starts), progress):
        batch = missing[start : start + IMAGES_A_BATCH]
        found |= zip(batch, map_images(_measure_image, ((path, boxes[path]) for path in batch)), strict=True)
        cache.put(
            {keys[path]: values for path in batch if isinstance(values := found[path], np.ndarray) and path in keys}
        )

    measures = np.full((len(sources), len(NAMES)), np.nan)
    for path, result in found.items():
        if isinstance(result, np.ndarray):
            measures[rows_of[path]] = result.reshape(-1, len(NAMES))
    return measures, [result for result in found.values() if isinstance(result, str)]


def _measure_image(image: Image.Image | str, boxes: list[tuple[float, ...]]) -> np.ndarray | str:
    if isinstance(image, str):
        return image
    luma = np.asarray(image.convert("L"))
    measures = np.full((len(boxes), len(NAMES)), np.nan, np.float32)
    for row, box in enumerate(boxes):
        if crop := crop_box(image, box):
            measures[row] = [light_around(luma, box), *measure_pixels(crop)]
    return measures.ravel()


def light_around(luma: np.ndarray, relative_xywh: Sequence[float]) -> float:
    """The median luma within half the box's longer side, so that neither their skin nor a neighbour's coat counts."""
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
