"""Compare two detectors on the same people."""

from collections.abc import Collection
from dataclasses import asdict, replace
from typing import Any

import pandas as pd
from fiftyone.core.collections import SampleCollection

from pearl_ops import defaults
from pearl_ops.arguments import as_names
from pearl_ops.errors import PearlOpsError
from pearl_ops.files import check_version
from pearl_ops.progress import Progress
from pearl_ops.report.comparison import FORMAT_VERSION, OUTCOMES, ChangedSlice, Comparison
from pearl_ops.report.data import StoredColumn
from pearl_ops.report.wording import describe
from pearl_ops.slices.conditions import Condition
from pearl_ops.slices.paired import find_changes
from pearl_ops.workflows import measuring, runs, staleness
from pearl_ops.workflows.outcomes import Outcomes, Question, find_outcomes
from pearl_ops.workflows.population import Population, cuts_for, groups_of
from pearl_ops.workflows.scope import Scope
from pearl_ops.workflows.slice_views import slice_view, store_outcomes

STEP = "comparison"


def compare_detectors(
    samples: SampleCollection,
    baseline_field: str,
    pred_field: str = defaults.PRED_FIELD,
    gt_field: str = defaults.GT_FIELD,
    *,
    iou: float = defaults.IOU,
    confidence: float = defaults.CONFIDENCE,
    baseline_confidence: float | None = None,
    person_labels: Collection[str] | None = None,
    exclude: Collection[str] = (),
    group_by: str | None = None,
    depth: int = 3,
    min_size: int = defaults.MIN_SIZE,
    alpha: float = 0.05,
    key: str | None = None,
    progress: Progress = True,
) -> Comparison:
    """Find the slices where ``pred_field`` is worse than ``baseline_field``, and better, by a paired test.

    ``baseline_confidence`` gives the baseline a threshold of its own. The rest is as in ``find_weaknesses``.
    """
    scope, question = Scope.of(samples), Question(pred_field, gt_field, iou, confidence, as_names(person_labels))
    baseline = replace(question, pred_field=baseline_field)
    baseline = baseline if baseline_confidence is None else replace(baseline, confidence=baseline_confidence)
    if baseline == question:
        raise PearlOpsError(f"{pred_field!r} is on both sides; choose two fields, or give a baseline_confidence.")
    for field in (gt_field, pred_field, baseline_field):
        scope.require_boxes(field)
    parts = {"boxes": staleness.box_paths(gt_field), "tags": staleness.tag_paths(scope.dataset, gt_field)}
    parts["predictions"] = [*staleness.box_paths(pred_field), *staleness.box_paths(baseline_field)]
    made_from = staleness.digests(scope.dataset, parts)  # first, so that an edit made meanwhile is noticed
    after = find_outcomes(scope, question)
    before, notes = baseline_errors(scope, baseline, after)
    is_shared = before.notna().to_numpy()
    subjects, errors = after.subjects.subset(is_shared), (before[is_shared].to_numpy(bool), after.errors[is_shared])
    measuring.check_measurements_free(scope, gt_field)
    people = Population.of(subjects, question.person_labels, progress)
    table = people.searched(as_names(exclude) or [])
    limits: dict[str, Any] = {"depth": depth, "min_size": min_size, "alpha": alpha}
    changes = find_changes(table, *errors, groups_of(subjects, group_by), cuts=cuts_for(table), **limits)
    settings = asdict(question) | limits | {"group_by": group_by, "exclude": as_names(exclude)}
    settings |= {"baseline_field": baseline_field, "baseline_confidence": baseline.confidence}
    results = asdict(changes) | {
        "format_version": FORMAT_VERSION,
        "settings": settings,
        "columns": {name: asdict(people.columns.stored[name]) for name in table},
        "notes": list(dict.fromkeys([*after.notes, *notes, *people.notes])),
    }
    people.store_measurements()
    outcomes = [OUTCOMES[code] for code in (2 * errors[0] + errors[1]).tolist()]
    key = store_outcomes(
        subjects,
        STEP,
        key,
        settings,
        outcomes,
        lambda _: results | staleness.record(scope.dataset, gt_field, made_from),
    )
    return load_comparison(samples, key)


def baseline_errors(scope: Scope, baseline: Question, after: Outcomes) -> tuple[pd.Series, list[str]]:
    """Whether the baseline missed each of ``after``'s people, NaN where it has not seen them, and its notes."""
    before = find_outcomes(scope, baseline)
    errors = pd.Series(before.errors, before.subjects.table.index, float).reindex(after.subjects.table.index)
    if errors.isna().all():
        raise PearlOpsError(f"No image has predictions in {baseline.pred_field!r} too; run both on the same images.")
    return errors, before.notes


def load_comparison(samples: SampleCollection, key: str | None = None) -> Comparison:
    """A stored comparison, by default the newest."""
    dataset = samples._root_dataset
    key, content = runs.load_complete(dataset, STEP, key, "compare_detectors")
    check_version(content["format_version"], FORMAT_VERSION, f"The comparison {key!r}")
    field, notes = content["settings"]["gt_field"], content["notes"]
    columns = {name: StoredColumn(**column) for name, column in content["columns"].items()}
    if changed := staleness.changed_parts(dataset, field, content):
        notes = [f"This comparison is out of date: the {' and '.join(changed)} have changed. Run it again.", *notes]

    def attach(stored: dict[str, Any]) -> ChangedSlice:
        terms = tuple(Condition(**term) for term in stored["terms"])
        stored |= {"terms": terms, "interval": tuple(stored["interval"])}
        return ChangedSlice(
            **stored,
            description=describe(terms, [name for name, column in columns.items() if column.is_tag]),
            _viewer=lambda item, outcomes: slice_view(dataset, field, key, columns, item.terms, outcomes),
        )

    worse, better = (list(map(attach, content[side])) for side in ("worse", "better"))
    return Comparison(key, attach(content["overall"]), worse, better, content["settings"], notes)
