"""The fields that pearl-ops makes. Each carries a mark, which unlike a run survives cloning a view or exporting."""

from collections.abc import Iterable
from itertools import zip_longest
from typing import Any

import fiftyone as fo
from fiftyone.core.collections import SampleCollection

from pearl_ops.errors import PearlOpsError
from pearl_ops.files import check_version
from pearl_ops.workflows.locking import locked

FORMAT_VERSION = 1
MARK = "pearl_ops"


def declare(dataset: fo.Dataset, path: str, kind: Any, description: str, mark: dict[str, str], **settings: Any) -> None:
    """Make ``path`` ours, which the caller has checked that it may. The sidebar lists only declared fields."""
    with locked(dataset):
        info, existing = {MARK: {"format_version": FORMAT_VERSION, **mark}}, dataset.get_field(path)
        if existing is not None:
            if type(existing) is kind and getattr(existing, "document_type", None) is settings.get("embedded_doc_type"):
                if (existing.info, existing.description) != (info, description):
                    existing.info, existing.description = info, description
                    existing.save()
                return
            dataset.delete_sample_field(path)
        dataset.add_sample_field(path, kind, description=description, info=info, **settings)


def own_fields(dataset: fo.Dataset, step: str | None = None) -> dict[str, dict[str, Any]]:
    """The mark of each field that one step, or any, made."""
    schema = dataset.get_field_schema(flat=True)
    marks = {path: field.info[MARK] for path, field in schema.items() if MARK in (field.info or {})}
    for path, mark in marks.items():
        check_version(mark["format_version"], FORMAT_VERSION, f"Field {path!r}")
    return {path: mark for path, mark in marks.items() if step in (None, mark["step"])}


def check_free(frames: SampleCollection, step: str, paths: Iterable[str], remedy: str) -> None:
    """Refuse to write over a field, declared or not, that this step did not make."""
    dataset = frames._root_dataset
    foreign = sorted(set(paths) - own_fields(dataset, step).keys())
    nested = [path for path in foreign if "." in path]
    in_use = {path for path, count in zip(nested, frames.count(nested) if nested else [], strict=True) if count}
    if taken := [path for path in foreign if path in in_use or dataset.has_field(path)]:
        raise PearlOpsError(f"Dataset {dataset.name!r} already has a field {taken[0]!r}; {remedy}.")


def attribute_path(field: str | None, name: str) -> str:
    """Where an attribute of a person lives: on the box, or on the sample where the image is the person."""
    return f"{field}.detections.{name}" if field else name


def value_path(name: str, field: Any) -> str:
    """The path of a field's plain values, which for a label is its text."""
    inner = {fo.Classification: ".label", fo.Classifications: ".classifications.label"}
    return name + inner.get(getattr(field, "document_type", None), "")


def declare_values(
    dataset: fo.Dataset,
    field: str | None,
    name: str,
    is_list: bool,
    description: str,
    mark: dict[str, str],
    kind: Any = fo.StringField,
) -> None:
    """A dimension's values: an attribute of boxes or, where the image is the person, a label field."""
    path = attribute_path(field, name)
    if field is None:
        label = fo.Classifications if is_list else fo.Classification
        declare(dataset, path, fo.EmbeddedDocumentField, description, mark, embedded_doc_type=label)
    elif is_list:
        declare(dataset, path, fo.ListField, description, mark, subfield=kind)
    else:
        declare(dataset, path, kind, description, mark)


def as_label(value: Any, confidence: Any = None) -> fo.Label | None:
    if not isinstance(value, list):
        return None if value is None else fo.Classification(label=value, confidence=confidence)
    return fo.Classifications(classifications=[as_label(*pair) for pair in zip_longest(value, confidence or [])])
