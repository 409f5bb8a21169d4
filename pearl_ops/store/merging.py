"""Write many values at once: first into a collection of their own, then onto the samples with one command.

This is FiftyOne's private API, so nothing is validated. Its own set_values takes a pass for each attribute.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import fiftyone as fo
import numpy as np
from bson import ObjectId
from pymongo.collection import Collection

from pearl_ops.store.paths import documents_of

Values = Mapping[str, Sequence | np.ndarray]
"""A column for each name. NaN is stored as no value."""


def rows_of_samples(sample_ids: Sequence[str], columns: Values) -> Iterator[dict[str, Any]]:
    """Plain values or FiftyOne labels, for sample fields."""
    for row, sample_id in enumerate(sample_ids):
        yield {"_id": ObjectId(sample_id), "values": _row(columns, row)}


def rows_of_boxes(
    sample_ids: Sequence[str], box_ids: Sequence[str], columns: Values, for_others: Mapping[str, None]
) -> Iterator[dict[str, Any]]:
    """Boxes are addressed by id, so an edit made meanwhile is not undone. Their neighbours get ``for_others``."""
    rows_of = defaultdict(list)
    for row, sample_id in enumerate(sample_ids):
        rows_of[sample_id].append(row)
    for sample_id, rows in rows_of.items():
        values = [*(_row(columns, row) for row in rows), for_others]
        yield {"_id": ObjectId(sample_id), "ids": [ObjectId(box_ids[row]) for row in rows], "values": values}


def merge_rows(dataset: fo.Dataset, staged: Collection, field: str | None) -> None:
    """The database finishes this command even if its client is killed."""
    if field is None:
        change: dict[str, Any] = {"$replaceWith": {"$mergeObjects": ["$$ROOT", "$$new.values"]}}
    else:
        # A box that is not listed has the index −1, which picks the last of the values.
        own = {"$arrayElemAt": ["$$new.values", {"$indexOfArray": ["$$new.ids", "$$this._id"]}]}
        boxes = {"$map": {"input": f"${field}.detections", "in": {"$mergeObjects": ["$$this", own]}}}
        changed = {"$mergeObjects": [f"${field}", {"detections": boxes}]}
        change = {"$set": {field: {"$cond": [{"$isArray": f"${field}.detections"}, changed, f"${field}"]}}}
    merge = {
        "into": documents_of(dataset).name,
        "whenMatched": [change, {"$set": {"last_modified_at": "$$NOW"}}],
        "whenNotMatched": "discard",
    }
    staged.aggregate([{"$merge": merge}])


def write_sample(dataset: fo.Dataset, sample_id: str, field: str, value: Any) -> None:
    """One declared field of one sample, at once."""
    update = {"$set": {field: _stored(value)}, "$currentDate": {"last_modified_at": True}}
    documents_of(dataset).update_one({"_id": ObjectId(sample_id)}, update)


def _row(columns: Values, row: int) -> dict[str, Any]:
    return {name: _stored(column[row]) for name, column in columns.items()}


def _stored(value: Any) -> Any:
    if isinstance(value, float):
        return value if value == value else None
    return value if isinstance(value, str) or not isinstance(value, fo.Label) else value.to_dict()
