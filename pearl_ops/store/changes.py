"""A cheap way to notice that a dataset has changed, for a panel that asks every few seconds."""

import hashlib

import fiftyone as fo
from fiftyone.core.odm import get_db_conn

from pearl_ops.store.paths import documents_of


def change_stamp(dataset: fo.Dataset) -> str:
    """Differs after an edit of a sample, a field or a run. It reads no more than an index of the samples."""
    database = get_db_conn()
    parts = [
        database.datasets.find_one({"_id": dataset._doc.id}, ["sample_fields.name", "frame_fields.name", "runs"]),
        list(database.runs.find({"_dataset_id": dataset._doc.id}, ["timestamp", "config"], sort=[("_id", 1)])),
    ]
    for collection in (dataset._sample_collection, documents_of(dataset)):
        newest = collection.find_one({}, {"_id": False, "last_modified_at": True}, sort=[("last_modified_at", -1)])
        parts += [newest, collection.estimated_document_count()]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
