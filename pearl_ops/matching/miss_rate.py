"""Miss rate against false positives per image (FPPI), by the Caltech and CityPersons protocol."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.matching.boxes import match

REFERENCE_FPPI = np.logspace(-2, 0, 9)
HEIGHT_MARGIN = 1.25
MAX_PREDICTIONS = 1000


class EmptySubsetError(PearlOpsError):
    """Nobody is within a subset's bounds."""


class Subset(NamedTuple):
    """The people that count. Both bounds are inclusive; everyone else becomes an ignore region.

    Args:
        height_px: The least and the greatest height of a labelled box, in pixels.
        visibility: The least and the greatest share of a person that is visible, where 1 is all.
    """

    height_px: tuple[float, float] = (0, math.inf)
    visibility: tuple[float, float] = (0, math.inf)

    def __str__(self) -> str:
        def bounds(low: float, high: float) -> str:
            return f"≥ {low:g}" if high == math.inf else f"{low:g}–{high:g}"

        return f"height {bounds(*self.height_px)} px, visibility {bounds(*self.visibility)}"


SUBSETS = {
    "reasonable": Subset((50, math.inf), (0.65, math.inf)),
    "small": Subset((50, 75), (0.65, math.inf)),
    "heavy": Subset((50, math.inf), (0.2, 0.65)),
    "all": Subset((20, math.inf), (0.2, math.inf)),
}


class ImageBoxes(NamedTuple):
    """One image's boxes, in pixels."""

    people: np.ndarray
    visibility: np.ndarray
    ignored: np.ndarray
    predictions: np.ndarray
    scores: np.ndarray


@dataclass(frozen=True)
class MissRateCurve:
    """A point for each prediction, from the most confident down."""

    subset: Subset
    people: int
    images: int
    confidence: np.ndarray
    fppi: np.ndarray
    miss_rate: np.ndarray
    noun: str = "people"

    def at(self, fppi: np.ndarray) -> np.ndarray:
        """The miss rate at the last point within each FPPI, or 1 where there is none.

        The official script takes the final recall there, which flatters small sets.
        """
        return np.r_[1.0, self.miss_rate][np.searchsorted(self.fppi, np.asarray(fppi) + 1e-12, side="right")]

    @property
    def log_average(self) -> float:
        """MR⁻²: the geometric mean of the miss rate at nine FPPI values from 0.01 to 1."""
        return float(self.at(REFERENCE_FPPI).prod() ** (1 / len(REFERENCE_FPPI)))

    def __str__(self) -> str:
        return f"{self.log_average:.2%} ({self.subset}; {self.people:,} {self.noun} in {self.images:,} images)"


def compute_curve(images: Iterable[ImageBoxes], subset: Subset, iou: float) -> MissRateCurve:
    (shortest, tallest), (least, most) = subset
    people = 0
    points = []
    for image in images:
        heights = image.people[:, 3]
        counts = (shortest <= heights) & (heights <= tallest) & (least <= image.visibility) & (image.visibility <= most)
        best = np.argsort(-image.scores, kind="stable")[:MAX_PREDICTIONS]
        heights = image.predictions[best, 3]
        best = best[(shortest / HEIGHT_MARGIN <= heights) & (heights < tallest * HEIGHT_MARGIN)]
        ignored = np.concatenate([image.ignored, image.people[~counts]])
        matches = match(image.people[counts], ignored, image.predictions[best], image.scores[best], iou)
        points.append(np.c_[image.scores[best], matches.is_hit][matches.is_hit | matches.is_false_positive])
        people += int(counts.sum())
    if not people:
        raise EmptySubsetError(f"No person has {subset}; choose another subset.")
    scores, is_hit = np.concatenate(points).T
    order = np.argsort(-scores, kind="stable")
    hits = is_hit[order].cumsum()
    false_positives = (1 - is_hit[order]).cumsum()
    return MissRateCurve(subset, people, len(points), scores[order], false_positives / len(points), 1 - hits / people)
