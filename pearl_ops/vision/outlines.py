"""Where the edges lie in and around a box. That shows a figure which is too faint or small for an image-text model."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from PIL import Image

from pearl_ops.core.images import map_images
from pearl_ops.core.progress import Progress, track
from pearl_ops.vision.crops import pixel_bounds
from pearl_ops.vision.encoder import CropSource

CELLS = 6
"""Along each side. The box takes the middle four."""
CELL_PX = 4
SIDE_PX = CELLS * CELL_PX
NOISE = 0.3
"""In levels of grey."""
LENGTH = 3 * CELLS * CELLS // 2 + 4


def outline_boxes(sources: Sequence[CropSource], progress: Progress = True) -> tuple[np.ndarray, list[str]]:
    """A row for each source, with NaN where it shows nothing, and why images could not be read."""
    rows_of = defaultdict(list)
    for row, source in enumerate(sources):
        rows_of[source.path].append(row)

    def outline_all(image: Image.Image | str, rows: list[int]) -> list[np.ndarray] | str:
        if isinstance(image, str):
            return image
        luma = image.convert("L")
        return [outline(luma, sources[row].relative_xywh) for row in rows]

    outlines = np.full((len(sources), LENGTH), np.nan, np.float32)
    failures = []
    results = track(map_images(outline_all, rows_of.items()), "Tracing outlines", len(rows_of), progress)
    for rows, result in zip(rows_of.values(), results, strict=True):
        if isinstance(result, str):
            failures.append(result)
        else:
            outlines[rows] = result
    return outlines, failures


def outline(luma: Image.Image, relative_xywh: Sequence[float]) -> np.ndarray:
    """For each cell, how strong its upright edges, its level edges and its difference from the margins are.

    They are logarithms less their mean, so that fog does not change them. The three means and the box's size follow.
    """
    if pixel_bounds(relative_xywh, luma.size) is None:
        return np.full(LENGTH, np.nan)
    corner, size = np.multiply(relative_xywh, luma.size * 2).reshape(2, 2)
    window = _window(luma, corner - size / 4, size * 1.5)
    if size[0] > size[1]:
        window = window.T

    level_edges, upright_edges = np.abs(np.gradient(window))
    margins = np.median(np.hstack([window[:, :CELL_PX], window[:, -CELL_PX:]]), axis=1, keepdims=True)
    maps = np.stack([upright_edges, level_edges, np.abs(window - margins)])
    cells = np.log(maps.reshape(3, CELLS, CELL_PX, CELLS, CELL_PX).mean(axis=(2, 4)) + NOISE)
    cells = (cells + cells[:, :, ::-1])[:, :, : CELLS // 2] / 2  # left and right are alike
    return np.r_[(cells - cells.mean()).ravel(), cells.mean(axis=(1, 2)), np.log(size.max())]


def _window(luma: Image.Image, corner: np.ndarray, size: np.ndarray) -> np.ndarray:
    """Scaled to a square. Beyond the image its last pixels repeat, since black would be an edge."""
    inside = np.clip([corner, corner + size], 0, luma.size)
    start, end = np.round((inside - corner) / size * SIDE_PX).astype(int)
    start = np.minimum(start, SIDE_PX - 1)
    end = np.maximum(end, start + 1)
    part = luma.resize(tuple(end - start), Image.Resampling.BILINEAR, tuple(inside.ravel()))
    return np.pad(np.asarray(part, float), [(start[1], SIDE_PX - end[1]), (start[0], SIDE_PX - end[0])], "edge")
