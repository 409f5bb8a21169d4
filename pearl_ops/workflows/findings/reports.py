"""Reports stored with a dataset, and the views behind their slices."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Annotated, Any

import fiftyone as fo
import numpy as np
import pandas as pd
from fiftyone.core.collections import SampleCollection

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.options import Option, declared
from pearl_ops.matching.roles import Kind
from pearl_ops.objects import staleness
from pearl_ops.objects.answers import REVIEW_STEP
from pearl_ops.objects.attributes import with_stored_attributes
from pearl_ops.objects.clustering import cluster
from pearl_ops.objects.origin import describe_stored
from pearl_ops.objects.outcome_storage import DISCOVERED, detail_attribute, outcome_attribute
from pearl_ops.objects.outcomes import Outcomes
from pearl_ops.objects.table import Objects
from pearl_ops.objects.timelines import Tracks
from pearl_ops.objects.track_rows import one_row_each
from pearl_ops.report.data import OUTCOMES, Report, ReportSlice, StoredColumn
from pearl_ops.slices.conditions import Condition, rows_meeting
from pearl_ops.store import runs
from pearl_ops.store.locking import locked
from pearl_ops.store.scope import Scope, dataset_of, is_whole
from pearl_ops.store.views import crops_view, save_view, slice_view
from pearl_ops.vision.cache import make_key
from pearl_ops.workflows.findings.examples import relocate
from pearl_ops.workflows.options import ReportKey, Samples

STEP = "report"


@declared
def list_reports(samples: Samples) -> list[str]:
    """The keys of a dataset's reports, the newest last. ``dataset.delete_run(key)`` removes one."""
    return runs.list_complete(dataset_of(samples), STEP)


@declared
def load_report(samples: Samples, key: ReportKey = None) -> Report:
    """A stored report."""
    dataset = dataset_of(samples)
    key, content = runs.load_complete(dataset, STEP, key, "find_weaknesses")
    content["about"] = content.get("about") or describe_stored(dataset, key)
    findings = [*content["slices"], *content.get("discovered", [])]
    relocate(dataset, [example for item in findings for example in item["examples"]])
    reviews = runs.list_runs(dataset, REVIEW_STEP)
    verdicts = dataset.get_run_info(key).config.settings.get("verdicts", {})
    for rank, item in enumerate(findings, 1):
        item["verified"] = verdicts.get(str(rank), "")
        review = reviews.get(review_key(dataset, key, content, [Condition(**term) for term in item["terms"]]))
        item["review"] = review and review.settings["result"]
    level: Any = "box" if content["settings"]["field"] else "sample"
    for item in content.get("discovered", []):
        stored = StoredColumn(level, detail_attribute(dataset, key, DISCOVERED), member=item["phrase"])
        content["columns"][item["terms"][0]["column"]] = asdict(stored)
    report = Report.from_dict(
        content | {"key": key, "dataset": dataset.name},  # either may have been renamed, or the dataset cloned
        lambda item, outcome: report_view(dataset, report, item.terms, outcome),
        lambda ids: crops_view(dataset, report.settings["field"], ids),
    )
    report._find_changes = lambda: staleness.changed_parts(dataset, key, report.settings["field"], content)
    return report


def record_verdicts(dataset: fo.Dataset, report: Report, verdicts: Mapping[tuple[Condition, ...], str]) -> None:
    """Keep what became of a report's slices, given by their terms, under the latest detector that was verified."""
    by_rank = {rank: verdicts.get(item.terms, "") for rank, item in enumerate(report.findings, 1)}
    with locked(dataset):
        runs.update_settings(dataset, report.key, verdicts=by_rank)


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
    return runs.run_key(REVIEW_STEP, make_key(identity, content["made_from"], sorted(map(_spelled, terms))).hex()[:12])


def _spelled(term: Condition) -> str:
    """Stored reviews are found by this text, so it cannot change."""
    return f"Condition(column={term.column!r}, operator={term.operator!r}, value={term.value!r})"


