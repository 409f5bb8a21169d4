"""Digests of what a report was made from, to notice when that has changed."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

import fiftyone as fo

from pearl_ops.matching.roles import IGNORE_FLAGS
from pearl_ops.workflows.boxes import box_projection
from pearl_ops.workflows.fields import own_fields, value_path

Parts = Mapping[str, Sequence[str]]
"""The paths that make up the boxes, the predictions, and so on."""


def box_paths(field: str) -> list[str]:
    return [f"{field}.detections.{name}" for name in ("label", "bounding_box", "confidence", *IGNORE_FLAGS)]


def tag_paths(dataset: fo.Dataset, field: str | None) -> list[str]:
    tags = [path for path in sorted(own_fields(dataset, "tags")) if not path.endswith("_confidence")]
    return [
        value_path(path, dataset.get_field(path))
        for path in tags
        if field is None or "." not in path or path.startswith(f"{field}.")
    ]


def digests(dataset: fo.Dataset, parts: Parts) -> dict[str, dict]:
    return {name: {"paths": list(paths), "digest": _digest(dataset, paths)} for name, paths in parts.items()}


def record(dataset: fo.Dataset, field: str | None, made_from: Mapping[str, dict]) -> dict[str, Any]:
    """What to store with a result, once its own writes are done."""
    stamp, stored = _stamp(dataset), {"made_from": made_from}
    return stored | {"current_at": None if changed_parts(dataset, field, stored) else stamp}


def changed_parts(dataset: fo.Dataset, field: str | None, stored: Mapping[str, Any]) -> list[str]:
    """Digests take seconds on 100,000 boxes, so they are compared only if some sample was edited since ``record``."""
    is_edited = stored.get("current_at") != _stamp(dataset)
    return [
        name
        for name, part in stored["made_from"].items()
        if (name == "tags" and part["paths"] != tag_paths(dataset, field))
        or (is_edited and part["digest"] != _digest(dataset, part["paths"]))
    ]


def _stamp(dataset: fo.Dataset) -> str:
    """The sum of the samples' times of change. Their maximum would miss a deletion, or a machine's slow clock."""
    total = {"_id": None, "milliseconds": {"$sum": {"$toLong": "$last_modified_at"}}}
    return str([row["milliseconds"] for row in dataset._sample_collection.aggregate([{"$group": total}])])


def _digest(dataset: fo.Dataset, paths: Sequence[str]) -> str:
    """The database picks the values out, and they are hashed without being decoded."""
    digest, values = hashlib.sha256(), []
    for path in paths:
        field, _, name = path.partition(".detections.")
        values.append(box_projection(field, [name])["c0"] if name else {"$ifNull": [f"${path}", None]})
    if values:
        pipeline = [{"$sort": {"_id": 1}}, {"$project": {"_id": 0, "values": values}}]
        for batch in dataset._sample_collection.aggregate_raw_batches(pipeline):
            digest.update(batch)
    return digest.hexdigest()
