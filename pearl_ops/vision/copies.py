"""Recognise a picture after it was renamed, re-encoded, resized, mirrored, turned or slightly changed."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter

from pearl_ops.core.images import map_images
from pearl_ops.core.progress import Progress, track
from pearl_ops.vision.cache import VectorCache, file_identity, make_key

SIDE = 32
OUTLINE_SIDE = 8
IMAGES_A_BATCH = 256
LUMA = np.array([0.299, 0.587, 0.114], np.float32)
CHECKED_NEIGHBOURS = 4
SAME_LEVELS = 14
"""Of 255: how far any part of a copy may differ."""
NEAR_DISTANCE = 0.05
NEAR_SHARE = 0.1
NEAR_EDGES = 0.8
CROWD = 30
ALL_TURNS = (0, 1, 2, 3)


def thumbnails(paths: Sequence[str], step: str, progress: Progress) -> tuple[np.ndarray, dict[int, str]]:
    """(images, 32, 32, 3) bytes, and why some rows could not be read. They are cached."""
    keys = {}
    for row, path in enumerate(paths):
        with suppress(OSError):
            keys[row] = make_key("thumbnail", SIDE, file_identity(path))
    cache = VectorCache()
    found = dict(zip(keys, cache.get(list(keys.values())), strict=True))
    missing = [row for row in range(len(paths)) if found.get(row) is None]

    failures: dict[int, str] = {}
    shrunk = map_images(_shrink, ((paths[row], row) for row in missing))
    results = track(shrunk, step, len(missing), progress)
    while batch := dict(islice(results, IMAGES_A_BATCH)):
        failures |= {row: result for row, result in batch.items() if isinstance(result, str)}
        made = {row: result for row, result in batch.items() if not isinstance(result, str)}
        cache.put({keys[row]: vector for row, vector in made.items() if row in keys})
        found |= made

    pixels = np.zeros((len(paths), SIDE, SIDE, 3), np.uint8)
    for row, vector in found.items():
        if vector is not None:
            pixels[row] = vector.view(np.uint8).reshape(SIDE, SIDE, 3)
    return pixels, failures


def _shrink(image: Image.Image | str, row: int) -> tuple[int, np.ndarray | str]:
    """Four bytes to a number, because the cache holds vectors."""
    if isinstance(image, str):
        return row, image
    small = image.resize((SIDE, SIDE), Image.Resampling.BILINEAR, reducing_gap=4)
    return row, np.frombuffer(small.tobytes(), np.float32)


def outlines_of(pixels: np.ndarray) -> np.ndarray:
    """A unit vector for each thumbnail's coarse layout. The product of two is their correlation."""
    return _standardised(_coarse(pixels).reshape(len(pixels), OUTLINE_SIDE**2 * 3))


def is_blank(pixels: np.ndarray) -> np.ndarray:
    return np.ptp(pixels, axis=(1, 2)).max(axis=1) <= SAME_LEVELS


class Pictures:
    """Thumbnails by row. Two are copies if no part of them differs, or if they are far closer than others are.

    The second test catches a small shift or a change of exposure. It is relative to a picture's 30th nearest, because
    different pictures of a fixed camera are more alike than a photo and its own crop.
    """

    def __init__(self, pixels: np.ndarray) -> None:
        self.pixels = pixels
        self.outlines = outlines_of(pixels)

    def are_copies(self, rows: Iterable[int], originals: np.ndarray) -> np.ndarray:
        """Whether each row is a copy of any of the originals."""
        outlines = self.outlines[originals]
        return np.array([self._is_copy(row, originals, outlines, ALL_TURNS) for row in rows], bool)

    def distinct(self, rows: np.ndarray, limit: int, *, turned: bool = True) -> np.ndarray:
        """The first rows, up to the limit, that are no copy of an earlier one. ``turned`` copies count too."""
        kept = np.zeros(min(limit, len(rows)), int)
        outlines = np.zeros((len(kept), self.outlines.shape[1]), np.float32)
        count = 0
        for row in rows:
            if count == len(kept):
                break
            if not self._is_copy(row, kept[:count], outlines[:count], ALL_TURNS if turned else (0,)):
                kept[count] = row
                outlines[count] = self.outlines[row]
                count += 1
        return kept[:count]

    def _is_copy(self, row: int, originals: np.ndarray, outlines: np.ndarray, turns: Sequence[int]) -> bool:
        if not len(originals):
            return False
        sides = self.pixels[row], self.pixels[row, :, ::-1]
        views = np.stack([np.rot90(side, turn) for side in sides for turn in turns])
        distances = 1 - outlines_of(views) @ outlines.T  # views × originals
        checked = min(CHECKED_NEIGHBOURS, distances.size)
        nearest = np.argpartition(distances, checked - 1, axis=None)[:checked]
        view, position = np.unravel_index(nearest, distances.shape)
        others = originals[position]
        if _are_same(views[view], self.pixels[others]).any():
            return True
        distances = distances[view, position]
        is_near = (distances < NEAR_DISTANCE) & _share_edges(views[view], self.pixels[others])
        near = zip(distances[is_near], others[is_near], strict=True)
        return any(distance < NEAR_SHARE * self._spacing(other) for distance, other in near)

    def _spacing(self, row: int) -> float:
        distances = 1 - self.outlines @ self.outlines[row]
        rank = min(CROWD, len(distances) // 2)
        return float(np.partition(distances, rank)[rank])


def _are_same(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Colour is compared more coarsely than light, as JPEG and video store it."""
    difference = first.astype(np.float32) - second
    light = np.abs(difference @ LUMA).max(axis=(1, 2))
    colour = np.abs(_coarse(difference)).max(axis=(1, 2, 3))
    contrast = np.ptp(second, axis=(1, 2)).max(axis=1)  # in fog, a whole person differs by only a few levels
    return np.maximum(light, colour) <= np.clip(contrast / 5, SAME_LEVELS / 3, SAME_LEVELS)


def _share_edges(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Outlines alone would take any two pictures of a pale sky over a dark road for copies."""

    def edges(pixels: np.ndarray) -> np.ndarray:
        luma = pixels @ LUMA
        detail = gaussian_filter(luma, (0, 1, 1)) - gaussian_filter(luma, (0, 2, 2))
        return _standardised(detail.reshape(len(pixels), -1))

    return (edges(first) * edges(second)).sum(axis=1) > NEAR_EDGES


def _standardised(rows: np.ndarray) -> np.ndarray:
    rows = rows - rows.mean(axis=1, keepdims=True)
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6)


def _coarse(pixels: np.ndarray) -> np.ndarray:
    step = SIDE // OUTLINE_SIDE
    blocks = pixels.reshape(len(pixels), OUTLINE_SIDE, step, OUTLINE_SIDE, step, 3)
    return blocks.sum(axis=2, dtype=np.float32).sum(axis=3) / step**2
