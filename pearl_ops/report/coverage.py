"""Which values, and pairs of values, are absent or too rare to judge."""

from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pearl_ops.arguments import check_choice
from pearl_ops.report.wording import describe
from pearl_ops.slices.conditions import Condition

IMPOSSIBLE = -1
GAPS_SHOWN = 10


@dataclass(frozen=True)
class Combination:
    description: str
    people: int
    needed: int
    """How many more it takes to judge it."""

    def __str__(self) -> str:
        return f"{self.description}: {self.people:,}" + f", {self.needed:,} more needed" * bool(self.needed)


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

    @property
    def dimensions(self) -> list[str]:
        return list(dict.fromkeys(value.column for value in self.values))

    @cached_property
    def gaps(self) -> list[Combination]:
        """The rare values, then the rare pairs of values that are not rare themselves."""
        counts, size = np.array(self.counts, int).reshape(len(self.values), len(self.values)), self.min_size
        is_common = counts.diagonal() >= size
        is_rare_pair = np.triu(np.outer(is_common, is_common) & (counts != IMPOSSIBLE) & (counts < size))
        return [
            Combination(
                describe([self.values[at] for at in dict.fromkeys(cell)], self.tagged),
                int(counts[cell]),
                int(size - counts[cell]),
            )
            for rare in (np.diag(~is_common), is_rare_pair)
            for cell in sorted(zip(*np.nonzero(rare), strict=True), key=lambda cell: counts[cell])
        ]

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
            return "The people have no tags or other categories to count."
        return f"{len(self.gaps):,} values and pairs of values have fewer than {self.min_size} people."

    def __str__(self) -> str:
        required = [f"Required: {item}" for item in self.required]
        more = [f"  and {len(self.gaps) - GAPS_SHOWN:,} more"] * (len(self.gaps) > GAPS_SHOWN)
        gaps = [f"  {gap}" for gap in self.gaps[:GAPS_SHOWN]]
        return "\n".join(filter(None, [*required, self.headline, *gaps, *more, self.about]))

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, content: dict[str, Any]) -> "Coverage":
        values = [Condition(**value) for value in content["values"]]
        required = [Combination(**item) for item in content["required"]]
        return cls(
            values, content["counts"], content["min_size"], content["tagged"], required, content.get("about", "")
        )
