"""Start the review of a slice: what to ask, and about whom."""

from dataclasses import asdict, replace
from typing import Annotated, Any

import fiftyone as fo
import numpy as np

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.options import Option, declared
from pearl_ops.objects.answers import REVIEW_STEP, UNSURE, Asked, check_answer
from pearl_ops.objects.clustering import cluster
from pearl_ops.objects.covariates import cuts_for, with_sideways
from pearl_ops.objects.outcomes import Outcomes
from pearl_ops.objects.table import Objects
from pearl_ops.report.data import Report, ReportSlice
from pearl_ops.report.wording import describe
from pearl_ops.slices.baseline import design_matrix
from pearl_ops.slices.conditions import Condition, encode_table, rows_meeting
from pearl_ops.slices.leads import Lead, assess_lead, count_rivals
from pearl_ops.slices.parsing import SliceLike, parse_slice
from pearl_ops.slices.review import plan_review
from pearl_ops.store import runs
from pearl_ops.store.fields import check_free
from pearl_ops.store.paths import attribute_path, split_path
from pearl_ops.store.scope import dataset_of
from pearl_ops.workflows.findings import reports
from pearl_ops.workflows.options import ReportKey, Samples
from pearl_ops.workflows.signoff.review import Item, Review
from pearl_ops.workflows.signoff.review_tracks import Track, tracks_of


@declared
def review(
    samples: Samples,
    which: Annotated[
        int | ReportSlice | SliceLike,
        Option(
            "A slice of the report, its rank from 1, or one that you type. By default the first with a tag.",
            flag="--slice",
        ),
    ] = None,
    *,
    key: ReportKey = None,
    budget: Annotated[
        int, Option("For a new review, a verdict is tried after each this many answers.", least=1)
    ] = defaults.REVIEW_BUDGET,
) -> Review:
    """Start or resume the review of a slice: take ``page()``, give ``answer(...)``, and read ``result()``.

    A view has a review of its own objects.
    """
    dataset = dataset_of(samples)
    report = reports.load_report(samples, key)
    if report.out_of_date:
        raise PearlOpsError(report.staleness)
    outcomes = reports.report_outcomes(samples, report)
    objects = outcomes.objects
    terms = _terms_of(which, report, objects)

    part = list(objects.ids) if len(objects) < report.people else None
    run = reports.review_key(dataset, report.key, runs.load_results(dataset, report.key) or {}, terms, part)
    begun = runs.load_results(dataset, run) if dataset.has_run(run) else None
    if begun and "lead" in begun:
        return Review.load(report, dataset, run)
    lead, expected = _assess(report, outcomes, terms)
    if begun:
        return _migrate(report, dataset, run, begun | {"lead": asdict(lead)})

    description = describe(terms, objects.tagged, report.words.noun)
    stored = _draw_queue(outcomes, terms, expected) | {
        "lead": asdict(lead),
        "budget": budget,
        "description": description,
    }
    # The run owns no fields: reviewed values are the user's work, and outlive it.
    runs.save_run(dataset, run, REVIEW_STEP, [], {"result": None}, stored)
    return Review.load(report, dataset, run)


def _terms_of(which: int | ReportSlice | SliceLike, report: Report, objects: Objects) -> tuple[Condition, ...]:
    if which is None:
        which = next((item for item in report.slices if is_reviewable(report, item)), 1)
    if isinstance(which, int):
        if not 1 <= which <= len(report.slices):
            raise PearlOpsError(
                f"Report {report.key!r} has {len(report.slices)} slices; give a rank among them, or type one."
            )
        which = report.slices[which - 1]
    terms = which.terms if isinstance(which, ReportSlice) else parse_slice(which, objects.attributes, objects.choices)
    tagged = [term for term in terms if term.column in objects.dimensions]
    if not tagged or any(term.value is False for term in tagged):
        raise PearlOpsError("This slice asks for no tag, so there is nothing to review; choose one that does.")
    return terms


