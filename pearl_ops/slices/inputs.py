"""Check what a search is given, and bring it into one form."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.slices.clusters import Clusters, joined
from pearl_ops.slices.conditions import Column

MANY = 30


def as_table(table: Any, alpha: float) -> pd.DataFrame:
    if not 0 < alpha < 1:  # an Option's limits would admit both ends
        raise PearlOpsError(f"alpha is {alpha}; give an alpha between 0 and 1, such as 0.05.")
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


def side_by_side(table: pd.DataFrame, covariates: pd.DataFrame) -> pd.DataFrame:
    """Row by row, whatever their indexes. A covariate that is also a column stands once."""
    others = table.drop(columns=covariates.columns, errors="ignore")
    return pd.concat([others.reset_index(drop=True), covariates.reset_index(drop=True)], axis=1)


def as_errors(errors: Any, length: int) -> np.ndarray:
    values = np.asarray(errors)
    if values.shape != (length,):
        raise PearlOpsError(f"errors has the shape {values.shape}, but the table has {length:,} rows; give one a row.")
    if len(wrong := np.flatnonzero(~pd.Series(values, dtype=object).isin([0, 1]))):
        raise PearlOpsError(f"errors holds {values[wrong[0]]} in row {wrong[0]}; give 1 for a miss and 0 otherwise.")
    return values.astype(bool)


def take_clusters(groups: Any, table: pd.DataFrame) -> tuple[pd.DataFrame, Clusters]:
    """The table without any columns that ``groups`` names, and the clusters."""
    if isinstance(groups, Clusters):
        return table, groups
    table, levels = take("groups", groups, table)
    return table, Clusters.of(levels)


def with_look_alikes(clusters: Clusters, columns: Sequence[Column]) -> Clusters:
    """Guard against tracks that were given no ids: rows of a video that agree in every attribute may be one person.

    They are tested as clusters too, if there are enough of them to tell.
    """
    videos = clusters.chains[0][0]
    are_videos = np.bincount(videos)[videos].mean() > MANY
    if not are_videos:
        return clusters
    innermost = clusters.chains[0][-1]
    values = [column.codes for column in columns if column.conditions and column.conditions[0].operator == "=="]
    alike = reduce(joined, values, videos)
    are_known = len(clusters.chains[0]) > 1 and joined(innermost, alike).max() == innermost.max() < len(alike) - 1
    if are_known or alike.max() - videos.max() < MANY:
        return clusters
    return replace(clusters, chains=(*clusters.chains, (videos, alike)))
