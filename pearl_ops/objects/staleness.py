"""Digests of what a result was made from, to notice when that has changed."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import fiftyone as fo

from pearl_ops.core import defaults
from pearl_ops.matching.roles import IGNORE_FLAGS
from pearl_ops.objects.attributes import Columns
from pearl_ops.objects.table import Subjects
from pearl_ops.store import runs
from pearl_ops.store.boxes import box_projection
from pearl_ops.store.fields import attribute_path, own_fields, value_path

PIECE_BYTES = 8192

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


def attribute_paths(field: str | None, columns: Columns) -> list[str]:
    """Of the dataset's own columns."""
    own = {
        attribute_path(field if column.level == "box" else None, column.path)
        for column in columns.stored.values()
        if not (column.is_tag or column.path.startswith(defaults.MEASURED_PREFIX))
    }
    return sorted(own)


def digests(dataset: fo.Dataset, parts: Parts) -> dict[str, dict]:
    return {name: {"paths": list(paths), "digest": _digest(dataset, paths)} for name, paths in parts.items()}


def image_digests(subjects: Subjects) -> dict[str, Any]:
    paths = subjects.frames.loc[sorted(set(subjects.sample_ids)), "path"].tolist()
    return _file_stamps(paths) | {"digest": _file_digest(paths)}


def mark_current(dataset: fo.Dataset, key: str, field: str | None, made_from: Mapping[str, dict]) -> None:
    """Once a result's own writes are done. Digests take seconds on 100,000 boxes, and this spares them."""
    stamp = _stamp(dataset)
    if not _changed_values(dataset, field, made_from, is_edited=True):
        runs.update_settings(dataset, key, current_at=stamp)


def changed_parts(dataset: fo.Dataset, key: str, field: str | None, stored: Mapping[str, Any]) -> list[str]:
    """Digests are compared only if some sample was edited since ``mark_current``."""
    run = runs.list_runs(dataset).get(key)
    current_at = run.settings.get("current_at", stored.get("current_at")) if run else None
    changed = _changed_values(dataset, field, stored["made_from"], is_edited=current_at != _stamp(dataset))
    if run and "image_files" in stored and _are_replaced(dataset, run.fields, stored["image_files"]):
        changed.append("images")
    return changed


def _changed_values(
    dataset: fo.Dataset, field: str | None, made_from: Mapping[str, dict], is_edited: bool
) -> list[str]:
    return [
        name
        for name, part in made_from.items()
        if (name == "tags" and part["paths"] != tag_paths(dataset, field))
        or (is_edited and part["digest"] != _digest(dataset, part["paths"]))
    ]


def _are_replaced(dataset: fo.Dataset, outcome_paths: Sequence[str], stored: Mapping[str, Any]) -> bool:
    """A moved or copied image is the same image, and of one that is absent just now nothing can be said."""
    counted = {"$or": [{path: {"$type": "string"}} for path in outcome_paths]}
    paths = [sample["filepath"] for sample in dataset._sample_collection.find(counted, {"filepath": True}).sort("_id")]
    now = _file_stamps(paths)
    if now["stamp"] == stored["stamp"] or now["present"] < stored["present"]:
        return False
    return _file_digest(paths) != stored["digest"]


def _file_stamps(paths: Iterable[str]) -> dict[str, Any]:
    stamps = []
    for path in paths:
        with suppress(OSError):
            status = Path(path).stat()
            stamps.append((status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return {"present": len(stamps), "stamp": hashlib.sha256(repr(stamps).encode()).hexdigest()}


def _file_digest(paths: Iterable[str]) -> str:
    """Of each file's size, and of a piece from its start, middle and end."""
    digest = hashlib.sha256()
    for path in paths:
        with suppress(OSError), Path(path).open("rb") as file:
            size = file.seek(0, 2)
            digest.update(str(size).encode())
            for start in (0, size // 2, max(size - PIECE_BYTES, 0)):
                file.seek(start)
                digest.update(file.read(PIECE_BYTES))
    return digest.hexdigest()


def _stamp(dataset: fo.Dataset) -> str:
    """The sum of the samples' times of change. Their maximum would miss a deletion, or a machine's slow clock."""
    total = {"_id": None, "milliseconds": {"$sum": {"$toLong": "$last_modified_at"}}}
    return str([row["milliseconds"] for row in dataset._sample_collection.aggregate([{"$group": total}])])


def _digest(dataset: fo.Dataset, paths: Sequence[str]) -> str:
    """The database picks the values out, and they are hashed without being decoded."""
    digest = hashlib.sha256()
    values = []
    for path in paths:
        field, _, name = path.partition(".detections.")
        values.append(box_projection(field, [name])["c0"] if name else {"$ifNull": [f"${path}", None]})
    if values:
        pipeline = [{"$sort": {"_id": 1}}, {"$project": {"_id": 0, "values": values}}]
        for batch in dataset._sample_collection.aggregate_raw_batches(pipeline):
            digest.update(batch)
    return digest.hexdigest()
