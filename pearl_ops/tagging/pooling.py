"""Pool the probabilities of several views of one object."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from pearl_ops.ontology.model import Dimension
from pearl_ops.tagging.decisions import Conditions, is_unobservable

NO_POOL = -1
LEAST_PROBABILITY = 1e-9
"""So that no one view can rule a value out."""


class Pools(NamedTuple):
    """Which views speak for which boxes. Pools are numbered from 0, and each has a view."""

    of_box: np.ndarray
    of_view: np.ndarray
    """``NO_POOL`` for a view that serves only the other kind of dimension."""


@dataclass(frozen=True)
class Views:
    rows: np.ndarray
    """The boxes to encode, in the order in which their frames decode."""
    steady: Pools
    changing: Pools
    """For the dimensions that change along a track."""

    @classmethod
    def each_alone(cls, rows: np.ndarray) -> "Views":
        pools = Pools(np.arange(len(rows)), rows)
        return cls(rows, pools, pools)


def pool_views(
    dimension: Dimension, probabilities: np.ndarray, conditions: Conditions, pool_of_view: np.ndarray
) -> tuple[np.ndarray, Conditions]:
    """(pools, values) probabilities from (views, values), and the conditions of a view that speaks for each pool.

    It is the geometric mean, of the odds in a multi-label dimension. That commutes with a calibration's temperature
    and bias. Views that are too small, dark or hidden for the dimension count only where there is no other. A view
    that could not be cropped is NaN, and so is a pool of nothing else.
    """
    views = np.flatnonzero(pool_of_view != NO_POOL)
    pools = pool_of_view[views]
    count = pools.max() + 1

    # Only the views of a pool's highest grade count.
    is_read = ~np.isnan(probabilities[views, 0])
    grades = is_read.astype(int) + (is_read & ~is_unobservable(dimension, conditions)[views])
    highest = np.zeros(count, int)
    np.maximum.at(highest, pools, grades)
    views = views[grades == highest[pools]]
    pools = pool_of_view[views]

    _, firsts, sizes = np.unique(pools, return_index=True, return_counts=True)
    speakers = views[firsts]
    pooled = probabilities[speakers]
    if (has_several := sizes > 1).any():
        clipped = probabilities[views].clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
        logs = np.log(clipped / (1 - clipped) if dimension.multi_label else clipped)
        sums = np.zeros(pooled.shape)
        np.add.at(sums, pools, logs)
        means = sums[has_several] / sizes[has_several, None]
        pooled[has_several] = expit(means) if dimension.multi_label else softmax(means, axis=1)
    return pooled, conditions.of_rows(speakers)
