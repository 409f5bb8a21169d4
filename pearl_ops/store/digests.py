"""Tell whether stored values have changed."""

import hashlib
from collections.abc import Sequence

import fiftyone as fo

from pearl_ops.store.paths import documents_of, is_on_frames, is_video, value_expression


def edit_stamp(dataset: fo.Dataset) -> str:
    """The sum of the samples' times of change. Their maximum would miss a deletion, or a machine's slow clock."""
    total = {"_id": None, "milliseconds": {"$sum": {"$toLong": "$last_modified_at"}}}
    collections = [dataset._sample_collection]
    if is_video(dataset):
        collections.append(documents_of(dataset))
    return str([row["milliseconds"] for collection in collections for row in collection.aggregate([{"$group": total}])])


def digest_of(dataset: fo.Dataset, paths: Sequence[str]) -> str:
    """The database picks the values out, and they are hashed without being decoded."""
    digest = hashlib.sha256()
    for collection, on_frames in ((dataset._sample_collection, False), (documents_of(dataset), True)):
        if values := [value_expression(path) for path in paths if is_on_frames(dataset, path) == on_frames]:
            pipeline: list[dict] = [{"$sort": {"_id": 1}}, {"$project": {"_id": 0, "values": values}}]
            for batch in collection.aggregate_raw_batches(pipeline):
                digest.update(batch)
    return digest.hexdigest()
