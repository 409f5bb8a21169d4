"""Reports stored with a dataset, and the views behind their slices."""

from collections.abc import Sequence
from typing import Any

import fiftyone as fo
import numpy as np
from fiftyone.core.collections import SampleCollection
from fiftyone.core.utils import to_slug

from pearl_ops.errors import PearlOpsError
from pearl_ops.report.data import Report, ReportSlice
from pearl_ops.slices.conditions import Condition
from pearl_ops.vision.cache import make_key
from pearl_ops.workflows import runs, staleness
from pearl_ops.workflows.scope import Scope
from pearl_ops.workflows.slice_views import outcome_attribute, slice_view
from pearl_ops.workflows.subjects import Subjects

STEP, REVIEW_STEP = "report", "review"


def list_reports(samples: SampleCollection) -> list[str]:
    """The keys of a dataset's reports, the newest last. ``dataset.delete_run(key)`` removes one."""
    return runs.list_complete(samples._root_dataset, STEP)


def load_report(samples: SampleCollection, key: str | None = None) -> Report:
    """A stored report, by default the newest."""
    dataset = samples._root_dataset
    key, content = runs.load_complete(dataset, STEP, key, "find_weaknesses")
    reviews = runs.list_runs(dataset, REVIEW_STEP)
    for item in content["slices"]:
        review = reviews.get(review_key(dataset, key, content, [Condition(**term) for term in item["terms"]]))
        item["review"] = review and review.settings["result"]
    report = Report.from_dict(
        content | {"key": key}, lambda item, outcome: report_view(dataset, report, item.terms, outcome)
    )
    report._find_changes = lambda: staleness.changed_parts(dataset, report.settings["field"], content)
    return report


def review_key(dataset: fo.Dataset, key: str, content: dict[str, Any], terms: Sequence[Condition]) -> str:
    """A review belongs to a slice of these very people and outcomes, so the same report made again keeps it."""
    identity = dataset.get_run_info(key).config.settings["identity"]
    return runs.run_key(REVIEW_STEP, make_key(identity, content["made_from"], sorted(map(repr, terms))).hex()[:12])


def report_view(dataset: fo.Dataset, report: Report, terms: Sequence[Condition], outcome: str) -> fo.DatasetView:
    bad, good = report.words.bad, report.words.good
    outcomes = {"all": [bad, good], "missed": [bad], "found": [good]}[outcome]
    return slice_view(dataset, report.settings["field"], report.key, report.columns, terms, outcomes)


def report_people(dataset: fo.Dataset, report: Report) -> tuple[Subjects, np.ndarray]:
    """Those that a report counted, and which of them had the error."""
    everyone = Subjects.of(Scope.whole(dataset), report.settings["field"], report.settings["person_labels"])
    outcomes = everyone.values(outcome_attribute(report.key))
    if not (counted := outcomes.notna().to_numpy()).any():
        raise PearlOpsError(f"The people of report {report.key!r} are gone; run find_weaknesses again.")
    return everyone.subset(counted), (outcomes[counted] == report.words.bad).to_numpy(bool)


def save_slice_view(samples: SampleCollection, item: ReportSlice, outcome: str = "all", name: str | None = None) -> str:
    """Save a slice among the dataset's views, and return its name. No view that is there is replaced."""
    dataset = samples._root_dataset
    wanted = name or (item.description[:80] + ("" if outcome == "all" else f", {outcome}"))
    taken = {to_slug(existing) for existing in dataset.list_saved_views()}
    names = (wanted if number == 1 else f"{wanted} ({number})" for number in range(1, len(taken) + 2))
    name = next(candidate for candidate in names if to_slug(candidate) not in taken)
    dataset.save_view(name, item.view(outcome), description=item.headline)
    return name
