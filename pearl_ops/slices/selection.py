"""One round of a search: the most significant slice, without needless conditions."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import log_ndtr

from pearl_ops.slices.conditions import Column, Condition
from pearl_ops.slices.contrasts import ClusterTest, Contrast
from pearl_ops.slices.scan import Terms, rows_of, scan

RETESTED = 100
"""Of each depth, how many of the best slices over rows are tested again with their clusters."""
SCREENED = 30
LEAST_EFFECTIVE_SHARE = 0.7
NEEDED_CONDITION_P = 0.05


@dataclass
class Round(ABC):
    """The rows that no earlier slice has taken. Every slice is tested over rows, and the best also over clusters."""

    columns: Sequence[Column]
    by_clusters: ClusterTest
    tested: Counter[int] = field(default_factory=Counter, init=False)

    @abstractmethod
    def totals(self, cells: np.ndarray, length: int) -> np.ndarray:
        """Three sums for each cell: its rows, its errors, and what those are set against."""

    @abstractmethod
    def log_p(self, size: np.ndarray, errors: np.ndarray, against: np.ndarray) -> np.ndarray:
        """From those sums, as if the rows were independent."""

    @abstractmethod
    def log_p_above(self, rows: np.ndarray, parent: np.ndarray) -> float:
        """That ``rows`` are worse than the rest of ``parent``, as if they were independent."""

    def log_p_by_rows(self, rows: np.ndarray) -> float:
        size, errors, against = self.totals(rows.astype(int), 2)[:, 1]
        return float(self.log_p(size, errors, against)) if errors > against else 0.0

    def log_p_by_clusters(self, rows: np.ndarray) -> float:
        return self.by_clusters.log_p(rows)

    def best(
        self, *, depth: int, min_size: int, level: float, last: Collection[str] = ()
    ) -> tuple[tuple[Condition, ...], float] | None:
        """The slice and its p times the number of slices of its depth, if that is at most ``level``.

        The columns named in ``last`` are used only if no slice passes without them.
        """
        everything = range(len(self.columns))
        self.tested, candidates = self._candidates(everything, depth, min_size, level)
        terms = self._best_of(candidates, level)
        others = [position for position in everything if self.columns[position].conditions[0].column not in last]
        if terms and any(column not in others for column, _ in terms):
            terms = self._best_of(self._candidates(others, depth, min_size, level)[1], level) or terms
        if terms is None:
            return None
        terms = self._simplify(terms, level)
        conditions = tuple(self.columns[column].conditions[condition] for column, condition in terms)
        return conditions, float(np.exp(self._adjusted(terms)))

    def _candidates(
        self, positions: Sequence[int], depth: int, min_size: int, level: float
    ) -> tuple[Counter[int], dict[Terms, float]]:
        """Each with a floor under its adjusted log p.

        Over rows, the best slices are those of the longest tracks and hardest videos, so others are added.
        """
        columns = [self.columns[position] for position in positions]
        found = scan(columns, self, depth=depth, min_size=min_size, level=level, keep=RETESTED)
        passing = found.passing
        for contrast in self.by_clusters.contrasts[0] if passing and self.by_clusters.contrasts else []:
            if contrast.strata.any() or contrast.variation.weights.mean() < LEAST_EFFECTIVE_SHARE:
                screened = scan(columns, _Screen(contrast), depth=depth, min_size=min_size, level=np.inf, keep=SCREENED)
                passing += [(-np.inf, terms) for _, terms in screened.passing]
        floors: dict[Terms, float] = {}
        for floor, terms in passing:
            floors.setdefault(tuple((positions[column], condition) for column, condition in terms), floor)
        return found.tested, floors

    def _best_of(self, floors: dict[Terms, float], level: float) -> Terms | None:
        best = None
        to_beat = np.log(level)
        for terms, floor in floors.items():
            if floor < to_beat and (log_p := self._adjusted(terms, to_beat)) < to_beat:
                best = terms
                to_beat = log_p
        return best

    def _adjusted(self, terms: Terms, to_beat: float = np.inf) -> float:
        """The larger of the p over rows and the p over clusters, times the number of slices of this depth."""
        rows = rows_of(self.columns, terms)
        penalty = np.log(self.tested[len(terms)])
        by_rows = self.log_p_by_rows(rows) + penalty
        if by_rows >= to_beat:
            return by_rows  # the clusters can only raise it
        return max(by_rows, self.log_p_by_clusters(rows) + penalty)

    def _simplify(self, terms: Terms, level: float) -> Terms:
        """Drop a condition unless the slice is worse than the rest of its parent. The parent must still pass."""
        if len(terms) == 1:
            return terms
        parents = [tuple(term for term in terms if term != dropped) for dropped in terms]
        for p, parent in sorted(((self._p_worse_than(terms, parent), parent) for parent in parents), reverse=True):
            if p > NEEDED_CONDITION_P and self._adjusted(parent) <= np.log(level):
                return self._simplify(parent, level)
        return terms

    def _p_worse_than(self, terms: Terms, parent: Terms) -> float:
        """Times the number of conditions that the search could have added to the parent, since it took the best."""
        rows = rows_of(self.columns, terms)
        among = rows_of(self.columns, parent)
        if rows.sum() == among.sum():
            return np.inf
        log_p = max(self.log_p_above(rows, among), self.by_clusters.log_p(rows, among))
        return float(np.exp(log_p)) * sum(len(column.conditions) for column in self.columns)


class _Screen:
    """Ranks slices roughly as a contrast would, from sums that a scan can take."""

    def __init__(self, contrast: Contrast) -> None:
        weighted = contrast.variation.weights * contrast.residuals
        self._above = weighted.clip(min=0)
        self._below = (-weighted).clip(min=0)

    def totals(self, cells: np.ndarray, length: int) -> np.ndarray:
        return np.stack([np.bincount(cells, weights, length) for weights in (None, self._above, self._below)])

    def log_p(self, size: np.ndarray, errors: np.ndarray, against: np.ndarray) -> np.ndarray:
        return log_ndtr((against - errors) / np.sqrt(errors + against))
