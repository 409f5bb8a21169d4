"""Count the errors of every conjunction of conditions, exactly."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Protocol

import numpy as np

from pearl_ops.slices.blocks import Block, Conjunctions, pack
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
    """Of each depth, the ``keep`` best slices whose p, times the number of that depth, is at most ``level``."""
    tested: Counter[int] = Counter()
    promising: dict[int, list[tuple[np.ndarray, np.ndarray]]] = defaultdict(list)
    for parts, (size, observed, against) in _tables(columns, test, depth):
        length = sum(part.terms.shape[1] for part in parts)
        large = size >= min_size
        tested[length] += int(large.sum())
        positions = np.nonzero(large & (observed > against))
        log_p = test.log_p(size[positions], observed[positions], against[positions])
        # The count so far can only grow, so a slice that fails against it has failed.
        alive = np.flatnonzero(log_p + np.log(max(tested[length], 1)) <= np.log(level))
        if len(best := alive[np.argsort(log_p[alive], kind="stable")[:keep]]):
            terms = np.hstack([part.terms[axis[best]] for part, axis in zip(parts, positions, strict=True)])
            promising[length].append((log_p[best], terms))
    adjusted: list[tuple[float, Terms]] = []
    for length, found in promising.items():
        log_p, terms = map(np.concatenate, zip(*found, strict=True))
        for at in np.argsort(log_p, kind="stable")[:keep]:
            adjusted.append((float(log_p[at] + np.log(tested[length])), tuple(sorted(map(tuple, terms[at].tolist())))))
    return Scan(tested, [(log_p, terms) for log_p, terms in sorted(adjusted) if log_p <= np.log(level)])


def _tables(columns: Sequence[Column], test: Test, depth: int) -> Iterator[tuple[Sequence[Conjunctions], np.ndarray]]:
    """The totals of every slice, once: a table's axes are the conjunctions that each of some blocks gives it."""
    for chosen, cells in _combinations(pack(columns, depth), depth):
        shape = [block.size for block in chosen]
        counted = test.totals(cells, math.prod(shape)).reshape(3, *shape)
        for parts in product(*(block.conjunctions for block in chosen)):
            if sum(part.terms.shape[1] for part in parts) <= depth:
                totals = counted
                for part in parts:  # each product takes the first axis of codes and appends an axis of conjunctions
                    totals = np.tensordot(totals, part.membership, axes=(1, 1))
                yield parts, totals


def _combinations(
    blocks: Sequence[Block], depth: int, chosen: tuple[Block, ...] = (), cells: np.ndarray | int = 0
) -> Iterator[tuple[tuple[Block, ...], np.ndarray]]:
    """Each set of up to ``depth`` blocks, with every row's cell in their joint table."""
    for index, block in enumerate(blocks):
        joint = cells * block.size + block.codes
        yield (*chosen, block), joint
        if len(chosen) + 1 < depth:
            yield from _combinations(blocks[index + 1 :], depth, (*chosen, block), joint)


def rows_of(columns: Sequence[Column], terms: Terms) -> np.ndarray:
    return np.logical_and.reduce([columns[column].rows_of(condition) for column, condition in terms])
