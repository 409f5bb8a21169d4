"""Two detectors on the same people: where did the second get worse, and where better?"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from pearl_ops.core.options import Option, declared
from pearl_ops.slices.changes import ChangeRound, fit_changes
from pearl_ops.slices.clusters import Clusters
from pearl_ops.slices.conditions import Column, Condition, encode_table, rows_meeting, trend_of
from pearl_ops.slices.inputs import as_errors, as_table, side_by_side, take, take_clusters, with_look_alikes
from pearl_ops.slices.intervals import mean_interval
from pearl_ops.slices.options import Alpha, Cuts, Depth, Groups, MaxSlices, MinSize, Symptoms, Table
from pearl_ops.slices.search import find_slices
from pearl_ops.slices.statistics import log_binomial_tail
from pearl_ops.slices.work import check_work

SUSPICIOUS_P = 0.05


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
    suspected: list[Change]
    """Weak slices of the second detector whose rate rose, though not surely enough for ``worse``.

    Their ``p_adjusted`` is that of the rise alone, and is not corrected for the search.
    """
    effective_size: float
    """How many independent rows the table is worth."""
    levels: dict[int, float]
    """By number of conditions, the raw p that a slice had to reach."""


@declared
def find_changes(
    table: Table,
    before: Annotated[Any, Option("True or 1 for each row that the first detector missed.")],
    after: Annotated[Any, Option("The same for the second detector.")],
    groups: Groups = None,
    *,
    adjust_for: Annotated[
        Any, Option("Covariates, as in find_slices. They serve only to find weak slices, which get a closer look.")
    ] = None,
    depth: Depth = 3,
    min_size: MinSize = 30,
    alpha: Alpha = 0.05,
    max_slices: MaxSlices = 10,
    cuts: Cuts = None,
    symptoms: Symptoms = (),
) -> Changes:
    """The slices whose miss rate changed between two detectors, and by more than everyone else's."""
    table, clusters = take_clusters(groups, as_table(table, alpha))
    before = as_errors(before, len(table))
    after = as_errors(after, len(table))
    attributes, covariates = take("adjust_for", adjust_for, table)
    table = side_by_side(attributes, covariates)
    columns = [column for column in encode_table(table, min_size, cuts) if column.conditions]
    check_work(columns, depth)  # the search for weak slices, below, announces it
    tested_in = clusters if clusters is groups else with_look_alikes(clusters, columns)

    def weak_slices(errors: np.ndarray) -> list[tuple[Condition, ...]]:
        limits: dict[str, Any] = {"depth": depth, "min_size": min_size, "alpha": alpha, "max_slices": max_slices}
        found = find_slices(attributes, errors, tested_in, covariates, cuts=cuts, symptoms=symptoms, **limits)
        return [item.terms for item in found.slices + found.covariate_slices]

    # Who is missed by either detector says nothing of which one is worse, so those few slices need no correction for
    # the search that found them. They are one more family of tests for regressions, beside each direction's depths.
    search = _ChangeSearch(
        table, columns, tested_in, weak_slices(before | after), depth, min_size, max_slices, symptoms
    )
    signs = after.astype(int) - before
    families = 2 * depth + 1
    worse, everyone = search.run(signs, alpha / families)
    better, _ = replace(search, weak=[]).run(-signs, alpha / families)

    def measure(terms: tuple[Condition, ...], p: float) -> Change:
        return measure_change(before, after, clusters, rows_meeting(table, terms), terms, p)

    suspected = []
    is_explained = np.any([np.zeros(len(table), bool), *(rows_meeting(table, terms) for terms, _ in worse)], axis=0)
    for terms in weak_slices(after):
        p = float(np.exp(everyone.log_p_of_any_change(rows_meeting(table, terms) & ~is_explained)))
        if p <= SUSPICIOUS_P and all(trend_of(terms) != trend_of(known) for known, _ in worse):
            suspected.append(measure(terms, p))
    return Changes(
        overall=measure((), _overall_p(signs, clusters)),
        worse=[measure(terms, p * families) for terms, p in worse],
        better=[measure(terms, p * families) for terms, p in better],
        suspected=suspected,
        effective_size=everyone.by_clusters.effective_size(len(table)),
        levels={terms: alpha / families / count for terms, count in everyone.tested.items() if count},
    )


@dataclass
class _ChangeSearch:
    table: pd.DataFrame
    columns: list[Column]
    clusters: Clusters
    weak: list[tuple[Condition, ...]]
    depth: int
    min_size: int
    max_slices: int
    symptoms: Collection[str]

    def run(self, signs: np.ndarray, level: float) -> tuple[list[tuple[tuple[Condition, ...], float]], ChangeRound]:
        """The slices in which ``signs`` is high, each with its p within its family, and the round on all the rows."""
        found: list[tuple[tuple[Condition, ...], float]] = []
        left = np.ones(len(signs), bool)
        first = current = self._round(signs, left)
        while len(found) < self.max_slices and (best := self._best(current, left, level)):
            if all(trend_of(best[0]) != trend_of(earlier) for earlier, _ in found):
                found.append(best)
            left &= ~rows_meeting(self.table, best[0])
            if left.sum() < self.min_size:
                break
            current = self._round(signs, left)
        return found, first

    def _round(self, signs: np.ndarray, left: np.ndarray) -> ChangeRound:
        remaining = [column.subset(left) for column in self.columns]
        return ChangeRound(remaining, fit_changes(signs[left], self.clusters.subset(left)), signs[left])

    def _best(self, current: ChangeRound, left: np.ndarray, level: float) -> tuple[tuple[Condition, ...], float] | None:
        if best := current.best(depth=self.depth, min_size=self.min_size, level=level, last=self.symptoms):
            return best
        for terms in self.weak:
            rows = rows_meeting(self.table, terms)[left]
            if rows.sum() >= self.min_size:
                log_p = max(current.log_p_by_rows(rows), current.log_p_by_clusters(rows))
                if (p := float(np.exp(log_p)) * len(self.weak)) <= level:
                    return terms, p
        return None


def measure_change(
    before: np.ndarray, after: np.ndarray, clusters: Clusters, rows: np.ndarray, terms: tuple[Condition, ...], p: float
) -> Change:
    signs = after[rows].astype(float) - before[rows]
    return Change(
        terms,
        size=len(signs),
        missed_before=int(before[rows].sum()),
        newly_missed=int((signs > 0).sum()),
        newly_found=int((signs < 0).sum()),
        interval=mean_interval(signs, clusters.subset(rows), (-1, 1)),
        p_adjusted=p,
    )


def _overall_p(signs: np.ndarray, clusters: Clusters) -> float:
    """Two-sided: McNemar's exact test or, if it is larger, the p of the outermost clusters' sums having their signs."""
    if not signs.any():
        return 1.0
    most = max((signs > 0).sum(), (signs < 0).sum())
    p = float(np.exp(log_binomial_tail(most, np.abs(signs).sum(), np.array(0.5))))
    if not clusters.are_single_rows:
        sums = np.bincount(clusters.chains[0][0 if clusters.has_many_videos else -1], signs)
        p = max(p, float(ndtr(-abs(sums.sum()) / max(np.sqrt(sums @ sums), 1))))
    return min(2 * p, 1.0)
