"""Find objects without a detector: linear maps of an image-text model's patch tokens, fitted on labelled images.

The boxes are rough. They serve to choose images, and as a start for labelling.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, Ridge

from pearl_ops.core.images import map_images
from pearl_ops.core.progress import Progress, track
from pearl_ops.matching.boxes import overlaps
from pearl_ops.vision.cache import VectorCache, file_identity, make_key
from pearl_ops.vision.crops import WHOLE_IMAGE, crop_box
from pearl_ops.vision.interface import Backbone

METHOD = "token locator 1"
TRAINING_TILES = 120
LEAST_TOKENS = 10
"""On objects, and off them, to fit anything."""
OBJECTS_A_TILE = 9
"""An image is also cut into tiles where it is more than this many objects high."""
MOST_TILES_A_SIDE = 3
CORE = 0.35
"""A token is on an object if its centre is within this share of the box's size from the box's centre."""
LEAST_SCORE = 0.2
SAME_IOU = 0.25


class Tokens(NamedTuple):
    features: np.ndarray
    centres: np.ndarray
    """(tokens, 2), relative to the whole image."""
    steps: np.ndarray
    """The width and height of each, in the same units."""
    tiles: int


@dataclass(frozen=True)
class Locator:
    backbone: Backbone
    object_height_px: float
    weights: np.ndarray
    """(width + 1, 5): from a token to its logit, its box's offset in x and y, and the logarithms of its size."""

    @classmethod
    def fit(
        cls, backbone: Backbone, labelled: Mapping[str, np.ndarray], object_height_px: float, progress: Progress
    ) -> "Locator | None":
        """On the first images, by path, with their relative boxes. ``None`` where they show too little."""
        examples = [(file_identity(path), boxes.tolist()) for path, boxes in labelled.items()]
        key = make_key(METHOD, backbone.crop_identity, object_height_px, examples)
        cache = VectorCache()
        (weights,) = cache.get([key])
        if weights is None:
            weights = _fit(backbone, labelled, object_height_px, progress)
            cache.put({key: weights})
        return cls(backbone, object_height_px, weights.reshape(-1, 5)) if weights.size else None

    def locate(self, paths: Sequence[str], progress: Progress) -> dict[str, np.ndarray]:
        """Rows of relative x, y, w, h and a score, for each image that can be read. They are cached."""
        identity = make_key(METHOD, self.backbone.crop_identity, self.object_height_px, self.weights.tobytes())
        keys = {}
        for path in paths:
            with suppress(OSError):
                keys[path] = make_key(identity, file_identity(path))
        cache = VectorCache()
        found = dict(zip(keys, cache.get(list(keys.values())), strict=True))
        missing = [path for path, boxes in found.items() if boxes is None]
        for path, image in track(_readable(missing), "Looking for objects", len(missing), progress):
            found[path] = boxes = self._boxes(tokens_of(self.backbone, image, self.object_height_px))
            cache.put({keys[path]: boxes})
        return {path: boxes.reshape(-1, 5) for path, boxes in found.items() if boxes is not None}

    def _boxes(self, tokens: Tokens) -> np.ndarray:
        """Every token proposes a box. The surest takes those that agree with it, and they are averaged."""
        outputs = tokens.features @ self.weights[:-1] + self.weights[-1]
        scores = expit(outputs[:, 0])
        sizes = np.exp(outputs[:, 3:].clip(-5, 5)) * tokens.steps
        centres = tokens.centres + outputs[:, 1:3] * np.maximum(sizes, tokens.steps)
        corners = np.hstack([centres - sizes / 2, centres + sizes / 2]).clip(0, 1)
        boxes = np.hstack([corners[:, :2], corners[:, 2:] - corners[:, :2]])

        found = []
        is_free = (scores > LEAST_SCORE) & (boxes[:, 2:] > 0).all(axis=1)
        while is_free.any():
            best = np.where(is_free, scores, 0).argmax()
            is_inside = (np.abs(centres - centres[best]) < CORE * sizes[best]).all(axis=1)
            agrees = is_free & (is_inside | (overlaps(boxes[[best]], boxes)[0] > SAME_IOU))
            found.append([*np.average(boxes[agrees], axis=0, weights=scores[agrees]), scores[best]])
            is_free &= ~agrees
        return np.array(found, np.float32)


