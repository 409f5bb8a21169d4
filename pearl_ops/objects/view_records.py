"""Keep on record which views gave each pooled tag, since they depend on what else was tagged with it."""

from collections.abc import Collection
from typing import TypedDict

import numpy as np
import pandas as pd

from pearl_ops.objects.table import Objects
from pearl_ops.objects.taggings import taggings_at
from pearl_ops.ontology.model import Ontology
from pearl_ops.store import runs
from pearl_ops.tagging.pooling import Pools, Views

RESULT = "views"


class Pool(TypedDict):
    boxes: list[str]
    views: list[str]


class Record(TypedDict):
    dimensions: list[str]
    pools: list[Pool]


def load_records(objects: Objects, prefix: str) -> list[Record]:
    """The newest tagging holds those of the earlier ones too."""
    dataset = objects.scope.dataset
    keys = list(taggings_at(dataset, objects.box_field, prefix))
    results = runs.load_results(dataset, keys[-1]) if keys else None
    return (results or {}).get(RESULT, [])


def views_behind(records: list[Record], dimension: str, box_id: str) -> list[str]:
    pools = (pool for record in records if dimension in record["dimensions"] for pool in record["pools"])
    return next((pool["views"] for pool in pools if box_id in pool["boxes"]), [box_id])


def updated_records(
    objects: Objects, prefix: str, ontology: Ontology, views: Views, is_written: np.ndarray
) -> list[Record]:
    """Those of the tags that stay, and of these new ones."""
    written = set(objects.ids[is_written])
    records = []
    for record in load_records(objects, prefix):
        kept = [name for name in record["dimensions"] if name not in ontology.dimensions]
        replaced = [name for name in record["dimensions"] if name in ontology.dimensions]
        records.append(Record(dimensions=kept, pools=record["pools"]))
        records.append(Record(dimensions=replaced, pools=_without(record["pools"], written)))

    for changes, pools in ((False, views.steady), (True, views.changing)):
        if names := [name for name, item in ontology.dimensions.items() if item.changes == changes]:
            listed = _listed(objects.ids, views.rows, pools)
            records.append(Record(dimensions=names, pools=_without(listed, set(objects.ids[~is_written]))))
    return [record for record in records if record["dimensions"] and record["pools"]]


def _listed(ids: pd.Index, rows: np.ndarray, pools: Pools) -> list[Pool]:
    """Without the boxes that are their own only view."""
    shared = np.flatnonzero(np.bincount(pools.of_box) > 1)
    is_pooled = np.isin(pools.of_box, shared)
    is_view = np.isin(pools.of_view, shared)
    boxes = pd.Series(ids[is_pooled]).groupby(pools.of_box[is_pooled]).agg(list)
    views = pd.Series(ids[rows[is_view]]).groupby(pools.of_view[is_view]).agg(list)
    return [Pool(boxes=own_boxes, views=own_views) for own_boxes, own_views in zip(boxes, views, strict=True)]


def _without(pools: list[Pool], ids: Collection[str]) -> list[Pool]:
    left = (Pool(boxes=[box for box in pool["boxes"] if box not in ids], views=pool["views"]) for pool in pools)
    return [pool for pool in left if pool["boxes"]]