def _draw_queue(outcomes: Outcomes, terms: tuple[Condition, ...], expected: np.ndarray) -> dict[str, Any]:
    objects = outcomes.objects
    table = objects.attributes
    tagged = [term for term in terms if term.column in objects.dimensions]
    asked, tags = _questions(objects, tagged)
    paths = [attribute_path(item.field, defaults.REVIEW_PREFIX + item.name) for item in asked]
    check_free(objects.scope.frames, REVIEW_STEP, paths, "rename it, since reviews are stored under that name")

    # Conditions that no model predicted are exact, so only those who meet them can be in the slice.
    if not (rows := rows_meeting(table, [term for term in terms if term not in tagged])).any():
        raise PearlOpsError("Nobody meets this slice's other conditions; widen it.")
    meets = np.column_stack([term.holds(table[term.column]) for term in tagged])
    plan = plan_review(meets[rows], outcomes.errors[rows], expected[rows], seed=0)
    queued = objects.subset(np.flatnonzero(rows)[plan.rows])
    queue = [
        Item(item_id, sample_id, path, list(box), {item.name: _shown(item, tags[item.name][item_id]) for item in asked})
        for item_id, sample_id, (path, box) in zip(queued.ids, queued.sample_ids, queued.sources(), strict=True)
    ]
    tracks: list[Track] = []
    if any(item.by_track for item in asked):
        numbers, tracks = tracks_of(objects, queued.ids)
        queue = [replace(item, track=number) for item, number in zip(queue, numbers, strict=True)]
        plan = replace(plan, tracks=numbers, is_asked_once=all(item.by_track for item in asked))
    return {
        "asked": list(map(asdict, asked)),
        "queue": list(map(asdict, queue)),
        "plan": asdict(plan),
        "tracks": list(map(asdict, tracks)),
    }


def _assess(report: Report, outcomes: Outcomes, terms: tuple[Condition, ...]) -> tuple[Lead, np.ndarray]:
    """Nobody can tell how a typed slice was chosen, so it is taken for the worst of all that the columns offer."""
    objects = outcomes.objects
    table = objects.attributes
    cuts = cuts_for(table)
    columns = encode_table(table, 1, cuts)
    design = design_matrix(with_sideways(objects, table).filter(report.settings["adjust_for"]))
    clusters = cluster(objects, report.settings["group_by"]).clusters
    lead, expected = assess_lead(
        rows_meeting(table, terms), outcomes.errors, design, clusters, count_rivals(columns, len(terms))
    )
    if len(objects) < report.people:
        return lead, expected  # the report's p is not these people's
    reported = [item.p_adjusted for item in report.slices if set(item.terms) == set(terms)]
    return replace(lead, p_adjusted=min([lead.p_adjusted, *reported])), expected


def _migrate(report: Report, dataset: fo.Dataset, run: str, stored: dict[str, Any]) -> Review:
    """A review that was stored without its lead keeps its queue and answers, and is judged anew."""
    runs.save_run(dataset, run, REVIEW_STEP, [], {"result": None}, stored)
    migrated = Review.load(report, dataset, run)
    if (result := migrated.result()).reviewed:
        runs.update_settings(dataset, run, result=asdict(result))
    return migrated


def is_reviewable(report: Report, item: ReportSlice) -> bool:
    columns = [report.columns[term.column] for term in item.terms]
    return any(column.is_tag and split_path(column.path)[0] is None for column in columns)


def _questions(objects: Objects, terms: list[Condition]) -> tuple[list[Asked], dict[str, Any]]:
    asked: dict[str, Asked] = {}
    tags = {}
    has_videos = bool(objects.table["video"].notna().any())
    for term in terms:
        dimension = objects.dimensions[term.column]
        column = objects.stored[term.column]
        field = objects.box_field if column.level == "box" else None
        by_track = has_videos and field is not None and not dimension.changes
        question = Asked(dimension.name, dimension.values, dimension.multi_label, field, [], by_track)
        asked.setdefault(dimension.name, question)
        asked[dimension.name].wanted.append(column.member or term.value)
        tags[dimension.name] = objects.values(column.path) if field else objects.image_values(column.path)
    return list(asked.values()), tags


def _shown(asked: Asked, tag: Any) -> Any:
    held = tag if isinstance(tag, list) else [tag]
    is_known = set(held) <= {*asked.values, defaults.NOT_APPLICABLE}  # an earlier tagging may have had other values
    return check_answer(asked, tag if is_known else UNSURE)
