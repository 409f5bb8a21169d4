"""The Compare tab: two detectors on the same people."""

from typing import Any

import pearl_ops as po
from pearl_ops.report.comparison import ChangedSlice, Comparison
from pearl_ops.report.verification import VerifiedSlice
from pearl_ops.workflows.signoff import comparing
from pearl_ops.workflows.signoff.changed_examples import changed_examples, main_change

from ..targets import show_view
from ..wording import in_panel
from .stored import chosen_key, list_results, params_to_repeat


def comparison(ctx: Any, key: str | None = None) -> dict[str, Any] | None:
    listed = list_results(ctx.dataset, comparing.STEP, _title)
    if (key := chosen_key(listed, key)) is None:
        return None
    found = po.load_comparison(ctx.dataset, key)
    notes = [in_panel(note) for note in found.notes if note != found.staleness]
    return {
        "comparisons": listed,
        "key": key,
        "before": found.settings["baseline_field"],
        "after": found.settings["pred_field"],
        "noun": found.overall.noun,
        "false_positives": found.false_positives,
        "slices": [_describe(state, item) for state, item in _slices(found)],
        "staleness": found.staleness,
        "again": params_to_repeat(ctx.dataset, key, po.compare_detectors),
        "method": list(filter(None, [found.headline, *found.findings, found.sensitivity, *notes, found.about])),
    }


def changed_people(ctx: Any, key: str) -> list[dict[str, Any]]:
    found = po.load_comparison(ctx.dataset, key)
    return changed_examples(ctx.dataset, found, [item for _, item in _slices(found)])


def show_change(ctx: Any, key: str, position: int, outcome: str) -> None:
    _, item = _slices(po.load_comparison(ctx.dataset, key))[position]
    show_view(ctx, item.view(outcome))


def _title(settings: dict[str, Any]) -> str:
    before = f"{settings['baseline_field']} at {settings['baseline_confidence']:g}"
    return f"From {before} to {settings['pred_field']} at {settings['confidence']:g}"


def _slices(found: Comparison) -> list[tuple[str, ChangedSlice]]:
    """Everyone first."""
    groups = {"overall": [found.overall], "worse": found.worse, "suspected": found.suspected, "better": found.better}
    return [(state, item) for state, items in groups.items() for item in items]


def describe_change(state: str, item: ChangedSlice | VerifiedSlice) -> dict[str, Any]:
    return {
        "state": state,
        "description": item.description,
        "size": item.size,
        "before": item.rate_before,
        "after": item.rate_after,
        "interval": item.interval,
    }


def _describe(state: str, item: ChangedSlice) -> dict[str, Any]:
    return describe_change(state, item) | {"main_change": main_change(item)}


EVENTS = [comparison, changed_people, show_change]
