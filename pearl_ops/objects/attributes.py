"""Give objects the columns that slices are made of: measurements, tags and the dataset's own attributes."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

import pandas as pd

from pearl_ops.core import defaults
from pearl_ops.core.errors import some
from pearl_ops.matching.roles import IGNORE_FLAGS
from pearl_ops.objects import taggings
from pearl_ops.objects.table import Objects
from pearl_ops.readers.paths import SPLIT_WORDS
from pearl_ops.report.data import StoredColumn
from pearl_ops.report.wording import PERSON
from pearl_ops.slices.conditions import MAX_VALUES
from pearl_ops.store.fields import own_fields
from pearl_ops.store.paths import holder_of, split_path
from pearl_ops.store.schema import Attribute, holds_lists, list_attributes

# Ids and bookkeeping, and FiftyOne Brain's fields that are computed from predictions.
NOT_ATTRIBUTES = re.compile(
    r"id|.*_id|.*confidence|filepath|mask_path|index|identity|track|video|frame|frame_number|frame_index|timestamp"
    r"|frame_rate|fps|mistakenness.*|possible_(missing|spurious)|hardness"
)
NO_VALUES = {*SPLIT_WORDS, defaults.UNLABELLED_TAG, defaults.NOT_OBSERVABLE, defaults.NOT_APPLICABLE}

Column = tuple[str, StoredColumn, pd.Series]
"""Its short name, where it lives, and its values."""


def with_attributes(objects: Objects, measured: pd.DataFrame) -> Objects:
    """With everything that is known of each."""
    level = "box" if objects.box_field else "sample"
    tags = {path: mark["dimension"] for path, mark in own_fields(objects.scope.dataset, taggings.STEP).items()}
    columns: list[Column] = [
        (name, StoredColumn(level, defaults.MEASURED_PREFIX + name), values)  # type: ignore[arg-type]
        for name, values in measured.items()
    ]

    unsearched = []
    for attribute, values in _candidates(objects, tags):
        if (expanded := _expand(values, attribute.holds)) is None:
            unsearched.append(attribute.path)
            continue
        short = tags.get(attribute.path, attribute.name)
        for member, column in expanded.items():
            stored = StoredColumn(
                "box" if attribute.field else "sample", attribute.values, attribute.path in tags, member
            )
            columns.append((short if member is None else f"{short} {member}", stored, column))
    if objects.box_field is None:
        columns += _tags_of_boxes(objects, tags)

    notes = list(objects.notes)
    if unsearched:
        notes.append(f"Not searched, having mixed types or over {MAX_VALUES} values: {some(unsearched)}.")
    return _with_columns(replace(objects, notes=notes), columns)


def with_stored_attributes(objects: Objects, stored: Mapping[str, StoredColumn]) -> Objects:
    """With the columns of a stored report, as they are now."""
    on_boxes = objects.read(sorted({column.path for column in stored.values() if column.level == "box"}))
    columns = []
    for name, column in stored.items():
        values = on_boxes[column.path] if column.level == "box" else objects.image_values(column.path)
        if column.member is not None:
            values = _holding(values, column.member)
        is_number = pd.api.types.infer_dtype(values) in ("floating", "integer", "mixed-integer-float")
        columns.append((name, column, values.astype(float) if is_number else values))
    return _with_columns(objects, columns)


def _with_columns(objects: Objects, columns: list[Column]) -> Objects:
    """Each goes under its short name if that is free, else under its path."""
    table = {}
    stored = {}
    for short, column, values in columns:
        name = next(name for name in (short, column.path, f"{column.level} {column.path}") if name not in table)
        table[name] = values
        stored[name] = column

    by_place = {
        (settings["field"], settings["prefix"] + name): dimension
        for settings in taggings.taggings_of(objects.scope.dataset, objects.box_field, objects.kind).values()
        for name, dimension in taggings.tagged_dimensions(settings).items()
    }
    dimensions = {}
    for name, column in stored.items():
        place = objects.box_field if column.level == "box" else None, holder_of(column.path)
        if column.is_tag and place in by_place:
            dimensions[name] = by_place[place]
    return replace(objects, attributes=pd.DataFrame(table, objects.ids), stored=stored, dimensions=dimensions)


def _candidates(objects: Objects, tags: Mapping[str, str]) -> Iterator[tuple[Attribute, pd.Series]]:
    """The dataset's own attributes, then the tags, so that the former keep their names."""
    dataset = objects.scope.dataset
    ours = own_fields(dataset).keys() - tags.keys()
    attributes = [
        item
        for item in list_attributes(objects.scope.frames, objects.box_field)
        if item.path not in ours and item.name not in IGNORE_FLAGS and not NOT_ATTRIBUTES.fullmatch(item.name)
        if not (item.field and item.name == "tags")
    ]
    on_boxes = objects.read([item.name for item in attributes if item.field])

    # An evaluation's tp and fn are the answer itself, and would be the only slice ever found.
    evaluations = [*dataset.list_evaluations(), *(name for name in on_boxes if _is_evaluation(on_boxes[name]))]
    for item in sorted(attributes, key=lambda item: item.path in tags):
        if not any(re.fullmatch(rf"{re.escape(key)}(_(iou|tp|fp|fn))?", item.name) for key in evaluations):
            yield item, on_boxes[item.name] if item.field else objects.image_values(item.name)


def _tags_of_boxes(images: Objects, tags: Mapping[str, str]) -> Iterator[Column]:
    """For images: whether any of their boxes has a tag."""
    for path, dimension in tags.items():
        if split_path(path)[0] and not path.endswith("_confidence") and not holds_lists(images.scope.dataset, path):
            for member, values in (_expand(images.image_values(path), "category") or {}).items():
                yield f"{PERSON}{dimension} {member}", StoredColumn("sample", path, True, member), values


def _holding(lists: pd.Series, member: str) -> pd.Series:
    return lists.map(lambda held: (isinstance(held, list) and member in held) or None)


def _is_evaluation(values: pd.Series) -> bool:
    known = values.dropna().head(1000).map(str)
    return len(known) > 0 and bool(known.isin(["tp", "fp", "fn"]).all())


def _expand(values: pd.Series, holds: str) -> dict[str | None, pd.Series] | None:
    """The column itself or, for a list, a column for each member. ``None`` where it cannot be searched."""
    known = values.dropna()
    if holds == "mixed":
        return None
    if known.empty:
        return {}
    if holds == "number":
        return {None: values.astype(float)}
    if not any(isinstance(value, list) for value in known):
        return None if known.nunique() > MAX_VALUES else {None: values}
    members = sorted({member for held in known for member in held if member is not None} - NO_VALUES)
    if len(members) > MAX_VALUES:
        return None
    return {member: _holding(values, member) for member in members}
