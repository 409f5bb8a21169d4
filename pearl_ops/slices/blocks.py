"""Join columns of few values into one code, so that one pass over the rows counts many combinations of columns."""

import math
from collections.abc import Sequence
from functools import reduce
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from pearl_ops.slices.conditions import Column

MAX_CELLS = 2**16
"""In the joint table of several blocks. A larger one leaves the processor's cache."""
MAX_CODES = 64


class Conjunctions(NamedTuple):
    """All of one length that a block's columns can form."""

    terms: np.ndarray
    """(conjunction, term, 2): positions of a column and of its condition."""
    membership: np.ndarray
    """(conjunction, the block's code)"""


class Block(NamedTuple):
    codes: np.ndarray
    size: int
    conjunctions: list[Conjunctions]


def pack(columns: Sequence[Column], depth: int) -> list[Block]:
    used = {position: _without_unused_codes(column) for position, column in enumerate(columns)}
    sizes = {position: column.membership.shape[1] for position, column in used.items()}
    limit = min(MAX_CELLS ** (1 / depth), MAX_CODES)
    groups: list[list[int]] = []
    for position in sorted(sizes, key=lambda position: -sizes[position]):
        with_room = [group for group in groups if math.prod(sizes[at] for at in [*group, position]) <= limit]
        if with_room:
            with_room[0].append(position)
        else:
            groups.append([position])
    return [_join({position: used[position] for position in group}, depth) for group in groups]


def _without_unused_codes(column: Column) -> Column:
    """Most often, the code for unknown values."""
    count = column.codes.max() + 1
    return Column(column.codes, column.conditions, column.membership[:, :count])


def _join(columns: dict[int, Column], depth: int) -> Block:
    codes = np.zeros_like(next(iter(columns.values())).codes)
    for column in columns.values():
        codes = codes * column.membership.shape[1] + column.codes
    anything = {position: np.ones((1, column.membership.shape[1])) for position, column in columns.items()}
    conjunctions = []
    for length in range(1, min(depth, len(columns)) + 1):
        terms: list[tuple] = []
        rows = []
        for chosen in combinations(columns, length):
            terms += product(*([(at, n) for n in range(len(columns[at].conditions))] for at in chosen))
            rows.append(reduce(np.kron, (columns[at].membership if at in chosen else anything[at] for at in columns)))
        conjunctions.append(Conjunctions(np.array(terms, int).reshape(-1, length, 2), np.vstack(rows)))
    return Block(codes, conjunctions[0].membership.shape[1], conjunctions)
