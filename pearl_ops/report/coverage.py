"""Which values, and pairs of values, are absent or too rare to judge."""

import base64
import zlib
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pearl_ops.core.arguments import check_choice
from pearl_ops.report.wording import describe
from pearl_ops.slices.conditions import Condition

IMPOSSIBLE = -1
GAPS_SHOWN = 10
MAX_PLAIN_VALUES = 100
"""The counts of more values are stored packed, as they grow with the square."""


@dataclass(frozen=True)
class Combination:
    description: str
    people: int
    needed: int
    """How many more it takes to judge it."""

    def __str__(self) -> str:
        count = f"{self.description}: {self.people:,}"
        return f"{count}, {self.needed:,} more needed" if self.needed else count


@dataclass(frozen=True)
class Coverage:
    values: list[Condition]
    counts: list[list[int]]
    """For each pair of values, with a single value's on the diagonal, and −1 where the two cannot go together."""
    min_size: int
    tagged: list[str]
    required: list[Combination]
    about: str = ""
    """Its date, what it covers and its tagger. In a report, the report says that."""
    noun: str = "people"

    @property
    def dimensions(self) -> list[str]:
        return list(dict.fromkeys(value.column for value in self.values))

    @cached_property
    def gaps(self) -> list[Combination]:
        """The rare values, then the rare pairs of values that are not rare themselves."""
        return self.first_gaps(self.gap_count)

    @property
    def gap_count(self) -> int:
        return len(self._rare_cells)

    def first_gaps(self, count: int) -> list[Combination]:
        """The start of ``gaps``. A wide table has a million, which take seconds to put into words."""
        gaps = []
        for row, column in self._rare_cells[:count].tolist():
            terms = [self.values[at] for at in dict.fromkeys((row, column))]
            people = self.counts[row][column]
            gaps.append(Combination(describe(terms, self.tagged, self.noun), people, self.min_size - people))
        return gaps

    @cached_property
    def _rare_cells(self) -> np.ndarray:
        counts = np.array(self.counts, int).reshape(len(self.values), len(self.values))
        is_common = counts.diagonal() >= self.min_size
        is_rare_pair = np.triu(np.outer(is_common, is_common) & (counts != IMPOSSIBLE) & (counts < self.min_size))
        kinds = np.diag(~is_common), is_rare_pair
        return np.concatenate([np.argwhere(is_rare)[np.argsort(counts[is_rare], kind="stable")] for is_rare in kinds])

    def table(self, rows: str, columns: str) -> pd.DataFrame:
        """The people with each pair of two dimensions' values. NaN where there can be none."""
        for name in (rows, columns):
            check_choice("dimension", name, self.dimensions)
        sides = [[at for at, value in enumerate(self.values) if value.column == name] for name in (rows, columns)]
        table = pd.DataFrame(
            np.array(self.counts)[np.ix_(*sides)], *([self.values[at].value for at in s] for s in sides)
        )
        return table.where(table != IMPOSSIBLE)

    @property
    def headline(self) -> str:
        if not self.values:
            return f"The {self.noun} have no tags or other categories to count."
        return f"{self.gap_count:,} values and pairs of values have fewer than {self.min_size} {self.noun}."

    def __str__(self) -> str:
        required = [f"Required: {item}" for item in self.required]
        gaps = [f"  {gap}" for gap in self.first_gaps(GAPS_SHOWN)]
        if self.gap_count > GAPS_SHOWN:
            gaps.append(f"  and {self.gap_count - GAPS_SHOWN:,} more")
        return "\n".join(filter(None, [*required, self.headline, *gaps, self.about]))

    def to_dict(self) -> dict[str, Any]:
        if len(self.values) <= MAX_PLAIN_VALUES:
            return asdict(self)
        return asdict(replace(self, counts=[])) | {"counts": _pack(self.counts)}

    @classmethod
    def from_dict(cls, content: dict[str, Any]) -> "Coverage":
        values = [Condition(**value) for value in content["values"]]
        required = [Combination(**item) for item in content["required"]]
        counts = content["counts"]
        if isinstance(counts, dict):
            counts = _unpack(counts, len(values))
        parts: dict[str, Any] = {"values": values, "counts": counts, "required": required}
        return cls(**content | parts)


def _pack(counts: list[list[int]]) -> dict[str, str]:
    """The upper triangle, row by row, in the smallest integers that hold it. The lower one mirrors it."""
    triangle = np.array(counts)[np.triu_indices(len(counts))]
    dtype = np.min_scalar_type(-1 - max(triangle.max(), 0))  # of a negative number, so that it has a sign
    packed = zlib.compress(triangle.astype(dtype).tobytes())
    return {"dtype": dtype.str, "upper_triangle": base64.b64encode(packed).decode()}


def _unpack(stored: dict[str, str], size: int) -> list[list[int]]:
    triangle = np.frombuffer(zlib.decompress(base64.b64decode(stored["upper_triangle"])), stored["dtype"])
    rows, columns = np.triu_indices(size)
    counts = np.empty((size, size), int)
    counts[rows, columns] = triangle
    counts[columns, rows] = triangle
    return counts.tolist()
