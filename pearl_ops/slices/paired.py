"""Two detectors on the same people: where did the second get worse, and where better?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import log_ndtr

from pearl_ops.slices.conditions import Column, Condition, encode_column
from pearl_ops.slices.inputs import as_errors, as_groups, as_table, take
from pearl_ops.slices.scan import Terms, rows_of
from pearl_ops.slices.selection import Round
from pearl_ops.slices.statistics import Z_95, cluster_weights, error_correlation, log_binomial_tail


@dataclass(frozen=True)
class Change:
    """How the miss rate of a slice, or with no terms of everyone, changed."""

    terms: tuple[Condition, ...]
    size: int
    missed_before: int
    newly_missed: int
    newly_found: int
    interval: tuple[float, float]
    """95% for ``difference``."""
    p_adjusted: float

    @property
    def conditions(self) -> dict[str, Any]:
        return {term.column: term.shown for term in self.terms}

    @property
    def rate_before(self) -> float:
        return self.missed_before / self.size

    @property
    def difference(self) -> float:
        return (self.newly_missed - self.newly_found) / self.size

    @property
    def rate_after(self) -> float:
        return self.rate_before + self.difference


@dataclass(frozen=True)
class Changes:
    overall: Change
    worse: list[Change]
    better: list[Change]


def find_changes(
    table: pd.DataFrame,
    before: Any,
    after: Any,
    groups: Any = None,
    *,
    depth: int = 3,
    min_size: int = 30,
    alpha: float = 0.05,
    max_slices: int = 10,
    cuts: Mapping[str, Sequence[float]] | None = None,
) -> Changes:
    """The slices whose miss rate changed, and by more than everyone else's. The arguments are as in ``find_slices``."""
    table, clusters = take("groups", groups, as_table(table, depth, min_size, alpha, max_slices))
    before, after, groups = as_errors(before, len(table)), as_errors(after, len(table)), as_groups(clusters)
    columns = [encode_column(name, values, min_size, (cuts or {}).get(name)) for name, values in table.items()]
    columns, families = [column for column in columns if column.conditions], 2 * depth
    found: dict[int, list[Change]] = {1: [], -1: []}
    for direction, changes in found.items():
        signs, left = direction * (after.astype(int) - before), np.ones(len(table), bool)
        while len(changes) < max_slices and left.sum() >= min_size:
            remaining: list[Column] = [column.subset(left) for column in columns]
            correlation = _correlation(signs[left], groups[left])
            current = _PairedRound(remaining, signs[left], np.empty(0), groups[left], correlation)
            if (best := current.best(depth=depth, min_size=min_size, level=alpha / families)) is None:
                break
            rows, terms = rows_of(columns, best[0]), tuple(columns[at].conditions[which] for at, which in best[0])
            changes.append(measure_change(before, after, groups, rows, terms, best[1] * families))
            left &= ~rows
    return Changes(measure_change(before, after, groups, np.ones(len(table), bool)), found[1], found[-1])


def measure_change(
    before: np.ndarray,
    after: np.ndarray,
    groups: np.ndarray,
    rows: np.ndarray,
    terms: tuple[Condition, ...] = (),
    p: float | None = None,
) -> Change:
    """With Agresti and Min's interval and, unless ``p`` is given, a two-sided sign test. Both allow for clusters."""
    signs = after.astype(int) - before
    correlation, signs, groups = _correlation(signs, groups), signs[rows], groups[rows]
    changed = signs != 0
    weights = cluster_weights(groups[changed], correlation)
    if p is None:
        most = max(weights @ (signs[changed] > 0), weights @ (signs[changed] < 0))
        p = min(2 * float(np.exp(log_binomial_tail(most, weights.sum(), np.array(0.5)))), 1) if changed.any() else 1.0
    # Where nothing changed, the correlation is unknown, and a cluster is worth one row.
    inflation = (1 / weights).mean() if changed.any() else np.bincount(groups)[groups].mean()
    size, up, down = (count / inflation for count in (len(signs), (signs > 0).sum(), (signs < 0).sum()))
    centre = (up - down) / (size + 2)
    half = Z_95 * np.sqrt(up + down + 1 - (size + 2) * centre**2) / (size + 2)
    interval = float(max(centre - half, -1)), float(min(centre + half, 1))
    return Change(
        terms, len(signs), int(before[rows].sum()), int((signs > 0).sum()), int((signs < 0).sum()), interval, p
    )


def _correlation(signs: np.ndarray, groups: np.ndarray) -> float:
    changed = signs != 0
    return error_correlation(signs[changed], groups[changed]) if changed.any() else 0.0


class _PairedRound(Round):
    """``errors`` is +1 where a person changed in the direction sought, −1 where against it, and else 0."""

    @cached_property
    def _changed_rows(self) -> tuple[np.ndarray, np.ndarray]:
        return np.flatnonzero(self.errors > 0), np.flatnonzero(self.errors < 0)

    def totals(self, cells: np.ndarray, length: int) -> np.ndarray:
        parts = cells, *(cells[rows] for rows in self._changed_rows)
        return np.stack([np.bincount(part, minlength=length) for part in parts])

    def log_p(self, size: np.ndarray, errors: np.ndarray, against: np.ndarray) -> np.ndarray:
        """The larger of two: that the slice changed at all, and that it changed more than the rest."""
        up, down = map(len, self._changed_rows)
        rest = np.maximum(len(self.errors) - size, 1)
        inside = (errors - against) / size
        outside = (up - errors - down + against) / rest
        variance = ((errors + against) / size - inside**2) / size + (up + down - errors - against + 1) / rest**2
        sign_test = log_binomial_tail(errors, errors + against, np.array(0.5))
        return np.maximum(sign_test, log_ndtr((outside - inside) / np.sqrt(variance)))

    def _log_p(self, terms: Terms) -> float:
        rows = rows_of(self.columns, terms)
        signs, weights = self._changes(rows)
        if not (signs > 0).any():
            return np.inf
        by_rows = self.log_p(rows.sum(), (signs > 0).sum(), (signs < 0).sum())
        by_clusters = log_binomial_tail(weights @ (signs > 0), weights.sum(), np.array(0.5))
        return float(max(by_rows, by_clusters, self._log_p_above(rows, ~rows)) + np.log(self.tested[len(terms)]))

    def _p_worse_than(self, terms: Terms, parent: Terms) -> float:
        rows = rows_of(self.columns, terms)
        log_p = self._log_p_above(rows, rows_of(self.columns, parent) & ~rows)
        return float(np.exp(log_p)) * sum(len(column.conditions) for column in self.columns)

    def _log_p_above(self, rows: np.ndarray, others: np.ndarray) -> float:
        if not others.any():
            return 0.0
        means, variance = [], 0.0
        for part in (rows, others):
            signs, weights = self._changes(part)
            means.append(signs.sum() / part.sum())
            variance += ((1 / weights).sum() + 1 - part.sum() * means[-1] ** 2) / part.sum() ** 2
        return float(log_ndtr((means[1] - means[0]) / np.sqrt(variance)))

    def _changes(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rows = rows & (self.errors != 0)
        return self.errors[rows], cluster_weights(self.groups[rows], self.correlation)
