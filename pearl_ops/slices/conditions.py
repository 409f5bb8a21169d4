"""The conditions that a table's columns offer: one of a few values, or one side of a threshold."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from pearl_ops.core.defaults import NOT_APPLICABLE, NOT_OBSERVABLE
from pearl_ops.core.errors import PearlOpsError

MAX_VALUES = 64
MAX_CUTS = 1000
MAX_NUMERIC_CATEGORIES = 12
QUANTILES = (0.1, 0.25, 0.5, 0.75, 0.9)


@dataclass(frozen=True)
class Condition:
    column: str
    operator: Literal["==", "<", ">="]
    value: Any

    @property
    def written(self) -> tuple[str, Any]:
        """The operator and the value as a user would write them."""
        return self.operator, self.value

    @property
    def shown(self) -> Any:
        """The value itself, or text such as ``"< 50"``."""
        operator, value = self.written
        return value if operator == "==" else f"{operator} {value:g}"

    def holds(self, values: pd.Series) -> np.ndarray:
        if self.value is False and not values.isin([False]).any():
            return ~values.isin([True]).to_numpy()  # a list's members are marked only where they are present
        if self.operator == "==":
            return values.isin([self.value]).to_numpy()
        numbers = values.to_numpy(float, na_value=np.nan)
        return np.isfinite(numbers) & ((numbers < self.value) == (self.operator == "<"))


class JustAbove(Condition):
    """``> 50`` or ``<= 50``, held as ``>=`` or ``<`` the next number up. Tables and views need only those two."""

    @classmethod
    def of(cls, column: str, operator: Literal[">", "<="], bound: float) -> "JustAbove":
        return cls(column, ">=" if operator == ">" else "<", math.nextafter(bound, math.inf))

    @property
    def written(self) -> tuple[str, Any]:
        bound = math.nextafter(self.value, -math.inf)
        return (">" if self.operator == ">=" else "<="), bound

    def __repr__(self) -> str:
        """The keys of stored reviews hash this text."""
        return repr(Condition(self.column, self.operator, self.value))


def rows_meeting(table: pd.DataFrame, terms: Sequence[Condition]) -> np.ndarray:
    return np.logical_and.reduce([np.ones(len(table), bool), *(term.holds(table[term.column]) for term in terms)])


def trend_of(terms: Sequence[Condition]) -> set[tuple]:
    """The same for slices that differ only in their thresholds, such as crowding from 50% and from 25%."""
    return {(term.column, term.operator, term.value if term.operator == "==" else None) for term in terms}


@dataclass(frozen=True)
class Column:
    """Each row's code, and which codes meet each condition. The last code, for unknown values, meets none."""

    codes: np.ndarray
    conditions: list[Condition]
    membership: np.ndarray

    def rows_of(self, condition: int) -> np.ndarray:
        return self.membership[condition].astype(bool)[self.codes]

    def subset(self, rows: np.ndarray) -> "Column":
        return Column(self.codes[rows], self.conditions, self.membership)


def is_continuous(values: pd.Series) -> bool:
    """Numbers, unless they are a few whole ones, which are taken for codes."""
    if not pd.api.types.is_numeric_dtype(values) or pd.api.types.is_bool_dtype(values):
        return False
    distinct = values.dropna().unique()
    return len(distinct) > MAX_NUMERIC_CATEGORIES or bool((distinct % 1 != 0).any())


def encode_table(table: pd.DataFrame, min_size: int, cuts: Mapping[str, Sequence[float]] | None) -> list[Column]:
    return [encode_column(name, values, min_size, (cuts or {}).get(name)) for name, values in table.items()]


def encode_column(name: str, values: pd.Series, min_size: int, cuts: Sequence[float] | None = None) -> Column:
    if cuts is not None or is_continuous(values):
        return _thresholds(name, values.to_numpy(float, na_value=np.nan), cuts)
    numbers, distinct = pd.factorize(values)
    counts = pd.Series(np.bincount(numbers + 1, minlength=len(distinct) + 1)[1:], pd.Index(distinct, dtype=object))
    counts = counts[~counts.index.isin([NOT_OBSERVABLE, NOT_APPLICABLE])]
    common = sorted(counts.index[(counts >= min_size) & (counts < len(values))].tolist(), key=str)
    if len(common) > MAX_VALUES:
        raise PearlOpsError(
            f"Column {name!r} has {len(common)} common values, over the limit of {MAX_VALUES}; merge or drop some."
        )
    codes = pd.Index(common, dtype=object).get_indexer(pd.Index(distinct, dtype=object))
    codes = np.append(np.where(codes < 0, len(common), codes), len(common))[numbers]  # a missing value's number is -1
    conditions = [Condition(name, "==", value) for value in common]
    return Column(codes, conditions, np.eye(len(common), len(common) + 1))


def _thresholds(name: str, values: np.ndarray, cuts: Sequence[float] | None) -> Column:
    known = values[np.isfinite(values)]
    if cuts is None:
        cuts = _readable_quantiles(known)
    if len(cuts) > MAX_CUTS:
        raise PearlOpsError(f"Column {name!r} has {len(cuts):,} cuts, over the limit of {MAX_CUTS:,}; give fewer.")
    # Of several cuts that part the rows alike, one is enough.
    by_count = {int((known < cut).sum()): float(cut) for cut in sorted(cuts, reverse=True)}
    edges = sorted(cut for below, cut in by_count.items() if 0 < below < len(known))
    codes = np.where(np.isfinite(values), np.searchsorted(edges, values, side="right"), len(edges) + 1)
    bins = np.arange(len(edges) + 2)
    conditions = []
    membership = []
    for position, edge in enumerate(edges):
        conditions += [Condition(name, "<", edge), Condition(name, ">=", edge)]
        membership += [bins <= position, (bins > position) & (bins <= len(edges))]
    return Column(codes, conditions, np.array(membership, float).reshape(-1, len(bins)))


def _readable_quantiles(known: np.ndarray) -> list[float]:
    """Quantiles, rounded to two digits of the values' spread."""
    if not len(known) or not (spread := np.subtract(*np.quantile(known, [0.9, 0.1])) or np.ptp(known)):
        return []
    digits = 1 - int(np.floor(np.log10(spread)))
    cuts = np.quantile(known, QUANTILES).round(digits).tolist()
    # Where most rows share the least value, no quantile parts them from the others.
    above_least = known[known > known.min()]
    return cuts + ([float(f"{above_least.min():.2g}")] if len(above_least) < len(known) / 2 else [])
