"""Gather what is known of each person, from tags and from the dataset's own attributes, into one table."""

import re
from dataclasses import dataclass, field
from typing import Any

import fiftyone as fo
import pandas as pd

from pearl_ops import defaults
from pearl_ops.errors import some
from pearl_ops.matching.roles import IGNORE_FLAGS
from pearl_ops.readers.paths import SPLIT_WORDS
from pearl_ops.report.data import StoredColumn
from pearl_ops.slices.conditions import MAX_VALUES
from pearl_ops.workflows.boxes import read_attributes
from pearl_ops.workflows.fields import own_fields
from pearl_ops.workflows.subjects import Subjects

NUMBERS = (fo.IntField, fo.FloatField)
SCALARS = (fo.StringField, fo.BooleanField, *NUMBERS)
# Ids and bookkeeping, and FiftyOne Brain's fields that are computed from predictions.
NOT_ATTRIBUTES = re.compile(
    r"id|.*_id|.*confidence|filepath|mask_path|index|identity|video|frame|frame_number|timestamp"
    r"|mistakenness.*|possible_(missing|spurious)|hardness"
)
NO_VALUES = {*SPLIT_WORDS, defaults.UNLABELLED_TAG, defaults.NOT_OBSERVABLE, defaults.NOT_APPLICABLE}


@dataclass
class Columns:
    table: pd.DataFrame
    stored: dict[str, StoredColumn] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add(self, name: str, values: pd.Series, stored: StoredColumn) -> None:
        """Under its short name if that is free, else under its path."""
        names = (name, stored.path, f"{stored.level} {stored.path}")
        name = next(candidate for candidate in names if candidate not in self.stored)
        self.table[name], self.stored[name] = values, stored


def gather_columns(subjects: Subjects, measured: pd.DataFrame) -> Columns:
    columns, frames, parent = Columns(measured[[]].copy()), subjects.scope.frames, f"{subjects.field}.detections."
    for name, values in measured.items():
        columns.add(name, values, StoredColumn("box", defaults.MEASURED_PREFIX + name))
    dataset = subjects.scope.dataset
    tags = {path: mark["dimension"] for path, mark in own_fields(dataset, "tags").items()}
    ours = own_fields(dataset).keys() - tags.keys()
    declared = frames.get_field_schema(flat=True) | frames.get_dynamic_field_schema(fields=subjects.field)
    schema = {
        path: kind
        for path, kind in declared.items()
        if "." not in path.removeprefix(parent) and path not in ours and path != f"{parent}tags"
        if not NOT_ATTRIBUTES.fullmatch(name := path.removeprefix(parent)) and name not in IGNORE_FLAGS
    }
    unsearched = [path for path, kind in schema.items() if isinstance(kind, list)]  # its values are of mixed types
    schema = {path: kind for path, kind in schema.items() if _is_searchable(kind)}
    on_boxes = [path.removeprefix(parent) for path in schema if path.startswith(parent)]
    box_values = read_attributes(frames, str(subjects.field), on_boxes).loc[measured.index]
    # An evaluation's tp and fn are the answer itself, and would be the only slice ever found.
    evaluations = [*dataset.list_evaluations(), *(name for name in on_boxes if _is_evaluation(box_values[name]))]
    for path in sorted(schema, key=lambda path: path in tags):  # the dataset's own names come first
        name, is_box = path.removeprefix(parent), path.startswith(parent)
        if any(re.fullmatch(rf"{re.escape(key)}(_(iou|tp|fp|fn))?", name) for key in evaluations):
            continue
        values = box_values[name] if is_box else subjects.sample_values(name)
        inner = {fo.Classification: ".label", fo.Classifications: ".classifications.label"}
        location = name + inner.get(getattr(schema[path], "document_type", None), "")
        short, is_tag = tags.get(path, name), path in tags
        expanded = _expand(values, schema[path])
        if expanded is None:
            unsearched.append(path)
        for member, column in (expanded or {}).items():
            stored = StoredColumn("box" if is_box else "sample", location, is_tag, member)
            columns.add(short if member is None else f"{short} {member}", column, stored)
    if unsearched:
        columns.notes.append(f"Not searched, having mixed types or over {MAX_VALUES} values: {some(unsearched)}.")
    return columns


def _is_searchable(kind: Any) -> bool:
    if isinstance(kind, fo.ListField):
        return isinstance(kind.field, fo.StringField)
    return isinstance(kind, SCALARS) or getattr(kind, "document_type", None) in (fo.Classification, fo.Classifications)


def _is_evaluation(values: pd.Series) -> bool:
    known = values.dropna().map(str)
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
    return {member: values.map(lambda held, member=member: member in (held or []) or None) for member in members}
