"""Store each object's outcome in a report or a comparison, with the result that they make."""

import hashlib
from collections.abc import Mapping
from typing import Any

import fiftyone as fo

from pearl_ops.core.arguments import numbered
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.objects.table import Objects
from pearl_ops.store import runs
from pearl_ops.store.fields import Declaration, check_free
from pearl_ops.store.paths import attribute_path, has_field, split_path
from pearl_ops.store.transactions import transaction

OUTCOME = "_outcome"
CAUSE = "_cause"
DISCOVERED = "_discovered"
ATTRIBUTES = {
    OUTCOME: ("The outcome", False),
    CAUSE: ("The cause of a miss", False),
    DISCOVERED: ("The discovered phrases that it matches", True),
}
"""By the end of its name, an attribute's description, and whether it holds lists."""


def outcome_attribute(dataset: fo.Dataset, key: str) -> str:
    """A renamed run keeps its attribute, as saved views select by it. So its earlier name may need another."""
    taken = {other: [split_path(path)[1] for path in run.fields] for other, run in runs.list_runs(dataset).items()}
    if own := taken.get(key):
        return next(name for name in own if name.endswith(OUTCOME))
    return next(name + OUTCOME for name in numbered(key) if not any(name + OUTCOME in own for own in taken.values()))


def detail_attribute(dataset: fo.Dataset, key: str, detail: str) -> str:
    return outcome_attribute(dataset, key).removesuffix(OUTCOME) + detail


def check_key(objects: Objects, step: str, key: str) -> None:
    if not key.isidentifier() or key.startswith("_"):
        raise PearlOpsError(f"{key!r} cannot name a {step}; use letters, digits and underscores.")
    names = [detail_attribute(objects.scope.dataset, key, detail) for detail in ATTRIBUTES]
    paths = [attribute_path(objects.box_field, name) for name in names]
    check_free(objects.scope.all_frames, step, paths, f"give the {step} another name (key=)")


def store_outcomes(
    objects: Objects,
    step: str,
    key: str | None,
    settings: dict[str, Any],
    outcomes: list[str],
    results: dict[str, Any],
    details: Mapping[str, list] | None = None,
) -> str:
    """Without a ``key``, it replaces only a run on the same objects with the same settings. Returns the key.

    Args:
        details: each object's ``CAUSE``, or its ``DISCOVERED`` phrases.
    """
    dataset = objects.scope.dataset
    ids = list(objects.ids)
    identity = hashlib.sha256(repr((settings, sorted(ids))).encode()).hexdigest()
    with transaction(dataset) as pending:
        key = _choose_key(dataset, step, settings, identity) if key is None else key
        check_key(objects, step, key)
        given = {OUTCOME: outcomes, **(details or {})}
        columns = {}
        for detail, (description, is_list) in ATTRIBUTES.items():
            name = detail_attribute(dataset, key, detail)
            path = attribute_path(objects.box_field, name)
            if detail in given or has_field(dataset, path):  # as from an earlier run of this key
                columns[name] = given.get(detail, [None] * len(ids))
                kind, inner = ("ListField", "StringField") if is_list else ("StringField", None)
                pending.declare(Declaration(path, kind, f"{description} in the {step} {key}", {"step": step}, inner))
        paths = [attribute_path(objects.box_field, name) for name in columns]
        pending.set_attributes(objects.box_field, objects.sample_ids, ids, columns, clear_others=True)
        settings = settings | {"identity": identity, "is_complete": True}
        pending.save_run(key, step, paths, settings, results | {"key": key})
    objects.scope.refresh()
    return key


def _choose_key(dataset: fo.Dataset, step: str, settings: dict[str, Any], identity: str) -> str:
    for key, run in runs.list_runs(dataset, step).items():
        if run.settings["identity"] == identity:
            return key
    base = runs.run_key(step, settings["pred_field"] if settings["error"] == "missed" else settings["error"])
    if "objects" in settings:
        base = runs.run_key(base, settings["objects"])
    return next(name for name in numbered(base) if not dataset.has_run(name))
