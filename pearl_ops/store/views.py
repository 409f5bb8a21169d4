"""Views that select objects, by their stored values or by their ids."""

import sys
from collections.abc import Collection, Mapping, Sequence
from itertools import count
from uuid import uuid4

import fiftyone as fo
from bson import ObjectId
from fiftyone import ViewField as F
from fiftyone.core.utils import to_slug

from pearl_ops.report.data import StoredColumn
from pearl_ops.slices.conditions import Condition
from pearl_ops.store.locking import locked
from pearl_ops.store.scope import Scope


def slice_view(
    dataset: fo.Dataset,
    field: str | None,
    columns: Mapping[str, StoredColumn],
    terms: Sequence[Condition],
    outcome_name: str,
    outcomes: Sequence[str],
) -> fo.DatasetView:
    """Those who meet the conditions, and whose attribute ``outcome_name`` is one of ``outcomes``."""
    predicates = []
    for term in terms:
        column = columns[term.column]
        predicate = column.level, _predicate(term, column)
        # As in Condition.holds: a flag that is only ever set to true is false where it is absent.
        is_flag = term.value is False and column.member is None
        if is_flag and not len(_select(dataset, field, F(outcome_name).exists(), [predicate]).limit(1)):
            predicate = column.level, ~F(column.path).is_in([True])
        predicates.append(predicate)
    return _select(dataset, field, F(outcome_name).is_in(list(outcomes)), predicates)


def crops_view(dataset: fo.Dataset, field: str | None, ids: list[str]) -> fo.DatasetView:
    if field is None:
        return Scope.whole(dataset).frames.select(ids)
    return _select(dataset, field, F("_id").is_in([ObjectId(crop_id) for crop_id in ids]), [])


def labelled_patches(scope: Scope, field: str, labels: Collection[str], without: Collection[str]) -> fo.DatasetView:
    """A predicate does what it can, because selecting by id is slow. Ids then remove whatever it lets through."""
    has_label = F("label").is_in([F.literal(label) for label in labels])
    view = scope.frames.filter_labels(field, has_label).to_patches(field)
    return view.exclude(list(without)) if len(without) else view


def save_view(dataset: fo.Dataset, view: fo.DatasetView, wanted: str, description: str) -> str:
    """Under a free name, which is returned. No view is replaced, and none is saved twice."""
    with locked(dataset):
        taken = {to_slug(existing): existing for existing in dataset.list_saved_views()}
        names = (wanted if number == 1 else f"{wanted} ({number})" for number in count(1))
        while existing := taken.get(to_slug(name := next(names))):
            if _stages(dataset.load_saved_view(existing)) == _stages(view):
                return existing
        dataset.save_view(name, view, description=description)
        return name


def mark_view(view: fo.DatasetView, mark: str) -> fo.DatasetView:
    """Start each stage's id with ``mark``. The App sends those ids back with every request."""
    for stage in view._all_stages:
        stage._uuid = f"{mark}{uuid4()}"
    return view


def _select(
    dataset: fo.Dataset, field: str | None, keep: fo.ViewExpression, predicates: Sequence[tuple[str, fo.ViewExpression]]
) -> fo.DatasetView:
    view = Scope.whole(dataset).frames
    for level, predicate in predicates:
        if level == "box":
            keep &= predicate
        else:
            view = view.match(predicate)
    return view.filter_labels(field, keep).to_patches(field) if field else view.match(keep)


def _predicate(term: Condition, column: StoredColumn) -> fo.ViewExpression:
    value = F(column.path)
    # As literals, because the database reads text that starts with $ as a field.
    if column.member is not None:
        return (value.filter(F() == F.literal(column.member)).length() > 0) == term.value
    if term.operator == "==":
        return value == F.literal(term.value)
    # The database sorts null and NaN below every number, so each side is bounded.
    if term.operator == "<":
        return (value >= -sys.float_info.max) & (value < term.value)
    return (value >= term.value) & (value < sys.float_info.max)


def _stages(view: fo.DatasetView) -> list[dict]:
    """Without the state of a patches stage, which names its own temporary copy."""
    stages = view._serialize(include_uuids=False)
    return [stage | {"kwargs": [list(pair) for pair in stage["kwargs"] if pair[0] != "_state"]} for stage in stages]
