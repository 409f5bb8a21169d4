"""Each person's outcome in a report or a comparison, and the views that select a slice's people by it."""

import hashlib
import sys
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import Any

import fiftyone as fo
from bson import ObjectId
from fiftyone import ViewField as F
from fiftyone.core.collections import SampleCollection

from pearl_ops.errors import PearlOpsError
from pearl_ops.report.data import StoredColumn
from pearl_ops.slices.conditions import Condition
from pearl_ops.workflows import runs
from pearl_ops.workflows.fields import attribute_path, check_free, declare
from pearl_ops.workflows.locking import locked
from pearl_ops.workflows.scope import Scope
from pearl_ops.workflows.storage import write_attributes
from pearl_ops.workflows.subjects import Subjects


def outcome_attribute(key: str) -> str:
    return f"{key}_outcome"


def check_key(subjects: Subjects, step: str, key: str) -> None:
    if not key.isidentifier() or key.startswith("_"):
        raise PearlOpsError(f"{key!r} cannot name a {step}; use letters, digits and underscores.")
    path = attribute_path(subjects.field, outcome_attribute(key))
    check_free(subjects.scope.all_frames, step, [path], f"give the {step} another name (key=, --key)")


def store_outcomes(
    subjects: Subjects,
    step: str,
    key: str | None,
    settings: dict[str, Any],
    outcomes: list[str],
    results_for: Callable[[str], dict],
) -> str:
    """Without a ``key``, it replaces only a run on the same people with the same settings. Returns the key."""
    dataset, ids = subjects.scope.dataset, list(subjects.table.index)
    identity = hashlib.sha256(repr((settings, sorted(ids))).encode()).hexdigest()
    with locked(dataset):
        if key is None:
            base = runs.run_key(step, settings["pred_field"] if settings["error"] == "missed" else settings["error"])
            numbered = (base if number == 1 else f"{base}_{number}" for number in count(1))
            same = (name for name, run in runs.list_runs(dataset, step).items() if run.settings["identity"] == identity)
            key = next(same, None) or next(name for name in numbered if not dataset.has_run(name))
        check_key(subjects, step, key)
        path, settings = attribute_path(subjects.field, outcome_attribute(key)), settings | {"identity": identity}
        runs.save_run(dataset, key, step, [path], settings | {"is_complete": False})
        if dataset.has_field(path):
            dataset.delete_sample_field(path)  # its outcomes may be of other people
        declare(dataset, path, fo.StringField, f"The outcome in the {step} {key}", {"step": step})
        write_attributes(dataset, subjects.field, subjects.sample_ids, ids, {outcome_attribute(key): outcomes})
        runs.save_run(dataset, key, step, [path], settings | {"is_complete": True}, results_for(key))
    subjects.scope.refresh()
    return key


def slice_view(
    dataset: fo.Dataset,
    field: str | None,
    key: str,
    columns: Mapping[str, StoredColumn],
    terms: Sequence[Condition],
    outcomes: Sequence[str],
) -> fo.DatasetView:
    outcome, predicates = F(outcome_attribute(key)), []
    for term in terms:
        column = columns[term.column]
        predicate = column.level, _predicate(term, column)
        # As in Condition.holds: a flag that is only ever set to true is false where it is absent.
        is_flag = term.value is False and column.member is None
        if is_flag and not len(_select(dataset, field, outcome.exists(), [predicate]).limit(1)):
            predicate = column.level, ~F(column.path).is_in([True])
        predicates.append(predicate)
    return _select(dataset, field, outcome.is_in(list(outcomes)), predicates)


def _select(
    dataset: fo.Dataset, field: str | None, keep: fo.ViewExpression, predicates: list[tuple[Any, fo.ViewExpression]]
) -> fo.DatasetView:
    view = Scope.whole(dataset).frames
    for level, predicate in predicates:
        if level == "box":
            keep &= predicate
        else:
            view = view.match(predicate)
    return view.filter_labels(field, keep).to_patches(field) if field else view.match(keep)


def crops_view(samples: SampleCollection, field: str | None, ids: list[str]) -> SampleCollection:
    frames = Scope.whole(samples._root_dataset).frames
    if field is None:
        return frames.select(ids)
    return frames.filter_labels(field, F("_id").is_in([ObjectId(crop_id) for crop_id in ids])).to_patches(field)


def _predicate(term: Condition, column: StoredColumn) -> fo.ViewExpression:
    value = F(column.path)
    # As literals, because the database reads text that starts with $ as a field.
    if column.member is not None:
        return (value.filter(F() == F.literal(column.member)).length() > 0) == term.value
    if term.operator == "==":
        return value == F.literal(term.value)
    # The database sorts null and NaN below every number, so each side is bounded.
    low, high = (-sys.float_info.max, term.value) if term.operator == "<" else (term.value, sys.float_info.max)
    return (value >= low) & (value < high)
