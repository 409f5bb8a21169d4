"""The fields that pearl-ops makes. Each carries a mark, which unlike a run survives cloning a view or exporting."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import fiftyone as fo

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import check_version
from pearl_ops.store.frames import Frames
from pearl_ops.store.paths import (
    attribute_path,
    documents_of,
    get_field,
    has_field,
    is_on_frames,
    is_video,
    paths_in_use,
    split_path,
)

FORMAT_VERSION = 1
MARK = "pearl_ops"


@dataclass(frozen=True)
class Declaration:
    """A field of ours. The sidebar lists only declared fields."""

    path: str
    kind: str
    """The name of its class in FiftyOne."""
    description: str
    mark: dict[str, str]
    inner: str | None = None
    """The name of a list's items or an embedded document's label."""


def declare(dataset: fo.Dataset, wanted: Declaration) -> None:
    """Make the field ours, which the caller has checked that it may. One of another type loses its values."""
    kind = getattr(fo, wanted.kind)
    inner = getattr(fo, wanted.inner) if wanted.inner else None
    label = inner if kind is fo.EmbeddedDocumentField else None
    info = {MARK: {"format_version": FORMAT_VERSION, **wanted.mark}}
    on_frames = is_on_frames(dataset, wanted.path)
    if (existing := get_field(dataset, wanted.path)) is not None:
        if type(existing) is kind and getattr(existing, "document_type", None) is label:
            if (existing.info, existing.description) != (info, wanted.description):
                existing.info = info
                existing.description = wanted.description
                existing.save()
            return
        delete_fields(dataset, [wanted.path])
    subfield = inner if kind is fo.ListField else None
    add_field = dataset.add_frame_field if on_frames else dataset.add_sample_field
    add_field(wanted.path, kind, label, subfield, description=wanted.description, info=info)


def delete_fields(dataset: fo.Dataset, paths: list[str]) -> None:
    delete = dataset.delete_frame_fields if is_video(dataset) else dataset.delete_sample_fields
    delete(paths)


def check_writable(dataset: fo.Dataset, paths: Iterable[str]) -> None:
    for path in paths:
        if is_video(dataset) and not is_on_frames(dataset, path):
            raise PearlOpsError(
                f"The videos of {dataset.name!r} have a field {path!r}, as their frames must; rename it."
            )
        parts = path.split(".")
        for holder in (".".join(parts[:length]) for length in range(1, len(parts) + 1)):
            if getattr(get_field(dataset, holder), "read_only", False):
                raise PearlOpsError(
                    f"Field {holder!r} of {dataset.name!r} is read-only, but this step must write {path!r}; "
                    "make it writable, or work on a clone of the dataset."
                )


def own_fields(dataset: fo.Dataset, step: str | None = None) -> dict[str, dict[str, Any]]:
    """The mark of each field that one step, or any, made."""
    schema = dataset.get_frame_field_schema(flat=True) if is_video(dataset) else dataset.get_field_schema(flat=True)
    marks = {path: field.info[MARK] for path, field in schema.items() if MARK in (field.info or {})}
    for path, mark in marks.items():
        check_version(mark["format_version"], FORMAT_VERSION, f"Field {path!r}")
    return {path: mark for path, mark in marks.items() if step in (None, mark["step"])}


def check_free(frames: Frames, step: str, paths: Collection[str], remedy: str) -> None:
    """Refuse to write over a field, declared or not, that this step did not make or that is read-only."""
    dataset = frames._root_dataset
    check_writable(dataset, paths)
    foreign = sorted(set(paths) - own_fields(dataset, step).keys())
    undeclared = [path for path in paths_in_use(dataset, foreign) if "." in path and _has_values(dataset, path)]
    if taken := [path for path in foreign if has_field(dataset, path) or path in undeclared]:
        raise PearlOpsError(f"Dataset {dataset.name!r} already has a field {taken[0]!r}; {remedy}.")


def _has_values(dataset: fo.Dataset, path: str) -> bool:
    holders = documents_of(dataset).find({path: {"$exists": True}}, {path: True})
    field, name = split_path(path)
    return any(box.get(name) is not None for holder in holders for box in holder[field]["detections"])


def values_field(
    field: str | None, name: str, is_list: bool, description: str, mark: dict[str, str], kind: str = "StringField"
) -> Declaration:
    """A dimension's values: an attribute of boxes or, where the image is the person, a label field."""
    path = attribute_path(field, name)
    if field is None:
        label = "Classifications" if is_list else "Classification"
        return Declaration(path, "EmbeddedDocumentField", description, mark, label)
    if is_list:
        return Declaration(path, "ListField", description, mark, kind)
    return Declaration(path, kind, description, mark)


def as_label(value: Any, confidence: Any = None) -> fo.Label | None:
    if not isinstance(value, list):
        return None if value is None else fo.Classification(label=value, confidence=confidence)
    return fo.Classifications(classifications=[as_label(*pair) for pair in zip_longest(value, confidence or [])])
