"""Each person's outcome in a report or a comparison, and the views that select a slice's people by it."""

import hashlib
import sys
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

import fiftyone as fo
from bson import ObjectId
from fiftyone import ViewField as F
from fiftyone.core.collections import SampleCollection

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.objects.table import Subjects
from pearl_ops.report.data import StoredColumn
from pearl_ops.slices.conditions import Condition
from pearl_ops.store import runs
from pearl_ops.store.fields import Declaration, attribute_path, check_free
from pearl_ops.store.scope import Scope
from pearl_ops.store.transactions import transaction


def outcome_attribute(dataset: fo.Dataset, key: str) -> str:
    """A renamed run keeps its attribute, as saved views select by it. So its earlier name may need another."""
    taken = {other: run.fields for other, run in runs.list_runs(dataset).items()}
    if own := taken.get(key):
        return own[0].rpartition(".")[2]
    names = {path.rpartition(".")[2] for paths in taken.values() for path in paths}
    numbered = (f"{key}_outcome" if number == 1 else f"{key}_{number}_outcome" for number in count(1))
    return next(name for name in numbered if name not in names)


def check_key(subjects: Subjects, step: str, key: str) -> None:
    if not key.isidentifier() or key.startswith("_"):
        raise PearlOpsError(f"{key!r} cannot name a {step}; use letters, digits and underscores.")
    path = attribute_path(subjects.field, outcome_attribute(subjects.scope.dataset, key))
    check_free(subjects.scope.all_frames, step, [path], f"give the {step} another name (key=, --key)")


def store_outcomes(
    subjects: Subjects,
    step: str,
    key: str | None,
    settings: dict[str, Any],
    outcomes: list[str],
    results: dict[str, Any],
) -> str:
    """Without a ``key``, it replaces only a run on the same people with the same settings. Returns the key."""
    dataset = subjects.scope.dataset
    ids = list(subjects.table.index)
    identity = hashlib.sha256(repr((settings, sorted(ids))).encode()).hexdigest()
    with transaction(dataset) as pending:
        if key is None:
            base = runs.run_key(step, settings["pred_field"] if settings["error"] == "missed" else settings["error"])
            numbered = (base if number == 1 else f"{base}_{number}" for number in count(1))
            same = (name for name, run in runs.list_runs(dataset, step).items() if run.settings["identity"] == identity)
            key = next(same, None) or next(name for name in numbered if not dataset.has_run(name))
        check_key(subjects, step, key)
        name = outcome_attribute(dataset, key)
        path = attribute_path(subjects.field, name)
        pending.declare(Declaration(path, "StringField", f"The outcome in the {step} {key}", {"step": step}))
        pending.set_attributes(subjects.field, subjects.sample_ids, ids, {name: outcomes}, clear_others=True)
        pending.save_run(
            key, step, [path], settings | {"identity": identity, "is_complete": True}, results | {"key": key}
        )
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
    outcome = F(outcome_attribute(dataset, key))
    predicates = []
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
