"""Crops that are shown to a user."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import replacing
from pearl_ops.objects.table import Objects
from pearl_ops.vision.encoder import CropSource, load_crops


@dataclass(frozen=True)
class Crop:
    id: str
    """Of the box or, where each image is one object, of the sample."""
    sample_id: str
    path: str
    box: list[float]
    """Relative x, y, width and height."""
    probability: float | None = None

    @property
    def source(self) -> CropSource:
        return CropSource(self.path, tuple(self.box))

    def image(self) -> Image.Image:
        (image,) = load_crops([self.source])
        if isinstance(image, str):
            raise PearlOpsError(image)
        return image


def crops_at(objects: Objects, rows: np.ndarray, probabilities: Sequence[float] | None = None) -> list[Crop]:
    chosen = objects.subset(rows)
    scores = [None] * len(rows) if probabilities is None else probabilities
    columns = zip(chosen.ids, chosen.sample_ids, chosen.sources(), scores, strict=True)
    return [Crop(crop_id, sample_id, path, list(box), score) for crop_id, sample_id, (path, box), score in columns]


def at_most(rows: np.ndarray, count: int | None) -> np.ndarray:
    """The same random choice each time, so that its embeddings are in the cache."""
    return np.sort(np.random.default_rng(0).permutation(rows)[:count])


def save_crops(crops: Mapping[str, Crop], folder: Path) -> None:
    """Each under its file name."""
    for name, crop in crops.items():
        with replacing(folder / name) as scratch:
            crop.image().save(scratch, quality=95)


def side_by_side(crops: Sequence[Crop], tile_wh: tuple[int, int] = (80, 160)) -> Image.Image:
    tiles = [np.asarray(ImageOps.pad(crop.image(), tile_wh, color="white")) for crop in crops]
    return Image.fromarray(np.hstack(tiles))
