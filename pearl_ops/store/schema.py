"""Which attributes a dataset's boxes and images have, declared or not."""

from typing import Any, Literal, NamedTuple

import fiftyone as fo

from pearl_ops.store.frames import Frames
from pearl_ops.store.paths import attribute_path, boxes_path, documents_of, get_field, split_path, value_path

Holds = Literal["number", "category", "mixed"]


class Attribute(NamedTuple):
    field: str | None
    """The boxes that have it, or ``None`` for the images."""
    name: str
    holds: Holds
    values: str
    """The path of its plain values, from its box or image."""

    @property
    def path(self) -> str:
        return attribute_path(self.field, self.name)


def list_attributes(frames: Frames, field: str | None) -> list[Attribute]:
    """Of the images and of the boxes in ``field``: those that hold numbers, text, flags, labels or lists of text."""
    schema = frames.get_field_schema(flat=True)
    if field:
        schema |= _undeclared(frames, field)
    attributes = []
    for path, kind in schema.items():
        owner, name = split_path(path)
        if owner in (None, field) and "." not in name and (holds := _holds(kind)):
            attributes.append(Attribute(owner, name, holds, value_path(name, kind)))
    return attributes


def holds_lists(dataset: fo.Dataset, path: str) -> bool:
    kind = get_field(dataset, path)
    return isinstance(kind, fo.ListField) or getattr(kind, "document_type", None) is fo.Classifications


def _holds(kind: Any) -> Holds | None:
    if isinstance(kind, list):
        return "mixed"
    if isinstance(kind, fo.IntField | fo.FloatField):
        return "number"
    is_text_list = isinstance(kind, fo.ListField) and isinstance(kind.field, fo.StringField)
    is_label = getattr(kind, "document_type", None) in (fo.Classification, fo.Classifications, fo.Group)
    return "category" if is_text_list or is_label or isinstance(kind, fo.StringField | fo.BooleanField) else None


def _undeclared(frames: Frames, field: str) -> dict[str, Any]:
    """FiftyOne's own search for them reads every value, so it is run only where some box has one."""
    declared = frames.get_field(boxes_path(field)).field.get_field_schema()
    known = [item.db_field or name for name, item in declared.items()]
    names = {"$map": {"input": {"$objectToArray": "$$box"}, "in": "$$this.k"}}
    has_other = {"$not": {"$setIsSubset": [names, [*known, "_cls"]]}}
    boxes = {"$ifNull": [f"${boxes_path(field)}", []]}
    query = {"$expr": {"$anyElementTrue": {"$map": {"input": boxes, "as": "box", "in": has_other}}}}
    has_any = documents_of(frames._root_dataset).find_one(query, ["_id"])
    return frames.get_dynamic_field_schema(fields=field) if has_any else {}
