"""Start the review of a slice: what to ask, and about whom."""

from dataclasses import asdict, replace
from typing import Any

import fiftyone as fo
import numpy as np
import pandas as pd
from fiftyone.core.collections import SampleCollection

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.objects.attributes import Columns, read_columns
from pearl_ops.objects.clustering import cluster
from pearl_ops.objects.population import cuts_for, with_sideways
from pearl_ops.objects.table import Subjects
from pearl_ops.report.data import Report, ReportSlice
from pearl_ops.report.wording import describe
from pearl_ops.slices.baseline import design_matrix
from pearl_ops.slices.conditions import Condition, encode_column, rows_meeting
from pearl_ops.slices.leads import Lead, assess_lead, count_rivals
from pearl_ops.slices.parsing import SliceLike, parse_slice
from pearl_ops.slices.review import plan_review
from pearl_ops.store import runs
from pearl_ops.store.fields import attribute_path, check_free
from pearl_ops.workflows.findings import reports
from pearl_ops.workflows.findings.reports import REVIEW_STEP
from pearl_ops.workflows.signoff.review import Item, Review
from pearl_ops.workflows.signoff.review_answers import UNSURE, Asked, check_answer


def review(
    samples: SampleCollection,
    which: int | ReportSlice | SliceLike = None,
    *,
    key: str | None = None,
    budget: int = defaults.REVIEW_BUDGET,
) -> Review:
    """Start or resume the review of a slice: take ``page()``, give ``answer(...)``, and read ``result()``.

    Args:
        samples: the dataset, or a view, which then has a review of its own people.
        which: a slice of the report, its rank from 1, or one that you type. By default the first that has a tag.
        key: the report. By default the newest.
        budget: for a new review, a verdict is tried after each this many people.
    """
    dataset = samples._root_dataset
    report = reports.load_report(samples, key)
    if budget < 1:
        raise PearlOpsError(f"budget is {budget}, but it must be at least 1.")
    if report.out_of_date:
        raise PearlOpsError(report.staleness)
    subjects, errors = reports.report_people(samples, report)
    is_part = len(errors) < report.people
    columns = read_columns(subjects, report.columns)
    if which is None:
        which = next((item for item in report.slices if is_reviewable(report, item)), 1)
    if isinstance(which, int):
        if not 1 <= which <= len(report.slices):
            raise PearlOpsError(
                f"Report {report.key!r} has {len(report.slices)} slices; give a rank among them, or type one."
            )
        which = report.slices[which - 1]
    table = columns.table
    terms = which.terms if isinstance(which, ReportSlice) else parse_slice(which, table, columns.choices)
    tagged = [term for term in terms if term.column in columns.dimensions]
    if not tagged or any(term.value is False for term in tagged):
        raise PearlOpsError("This slice asks for no person's tag, so there is nothing to review; choose one that does.")
    part = list(subjects.table.index) if is_part else None
    run = reports.review_key(dataset, report.key, runs.load_results(dataset, report.key) or {}, terms, part)
    begun = runs.load_results(dataset, run) if dataset.has_run(run) else None
    if begun and "lead" in begun:
        return Review.load(report, dataset, run)
    lead, expected = _assess(report, subjects, table, errors, terms)
    if begun:
        return _migrate(report, dataset, run, begun | {"lead": asdict(lead)})

    asked, tags = _questions(subjects, columns, tagged)
    paths = [attribute_path(item.field, defaults.REVIEW_PREFIX + item.name) for item in asked]
    check_free(subjects.scope.frames, REVIEW_STEP, paths, "rename it, since reviews are stored under that name")
    # Conditions that no model predicted are exact, so only those who meet them can be in the slice.
    if not (rows := rows_meeting(table, [term for term in terms if term not in tagged])).any():
        raise PearlOpsError("Nobody meets this slice's other conditions; widen it.")
    meets = np.column_stack([term.holds(table[term.column]) for term in tagged])
    plan = plan_review(meets[rows], errors[rows], expected[rows], seed=0)
    queued = replace(subjects, table=subjects.table[rows].iloc[plan.rows])
    queue = [
        Item(item_id, sample_id, path, list(box), {item.name: _shown(item, tags[item.name][item_id]) for item in asked})
        for item_id, sample_id, (path, box) in zip(queued.table.index, queued.sample_ids, queued.sources(), strict=True)
    ]
    stored: dict[str, Any] = {
        "asked": list(map(asdict, asked)),
        "queue": list(map(asdict, queue)),
        "plan": asdict(plan),
    }
    stored |= {
        "lead": asdict(lead),
        "budget": budget,
        "description": describe(terms, columns.tagged, report.words.noun),
    }
    # The run owns no fields: reviewed values are the user's work, and outlive it.
    runs.save_run(dataset, run, REVIEW_STEP, [], {"result": None}, stored)
    return Review.load(report, dataset, run)


def _assess(
    report: Report, subjects: Subjects, table: pd.DataFrame, errors: np.ndarray, terms: tuple[Condition, ...]
) -> tuple[Lead, np.ndarray]:
    """Nobody can tell how a typed slice was chosen, so it is taken for the worst of all that the columns offer."""
    cuts = cuts_for(table)
    columns = [encode_column(name, values, 1, cuts.get(name)) for name, values in table.items()]
    design = design_matrix(with_sideways(table).filter(report.settings["adjust_for"]))
    clusters = cluster(subjects, report.settings["group_by"]).clusters
    lead, expected = assess_lead(
        rows_meeting(table, terms), errors, design, clusters, count_rivals(columns, len(terms))
    )
    if len(errors) < report.people:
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
    return any(column.is_tag and ".detections." not in column.path for column in columns)


def _questions(subjects: Subjects, columns: Columns, terms: list[Condition]) -> tuple[list[Asked], dict[str, Any]]:
    asked: dict[str, Asked] = {}
    tags = {}
    for term in terms:
        dimension = columns.dimensions[term.column]
        column = columns.stored[term.column]
        field = subjects.field if column.level == "box" else None
        asked.setdefault(dimension.name, Asked(dimension.name, dimension.values, dimension.multi_label, field, []))
        asked[dimension.name].wanted.append(column.member or term.value)
        tags[dimension.name] = subjects.values(column.path) if field else subjects.sample_values(column.path)
    return list(asked.values()), tags


def _shown(asked: Asked, tag: Any) -> Any:
    held = tag if isinstance(tag, list) else [tag]
    is_known = set(held) <= {*asked.values, defaults.NOT_APPLICABLE}  # an earlier tagging may have had other values
    return check_answer(asked, tag if is_known else UNSURE)
