"""Reports stored with a dataset, and the views behind their slices."""

from collections.abc import Sequence
from itertools import count
from typing import Any

import fiftyone as fo
import numpy as np
from fiftyone.core.collections import SampleCollection
from fiftyone.core.utils import to_slug

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.objects import staleness
from pearl_ops.objects.origin import describe_stored
from pearl_ops.objects.slice_views import outcome_attribute, slice_view
from pearl_ops.objects.table import Subjects
from pearl_ops.report.data import Report, ReportSlice
from pearl_ops.slices.conditions import Condition
from pearl_ops.store import runs
from pearl_ops.store.locking import locked
from pearl_ops.store.scope import Scope
from pearl_ops.store.transactions import finish_interrupted
from pearl_ops.vision.cache import make_key
from pearl_ops.workflows.findings.examples import relocate

STEP = "report"
REVIEW_STEP = "review"


def list_reports(samples: SampleCollection) -> list[str]:
    """The keys of a dataset's reports, the newest last. ``dataset.delete_run(key)`` removes one."""
    finish_interrupted(samples._root_dataset)
    return runs.list_complete(samples._root_dataset, STEP)


def load_report(samples: SampleCollection, key: str | None = None) -> Report:
    """A stored report, by default the newest."""
    dataset = samples._root_dataset
    finish_interrupted(dataset)
    key, content = runs.load_complete(dataset, STEP, key, "find_weaknesses")
    content["about"] = content.get("about") or describe_stored(dataset, key)
    relocate(dataset, [example for item in content["slices"] for example in item["examples"]])
    reviews = runs.list_runs(dataset, REVIEW_STEP)
    for item in content["slices"]:
        review = reviews.get(review_key(dataset, key, content, [Condition(**term) for term in item["terms"]]))
        item["review"] = review and review.settings["result"]
    report = Report.from_dict(
        content | {"key": key}, lambda item, outcome: report_view(dataset, report, item.terms, outcome)
    )
    report._find_changes = lambda: staleness.changed_parts(dataset, key, report.settings["field"], content)
    return report


def review_key(
    dataset: fo.Dataset,
    key: str,
    content: dict[str, Any],
    terms: Sequence[Condition],
    part: Sequence[str] | None = None,
) -> str:
    """A review belongs to a slice of these very people and outcomes, so the same report made again keeps it."""
    identity = dataset.get_run_info(key).config.settings["identity"]
    if part is not None:
        identity = [identity, sorted(part)]
    return runs.run_key(REVIEW_STEP, make_key(identity, content["made_from"], sorted(map(repr, terms))).hex()[:12])


def report_view(dataset: fo.Dataset, report: Report, terms: Sequence[Condition], outcome: str) -> fo.DatasetView:
    bad = report.words.bad
    good = report.words.good
    outcomes = {"all": [bad, good], "missed": [bad], "found": [good]}[outcome]
    return slice_view(dataset, report.settings["field"], report.key, report.columns, terms, outcomes)


def report_people(samples: SampleCollection, report: Report) -> tuple[Subjects, np.ndarray]:
    """Those of ``samples`` that a report counted, and which of them had the error."""
    dataset = samples._root_dataset
    who = report.settings["field"], report.settings["person_labels"]
    everyone = Subjects.of(Scope.whole(dataset), *who)
    outcomes = everyone.values(outcome_attribute(dataset, report.key))
    if not (counted := outcomes.notna().to_numpy()).any():
        raise PearlOpsError(f"The people of report {report.key!r} are gone; run find_weaknesses again.")
    if samples.view()._all_stages:
        scope = Scope.of(samples)
        is_shown = everyone.table["sample_id"].isin(scope.images.values("id")).to_numpy()
        counted = counted & is_shown & everyone.table.index.isin(Subjects.of(scope, *who).table.index)
        if not counted.any():
            raise PearlOpsError(f"Report {report.key!r} counted nobody in this view; widen it.")
    return everyone.subset(counted), (outcomes[counted] == report.words.bad).to_numpy(bool)


def save_slice_view(samples: SampleCollection, item: ReportSlice, outcome: str = "all", name: str | None = None) -> str:
    """Save a slice among the dataset's views, and return its name. None is replaced, and none is saved twice."""
    dataset = samples._root_dataset
    view = item.view(outcome)
    wanted = name or (item.description[:80] + ("" if outcome == "all" else f", {outcome}"))
    with locked(dataset):
        taken = {to_slug(existing): existing for existing in dataset.list_saved_views()}
        for number in count(1):
            name = wanted if number == 1 else f"{wanted} ({number})"
            if to_slug(name) not in taken:
                dataset.save_view(name, view, description=item.headline)
                break
            if _stages(dataset.load_saved_view(name := taken[to_slug(name)])) == _stages(view):
                break
    return str(name)


def _stages(view: fo.DatasetView) -> list[dict]:
    """Without the state of a patches stage, which names its own temporary copy."""
    stages = view._serialize(include_uuids=False)
    return [stage | {"kwargs": [list(pair) for pair in stage["kwargs"] if pair[0] != "_state"]} for stage in stages]
