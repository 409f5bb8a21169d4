"""Write many attributes at once."""

import datetime
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import fiftyone as fo
from bson import ObjectId
from pymongo import UpdateOne

BATCH_SAMPLES = 1000
BOXES_PER_UPDATE = 100


def write_boxes(
    dataset: fo.Dataset, field: str, sample_ids: Sequence[str], box_ids: Sequence[str], columns: Mapping[str, Sequence]
) -> None:
    """Set attributes on boxes. They are addressed by id, so an edit made meanwhile is not undone."""
    rows_of = defaultdict(list)
    for row, sample_id in enumerate(sample_ids):
        rows_of[sample_id].append(row)
    updates = []
    for sample_id, all_rows in rows_of.items():
        for start in range(0, len(all_rows), BOXES_PER_UPDATE):
            rows = all_rows[start : start + BOXES_PER_UPDATE]
            values = {f"{field}.detections.$[b{row}].{name}": columns[name][row] for row in rows for name in columns}
            filters = [{f"b{row}._id": ObjectId(box_ids[row])} for row in rows]
            updates.append(({"_id": ObjectId(sample_id), f"{field}.detections": {"$type": "array"}}, values, filters))
    _bulk_write(dataset, updates)


def write_samples(dataset: fo.Dataset, sample_ids: Sequence[str], columns: Mapping[str, Sequence]) -> None:
    """Set declared sample fields, to plain values or FiftyOne labels."""

    def stored(value: Any) -> Any:
        return value.to_dict() if isinstance(value, fo.Label) else value

    rows = enumerate(sample_ids)
    _bulk_write(
        dataset,
        [({"_id": ObjectId(id_)}, {name: stored(columns[name][row]) for name in columns}, None) for row, id_ in rows],
    )


def _bulk_write(dataset: fo.Dataset, updates: Sequence[tuple[dict, dict, list | None]]) -> None:
    # FiftyOne's set_values takes a pass for each attribute. This is its private API: nothing is validated,
    # and the caller declares the fields and reloads the dataset.
    modified = {"last_modified_at": datetime.datetime.now(datetime.timezone.utc)}
    for start in range(0, len(updates), BATCH_SAMPLES):
        operations = [
            UpdateOne(query, {"$set": values | modified}, array_filters=filters)
            for query, values, filters in updates[start : start + BATCH_SAMPLES]
        ]
        dataset._sample_collection.bulk_write(operations, ordered=False)
