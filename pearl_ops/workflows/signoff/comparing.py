"""Compare two detectors on the same people."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Annotated, Any

import pandas as pd

from pearl_ops.core import defaults
from pearl_ops.core.arguments import as_names
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import check_version
from pearl_ops.core.options import Offered, Option, Picks, declared
from pearl_ops.matching.miss_rate import SUBSETS, EmptySubsetError, Subset
from pearl_ops.matching.roles import Kind
from pearl_ops.objects import covariates, measuring, staleness, thresholds
from pearl_ops.objects.baselines import Baseline, ask_baseline, on_shared_images
from pearl_ops.objects.clustering import Clustering, cluster
from pearl_ops.objects.origin import describe_origin, describe_stored, tagging_notes
from pearl_ops.objects.outcome_storage import outcome_attribute, store_outcomes
from pearl_ops.objects.outcomes import find_outcomes
from pearl_ops.objects.pairs import Pairs
from pearl_ops.objects.question import Question, check_threshold
from pearl_ops.objects.table import Objects
from pearl_ops.objects.timelines import extent_of
from pearl_ops.report.assurance import Power
from pearl_ops.report.comparison import FORMAT_VERSION, OUTCOMES, ChangedSlice, Comparison, FalsePositives, LogAverages
from pearl_ops.report.data import StoredColumn, describe_staleness
from pearl_ops.report.wording import describe
from pearl_ops.slices.conditions import Condition, rows_meeting
from pearl_ops.slices.options import Alpha, Depth, MinSize
from pearl_ops.slices.paired import Changes, find_changes
from pearl_ops.store import runs
from pearl_ops.store.paths import box_paths, frame_field
from pearl_ops.store.scope import Scope, dataset_of
from pearl_ops.store.views import slice_view
from pearl_ops.workflows.findings import evidence
from pearl_ops.workflows.findings.breakdown import too_few_videos
from pearl_ops.workflows.findings.miss_rate import curve_of
from pearl_ops.workflows.options import (
    BaselineConfidence,
    Confidence,
    Exclude,
    Fppi,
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
    confidence: Confidence = None,
    baseline_confidence: BaselineConfidence = None,
    fppi: Fppi = None,
    person_labels: ObjectLabels = None,
    exclude: Exclude = (),
    group_by: GroupBy = None,
    depth: Depth = 3,
    min_size: MinSize = defaults.MIN_SIZE,
    alpha: Alpha = 0.05,
    key: NewKey = None,
    progress: ShowProgress = True,
) -> Comparison:
    """Find the slices that got worse, and better, since a baseline, by a paired test.

    Where either's scores are not probabilities, and no threshold is given, both are set to equal false positives.
    """
    scope = Scope.of(samples)
    check_threshold(confidence, fppi)
    check_threshold(baseline_confidence, name="baseline_confidence")
    group_by = group_by and frame_field(group_by)
    question = Question(pred_field, gt_field, iou, confidence, Kind.of(objects, person_labels), fppi=fppi)
    made_from = _made_from(scope, question, baseline_field)  # first, so that an edit made meanwhile is noticed

    # Set each detector's threshold, on the images that both have seen.
    pairs = thresholds.read_pairs(scope, question)
    baseline_pairs = thresholds.read_pairs(scope, replace(question, pred_field=baseline_field))
    baseline = ask_baseline(scope, baseline_pairs, question, baseline_field, baseline_confidence)
    shared = on_shared_images(baseline_pairs, pairs, baseline)
    baseline, question = _with_thresholds(scope, shared, (baseline, question))
    if baseline_field == pred_field and baseline.confidence == question.confidence:
        raise PearlOpsError(f"{pred_field!r} is on both sides; choose two fields, or give a baseline_confidence.")

    # Match both detectors to the objects that both have seen.
    both = Baseline.of(find_outcomes(scope, baseline, baseline_pairs), find_outcomes(scope, question, pairs))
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
    results["log_average_miss_rates"] = _log_averages(scope, shared, question)
    for item in (results["overall"], *results["worse"], *results["better"], *results["suspected"]):
        item |= extent_of(clustering, rows_meeting(table, [Condition(**term) for term in item["terms"]]))
    measuring.store_measurements(counted, counted.attributes)
    outcomes = [OUTCOMES[pair] for pair in zip(missed_before.tolist(), missed_after.tolist(), strict=True)]
    key = store_outcomes(counted, STEP, key, settings, outcomes, results)
    staleness.mark_current(scope.dataset, key, made_from)
    return load_comparison(samples, key)


def _with_thresholds(scope: Scope, shared: Sequence[Pairs], questions: Sequence[Question]) -> list[Question]:
    sides = list(zip(shared, questions, strict=True))
    is_open = all(question.confidence is None and question.fppi is None for question in questions)
    if not is_open or all(thresholds.has_probabilities(scope, pairs, question.pred_field) for pairs, question in sides):
        return [thresholds.with_threshold(scope, pairs, question) for pairs, question in sides]

    # The rate must be one that both can reach. A detector whose scores are all alike has only one.
    most = [thresholds.most_false_positives(pairs, question.iou) for pairs, question in sides]
    fixed = [rate for rate, pairs in zip(most, shared, strict=True) if pairs.predictions["confidence"].nunique() == 1]
    fppi = max([min(thresholds.DEFAULT_FPPI, *most), *fixed])
    return [thresholds.fit_threshold(pairs, question, fppi) for pairs, question in sides]


def _log_averages(scope: Scope, shared: Sequence[Pairs], question: Question) -> dict[str, Any] | None:
    """On the usual subset or, where nobody is in that, on everyone. It needs the images' sizes."""
    if shared[0].images["height"].isna().any():
        return None
    for subset in (SUBSETS["reasonable"], Subset()):
        with suppress(EmptySubsetError):
            before, after = (curve_of(scope, pairs, question.gt_field, subset, question.iou) for pairs in shared)
            return asdict(LogAverages(before.log_average, after.log_average, str(subset)))
    return None


