"""Objects with a row for each track, in place of one for each box."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pearl_ops.core.defaults import NOT_OBSERVABLE
from pearl_ops.objects.clustering import Clustering, cluster
from pearl_ops.objects.table import Objects
from pearl_ops.objects.timelines import Tracks
from pearl_ops.slices.clusters import Clusters


def one_row_each(tracks: Tracks) -> Objects:
    """Each track's tallest box, which shows it best, with the attributes that the track mostly has."""
    objects = tracks.objects
    numbers = tracks.boxes["number"]
    heights = pd.Series(objects.table["h"].to_numpy()[numbers.index], numbers.index)
    rows = heights.groupby(numbers).idxmax().to_numpy(int)
    table = objects.table.iloc[rows].assign(track=tracks.boxes.loc[rows, "key"].to_numpy())
    in_order = objects.attributes.iloc[numbers.index]
    usual = {name: _usual(values, numbers.to_numpy()).set_axis(table.index) for name, values in in_order.items()}
    return replace(objects, table=table, attributes=pd.DataFrame(usual, table.index))


def cluster_tracks(objects: Objects, group_by: str | None) -> Clustering:
    """Of ``one_row_each``. Two tracks are no more alike for being at their tallest in the same frame."""
    clustering = cluster(objects, group_by)
    if group_by is not None:
        return clustering
    levels = objects.table[["video", "track"]]
    chains = [levels]
    if levels["track"].duplicated().any():
        chains.append(levels[["track"]])  # one identity, seen by several cameras
    return replace(clustering, clusters=Clusters.of(*chains, times=objects.table["time"].to_numpy()))


def _usual(values: pd.Series, numbers: np.ndarray) -> pd.Series:
    """By track, the middle one of its numbers, or its commonest value."""
    if values.dtype == float:
        return values.groupby(numbers).quantile(0.5, interpolation="lower")
    if all(value is True for value in values.dropna().astype(object).unique()):
        is_mostly_set = values.notna().groupby(numbers).mean() >= 0.5  # a flag that is set only where it holds
        return is_mostly_set.astype(object).where(is_mostly_set, None)

    votes = pd.DataFrame({"number": numbers, "value": values.to_numpy(object)})
    votes = votes[votes["value"].notna() & (votes["value"] != NOT_OBSERVABLE)]
    votes["count"] = votes.groupby(["number", "value"], sort=False)["number"].transform("size")
    winners = votes.sort_values("count", ascending=False, kind="stable").drop_duplicates("number")
    usual = np.full(numbers.max() + 1, None, object)
    usual[winners["number"].to_numpy()] = winners["value"].to_numpy()
    return pd.Series(usual, dtype=object)
