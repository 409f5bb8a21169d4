"""Start the review of a slice: what to ask, and about whom."""

from dataclasses import asdict, replace
from typing import Any

import numpy as np
from fiftyone.core.collections import SampleCollection

from pearl_ops import defaults
from pearl_ops.errors import PearlOpsError
from pearl_ops.report.data import Report, ReportSlice
from pearl_ops.report.wording import describe
from pearl_ops.slices.baseline import design_matrix, expected_rates
from pearl_ops.slices.conditions import Condition, rows_meeting
from pearl_ops.slices.inputs import as_groups
from pearl_ops.slices.parsing import SliceLike, parse_slice
from pearl_ops.slices.review import plan_review
from pearl_ops.workflows import reports, runs
from pearl_ops.workflows.columns import Columns, read_columns
from pearl_ops.workflows.fields import attribute_path, check_free
from pearl_ops.workflows.population import groups_of, with_sideways
from pearl_ops.workflows.reports import REVIEW_STEP
from pearl_ops.workflows.review import UNSURE, Asked, Item, Review, check_answer
from pearl_ops.workflows.subjects import Subjects


def review(
    samples: SampleCollection,
    which: int | ReportSlice | SliceLike = None,
    *,
    key: str | None = None,
    budget: int = defaults.REVIEW_BUDGET,
) -> Review:
    """Start or resume the review of a slice: take ``page()``, give ``answer(...)``, and read ``result()``.

    Args:
        which: a slice of the report, its rank from 1, or one that you type. By default the first that has a tag.
        key: the report. By default the newest.
        budget: for a new review, a verdict is tried after each this many people.
    """
    dataset, report = samples._root_dataset, reports.load_report(samples, key)
    if budget < 1:
        raise PearlOpsError(f"budget is {budget}, but it must be at least 1.")
    if report.out_of_date:
        raise PearlOpsError(report.staleness)
    subjects, errors = reports.report_people(dataset, report)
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
    run = reports.review_key(dataset, report.key, runs.load_results(dataset, report.key) or {}, terms)
    if dataset.has_run(run) and runs.load_results(dataset, run):
        return Review.load(report, dataset, run)

    asked, tags = _questions(subjects, columns, tagged)
    paths = [attribute_path(item.field, defaults.REVIEW_PREFIX + item.name) for item in asked]
    check_free(subjects.scope.frames, REVIEW_STEP, paths, "rename it, since reviews are stored under that name")
    covariates = with_sideways(table).filter(report.settings["adjust_for"])
    expected = expected_rates(design_matrix(covariates), errors, np.ones(len(errors)))
    groups = as_groups(groups_of(subjects, report.settings["group_by"]).to_frame())
    # Conditions that no model predicted are exact, so only those who meet them can be in the slice.
    if not (rows := rows_meeting(table, [term for term in terms if term not in tagged])).any():
        raise PearlOpsError("Nobody meets this slice's other conditions; widen it.")
    meets = np.column_stack([term.holds(table[term.column]) for term in tagged])
    plan = plan_review(meets[rows], errors[rows], expected[rows], groups[rows], seed=0)
    queued = replace(subjects, table=subjects.table[rows].iloc[plan.rows])
    queue = [
        Item(item_id, sample_id, path, list(box), {item.name: _shown(item, tags[item.name][item_id]) for item in asked})
        for item_id, sample_id, (path, box) in zip(queued.table.index, queued.sample_ids, queued.sources(), strict=True)
    ]
    stored = {"asked": list(map(asdict, asked)), "queue": list(map(asdict, queue)), "plan": asdict(plan)}
    description = describe(terms, columns.tagged, report.words.noun)
    # The run owns no fields: reviewed values are the user's work, and outlive it.
    runs.save_run(
        dataset, run, REVIEW_STEP, [], {"result": None}, stored | {"description": description, "budget": budget}
    )
    return Review.load(report, dataset, run)


def is_reviewable(report: Report, item: ReportSlice) -> bool:
    columns = [report.columns[term.column] for term in item.terms]
    return any(column.is_tag and ".detections." not in column.path for column in columns)


def _questions(subjects: Subjects, columns: Columns, terms: list[Condition]) -> tuple[list[Asked], dict[str, Any]]:
    asked: dict[str, Asked] = {}
    tags = {}
    for term in terms:
        dimension, column = columns.dimensions[term.column], columns.stored[term.column]
        field = subjects.field if column.level == "box" else None
        asked.setdefault(dimension.name, Asked(dimension.name, dimension.values, dimension.multi_label, field, []))
        asked[dimension.name].wanted.append(column.member or term.value)
        tags[dimension.name] = subjects.values(column.path) if field else subjects.sample_values(column.path)
    return list(asked.values()), tags


def _shown(asked: Asked, tag: Any) -> Any:
    return check_answer(asked, UNSURE if tag is None else tag)
