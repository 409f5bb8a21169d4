"""Which rows belong together: rows lie in tracks or images, and those in videos."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

RUN_LENGTH = 4
"""How many neighbours in time are joined into one run, and how many such runs into a longer one."""

Chain = tuple[np.ndarray, ...]
"""Nested levels, the outermost first. Each holds every row's cluster, numbered from 0."""


@dataclass(frozen=True)
class Clusters:
    """Tracks and images both lie in videos but cross each other, so each has a chain, and a claim must hold in all."""

    chains: tuple[Chain, ...]
    times: np.ndarray
    """Orders the rows of a cluster."""
    has_many_videos: bool
    """In the whole table, of which these rows may be a part."""

    @classmethod
    def of(cls, *tables: pd.DataFrame, times: np.ndarray | None = None) -> "Clusters":
        """Each table has a column for each level, the outermost first. Without columns, the rows are independent."""
        chains = tuple(_chain(table) for table in tables)
        has_many_videos = len(chains[0]) > 1 and bool(chains[0][0].any())
        return cls(chains, np.arange(len(tables[0])) if times is None else times, has_many_videos)

    @property
    def count(self) -> int:
        """Of tracks, or where there are none, of images."""
        return int(self.chains[0][-1].max()) + 1

    @property
    def are_single_rows(self) -> bool:
        return all(chain[0].max() + 1 == len(self.times) for chain in self.chains)

    def subset(self, rows: np.ndarray) -> "Clusters":
        chains = tuple(tuple(pd.factorize(level[rows])[0] for level in chain) for chain in self.chains)
        return replace(self, chains=chains, times=self.times[rows])


def joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A number for each pair of numbers."""
    return pd.factorize(first.astype(np.int64) * (int(second.max()) + 1) + second)[0]


def _chain(table: pd.DataFrame) -> Chain:
    """An id counts only within the level around it: track 1 of two videos is two tracks."""
    innermost = np.arange(len(table))
    levels: list[np.ndarray] = []
    for position in reversed(range(table.shape[1])):
        codes = pd.factorize(table.iloc[:, position])[0]
        # Without an id, a row is a track of its own, and a track is a video of its own.
        innermost = np.where(codes < 0, codes.max() + 1 + innermost, codes)
        levels.insert(0, innermost)
    chain = [np.zeros(len(table), int)]
    for level in levels or [innermost]:
        chain.append(joined(chain[-1], level))
    return tuple(chain[1:])


def nest(chain: Sequence[np.ndarray], times: np.ndarray) -> list[np.ndarray]:
    """The parent of each row, then the parent of each such parent, and so on up to the chain's outermost clusters.

    Neighbours in time are more alike than the rest of their cluster: a person is lost for some frames on end, and a
    hard stretch of road affects everyone on it. So ever longer runs of neighbours stand between the chain's levels.
    """
    parents = []
    first_rows = np.arange(len(times))
    for level in reversed(chain):
        while True:
            owners = level[first_rows]
            is_last = np.bincount(owners).max() <= 2 * RUN_LENGTH
            parent = owners if is_last else joined(owners, _places(owners, times[first_rows]) // RUN_LENGTH)
            parents.append(parent)
            first_rows = _earliest(first_rows, parent, times)
            if is_last:
                break
    return parents


def _places(owners: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Each item's place in time among those of its owner, from 0."""
    return pd.Series(times).groupby(owners).rank(method="first").to_numpy(int) - 1


def _earliest(rows: np.ndarray, parent: np.ndarray, times: np.ndarray) -> np.ndarray:
    """For each parent in turn, the earliest of its rows."""
    order = np.lexsort((times[rows], parent))
    starts = np.flatnonzero(np.diff(parent[order], prepend=-1))
    return rows[order[starts]]
