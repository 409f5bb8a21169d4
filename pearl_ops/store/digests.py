"""Tell whether stored values have changed."""

import hashlib
from collections.abc import Sequence

import fiftyone as fo

from pearl_ops.store.boxes import of_each_box
from pearl_ops.store.paths import split_path


def edit_stamp(dataset: fo.Dataset) -> str:
    """The sum of the samples' times of change. Their maximum would miss a deletion, or a machine's slow clock."""
    total = {"_id": None, "milliseconds": {"$sum": {"$toLong": "$last_modified_at"}}}
    return str([row["milliseconds"] for row in dataset._sample_collection.aggregate([{"$group": total}])])


def digest_of(dataset: fo.Dataset, paths: Sequence[str]) -> str:
    """The database picks the values out, and they are hashed without being decoded."""
    digest = hashlib.sha256()
    values = []
    for path in paths:
        field, name = split_path(path)
        values.append(of_each_box(field, name) if field else {"$ifNull": [f"${path}", None]})
    if values:
        pipeline = [{"$sort": {"_id": 1}}, {"$project": {"_id": 0, "values": values}}]
        for batch in dataset._sample_collection.aggregate_raw_batches(pipeline):
            digest.update(batch)
    return digest.hexdigest()
