"""95% intervals for the mean of rows that come in clusters. Raising a row's value never lowers either end."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import stdtrit

from pearl_ops.slices.clusters import Chain, Clusters
from pearl_ops.slices.statistics import Z_95, wilson_interval

UNSEEN_WEIGHT = 0.5
"""Of a cluster at the ceiling that the data might just as well have held. It gives exact intervals' coverage."""
PERIODS = 12
HALVINGS = 20


@dataclass(frozen=True)
class Members:
    """The rows that a mean is taken over."""

    clusters: Clusters
    weights: np.ndarray
    """How many rows each stands for."""
    is_unsure: np.ndarray
    """Those that may or may not belong. Each counts only where that widens the interval."""

    @property
    def are_plain(self) -> bool:
        return self.clusters.are_single_rows and not self.is_unsure.any() and bool((self.weights == 1).all())


def rate_interval(errors: np.ndarray, rows: Clusters | Members) -> tuple[float, float]:
    members = _as_members(rows)
    if members.are_plain:
        return wilson_interval(float(errors.mean()), len(errors))
    return mean_interval(errors, members, (0, 1))


def mean_interval(values: np.ndarray, rows: Clusters | Members, limits: tuple[float, float]) -> tuple[float, float]:
    """``limits`` are the least and the most that an unseen row is taken to hold, unless ``values`` go beyond them."""
    members = _as_members(rows)
    floor, ceiling = limits
    values = values.astype(float)
    return 0.0 - _upper_end(-values, members, 0.0 - floor), _upper_end(values, members, ceiling)


def _as_members(rows: Clusters | Members) -> Members:
    if isinstance(rows, Members):
        return rows
    return Members(rows, np.ones(len(rows.times)), np.zeros(len(rows.times), bool))


def _upper_end(values: np.ndarray, members: Members, ceiling: float) -> float:
    """The least mean that every level of clusters rules out."""
    ceiling = max(ceiling, float(values.max()))
    tests = []
    for chain in members.clusters.chains:
        tests.append(_test_of_tracks(values, members, chain[-1], ceiling))
        if len(chain) > 1:
            tests.append(_test_of_videos(values, members, chain, ceiling))

    # A grid that does not depend on the values keeps the order of two results exact.
    reach = 2.0 ** np.ceil(np.log2(max(abs(ceiling), np.abs(values).max(), 1)))
    low = -reach
    high = reach
    while high - low > 2.0**-HALVINGS:
        middle = (low + high) / 2
        if middle >= ceiling or all(rules_out(middle) for rules_out in tests):
            high = middle
        else:
            low = middle
    return float(min(high, ceiling))


def _excess(values: np.ndarray, members: Members, level: np.ndarray) -> Callable[[float], np.ndarray]:
    """From a supposed mean, each cluster's Σ weight · (value − mean)."""
    unsure = np.flatnonzero(members.is_unsure)
    sure_weights = members.weights * ~members.is_unsure
    totals = np.bincount(level, sure_weights * values)
    sizes = np.bincount(level, sure_weights)

    def excess(mean: float) -> np.ndarray:
        above = members.weights[unsure] * (values[unsure] - mean).clip(min=0)
        return totals - mean * sizes + np.bincount(level[unsure], above, len(sizes))

    return excess


def _test_of_tracks(values: np.ndarray, members: Members, level: np.ndarray, ceiling: float) -> Callable[[float], bool]:
    """Empirical likelihood (Owen, 2001), with one unseen cluster of the usual size at the ceiling.

    It assumes nothing of the rows within a cluster, so three people who were always found count as three.
    """
    excess_at = _excess(values, members, level)
    sizes = np.bincount(level, members.weights)
    usual_size = sizes @ sizes / sizes.sum()
    counts = np.append(np.ones(len(sizes)), UNSEEN_WEIGHT)

    def rules_out(mean: float) -> bool:
        excess = np.append(excess_at(mean), usual_size * (ceiling - mean))
        if counts @ excess >= 0:
            return False
        excess /= excess.max()
        stake = brentq(lambda stake: counts @ (excess / (1 - stake * excess)), 0, 1 - 1e-12, xtol=1e-14)
        return bool(2 * counts @ np.log1p(-stake * excess) > Z_95**2)

    return rules_out


def _test_of_videos(values: np.ndarray, members: Members, chain: Chain, ceiling: float) -> Callable[[float], bool]:
    """A t interval over the videos, from their spread above the mean alone. A lone video is cut into periods.

    With the whole spread, one more miss in the easiest video would narrow the interval. A few videos say little of
    the spread, so their values are also stretched: see ``stretch_for``.
    """
    has_many = members.clusters.has_many_videos
    level = chain[0] if has_many else _periods(members.clusters.times)
    sizes = np.bincount(level, members.weights)
    shares = sizes / sizes.sum()
    count = max(1 / (shares @ shares), 2)
    stretch = stretch_for(count) if has_many else 1.0
    # A few videos more often lack the rare bad one than hold too many, so what speaks for a lower mean shrinks less.
    excess_at = _excess(np.where(values > 0, values * stretch, values / np.sqrt(stretch)), members, level)
    # Past 1, the sum below would fall as some video got worse.
    reach = min(np.sqrt(2 / (count - 1)) * stdtrit(count - 1, 0.975), 1)

    def rules_out(mean: float) -> bool:
        if ceiling == 1 and mean > 0:
            mean /= 1 - mean + mean / stretch  # a rate cannot pass 1, so it is the odds that are stretched
        excess = excess_at(mean) / sizes
        centre = shares @ excess
        return bool(centre + reach * np.sqrt(shares @ (excess - centre).clip(min=0) ** 2) < 0)

    return rules_out


def stretch_for(videos: float) -> float:
    """How much worse all videos may be than so few. It covers videos whose rates vary by as much as their mean."""
    return 1 + 7 / (videos - 1) ** 1.5


def _periods(times: np.ndarray) -> np.ndarray:
    places = np.argsort(np.argsort(times, kind="stable"))
    return places * min(PERIODS, len(times)) // len(times)
