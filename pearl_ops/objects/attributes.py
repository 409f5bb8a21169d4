"""Gather what is known of each person, from tags and from the dataset's own attributes, into one table."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import fiftyone as fo
import pandas as pd
from fiftyone.core.collections import SampleCollection

from pearl_ops.core import defaults
from pearl_ops.core.errors import some
from pearl_ops.matching.roles import IGNORE_FLAGS
from pearl_ops.objects.labels import tagged_dimensions
from pearl_ops.objects.table import Subjects
from pearl_ops.ontology.model import Dimension
from pearl_ops.readers.paths import SPLIT_WORDS
from pearl_ops.report.data import StoredColumn
from pearl_ops.report.wording import PERSON
from pearl_ops.slices.conditions import MAX_VALUES
from pearl_ops.store import runs
from pearl_ops.store.fields import own_fields, value_path

NUMBERS = (fo.IntField, fo.FloatField)
SCALARS = (fo.StringField, fo.BooleanField, *NUMBERS)
# Ids and bookkeeping, and FiftyOne Brain's fields that are computed from predictions.
NOT_ATTRIBUTES = re.compile(
    r"id|.*_id|.*confidence|filepath|mask_path|index|identity|track|video|frame|frame_number|frame_index|timestamp"
    r"|mistakenness.*|possible_(missing|spurious)|hardness"
)
NO_VALUES = {*SPLIT_WORDS, defaults.UNLABELLED_TAG, defaults.NOT_OBSERVABLE, defaults.NOT_APPLICABLE}


@dataclass
class Columns:
    table: pd.DataFrame
    stored: dict[str, StoredColumn] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    dimensions: dict[str, Dimension] = field(default_factory=dict)
    """The ontology's entry for each column of tags."""

    def add(self, name: str, values: pd.Series, stored: StoredColumn) -> None:
        """Under its short name if that is free, else under its path."""
        names = (name, stored.path, f"{stored.level} {stored.path}")
        name = next(candidate for candidate in names if candidate not in self.stored)
        self.table[name] = values
        self.stored[name] = stored

    @property
    def tagged(self) -> list[str]:
        return [name for name, column in self.stored.items() if column.is_tag]

    @property
    def choices(self) -> dict[str, list[str]]:
        """The only values that each single-choice tag can take."""
        return {name: item.values for name, item in self.dimensions.items() if not item.multi_label}


def gather_columns(subjects: Subjects, measured: pd.DataFrame) -> Columns:
    columns = Columns(measured[[]].copy())
    frames = subjects.scope.frames
    parent = f"{subjects.field}.detections."
    for name, values in measured.items():
        columns.add(name, values, StoredColumn("box" if subjects.field else "sample", defaults.MEASURED_PREFIX + name))
    dataset = subjects.scope.dataset
    tags = {path: mark["dimension"] for path, mark in own_fields(dataset, "tags").items()}
    ours = own_fields(dataset).keys() - tags.keys()
    schema = frames.get_field_schema(flat=True)
    if subjects.field:
        schema |= undeclared_attributes(frames, subjects.field)
    schema = {
        path: kind
        for path, kind in schema.items()
        if "." not in path.removeprefix(parent) and path not in ours and path != f"{parent}tags"
        if not NOT_ATTRIBUTES.fullmatch(name := path.removeprefix(parent)) and name not in IGNORE_FLAGS
    }
    unsearched = [path for path, kind in schema.items() if isinstance(kind, list)]  # its values are of mixed types
    schema = {path: kind for path, kind in schema.items() if _is_searchable(kind)}
    on_boxes = [path.removeprefix(parent) for path in schema if path.startswith(parent)]
    box_values = subjects.attributes(on_boxes)
    # An evaluation's tp and fn are the answer itself, and would be the only slice ever found.
    evaluations = [*dataset.list_evaluations(), *(name for name in on_boxes if _is_evaluation(box_values[name]))]
    for path in sorted(schema, key=lambda path: path in tags):  # the dataset's own names come first
        name = path.removeprefix(parent)
        is_box = path.startswith(parent)
        if any(re.fullmatch(rf"{re.escape(key)}(_(iou|tp|fp|fn))?", name) for key in evaluations):
            continue
        expanded = _expand(box_values[name] if is_box else subjects.sample_values(name), schema[path])
        if expanded is None:
            unsearched.append(path)
        short = tags.get(path, name)
        for member, column in (expanded or {}).items():
            stored = StoredColumn("box" if is_box else "sample", value_path(name, schema[path]), path in tags, member)
            columns.add(short if member is None else f"{short} {member}", column, stored)
    if subjects.field is None:
        _add_peoples_tags(columns, subjects, tags)
    if unsearched:
        columns.notes.append(f"Not searched, having mixed types or over {MAX_VALUES} values: {some(unsearched)}.")
    columns.dimensions = _dimensions(subjects, columns.stored)
    return columns


