"""How many people have each value, and each pair of values."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pearl_ops.core.defaults import NOT_APPLICABLE, NOT_OBSERVABLE
from pearl_ops.slices.conditions import Condition

MAX_VALUES = 24


def categories(table: pd.DataFrame, choices: Mapping[str, Sequence[str]]) -> list[Condition]:
    """Every value of the columns that do not hold numbers, and those ``choices`` that nobody has."""
    conditions = []
    for name, values in table.items():
        if values.dtype != float:
            seen = sorted(set(values.dropna().unique().tolist()) - {NOT_OBSERVABLE, NOT_APPLICABLE}, key=str)
            if len(known := list(dict.fromkeys([*choices.get(name, []), *seen]))) <= MAX_VALUES:
                conditions += [Condition(name, "==", value) for value in known]
    return conditions


def count_pairs(table: pd.DataFrame, conditions: Sequence[Condition], individuals: np.ndarray) -> np.ndarray:
    """A square of counts, with each single value's on the diagonal. A person in many frames counts once."""
    if not conditions:
        return np.zeros((0, 0), int)
    rows = [np.flatnonzero(condition.holds(table[condition.column])) for condition in conditions]
    starts = np.cumsum([0, *map(len, rows)])
    meets = csr_array((np.ones(starts[-1], np.int32), np.concatenate(rows), starts), (len(rows), len(table)))
    if individuals.max() + 1 == len(table):
        return (meets @ meets.T).toarray()
    counts = np.zeros((len(rows), len(rows)), int)
    for position, own in enumerate(rows):
        owners = csr_array((np.ones(len(own), np.int32), (own, individuals[own])), (len(table), individuals.max() + 1))
        counts[position] = np.diff((meets @ owners).indptr)
    return counts