@torch.inference_mode()
def tokens_of(backbone: Backbone, image: Image.Image, object_height_px: float) -> Tokens:
    """Of the whole image and, where its objects are small, of its tiles. Each is stretched to the model's square."""
    tiles = [WHOLE_IMAGE]
    count = min(round(image.height / (OBJECTS_A_TILE * object_height_px)), MOST_TILES_A_SIDE)
    if count > 1:
        tiles += [(x / count, y / count, 1 / count, 1 / count) for y, x in product(range(count), repeat=2)]
    squares = [(crop_box(image, tile) or image).resize((backbone.input_side,) * 2) for tile in tiles]
    features = backbone.patch_tokens(squares).float().cpu().numpy()

    side = round(features.shape[1] ** 0.5)
    ticks = (np.arange(side) + 0.5) / side
    grid = np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)
    corners, sizes = np.hsplit(np.repeat(tiles, len(grid), axis=0), 2)
    return Tokens(np.concatenate(features), corners + np.tile(grid, (len(tiles), 1)) * sizes, sizes / side, len(tiles))


def _fit(
    backbone: Backbone, labelled: Mapping[str, np.ndarray], object_height_px: float, progress: Progress
) -> np.ndarray:
    parts = []
    tiles = 0
    for path, image in track(_readable(list(labelled)), "Learning to find objects", len(labelled), progress):
        tokens = tokens_of(backbone, image, object_height_px)
        parts.append((tokens.features, *_targets(tokens, labelled[path])))
        tiles += tokens.tiles
        if tiles >= TRAINING_TILES:
            break
    if not parts:
        return np.empty(0, np.float32)
    features, is_on, shapes = map(np.concatenate, zip(*parts, strict=True))
    if min(is_on.sum(), (~is_on).sum()) < LEAST_TOKENS:
        return np.empty(0, np.float32)

    mean = features.mean(axis=0)
    spread = features.std(axis=0) + 1e-6
    features = (features - mean) / spread
    presence = LogisticRegression(C=0.003, max_iter=300).fit(features, is_on)
    # A large object has many tokens, and would otherwise decide the fit.
    share = 1 / np.sqrt(np.exp(shapes[is_on, 2:].sum(axis=1)) + 1)
    shape = Ridge(alpha=300).fit(features[is_on], shapes[is_on], share / share.mean())

    slopes = np.vstack([presence.coef_, shape.coef_]).T / spread[:, None]
    intercepts = np.concatenate([presence.intercept_, shape.intercept_]) - mean @ slopes
    return np.vstack([slopes, intercepts]).astype(np.float32)


def _targets(tokens: Tokens, boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which tokens are on an object, and the offset and size of the nearest one, as ``Locator.weights`` gives them."""
    sizes = np.maximum(boxes[:, 2:], 1e-4)
    offsets = boxes[:, :2] + sizes / 2 - tokens.centres[:, None]  # tokens × boxes × 2
    reach = np.maximum(CORE * sizes, tokens.steps[:, None] / 2)
    distances = (np.abs(offsets) / reach).max(axis=2)
    nearest = distances.argmin(axis=1)
    offset = offsets[np.arange(len(nearest)), nearest] / np.maximum(sizes[nearest], tokens.steps)
    return distances.min(axis=1) <= 1, np.hstack([offset, np.log(sizes[nearest] / tokens.steps)])


def _readable(paths: Sequence[str]) -> Iterator[tuple[str, Image.Image]]:
    for path, image in map_images(lambda image, path: (path, image), ((path, path) for path in paths)):
        if not isinstance(image, str):
            yield path, image