def _made_from(scope: Scope, question: Question, baseline_field: str) -> dict[str, dict]:
    for field in (question.gt_field, question.pred_field, baseline_field):
        scope.require_boxes(field)
    parts = {
        "boxes": box_paths(question.gt_field),
        "tags": staleness.tag_paths(scope.dataset, question.gt_field, question.kind),
        "predictions": box_paths(question.pred_field) + box_paths(baseline_field),
    }
    return staleness.digests(scope.dataset, parts)


def _context(
    both: Baseline, objects: Objects, table: pd.DataFrame, changes: Changes, clustering: Clustering, settings: dict
) -> dict[str, Any]:
    """What a stored comparison holds beside its slices."""
    quality = evidence.tag_quality(objects, clustering.clusters)
    notes = [*both.after.notes, *both.before.notes, *objects.notes, *tagging_notes(objects), *clustering.notes]
    return {
        "format_version": FORMAT_VERSION,
        "settings": settings,
        "thresholds": both.thresholds,
        "columns": {name: asdict(objects.stored[name]) for name in table},
        "notes": list(dict.fromkeys(notes + too_few_videos(table, clustering.videos))),
        "false_positives": asdict(both.false_positives(both.images)),
        "power": asdict(evidence.power(changes, objects, table, quality, settings["min_size"])),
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
    averages = content.get("log_average_miss_rates")
    return Comparison(
        key=key,
        overall=overall,
        worse=worse,
        better=better,
        settings=content["settings"],
        notes=notes,
        suspected=suspected,
        false_positives=false_positives,
        power=power,
        about=about,
        staleness=stale,
        thresholds=content.get("thresholds", ""),
        log_average_miss_rates=LogAverages(**averages) if averages else None,
    )