def report_view(dataset: fo.Dataset, report: Report, terms: Sequence[Condition], outcome: str) -> fo.DatasetView:
    if report.is_by_track:
        return _tracks_view(dataset, report, terms, outcome)
    words = report.words
    outcomes = {"all": [words.bad, words.good], "missed": [words.bad], "found": [words.good]}[outcome]
    attribute = outcome_attribute(dataset, report.key)
    return slice_view(dataset, report.settings["field"], report.columns, terms, attribute, outcomes)


def _tracks_view(dataset: fo.Dataset, report: Report, terms: Sequence[Condition], outcome: str) -> fo.DatasetView:
    """One crop of each. The conditions are on whole tracks, so no test of a box's own values could select them."""
    outcomes = report_outcomes(dataset, report)
    rows = rows_meeting(outcomes.objects.attributes, terms)
    if outcome != "all":
        rows &= outcomes.errors == (outcome == "missed")
    return crops_view(dataset, report.settings["field"], list(outcomes.objects.ids[rows]))


def by_box(report: Report, values: pd.Series) -> pd.Series:
    """A value for each row of ``report.tracks``, given to each of its boxes by their ids."""
    return pd.DataFrame({"id": report.tracks["ids"], "value": values}).explode("id").set_index("id")["value"]


def report_outcomes(samples: SampleCollection, report: Report) -> Outcomes:
    """Of those in ``samples`` that a report counted, with the report's columns as they are now.

    In a report on tracks, they are the whole tracks of which ``samples`` holds any box.
    """
    dataset = dataset_of(samples)
    who = report.settings["field"], Kind.from_settings(report.settings)
    everyone = Objects.of(Scope.whole(dataset), *who)
    outcomes = everyone.values(outcome_attribute(dataset, report.key))
    if not (is_counted := outcomes.notna().to_numpy()).any():
        raise PearlOpsError(f"The {report.words.noun} of report {report.key!r} are gone; run find_weaknesses again.")
    is_shown = is_counted
    if not is_whole(samples):
        scope = Scope.of(samples)
        is_shown = is_shown & everyone.table["sample_id"].isin(scope.images.values("id")).to_numpy()
        is_shown = is_shown & everyone.ids.isin(Objects.of(scope, *who).ids)
        if not is_shown.any():
            raise PearlOpsError(f"Report {report.key!r} counted nobody in this view; widen it.")
    if report.is_by_track:
        counted = _whole_tracks(everyone.subset(is_counted), is_shown[is_counted], report)
    else:
        counted = with_stored_attributes(everyone.subset(is_shown), report.columns)
    return Outcomes(counted, (outcomes[counted.ids] == report.words.bad).to_numpy(bool), report.words)


def _whole_tracks(boxes: Objects, is_shown: np.ndarray, report: Report) -> Objects:
    # The report's own links, as linking again could give others.
    linked = by_box(report, report.tracks["ids"].str[0]).reindex(boxes.ids)
    boxes = replace(boxes, table=boxes.table.assign(track=boxes.table["track"].fillna(linked)))
    tracks = Tracks.of(with_stored_attributes(boxes, report.columns), cluster(boxes))
    return one_row_each(tracks).subset(tracks.has_any(is_shown))


@declared
def save_slice_view(
    samples: Samples,
    item: Annotated[ReportSlice, Option("One of a report's slices.")],
    outcome: Annotated[str, Option("Which of its objects.", choices=OUTCOMES)] = "all",
    name: Annotated[str | None, Option("The view's name. By default the slice's description.")] = None,
) -> str:
    """Save a slice among the dataset's views, and return its name. None is replaced, and none is saved twice."""
    wanted = name or (item.description[:80] + ("" if outcome == "all" else f", {outcome}"))
    return save_view(dataset_of(samples), item.view(outcome), wanted, item.headline)
