"""The test of a change: more people lost than won in a slice, and more so than among the rest."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.special import log_ndtr

from pearl_ops.slices.clusters import Clusters
from pearl_ops.slices.contrasts import ClusterTest
from pearl_ops.slices.selection import Round
from pearl_ops.slices.statistics import log_binomial_tail


def fit_changes(signs: np.ndarray, clusters: Clusters) -> ClusterTest:
    return ClusterTest.fit(signs, clusters, partial(_means, signs), _variances_by_side)


def _means(signs: np.ndarray, weights: np.ndarray, strata: np.ndarray) -> np.ndarray:
    return (np.bincount(strata, weights * signs) / np.bincount(strata, weights))[strata]


def _variances_by_side(_expected: np.ndarray, residuals: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """Two equally good detectors disagree most on hard people, so a slice has a variance of its own."""
    sides = inside.astype(int)
    return (np.bincount(sides, residuals**2) / np.bincount(sides).clip(min=1))[sides]


@dataclass
class ChangeRound(Round):
    signs: np.ndarray
    """+1 where a person changed in the direction sought, −1 where against it, and else 0."""

    def totals(self, cells: np.ndarray, length: int) -> np.ndarray:
        parts = cells, *(cells[rows] for rows in self._changed_rows)
        return np.stack([np.bincount(part, minlength=length) for part in parts])

    def log_p(self, size: np.ndarray, errors: np.ndarray, against: np.ndarray) -> np.ndarray:
        """The larger of two: that the slice changed at all, and that it changed more than the rest."""
        up, down = map(len, self._changed_rows)
        above_rest = _log_p_above((size, errors, against), (len(self.signs), up, down))
        return np.maximum(_log_mid_p(errors, against), above_rest)

    def log_p_above(self, rows: np.ndarray, parent: np.ndarray) -> float:
        inside, whole = (tuple(self.totals(part.astype(int), 2)[:, 1]) for part in (rows, parent))
        return float(_log_p_above(inside, whole))

    def log_p_by_clusters(self, rows: np.ndarray) -> float:
        return max(self.by_clusters.log_p(rows), self._log_p_of_clusters_changing(rows))

    def log_p_of_any_change(self, rows: np.ndarray) -> float:
        """That the rows changed in the direction sought, whatever the rest did."""
        _, up, down = self.totals(rows.astype(int), 2)[:, 1]
        return max(float(_log_mid_p(up, down)), self._log_p_of_clusters_changing(rows)) if up > down else 0.0

    def _log_p_of_clusters_changing(self, rows: np.ndarray) -> float:
        worst = -np.inf
        for own in self.by_clusters.contrasts:
            # Within videos, where there are several: whether it is their doing is for the contrast to say.
            contrast = own[-1]
            weights = contrast.variation.weights * rows
            worst = max(worst, contrast.variation.log_p(weights @ self.signs, weights * contrast.spreads(rows)))
        return worst

    @cached_property
    def _changed_rows(self) -> tuple[np.ndarray, np.ndarray]:
        return np.flatnonzero(self.signs > 0), np.flatnonzero(self.signs < 0)


def _log_mid_p(up: np.ndarray, down: np.ndarray) -> np.ndarray:
    """A sign test that counts half of the observed outcome. With few changes, the exact test wastes half its level."""
    half = np.array(0.5)
    beyond = np.where(down > 0, log_binomial_tail(up + 1, up + down, half), -np.inf)
    return np.logaddexp(log_binomial_tail(up, up + down, half), beyond) - np.log(2)


def _log_p_above(inside: tuple, whole: tuple) -> np.ndarray:
    """That the mean sign inside exceeds that of the rest. Each argument holds the counts of rows, ups and downs."""
    size, up, down = inside
    rest, rest_up, rest_down = (total - part for total, part in zip(whole, inside, strict=True))
    rest = np.maximum(rest, 1)
    mean = (up - down) / size
    rest_mean = (rest_up - rest_down) / rest
    variance = ((up + down) / size - mean**2) / size + (rest_up + rest_down + 1) / rest**2
    return log_ndtr((rest_mean - mean) / np.sqrt(variance))
