"""Example crops of the people whose outcome a comparison saw change."""

from typing import Any

import fiftyone as fo

from pearl_ops.matching.roles import Kind
from pearl_ops.objects.attributes import with_stored_attributes
from pearl_ops.objects.outcome_storage import outcome_attribute
from pearl_ops.objects.table import Objects
from pearl_ops.report.comparison import ChangedSlice, Comparison
from pearl_ops.report.data import StoredColumn
from pearl_ops.slices.conditions import rows_meeting
from pearl_ops.store import runs
from pearl_ops.store.scope import Scope
from pearl_ops.workflows.findings.examples import draw_examples


def main_change(item: ChangedSlice) -> str:
    return "newly missed" if item.difference > 0 else "newly found"


def changed_examples(dataset: fo.Dataset, comparison: Comparison, slices: list[ChangedSlice]) -> list[dict[str, Any]]:
    """For each slice, the ``counts`` of its outcomes and some ``crops`` of its main change."""
    stored = (runs.load_results(dataset, comparison.key) or {})["columns"]
    columns = {term.column: StoredColumn(**stored[term.column]) for item in slices for term in item.terms}
    objects = Objects.of(Scope.whole(dataset), comparison.settings["gt_field"], Kind.from_settings(comparison.settings))
    outcomes = objects.values(outcome_attribute(dataset, comparison.key))
    objects = with_stored_attributes(objects, columns)
    examples = []
    for item in slices:
        rows = rows_meeting(objects.attributes, item.terms)
        changed = rows & (outcomes == main_change(item)).to_numpy()
        examples.append({"counts": outcomes[rows].value_counts().to_dict(), "crops": draw_examples(objects, changed)})
    return examples
