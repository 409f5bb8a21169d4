"""Compare two detectors on the same people."""

from dataclasses import asdict, replace
from typing import Annotated, Any

import pandas as pd

from pearl_ops.core import defaults
from pearl_ops.core.arguments import as_names
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import check_version
from pearl_ops.core.options import Offered, Option, Picks, declared
from pearl_ops.matching.roles import Kind
from pearl_ops.objects import covariates, measuring, staleness
from pearl_ops.objects.baselines import Baseline
from pearl_ops.objects.clustering import Clustering, cluster
from pearl_ops.objects.origin import describe_origin, describe_stored, tagging_notes
from pearl_ops.objects.outcome_storage import outcome_attribute, store_outcomes
from pearl_ops.objects.outcomes import find_outcomes
from pearl_ops.objects.question import Question
from pearl_ops.objects.table import Objects
from pearl_ops.report.assurance import Power
from pearl_ops.report.comparison import FORMAT_VERSION, OUTCOMES, ChangedSlice, Comparison, FalsePositives
from pearl_ops.report.data import StoredColumn, describe_staleness
from pearl_ops.report.wording import describe
from pearl_ops.slices.conditions import Condition
from pearl_ops.slices.options import Alpha, Depth, MinSize
from pearl_ops.slices.paired import Changes, find_changes
from pearl_ops.store import runs
from pearl_ops.store.paths import box_paths, frame_field
from pearl_ops.store.scope import Scope, dataset_of
from pearl_ops.store.views import slice_view
from pearl_ops.workflows.findings import evidence
from pearl_ops.workflows.findings.breakdown import too_few_videos
from pearl_ops.workflows.options import (
    Confidence,
    Exclude,
    GroupBy,
    Iou,
    NewKey,
    ObjectClass,
    ObjectLabels,
    PredictionField,
    Samples,
    ShowProgress,
    TruthField,
)

STEP = "comparison"


@declared
def compare_detectors(
    samples: Samples,
    baseline_field: Annotated[
        str,
        Option(
            "The field of the earlier detector's boxes.",
            "The baseline's boxes",
            offered=Offered.FORM,
            picks=Picks.PREDICTION_FIELD,
            convert=frame_field,
        ),
    ],
    pred_field: PredictionField = defaults.PRED_FIELD,
    gt_field: TruthField = defaults.GT_FIELD,
    *,
    objects: ObjectClass = defaults.OBJECTS,
    iou: Iou = defaults.IOU,
    confidence: Confidence = defaults.CONFIDENCE,
    baseline_confidence: Annotated[
        float | None,
        Option(
            "If it differs from the other's.", "The baseline's confidence", offered=Offered.FORM, least=0.0, most=1.0
        ),
    ] = None,
    person_labels: ObjectLabels = None,
    exclude: Exclude = (),
    group_by: GroupBy = None,
    depth: Depth = 3,
    min_size: MinSize = defaults.MIN_SIZE,
    alpha: Alpha = 0.05,
    key: NewKey = None,
    progress: ShowProgress = True,
) -> Comparison:
    """Find the slices that got worse, and better, since a baseline, by a paired test."""
    scope = Scope.of(samples)
    question = Question(pred_field, gt_field, iou, confidence, Kind.of(objects, person_labels))
    baseline = replace(question, pred_field=baseline_field)
    if baseline_confidence is not None:
        baseline = replace(baseline, confidence=baseline_confidence)
    if baseline == question:
        raise PearlOpsError(f"{pred_field!r} is on both sides; choose two fields, or give a baseline_confidence.")
    made_from = _made_from(scope, question, baseline)  # first, so that an edit made meanwhile is noticed

    # Match both detectors to the objects that both have seen.
    both = Baseline.of(baseline, find_outcomes(scope, question))
    missed_before = both.errors[both.is_shared]
    missed_after = both.after.errors[both.is_shared]
    counted = both.after.objects.subset(both.is_shared)
    measuring.check_measurements_free(scope, gt_field)
    image_files = staleness.image_digests(counted)
    counted = measuring.measure(counted, progress)
    made_from |= staleness.digests(scope.dataset, {"attributes": staleness.attribute_paths(counted)})

    # Search.
    table = covariates.searched(counted, as_names(exclude) or [])
    clustering = cluster(counted, group_by)
    limits: dict[str, Any] = {"depth": depth, "min_size": min_size, "alpha": alpha}
    hints: dict[str, Any] = {
        "adjust_for": covariates.usual_covariates(counted, table),
        "cuts": covariates.cuts_for(table),
        "symptoms": covariates.SYMPTOMS,
    }
    changes = find_changes(table, missed_before, missed_after, clustering.clusters, **hints, **limits)

    # Store.
    settings = question.settings | limits | {"group_by": group_by, "exclude": as_names(exclude)}
    settings |= {"baseline_field": baseline_field, "baseline_confidence": baseline.confidence}
    results = asdict(changes) | _context(both, counted, table, changes, clustering, settings)
    results |= {"made_from": made_from, "image_files": image_files}
    measuring.store_measurements(counted, counted.attributes)
    outcomes = [OUTCOMES[pair] for pair in zip(missed_before.tolist(), missed_after.tolist(), strict=True)]
    key = store_outcomes(counted, STEP, key, settings, outcomes, results)
    staleness.mark_current(scope.dataset, key, made_from)
    return load_comparison(samples, key)


