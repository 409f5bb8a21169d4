"""Write many attributes at once."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import fiftyone as fo
import numpy as np
from bson import ObjectId
from pymongo import UpdateOne

BATCH_SAMPLES = 1000
BOXES_PER_UPDATE = 100

Values = Mapping[str, Sequence | np.ndarray]
"""A column for each name. NaN is stored as no value."""


def write_boxes(
    dataset: fo.Dataset, field: str, sample_ids: Sequence[str], box_ids: Sequence[str], columns: Values
) -> None:
    """Set attributes on boxes. They are addressed by id, so an edit made meanwhile is not undone."""
    rows_of = defaultdict(list)
    for row, sample_id in enumerate(sample_ids):
        rows_of[sample_id].append(row)

    def updates() -> Iterator[UpdateOne]:
        for sample_id, all_rows in rows_of.items():
            for start in range(0, len(all_rows), BOXES_PER_UPDATE):
                rows = list(enumerate(all_rows[start : start + BOXES_PER_UPDATE]))
                values = {
                    f"{field}.detections.$[b{at}].{name}": _stored(column[row])
                    for at, row in rows
                    for name, column in columns.items()
                }
                filters = [{f"b{at}._id": ObjectId(box_ids[row])} for at, row in rows]
                yield _update({"_id": ObjectId(sample_id), f"{field}.detections": {"$type": "array"}}, values, filters)

    _bulk_write(dataset, updates())


def write_samples(dataset: fo.Dataset, sample_ids: Sequence[str], columns: Values) -> None:
    """Set declared sample fields, to plain values or FiftyOne labels."""
    updates = (
        _update({"_id": ObjectId(sample_id)}, {name: _stored(column[row]) for name, column in columns.items()})
        for row, sample_id in enumerate(sample_ids)
    )
    _bulk_write(dataset, updates)


def write_attributes(
    dataset: fo.Dataset, field: str | None, sample_ids: Sequence[str], ids: Sequence[str], columns: Values
) -> None:
    """On boxes or, where the image is the person, on samples."""
    if field is None:
        write_samples(dataset, sample_ids, columns)
    else:
        write_boxes(dataset, field, sample_ids, ids, columns)


def _stored(value: Any) -> Any:
    if isinstance(value, float):
        return value if value == value else None
    return value if isinstance(value, str) or not isinstance(value, fo.Label) else value.to_dict()


def _update(query: dict, values: dict, filters: list | None = None) -> UpdateOne:
    values["last_modified_at"] = datetime.datetime.now(datetime.UTC)
    return UpdateOne(query, {"$set": values}, array_filters=filters)


def _bulk_write(dataset: fo.Dataset, updates: Iterable[UpdateOne]) -> None:
    # FiftyOne's set_values takes a pass for each attribute. This is its private API: nothing is validated,
    # and the caller declares the fields and reloads the dataset.
    remaining = iter(updates)
    while batch := list(islice(remaining, BATCH_SAMPLES)):
        dataset._sample_collection.bulk_write(batch, ordered=False)
