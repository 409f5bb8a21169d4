"""One round of the search: the most significant slice, without needless conditions."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtr

from pearl_ops.slices.conditions import Column
from pearl_ops.slices.scan import Terms, rows_of, scan
from pearl_ops.slices.statistics import cluster_weights, log_binomial_tail

RETESTED = 300
NEEDED_CONDITION_P = 0.05


@dataclass
class Round:
    """The rows that no earlier slice has taken."""

    columns: Sequence[Column]
    errors: np.ndarray
    expected: np.ndarray
    groups: np.ndarray
    correlation: float

    def best(self, *, depth: int, min_size: int, level: float) -> tuple[Terms, float] | None:
        """The slice and its p times the number of slices of its depth, if that is at most ``level``."""
        found = scan(self.columns, self, depth=depth, min_size=min_size, level=level, keep=RETESTED)
        self.tested = found.tested
        best: tuple[float, Terms] | None = None
        for log_p, terms in found.passing:
            if best and log_p >= best[0]:
                break  # retesting only ever raises a p
            candidate = (self._log_p(terms), terms)
            best = min(best or candidate, candidate)
        if best is None or best[0] > np.log(level):
            return None
        terms = self._simplify(best[1], level)
        return terms, float(np.exp(self._log_p(terms)))

    def totals(self, cells: np.ndarray, length: int) -> np.ndarray:
        size, errors = (np.bincount(rows, minlength=length) for rows in (cells, cells[self._error_rows]))
        if self._flat_rate is not None:
            return np.stack([size, errors, size * self._flat_rate])
        return np.stack([size, errors, np.bincount(cells, self.expected, minlength=length)])

    def log_p(self, size: np.ndarray, errors: np.ndarray, against: np.ndarray) -> np.ndarray:
        return log_binomial_tail(errors, size, against / size)

    @cached_property
    def _error_rows(self) -> np.ndarray:
        return np.flatnonzero(self.errors)

    @cached_property
    def _flat_rate(self) -> float | None:
        return None if np.ptp(self.expected) else self.expected[0]

    def _log_p(self, terms: Terms) -> float:
        """The larger of the p over rows and the p over clusters, times the number of slices of this depth."""
        rows = rows_of(self.columns, terms)
        weights = np.stack([np.ones(rows.sum()), cluster_weights(self.groups[rows], self.correlation)])
        size = weights.sum(axis=1)
        log_p = log_binomial_tail(weights @ self.errors[rows], size, weights @ self.expected[rows] / size)
        return float(log_p.max() + np.log(self.tested[len(terms)]))

    def _simplify(self, terms: Terms, level: float) -> Terms:
        """Drop a condition unless the slice is worse than the rest of its parent. The parent must still pass."""
        if len(terms) == 1:
            return terms
        parents = [tuple(term for term in terms if term != dropped) for dropped in terms]
        for p, parent in sorted(((self._p_worse_than(terms, parent), parent) for parent in parents), reverse=True):
            if p > NEEDED_CONDITION_P and self._log_p(parent) <= np.log(level):
                return self._simplify(parent, level)
        return terms

    def _p_worse_than(self, terms: Terms, parent: Terms) -> float:
        """A one-sided score test of the slice against the rest of its parent, given the covariates.

        On raw rates, a condition that merely picks smaller people would look needed. The p is multiplied by the
        number of conditions that the search could have added to the parent, since it took the best of them.
        """
        rows = rows_of(self.columns, parent)
        inside, errors = rows_of(self.columns, terms)[rows], self.errors[rows]
        if inside.all() or errors.all():
            return np.inf
        weights, log_odds = (
            cluster_weights(self.groups[rows], self.correlation),
            logit(self.expected[rows].clip(1e-9, 1 - 1e-9)),
        )
        rates = expit(log_odds + brentq(lambda shift: weights @ (errors - expit(log_odds + shift)), -60, 60))
        outer, inner = np.bincount(inside, weights * rates * (1 - rates))
        z = (weights * (errors - rates))[inside].sum() / np.sqrt(inner * outer / (inner + outer))
        return float(ndtr(-z)) * sum(len(column.conditions) for column in self.columns)
