"""Turn boxes in image files into vectors: each image decoded once, crops batched across images, results cached."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PIL import Image

from pearl_ops.core.images import map_images
from pearl_ops.core.progress import Progress, track
from pearl_ops.vision.cache import VectorCache, file_identity, make_key
from pearl_ops.vision.crops import crop_box
from pearl_ops.vision.properties import PIXEL_PROPERTIES, measure_clarity, measure_pixels

if TYPE_CHECKING:
    from pearl_ops.vision.interface import Backbone

PIXELS = "pixels"
"""Beside the regions' names: the vector of a crop's brightness, contrast, blur, width and height."""
CLARITY = "clarity"
"""Likewise, of one number: how far the crop is from a silhouette in fog."""
MEASURES = (PIXELS, CLARITY)


class CropSource(NamedTuple):
    path: str
    relative_xywh: tuple[float, ...]


@dataclass
class Encoded:
    """Vectors of the crops that could be made, and the reason for each one that could not."""

    rows: list[int] = field(default_factory=list)
    vectors: dict[str, np.ndarray] = field(default_factory=dict)
    failures: dict[int, str] = field(default_factory=dict)

    def pixels_by_source(self) -> np.ndarray:
        """The pixel properties, with NaN for the crops that could not be made."""
        values = np.full((len(self.rows) + len(self.failures), len(PIXEL_PROPERTIES)), np.nan)
        if self.rows:
            values[self.rows] = self.vectors[PIXELS][:, : len(PIXEL_PROPERTIES)]
        return values


def measure_crops(crops: Sequence[Image.Image]) -> dict[str, np.ndarray]:
    """The vectors that need no model."""
    return {
        PIXELS: np.array([[*measure_pixels(crop), *crop.size] for crop in crops], np.float32),
        CLARITY: np.array([[measure_clarity(crop)] for crop in crops], np.float32),
    }


def load_crops(sources: Sequence[CropSource]) -> Iterator[Image.Image | str]:
    """Each source's crop in order, or the reason why there is none. Images are decoded a few ahead, in threads."""

    def crop_all(image: Image.Image | str, same_image: list[CropSource]) -> list[Image.Image | str]:
        if isinstance(image, str):
            return [image] * len(same_image)
        empty = f"{same_image[0].path} has a box that is empty or outside the image."
        return [crop_box(image, source.relative_xywh) or empty for source in same_image]

    by_image = ((path, list(same_image)) for path, same_image in groupby(sources, key=lambda source: source.path))
    for crops in map_images(crop_all, by_image):
        yield from crops


def encode_sources(
    sources: Sequence[CropSource],
    backbone: "Backbone | None" = None,
    regions: Sequence[str] = (),
    *,
    batch_size: int = 32,
    progress: Progress = True,
) -> Encoded:
    """The regions' embeddings and the pixel properties of each source. Without a backbone, only the latter."""
    cache = VectorCache()
    names = [*MEASURES, *regions]
    key_of = _key_maker(sources, backbone.crop_identity if backbone else "")
    found = {name: cache.get([key_of(row, name) for row in range(len(sources))]) for name in names}
    for region in regions:
        found[region] = _only_finite(found[region])
    missing = [row for row in range(len(sources)) if any(found[name][row] is None for name in names)]
    result = Encoded()

    def encode(batch: dict[int, Image.Image]) -> None:
        crops = list(batch.values())
        vectors = measure_crops(crops)
        wanted = [region for region in regions if any(found[region][row] is None for row in batch)]
        if backbone and wanted:
            vectors |= backbone.encode_crops(crops, wanted)
        cache.put({key_of(row, name): vectors[name][i] for name in vectors for i, row in enumerate(batch)})
        for name in vectors.keys() & found.keys():
            for row, vector in zip(batch, vectors[name], strict=True):
                found[name][row] = vector

    batch: dict[int, Image.Image] = {}
    step = "Encoding crops" if backbone else "Measuring crops"
    crops = track(load_crops([sources[row] for row in missing]), step, len(missing), progress)
    for row, crop in zip(missing, crops, strict=True):
        if isinstance(crop, str):
            result.failures[row] = crop
        else:
            batch[row] = crop
        if batch and (len(batch) == batch_size or row == missing[-1]):
            encode(batch)
            batch = {}
    result.rows = [row for row in range(len(sources)) if row not in result.failures]
    result.vectors = {name: np.array([found[name][row] for row in result.rows]) for name in names}
    return result


def _only_finite(cached: list[np.ndarray | None]) -> list[np.ndarray | None]:
    """A cache may hold embeddings that overflowed before they were checked. Those are computed again."""
    return [vector if vector is not None and np.isfinite(vector).all() else None for vector in cached]


def _key_maker(sources: Sequence[CropSource], model_identity: str) -> Callable[[int, str], bytes]:
    files: dict[str, object] = {}
    for path in {source.path for source in sources}:
        try:
            files[path] = file_identity(path)
        except OSError:
            files[path] = None  # never stored, so loading it reports the failure

    def key_of(row: int, name: str) -> bytes:
        path, box = sources[row]
        return make_key("" if name in MEASURES else model_identity, "padded square", name, files[path], box)

    return key_of


def encode_texts(texts: Sequence[str], backbone: "Backbone", *, progress: Progress = False) -> np.ndarray:
    cache = VectorCache()
    batch_size = 32
    keys = [make_key(backbone.identity, "text", text) for text in texts]
    vectors = _only_finite(cache.get(keys))
    missing = [index for index, vector in enumerate(vectors) if vector is None]
    starts = range(0, len(missing), batch_size)
    for start in track(starts, "Encoding prompts", len(starts), progress):
        batch = missing[start : start + batch_size]
        encoded = backbone.encode_texts([texts[index] for index in batch])
        cache.put({keys[index]: vector for index, vector in zip(batch, encoded, strict=True)})
        for index, vector in zip(batch, encoded, strict=True):
            vectors[index] = vector
    return np.array(vectors)
