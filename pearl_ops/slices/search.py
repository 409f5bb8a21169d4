"""Find the slices of a table with more errors than chance, clusters and covariates explain."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, Any

import numpy as np
import pandas as pd

from pearl_ops.core.options import Option, declared
from pearl_ops.slices.baseline import design_matrix
from pearl_ops.slices.clusters import Clusters
from pearl_ops.slices.conditions import Column, Condition, encode_table, rows_meeting, trend_of
from pearl_ops.slices.inputs import as_errors, as_table, side_by_side, take, take_clusters, with_look_alikes
from pearl_ops.slices.intervals import rate_interval
from pearl_ops.slices.options import Alpha, Cuts, Depth, Groups, MaxSlices, MinSize, Symptoms, Table
from pearl_ops.slices.results import Findings, Slice
from pearl_ops.slices.weakness import WeaknessRound, fit_expected
from pearl_ops.slices.work import announce_work, check_work


@declared
def find_slices(
    table: Table,
    errors: Annotated[Any, Option("True or 1 for each row that was missed.")],
    groups: Groups = None,
    adjust_for: Annotated[Any, Option("Covariates such as height: an array, a DataFrame, or names of columns.")] = None,
    *,
    depth: Depth = 3,
    min_size: MinSize = 30,
    alpha: Alpha = 0.05,
    max_slices: MaxSlices = 10,
    cuts: Cuts = None,
    symptoms: Symptoms = (),
) -> Findings:
    """Search every slice of up to ``depth`` conditions. Without a weakness, at most ``alpha`` of runs report one."""
    table = as_table(table, alpha)
    table, covariates = take("adjust_for", adjust_for, table)
    table, clusters = take_clusters(groups, table)
    errors = as_errors(errors, len(table))
    whole = side_by_side(table, covariates)

    columns = encode_table(table, min_size, cuts)
    check_work(columns, depth)
    announce_work(columns, depth)
    tested_in = clusters if clusters is groups else with_look_alikes(clusters, columns)
    search = _Search(whole, errors, clusters, tested_in, min_size, symptoms)

    # Each depth is a family of tests, and the covariates' own effects are one more. The families share alpha.
    families = depth + (covariates.shape[1] > 0)
    covariate_slices = []
    for position, column in enumerate(encode_table(covariates, min_size, cuts)):
        earlier = design_matrix(covariates.iloc[:, :position])
        covariate_slices += search.run([column], earlier, 1, alpha, families * covariates.shape[1], 1)
    search.by_depth = {}
    slices = search.run(columns, design_matrix(covariates), depth, alpha, families, max_slices)

    ranked = share_out(covariate_slices + slices, whole, errors)
    return Findings(
        ranked[len(covariate_slices) :],
        ranked[: len(covariate_slices)],
        size=len(table),
        misses=int(errors.sum()),
        interval=rate_interval(errors, clusters),
        slices_tested=search.tested,
        clusters=clusters.count,
        effective_size=search.effective_size or len(table),
        levels={terms: alpha / families / count for terms, count in search.by_depth.items() if count},
    )


@dataclass
class _Search:
    table: pd.DataFrame
    errors: np.ndarray
    clusters: Clusters
    tested_in: Clusters
    min_size: int
    symptoms: Collection[str]
    tested: int = 0
    by_depth: Mapping[int, int] = field(default_factory=dict)
    effective_size: float = 0

    def run(
        self, columns: list[Column], design: np.ndarray, depth: int, alpha: float, families: int, limit: int
    ) -> list[Slice]:
        """Take the best slice, remove its rows, refit and scan again. That keeps near-duplicates out."""
        columns = [column for column in columns if column.conditions]
        left = np.ones(len(self.errors), bool)
        slices: list[Slice] = []
        while len(slices) < limit and left.sum() >= self.min_size:
            expected, by_clusters = fit_expected(design, self.errors, self.tested_in, left)
            remaining = [column.subset(left) for column in columns]
            current = WeaknessRound(remaining, by_clusters, self.errors[left], expected[left])
            best = current.best(depth=depth, min_size=self.min_size, level=alpha / families, last=self.symptoms)
            if not slices:
                self.tested += current.tested.total()
                self.by_depth = current.tested
                self.effective_size = by_clusters.effective_size(len(self.errors))
            if best is None:
                break
            terms, p = best
            rows = rows_meeting(self.table, terms)
            if all(trend_of(terms) != trend_of(earlier.terms) for earlier in slices):
                slices.append(measure_slice(terms, rows, self.errors, expected, self.clusters, p * families))
            left &= ~rows
        return slices


def measure_slice(
    terms: tuple[Condition, ...],
    rows: np.ndarray,
    errors: np.ndarray,
    expected: np.ndarray,
    clusters: Clusters,
    p: float,
) -> Slice:
    misses = int(errors[rows].sum())
    return Slice(
        terms=terms,
        size=int(rows.sum()),
        misses=misses,
        interval=rate_interval(errors[rows], clusters.subset(rows)),
        rest_rate=None if rows.all() else float(errors[~rows].mean()),
        expected_rate=float(expected[rows].mean()),
        extra_misses=misses - float(expected[rows].sum()),
        p_adjusted=p,
        shared=0,
    )


def share_out(slices: list[Slice], table: pd.DataFrame, errors: np.ndarray) -> list[Slice]:
    """Count no miss as extra twice. Each slice takes its part only of what the slices above it have left."""
    unclaimed = errors.astype(float)
    is_taken = np.zeros(len(errors), bool)
    ranked = []
    for item in slices:
        rows = rows_meeting(table, item.terms)
        part = max(1 - item.expected_rate / item.miss_rate, 0)
        extra = part * float(unclaimed[rows].sum())
        ranked.append(replace(item, extra_misses=extra, shared=int((rows & is_taken).sum())))
        unclaimed[rows] *= 1 - part
        is_taken |= rows
    return ranked
