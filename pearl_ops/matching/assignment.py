"""The cheapest assignment of rows to columns, for a table of costs that is too large to hold.

This is the algorithm of SciPy's ``linear_sum_assignment``, shortest augmenting paths, and it breaks ties in the same
way. Each row keeps only its cheapest columns, and is worked out again when a search could need the others.
"""

import heapq
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

FREE = -1
SHORTLISTED = 128
ROUNDING = 1e-12


class _Shortlist(NamedTuple):
    columns: np.ndarray
    costs: np.ndarray
    floor: float
    """No other column costs less after its price. That stays true, as prices only fall."""


NO_SHORTLIST = _Shortlist(np.empty(0, int), np.empty(0), -np.inf)


def assign(costs_of: Callable[[int], np.ndarray], rows: int, columns: int) -> np.ndarray:
    """Each row's column. There must be at least as many columns as rows."""
    assignment = _Assignment(costs_of, rows, columns)
    for row in range(rows):
        assignment.add(row)
    return assignment.column_of


class _Assignment:
    def __init__(self, costs_of: Callable[[int], np.ndarray], rows: int, columns: int) -> None:
        self.costs_of = costs_of
        self.column_of = np.full(rows, FREE)
        self.row_of = np.full(columns, FREE)
        self.row_prices = np.zeros(rows)
        self.column_prices = np.zeros(columns)
        self.shortlists = [NO_SHORTLIST] * rows

    def add(self, row: int) -> None:
        search = _Search(self)
        column = search.run(row)

        # New prices keep every reduced cost at 0 or more.
        slack = search.length - np.array(search.lengths)
        self.row_prices[search.rows] += slack
        self.column_prices[self.column_of[search.rows[1:]]] -= slack[1:]

        # Each row on the path moves to the next column.
        while column != FREE:
            row = search.rows[search.reached_at[column]]
            self.row_of[column] = row
            self.column_of[row], column = column, self.column_of[row]

    def whole_row(self, row: int) -> np.ndarray:
        """Also renews the row's shortlist."""
        costs = self.costs_of(row)
        reduced = costs - self.column_prices
        count = min(SHORTLISTED, len(costs) - 1)
        floor = np.sort(reduced)[count]
        cheapest = np.flatnonzero(reduced < floor)
        self.shortlists[row] = _Shortlist(cheapest, costs[cheapest], floor)
        return costs


class _Search:
    """Dijkstra's search from a row that has no column to the nearest column that has no row."""

    def __init__(self, assignment: _Assignment) -> None:
        count = len(assignment.row_of)
        self.assignment = assignment
        self.prices = assignment.column_prices.copy()
        self.length = 0.0
        # For each step, its row and the distance to it.
        self.rows: list[int] = []
        self.lengths: list[float] = []
        # For each column, its distance so far and the step that gave it.
        self.distances = np.full(count, np.inf)
        self.reached_at = np.zeros(count, int)
        # SciPy's list of the columns that are left, whose order breaks ties, and each column's place in it.
        self.waiting = np.arange(count)[::-1].copy()
        self.places = self.waiting.copy()
        # A heap of steps, by the least distance that the columns outside their shortlists could have.
        self.put_off: list[tuple[float, int]] = []

    def run(self, row: int) -> int:
        while row != FREE:
            self._follow_shortlist(row)
            while self.put_off and self.put_off[0][0] <= self.distances[self.distances.argmin()]:
                self._follow_whole_row(heapq.heappop(self.put_off)[1])
            column = self._take_nearest()
            row = self.assignment.row_of[column]
        return column

    def _follow_shortlist(self, row: int) -> None:
        step = len(self.rows)
        self.rows.append(row)
        self.lengths.append(self.length)
        columns, costs, floor = self.assignment.shortlists[row]
        row_price = self.assignment.row_prices[row]
        distances = self.length + costs - row_price - self.prices[columns]
        is_nearer = distances < self.distances[columns]
        self.distances[columns[is_nearer]] = distances[is_nearer]
        self.reached_at[columns[is_nearer]] = step
        heapq.heappush(self.put_off, (self.length + floor - row_price - ROUNDING, step))

    def _follow_whole_row(self, step: int) -> None:
        row = self.rows[step]
        distances = self.lengths[step] + self.assignment.whole_row(row) - self.assignment.row_prices[row] - self.prices
        is_as_near = (distances == self.distances) & np.isfinite(distances)
        self.reached_at[(distances < self.distances) | (is_as_near & (step < self.reached_at))] = step
        np.minimum(self.distances, distances, out=self.distances)

    def _take_nearest(self) -> int:
        """Of several, a free one, which ends the search."""
        self.length = self.distances[self.distances.argmin()]
        nearest = np.flatnonzero(self.distances == self.length)
        free = nearest[self.assignment.row_of[nearest] == FREE]
        place = self.places[free].max() if len(free) else self.places[nearest].min()
        column = self.waiting[place]

        # No path leads to it again.
        self.distances[column] = np.inf
        self.prices[column] = -np.inf
        self.waiting[place] = self.waiting[-1]
        self.places[self.waiting[-1]] = place
        self.waiting = self.waiting[:-1]
        return column
