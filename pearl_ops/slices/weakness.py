"""The test of a weakness: more errors in a slice than the covariates lead one to expect."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, log_ndtr, logit

from pearl_ops.slices.baseline import expected_rates, expected_within
from pearl_ops.slices.clusters import Clusters
from pearl_ops.slices.contrasts import ClusterTest
from pearl_ops.slices.selection import Round
from pearl_ops.slices.statistics import log_binomial_tail


def fit_expected(
    design: np.ndarray, errors: np.ndarray, clusters: Clusters, rows: np.ndarray
) -> tuple[np.ndarray, ClusterTest]:
    """Everyone's expected rate, as learnt from ``rows``, and the test over those rows' clusters."""
    baseline = partial(expected_within, design[rows], errors[rows])
    by_clusters = ClusterTest.fit(errors[rows], clusters.subset(rows), baseline, _binomial_variances)
    return expected_rates(design, errors, rows.astype(float)), by_clusters


def _binomial_variances(expected: np.ndarray, _residuals: np.ndarray, _inside: np.ndarray) -> np.ndarray:
    return expected * (1 - expected)


@dataclass
class WeaknessRound(Round):
    errors: np.ndarray
    expected: np.ndarray

    def totals(self, cells: np.ndarray, length: int) -> np.ndarray:
        size, errors = (np.bincount(rows, minlength=length) for rows in (cells, cells[self._error_rows]))
        if self._flat_rate is not None:
            return np.stack([size, errors, size * self._flat_rate])
        return np.stack([size, errors, np.bincount(cells, self.expected, minlength=length)])

    def log_p(self, size: np.ndarray, errors: np.ndarray, against: np.ndarray) -> np.ndarray:
        return log_binomial_tail(errors, size, against / size)

    def log_p_above(self, rows: np.ndarray, parent: np.ndarray) -> float:
        """A score test, given the covariates. On raw rates, a condition that picks smaller people would look needed."""
        inside = rows[parent]
        errors = self.errors[parent]
        if errors.all():
            return np.inf
        log_odds = logit(self.expected[parent].clip(1e-9, 1 - 1e-9))
        rates = expit(log_odds + brentq(lambda shift: (errors - expit(log_odds + shift)).sum(), -60, 60))
        outer, inner = np.bincount(inside, rates * (1 - rates))
        z = (errors - rates)[inside].sum() / np.sqrt(inner * outer / (inner + outer))
        return float(log_ndtr(-z))

    @cached_property
    def _error_rows(self) -> np.ndarray:
        return np.flatnonzero(self.errors)

    @cached_property
    def _flat_rate(self) -> float | None:
        return None if np.ptp(self.expected) else self.expected[0]
