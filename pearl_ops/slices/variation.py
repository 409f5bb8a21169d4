"""How much of the errors' variation lies between rows, between tracks and between videos."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr

from pearl_ops.slices.statistics import log_poisson_tail

LEAST_SKEW = 0.01
TINY = 1e-9
ALLOWANCE = 1.25
"""On the clusters' variance. It is only estimated, and nested runs miss how alike the rows across their borders are."""


@dataclass(frozen=True)
class Level:
    """The chance effect that each unit of one level adds to all of its rows."""

    parent: np.ndarray
    variance: float
    skew: float


@dataclass(frozen=True)
class Variation:
    levels: list[Level]
    """From the rows outwards."""
    weights: np.ndarray
    """How many independent rows each row is worth. A person seen in 300 like frames is worth about one in all."""

    @classmethod
    def fit(cls, residuals: np.ndarray, parents: Sequence[np.ndarray]) -> "Variation":
        """Work outwards, as a meta-analysis does: what noise leaves unexplained in a level's means is its variance.

        No slice's effect is taken out first. A slice is thus set against all ways to draw as many clusters, and a
        few clusters can never look surer than their number allows.
        """
        total = max(float(np.mean(residuals**2)), TINY)
        means = residuals.astype(float)
        noise = np.zeros(len(means))
        levels: list[Level] = []
        shares = []
        for parent in parents:
            variance = _excess_variance(means, noise, parent, np.ones(len(means)))
            variance = _excess_variance(means, noise, parent, 1 / (noise + variance + TINY * total))
            precision = 1 / (noise + variance + TINY * total)
            allowance = ALLOWANCE if levels else 1
            levels.append(Level(parent, allowance * variance, _skew(means, precision)))

            noise = 1 / np.bincount(parent, precision)
            shares.append(precision * noise[parent])
            means = np.bincount(parent, shares[-1] * means)

        # Hand each outermost cluster's worth back down to its rows.
        weights = total / noise
        for level, share in zip(reversed(levels), reversed(shares), strict=True):
            weights = weights[level.parent] * share
        return cls(levels, weights / max(weights.max(), 1))

    def moments(self, loads: np.ndarray) -> tuple[float, float]:
        """The variance and third moment of Σ load · residual: Σ σ² C² and Σ skew σ³ C³, with C a unit's summed load."""
        variance = third = 0.0
        for level in self.levels:
            squares = loads * loads
            variance += level.variance * squares.sum()
            third += level.skew * level.variance**1.5 * (squares @ loads)
            loads = np.bincount(level.parent, loads)
        return variance, third

    def log_p(self, observed: float, loads: np.ndarray) -> float:
        """log P(Σ load · residual ≥ observed).

        A few hopeless tracks among many easy ones give the sum a long tail, which a normal curve would miss. A
        Poisson count of the same skew follows it.
        """
        variance, third = self.moments(loads)
        if variance <= 0 or observed <= 0:
            return 0.0
        z = observed / np.sqrt(variance)
        skew = third / variance**1.5
        if skew < LEAST_SKEW:
            return float(log_ndtr(-z))
        mean = 1 / skew**2
        return log_poisson_tail(mean + z / skew, mean)


def _excess_variance(means: np.ndarray, noise: np.ndarray, parent: np.ndarray, weights: np.ndarray) -> float:
    """The variance of ``means`` within their parents, less their ``noise`` (DerSimonian and Kacker, 2007)."""
    totals = np.bincount(parent, weights)
    if len(totals) == len(means):
        return 0.0  # nobody has a sibling, so the next level takes this variance as its own
    deviations = means - (np.bincount(parent, weights * means) / totals)[parent]
    freedom = weights * (1 - weights / totals[parent])
    within = (weights @ deviations**2 - freedom @ noise) / freedom.sum()
    if len(totals) > len(means) / 2:
        # Where siblings are rare, a few unlike ones must not stand for more than all the variation there is.
        within = min(within, float(np.var(means, ddof=1)))
    return max(float(within), 0.0)


def _skew(values: np.ndarray, weights: np.ndarray) -> float:
    deviations = values - np.average(values, weights=weights)
    variance = np.average(deviations**2, weights=weights)
    return float(np.average(deviations**3, weights=weights) / variance**1.5) if variance > TINY**2 else 0.0