def _made_from(scope: Scope, question: Question, baseline: Question) -> dict[str, dict]:
    for field in (question.gt_field, question.pred_field, baseline.pred_field):
        scope.require_boxes(field)
    parts = {
        "boxes": box_paths(question.gt_field),
        "tags": staleness.tag_paths(scope.dataset, question.gt_field, question.kind),
        "predictions": box_paths(question.pred_field) + box_paths(baseline.pred_field),
    }
    return staleness.digests(scope.dataset, parts)


def _context(
    both: Baseline, objects: Objects, table: pd.DataFrame, changes: Changes, clustering: Clustering, settings: dict
) -> dict[str, Any]:
    """What a stored comparison holds beside its slices."""
    quality = evidence.tag_quality(objects, clustering.clusters)
    has_tags = any(name in table for name in objects.tagged)
    notes = [*both.after.notes, *both.before.notes, *objects.notes, *tagging_notes(objects), *clustering.notes]
    return {
        "format_version": FORMAT_VERSION,
        "settings": settings,
        "columns": {name: asdict(objects.stored[name]) for name in table},
        "notes": list(dict.fromkeys(notes + too_few_videos(table, clustering.videos))),
        "false_positives": asdict(both.false_positives(both.images)),
        "power": asdict(evidence.power(changes, has_tags, quality, settings["min_size"])),
        "about": describe_origin(objects, [settings["baseline_field"], settings["pred_field"]]),
    }


@declared
def load_comparison(
    samples: Samples, key: Annotated[str | None, Option("The comparison. By default the newest.")] = None
) -> Comparison:
    """A stored comparison."""
    dataset = dataset_of(samples)
    key, content = runs.load_complete(dataset, STEP, key, "compare_detectors")
    check_version(content["format_version"], FORMAT_VERSION, f"The comparison {key!r}")
    field = content["settings"]["gt_field"]
    noun = Kind.from_settings(content["settings"]).noun
    columns = {name: StoredColumn(**column) for name, column in content["columns"].items()}
    stale = describe_staleness("comparison", staleness.changed_parts(dataset, key, field, content))
    notes = [stale, *content["notes"]] if stale else content["notes"]
    about = content.get("about") or describe_stored(dataset, key)

    def attach(stored: dict[str, Any]) -> ChangedSlice:
        terms = tuple(Condition(**term) for term in stored["terms"])
        stored |= {"terms": terms, "interval": tuple(stored["interval"])}
        return ChangedSlice(
            **stored,
            description=describe(terms, [name for name, column in columns.items() if column.is_tag], noun),
            noun=noun,
            _viewer=lambda item, outcomes: slice_view(
                dataset, field, columns, item.terms, outcome_attribute(dataset, key), outcomes
            ),
        )

    worse, better, suspected = (list(map(attach, content.get(side, []))) for side in ("worse", "better", "suspected"))
    false_positives = power = None
    if counted := content.get("false_positives"):
        false_positives = FalsePositives(**counted | {"interval": tuple(counted["interval"])})
        power = Power(**content["power"])
    overall = attach(content["overall"])
    return Comparison(
        key, overall, worse, better, content["settings"], notes, suspected, false_positives, power, about, stale
    )
