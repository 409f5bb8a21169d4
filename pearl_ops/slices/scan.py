"""Count the errors of every conjunction of conditions, exactly."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from pearl_ops.slices.conditions import Column

Terms = tuple[tuple[int, int], ...]
"""A slice: (column, condition) positions."""


class Test(Protocol):
    def totals(self, cells: np.ndarray, length: int) -> np.ndarray:
        """Three sums for each cell: its rows, its errors, and what those are set against."""

    def log_p(self, size: np.ndarray, errors: np.ndarray, against: np.ndarray) -> np.ndarray: ...


@dataclass
class Scan:
    tested: Counter[int]
    """The number of slices of each depth that were large enough."""
    passing: list[tuple[float, Terms]]
    """The best ones, by log adjusted p."""


def scan(
    columns: Sequence[Column],
    test: Test,
    *,
    depth: int,
    min_size: int,
    level: float,
    keep: int,
) -> Scan:
    """The ``keep`` best slices whose p, times the number of slices of their depth, is at most ``level``."""
    tested: Counter[int] = Counter()
    promising = []
    for chosen, cells in _combinations(columns, depth):
        shape = [columns[index].membership.shape[1] for index in chosen]
        totals = test.totals(cells, int(np.prod(shape))).reshape(3, *shape)
        for index in chosen:  # each product takes the first axis of codes and appends an axis of conditions
            totals = np.tensordot(totals, columns[index].membership, axes=(1, 1))
        size, observed, against = totals
        large = size >= min_size
        tested[len(chosen)] += int(large.sum())
        positions = np.nonzero(large & (observed > against))
        log_p = test.log_p(size[positions], observed[positions], against[positions])
        # The count so far can only grow, so a slice that fails against it has failed.
        alive = np.flatnonzero(log_p + np.log(max(tested[len(chosen)], 1)) <= np.log(level))
        for at in alive[np.argsort(log_p[alive], kind="stable")[:keep]]:
            terms = tuple((column, int(axis[at])) for column, axis in zip(chosen, positions, strict=True))
            promising.append((float(log_p[at]), terms))
    adjusted = sorted((log_p + float(np.log(tested[len(terms)])), terms) for log_p, terms in promising)
    return Scan(tested, [(log_p, terms) for log_p, terms in adjusted[:keep] if log_p <= np.log(level)])


def _combinations(
    columns: Sequence[Column], depth: int, chosen: tuple[int, ...] = (), cells: np.ndarray | int = 0
) -> Iterator[tuple[tuple[int, ...], np.ndarray]]:
    """Each set of up to ``depth`` columns, with every row's cell in their joint table."""
    for index in range(chosen[-1] + 1 if chosen else 0, len(columns)):
        joint = cells * columns[index].membership.shape[1] + columns[index].codes
        yield (*chosen, index), joint
        if len(chosen) + 1 < depth:
            yield from _combinations(columns, depth, (*chosen, index), joint)


def rows_of(columns: Sequence[Column], terms: Terms) -> np.ndarray:
    return np.logical_and.reduce([columns[column].rows_of(condition) for column, condition in terms])
