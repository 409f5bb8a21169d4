"""Reports stored with a dataset, and the views behind their slices."""

import sys

import fiftyone as fo
from fiftyone import ViewField as F
from fiftyone.core.collections import SampleCollection
from fiftyone.core.utils import to_slug

from pearl_ops.errors import PearlOpsError, some
from pearl_ops.report.data import Report, ReportSlice, StoredColumn
from pearl_ops.slices.conditions import Condition
from pearl_ops.workflows import runs
from pearl_ops.workflows.scope import Scope

STEP = "report"


def list_reports(samples: SampleCollection) -> list[str]:
    """The keys of a dataset's reports, the newest last. ``dataset.delete_run(key)`` removes one."""
    return [key for key, run in runs.list_runs(samples._root_dataset, STEP).items() if run.settings["is_complete"]]


def load_report(samples: SampleCollection, key: str | None = None) -> Report:
    """A stored report, by default the newest."""
    dataset, keys = samples._root_dataset, list_reports(samples)
    if not keys:
        raise PearlOpsError(f"Dataset {dataset.name!r} has no report yet; make one with find_weaknesses.")
    if key is not None and key not in keys:
        raise PearlOpsError(f"Dataset {dataset.name!r} has no report {key!r}; choose from {some(keys, 10)}.")
    key = key or keys[-1]
    content = runs.load_results(dataset, key)
    if content is None:
        raise PearlOpsError(f"Report {key!r} was interrupted while it was saved; run find_weaknesses again.")
    report: Report = Report.from_dict(content, lambda item, outcome: _slice_view(dataset, report, item, outcome))
    return report


def outcome_attribute(key: str) -> str:
    """The box attribute that holds ``missed`` or ``found`` for the people of one report."""
    return f"{key}_outcome"


def save_slice_view(samples: SampleCollection, item: ReportSlice, outcome: str = "all", name: str | None = None) -> str:
    """Save a slice among the dataset's views, and return its name. No view that is there is replaced."""
    dataset = samples._root_dataset
    wanted = name or (item.description[:80] + ("" if outcome == "all" else f", {outcome}"))
    taken = {to_slug(existing) for existing in dataset.list_saved_views()}
    names = (wanted if number == 1 else f"{wanted} ({number})" for number in range(1, len(taken) + 2))
    name = next(candidate for candidate in names if to_slug(candidate) not in taken)
    dataset.save_view(name, item.view(outcome), description=item.headline)
    return name


def _slice_view(dataset: fo.Dataset, report: Report, item: ReportSlice, outcome: str) -> fo.DatasetView:
    field = report.settings["gt_field"]
    view = Scope(dataset, dataset, dataset).all_frames
    keep = F(outcome_attribute(report.key)).is_in(["missed", "found"] if outcome == "all" else [outcome])
    for term in item.terms:
        column = report.columns[term.column]
        if column.level == "box":
            keep &= _predicate(term, column)
        else:
            view = view.match(_predicate(term, column))
    return view.filter_labels(field, keep).to_patches(field)


def _predicate(term: Condition, column: StoredColumn) -> fo.ViewExpression:
    value = F(column.path)
    # As literals, because the database reads text that starts with $ as a field.
    if column.member is not None:
        return value.filter(F() == F.literal(column.member)).length() > 0
    if term.operator == "==":
        return value == F.literal(term.value)
    # The database sorts null and NaN below every number, so each side is bounded.
    low, high = (-sys.float_info.max, term.value) if term.operator == "<" else (term.value, sys.float_info.max)
    return (value >= low) & (value < high)
