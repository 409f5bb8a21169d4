"""Check what a search is given, and bring it into one form."""

from typing import Any

import numpy as np
import pandas as pd

from pearl_ops.errors import PearlOpsError, some

MAX_DEPTH = 4


def as_table(table: Any, depth: int, min_size: int, alpha: float, max_slices: int) -> pd.DataFrame:
    if not (1 <= depth <= MAX_DEPTH and min_size >= 1 and 0 < alpha < 1 and max_slices >= 1):
        raise PearlOpsError(f"Give a depth from 1 to {MAX_DEPTH}, an alpha between 0 and 1, and sizes of at least 1.")
    table = pd.DataFrame(table).infer_objects()
    if len(table) == 0:
        raise PearlOpsError("The table has no rows; give a row for each person.")
    return table


def take(argument: str, given: Any, table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table without the columns that ``given`` stands for, and those columns."""
    if given is None:
        return table, table[[]]
    names = [given] if isinstance(given, str) else given
    is_names = isinstance(names, list | tuple) and all(isinstance(name, str) for name in names)
    if is_names and (len(names) != len(table) or set(names) <= set(table.columns)):
        if missing := [name for name in names if name not in table.columns]:
            raise PearlOpsError(f"{argument} names {missing[0]!r}, but the columns are {some(table.columns, 20)}.")
        return table.drop(columns=list(names)), table[list(names)]
    columns = pd.DataFrame(given).infer_objects()
    if len(columns) != len(table):
        raise PearlOpsError(f"{argument} has {len(columns):,} rows, but the table has {len(table):,}; give one a row.")
    return table, columns.rename(columns=lambda name: name if isinstance(name, str) else f"covariate_{name}")


def as_errors(errors: Any, length: int) -> np.ndarray:
    values = np.asarray(errors)
    if values.shape != (length,):
        raise PearlOpsError(f"errors has the shape {values.shape}, but the table has {length:,} rows; give one a row.")
    if len(wrong := np.flatnonzero(~pd.Series(values, dtype=object).isin([0, 1]))):
        raise PearlOpsError(f"errors holds {values[wrong[0]]} in row {wrong[0]}; give 1 for a miss and 0 otherwise.")
    return values.astype(bool)


def as_groups(clusters: pd.DataFrame) -> np.ndarray:
    """Cluster numbers from 0. A row without a group is a cluster of its own."""
    if clusters.shape[1] == 0:
        return np.arange(len(clusters))
    codes = clusters.groupby(list(clusters.columns), sort=False).ngroup().to_numpy(float)
    return pd.factorize(np.where(np.isnan(codes), -1 - np.arange(len(codes)), codes))[0]
