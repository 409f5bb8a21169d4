"""Check a detector against stated requirements, to gate a release."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd
from fiftyone.core.collections import SampleCollection

from pearl_ops import defaults
from pearl_ops.arguments import as_names
from pearl_ops.errors import PearlOpsError
from pearl_ops.progress import Progress
from pearl_ops.report.comparison import describe_change
from pearl_ops.report.requirements import (
    MET,
    TOO_LITTLE_DATA,
    Checked,
    CheckResult,
    Requirement,
    RequirementsLike,
    load_requirements,
)
from pearl_ops.report.wording import describe
from pearl_ops.slices.conditions import rows_meeting
from pearl_ops.slices.paired import measure_change
from pearl_ops.slices.parsing import parse_slice
from pearl_ops.slices.statistics import error_correlation, rate_interval
from pearl_ops.workflows.comparing import baseline_errors
from pearl_ops.workflows.outcomes import Question, find_outcomes
from pearl_ops.workflows.population import Population, groups_of
from pearl_ops.workflows.scope import Scope


def check(
    samples: SampleCollection,
    requirements: RequirementsLike,
    pred_field: str = defaults.PRED_FIELD,
    gt_field: str = defaults.GT_FIELD,
    *,
    iou: float = defaults.IOU,
    confidence: float = defaults.CONFIDENCE,
    person_labels: Collection[str] | None = None,
    group_by: str | None = None,
    progress: Progress = True,
) -> CheckResult:
    """Judge each requirement by its 95% interval. Nothing is stored.

    Args:
        requirements: a YAML file, or a list such as ``[{"slice": "age = child", "max_miss_rate": 0.2}]``.
    """
    scope, wanted = Scope.of(samples), load_requirements(requirements)
    question = Question(pred_field, gt_field, iou, confidence, as_names(person_labels))
    outcomes = find_outcomes(scope, question)
    people = Population.of(outcomes.subjects, question.person_labels, progress)
    columns, groups = people.columns, pd.factorize(groups_of(outcomes.subjects, group_by))[0]
    items, notes, baselines = [], [*outcomes.notes, *people.notes], {}
    for requirement in wanted:
        try:
            terms = parse_slice(requirement.slice, columns.table, columns.choices)
            if (name := requirement.baseline) and name not in baselines:
                baselines[name], more = baseline_errors(scope, replace(question, pred_field=name), outcomes)
                notes += more
        except PearlOpsError as error:
            raise PearlOpsError(f"{requirement.place}: {error}") from None
        rows, before = rows_meeting(columns.table, terms), baselines.get(requirement.baseline or "")
        status, evidence = _judge(requirement, rows, outcomes.errors, before, groups)
        untagged = columns.table[[term.column for term in terms if term.column in columns.choices]].isna().any(axis=1)
        if status == MET and untagged.any():
            status, evidence = TOO_LITTLE_DATA, f"{evidence}, but {untagged.sum():,} people are not tagged"
        items.append(Checked(describe(terms, columns.tagged), status, evidence))
    return CheckResult(items, list(dict.fromkeys(notes)))


def _judge(
    requirement: Requirement, rows: np.ndarray, errors: np.ndarray, before: pd.Series | None, groups: np.ndarray
) -> tuple[str, str]:
    if before is not None:
        seen = before.notna().to_numpy()
        rows, errors, groups, before = rows[seen], errors[seen], groups[seen], before[seen]
    if not rows.any():
        return TOO_LITTLE_DATA, "there are none"
    if before is not None:
        change = measure_change(before.to_numpy(bool), errors, groups, rows)
        allowed = f"{100 * requirement.limit:g} points above {requirement.baseline} are tolerated"
        return requirement.judge(change.interval), f"{describe_change(change)}; {allowed}"
    low, high = rate_interval(errors[rows], groups[rows], error_correlation(errors, groups))
    found = f"{errors[rows].mean():.1%} of {rows.sum():,} missed (95% interval {low:.1%}–{high:.1%})"
    return requirement.judge((low, high)), f"{found}; at most {requirement.limit:.1%} is allowed"
