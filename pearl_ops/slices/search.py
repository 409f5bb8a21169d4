"""Find the slices of a table with more errors than chance, clusters and covariates explain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pearl_ops.slices.baseline import design_matrix, expected_rates
from pearl_ops.slices.conditions import Column, encode_column
from pearl_ops.slices.inputs import as_errors, as_groups, as_table, take
from pearl_ops.slices.results import Findings, Slice
from pearl_ops.slices.scan import rows_of
from pearl_ops.slices.selection import Round
from pearl_ops.slices.statistics import cluster_correlation, cluster_weights, error_correlation, rate_interval


def find_slices(
    table: pd.DataFrame,
    errors: Any,
    groups: Any = None,
    adjust_for: Any = None,
    *,
    depth: int = 3,
    min_size: int = 30,
    alpha: float = 0.05,
    max_slices: int = 10,
    cuts: Mapping[str, Sequence[float]] | None = None,
) -> Findings:
    """Search every slice of up to ``depth`` conditions. Without a real weakness, at most ``alpha`` of runs report one.

    Args:
        table: a row for each person and a column for each attribute. Missing values meet no condition.
        errors: true or 1 for each row that was missed.
        groups: each row's track or image, or the name of a column that holds it.
        adjust_for: covariates such as height: an array, a DataFrame, or names of columns.
        cuts: thresholds for numeric columns, in place of their quantiles.
    """
    table = as_table(table, depth, min_size, alpha, max_slices)
    table, covariates = take("adjust_for", adjust_for, table)
    table, clusters = take("groups", groups, table)
    search = _Search(as_errors(errors, len(table)), as_groups(clusters), min_size)

    def encode(frame: pd.DataFrame) -> list[Column]:
        return [encode_column(name, values, min_size, (cuts or {}).get(name)) for name, values in frame.items()]

    # Each depth is a family of tests, and the covariates' own effects are one more. The families share alpha.
    families = depth + (covariates.shape[1] > 0)
    covariate_slices = []
    for position, column in enumerate(encode(covariates)):
        earlier = design_matrix(covariates.iloc[:, :position])
        covariate_slices += search.run([column], earlier, 1, alpha, families * covariates.shape[1], 1)
    search.by_depth = {}
    slices = search.run(encode(table), design_matrix(covariates), depth, alpha, families, max_slices)
    return Findings(
        slices,
        covariate_slices,
        size=len(table),
        misses=int(search.errors.sum()),
        interval=rate_interval(search.errors, search.groups, search.plain_correlation),
        slices_tested=search.tested,
        clusters=int(search.groups.max()) + 1,
        cluster_correlation=search.plain_correlation,
        effective_size=float(cluster_weights(search.groups, search.plain_correlation).sum()),
        levels={terms: alpha / families / count for terms, count in search.by_depth.items() if count},
    )


@dataclass
class _Search:
    errors: np.ndarray
    groups: np.ndarray
    min_size: int
    tested: int = 0
    by_depth: Mapping[int, int] = field(default_factory=dict)

    @cached_property
    def plain_correlation(self) -> float:
        return error_correlation(self.errors, self.groups)

    def run(
        self, columns: list[Column], design: np.ndarray, depth: int, alpha: float, families: int, limit: int
    ) -> list[Slice]:
        """Take the best slice, remove its rows, refit and scan again. That keeps near-duplicates out."""
        columns = [column for column in columns if column.conditions]
        left = np.ones(len(self.errors), bool)
        slices: list[Slice] = []
        while len(slices) < limit and left.sum() >= self.min_size:
            expected, correlation = self._baseline(design, left)
            remaining = [column.subset(left) for column in columns]
            current = Round(remaining, self.errors[left], expected[left], self.groups[left], correlation)
            best = current.best(depth=depth, min_size=self.min_size, level=alpha / families)
            if not slices:
                self.tested, self.by_depth = self.tested + current.tested.total(), current.tested
            if best is None:
                break
            terms, p = best
            rows = rows_of(columns, terms)
            slices.append(
                Slice(
                    terms=tuple(columns[column].conditions[condition] for column, condition in terms),
                    size=int(rows.sum()),
                    misses=int(self.errors[rows].sum()),
                    interval=rate_interval(self.errors[rows], self.groups[rows], self.plain_correlation),
                    rest_rate=None if rows.all() else float(self.errors[~rows].mean()),
                    expected_rate=float(expected[rows].mean()),
                    p_adjusted=p * families,
                    shared=int((rows & ~left).sum()),
                )
            )
            left &= ~rows
        return slices

    def _baseline(self, design: np.ndarray, left: np.ndarray) -> tuple[np.ndarray, float]:
        weights = left.astype(float)
        expected = expected_rates(design, self.errors, weights)
        correlation = cluster_correlation((self.errors - expected)[left], self.groups[left])
        if correlation:
            weights[left] = cluster_weights(self.groups[left], correlation)
            expected = expected_rates(design, self.errors, weights)
        return expected, correlation
