"""The images that predictions are put on, and how well predictions agree with their ground truth."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import binomtest

from pearl_ops.matching.boxes import closest
from pearl_ops.readers.records import Box, ImageKey

MAX_COMPARED_IMAGES = 500
MAX_COMPARED_BOXES = 20
CLEAR_SHARE = 0.8
CLEAR_P_VALUE = 0.001

Candidates = dict[ImageKey, list[int]]
"""For each key that has some, the positions of the images that it could mean."""


class KnownImage(NamedTuple):
    path: str
    source_id: str | None = None
    split: str | None = None
    video: str | None = None
    frame: int | None = None
    size_wh: tuple[int, int] | None = None
    true_labels: Sequence[str] = ()
    true_boxes: Sequence[Sequence[float]] = ()
    """Relative x, y, w, h."""
    is_chosen: bool = True
    """Whether it is in the view that the user imports into."""


def beside_truth(boxes: Sequence[Box], image: KnownImage) -> tuple[np.ndarray, np.ndarray]:
    """The boxes and the true boxes, both relative. Pixels on an image of unknown size give boxes without an area."""
    truth = np.array(image.true_boxes, float).reshape(-1, 4)
    if not (boxes and (image.size_wh or boxes[0].is_relative)):
        return np.zeros((len(boxes), 4)), truth
    return np.array([box.relative_xywh(image.size_wh or (1, 1)) for box in boxes]), truth


def evenly_spaced(items: list, count: int = MAX_COMPARED_IMAGES) -> list:
    return items[:: len(items) // count + 1]


def fits_clearly_better(
    first: Candidates, second: Candidates, found: Mapping[ImageKey, list[Box]], images: Sequence[KnownImage]
) -> bool:
    """Whether the boxes lie on the truth better under the first pairing: on most images, and beyond chance."""
    disputed = [key for key in first if key in second and first[key] != second[key]]
    wins = 0
    losses = 0
    for key in evenly_spaced(disputed):
        by_score = sorted(found[key], key=lambda box: box.confidence or 0, reverse=True)
        boxes = by_score[:MAX_COMPARED_BOXES]
        first_fit = max(_fit(boxes, images[position]) for position in first[key])
        second_fit = max(_fit(boxes, images[position]) for position in second[key])
        wins += first_fit > second_fit
        losses += first_fit < second_fit
    if wins <= CLEAR_SHARE * (wins + losses):
        return False
    return bool(binomtest(wins, wins + losses, alternative="greater").pvalue < CLEAR_P_VALUE)


def _fit(boxes: Sequence[Box], image: KnownImage) -> float:
    """The sum of each box's best overlap."""
    _, overlaps = closest(*beside_truth(boxes, image))
    return float(overlaps.sum())
