"""The columns ``video`` and ``track``, which a user may ask for by name, but which are never searched."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from pearl_ops.objects.table import Objects
from pearl_ops.objects.timelines import Tracks
from pearl_ops.report.data import StoredColumn
from pearl_ops.slices.clusters import Clusters
from pearl_ops.slices.conditions import Condition

VIDEO = "video"
TRACK = "track"
STORED = {VIDEO: StoredColumn("sample", VIDEO), TRACK: StoredColumn("box", TRACK)}


def with_places(objects: Objects, track_names: pd.Series) -> Objects:
    """``track_names`` go by the boxes' ids. Stills get neither column."""
    columns = {VIDEO: objects.table["video"], TRACK: track_names.reindex(objects.ids).map(str, na_action="ignore")}
    if objects.images["video"].isna().all():
        return objects
    added = {name: values.astype(object) for name, values in columns.items() if name not in objects.stored}
    stored = {**objects.stored, **{name: STORED[name] for name in added}}
    return replace(objects, attributes=objects.attributes.assign(**added), stored=stored)


def name_boxes(tracks: Tracks) -> pd.Series:
    return pd.Series(tracks.per_box(pd.Series(tracks.names, dtype=object).to_numpy()), tracks.objects.ids, object)


def is_place(objects: Objects, column: str) -> bool:
    return column in STORED and objects.stored.get(column) == STORED[column]


def choices_with_places(objects: Objects) -> dict[str, list[str]]:
    """So that a mistyped name is an error, and not an empty slice."""
    known = {VIDEO: objects.images["video"], TRACK: objects.attributes.get(TRACK)}
    places = {name: values.dropna().unique().tolist() for name, values in known.items() if is_place(objects, name)}
    return objects.choices | places


def clusters_for(objects: Objects, clusters: Clusters, terms: Sequence[Condition]) -> Clusters:
    """A slice that names its video makes no claim about other videos, so their differences add no doubt."""
    if any(term.column == VIDEO and is_place(objects, VIDEO) for term in terms):
        return replace(clusters, has_many_videos=False)
    return clusters


def track_bins(objects: Objects) -> dict[str, tuple[Condition, ...]]:
    """The conditions of each track, by its label. That names the video too, where videos share ids."""
    places = objects.attributes[[VIDEO, TRACK]].dropna().drop_duplicates()
    are_shared = places[TRACK].duplicated().any()
    return {
        f"{video}: {track}" if are_shared else track: (Condition(VIDEO, "==", video), Condition(TRACK, "==", track))
        for video, track in places.itertuples(index=False)
    }