def read_columns(subjects: Subjects, stored: Mapping[str, StoredColumn]) -> Columns:
    """The columns of a stored report, as they are now."""
    on_boxes = subjects.attributes(sorted({column.path for column in stored.values() if column.level == "box"}))
    table = {}
    for name, column in stored.items():
        values = on_boxes[column.path] if column.level == "box" else subjects.sample_values(column.path)
        if column.member is not None:
            values = _holding(values, column.member)
        is_number = pd.api.types.infer_dtype(values) in ("floating", "integer", "mixed-integer-float")
        table[name] = values.astype(float) if is_number else values
    return Columns(pd.DataFrame(table, subjects.table.index), dict(stored), dimensions=_dimensions(subjects, stored))


def undeclared_attributes(frames: SampleCollection, field: str) -> dict[str, Any]:
    """FiftyOne's own search for them reads every value, so it is run only where some box has one."""
    known = [
        item.db_field or name for name, item in frames.get_field(f"{field}.detections").field.get_field_schema().items()
    ]
    names = {"$map": {"input": {"$objectToArray": "$$box"}, "in": "$$this.k"}}
    has_other = {"$not": {"$setIsSubset": [names, [*known, "_cls"]]}}
    boxes = {"$ifNull": [f"${field}.detections", []]}
    holders = frames.match({"$expr": {"$anyElementTrue": {"$map": {"input": boxes, "as": "box", "in": has_other}}}})
    return frames.get_dynamic_field_schema(fields=field) if len(holders.limit(1)) else {}


def _add_peoples_tags(columns: Columns, subjects: Subjects, tags: Mapping[str, str]) -> None:
    for path, dimension in tags.items():
        kind = subjects.scope.frames.get_field(path)
        if ".detections." in path and isinstance(kind, fo.StringField):
            for member, column in (_expand(subjects.sample_values(path), kind) or {}).items():
                columns.add(f"{PERSON}{dimension} {member}", column, StoredColumn("sample", path, True, member))


def _dimensions(subjects: Subjects, stored: Mapping[str, StoredColumn]) -> dict[str, Dimension]:
    by_place = {
        (run.settings["field"], run.settings["prefix"] + name): dimension
        for run in runs.list_runs(subjects.scope.dataset, "tags").values()
        for name, dimension in tagged_dimensions(run.settings).items()
    }
    places = {
        name: (subjects.field if column.level == "box" else None, column.path.split(".")[0])
        for name, column in stored.items()
        if column.is_tag
    }
    return {name: by_place[place] for name, place in places.items() if place in by_place}


def _holding(lists: pd.Series, member: str) -> pd.Series:
    return lists.map(lambda held: (isinstance(held, list) and member in held) or None)


def _is_searchable(kind: Any) -> bool:
    if isinstance(kind, fo.ListField):
        return isinstance(kind.field, fo.StringField)
    return isinstance(kind, SCALARS) or getattr(kind, "document_type", None) in (fo.Classification, fo.Classifications)


def _is_evaluation(values: pd.Series) -> bool:
    known = values.dropna().head(1000).map(str)
    return len(known) > 0 and bool(known.isin(["tp", "fp", "fn"]).all())


def _expand(values: pd.Series, kind: Any) -> dict[str | None, pd.Series] | None:
    """The column itself or, for a list, a column for each member. ``None`` where there are too many values."""
    known = values.dropna()
    if isinstance(kind, NUMBERS):
        return {None: values.astype(float)} if len(known) else {}
    if not any(isinstance(value, list) for value in known):
        return None if known.nunique() > MAX_VALUES else {None: values} if len(known) else {}
    members = sorted({member for held in known for member in held if member is not None} - NO_VALUES)
    if len(members) > MAX_VALUES:
        return None
    return {member: _holding(values, member) for member in members}
