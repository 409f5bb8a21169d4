"""Compare two detectors on the same people."""

from collections.abc import Collection
from dataclasses import asdict, replace
from typing import Any

from fiftyone.core.collections import SampleCollection

from pearl_ops.core import defaults
from pearl_ops.core.arguments import as_names
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import check_version
from pearl_ops.core.progress import Progress
from pearl_ops.objects import measuring, staleness
from pearl_ops.objects.baselines import Baseline
from pearl_ops.objects.clustering import cluster
from pearl_ops.objects.origin import describe_origin, describe_stored
from pearl_ops.objects.outcomes import Question, find_outcomes
from pearl_ops.objects.population import SYMPTOMS, Population, cuts_for
from pearl_ops.objects.slice_views import slice_view, store_outcomes
from pearl_ops.report.assurance import Power
from pearl_ops.report.comparison import FORMAT_VERSION, OUTCOMES, ChangedSlice, Comparison, FalsePositives
from pearl_ops.report.data import StoredColumn, describe_staleness
from pearl_ops.report.wording import describe
from pearl_ops.slices.conditions import Condition
from pearl_ops.slices.paired import find_changes
from pearl_ops.store import runs
from pearl_ops.store.scope import Scope
from pearl_ops.store.transactions import finish_interrupted
from pearl_ops.workflows.findings import assurance
from pearl_ops.workflows.findings.breakdown import too_few_videos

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
    scope = Scope.of(samples)
    question = Question(pred_field, gt_field, iou, confidence, as_names(person_labels))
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
    both = Baseline.of(baseline, after)
    subjects = after.subjects.subset(both.is_shared)
    missed_before = both.errors[both.is_shared]
    missed_after = after.errors[both.is_shared]
    measuring.check_measurements_free(scope, gt_field)
    image_files = staleness.image_digests(subjects)
    people = Population.of(subjects, question.person_labels, progress)
    made_from |= staleness.digests(scope.dataset, {"attributes": staleness.attribute_paths(gt_field, people.columns)})
    table = people.searched(as_names(exclude) or [])
    limits: dict[str, Any] = {"depth": depth, "min_size": min_size, "alpha": alpha}
    clustering = cluster(subjects, group_by)
    hints: dict[str, Any] = {"adjust_for": people.usual_covariates(table), "cuts": cuts_for(table)}
    changes = find_changes(
        table, missed_before, missed_after, clustering.clusters, symptoms=SYMPTOMS, **hints, **limits
    )
    quality = assurance.tag_quality(subjects, people.columns, clustering.clusters)
    has_tags = any(name in table for name in people.columns.tagged)
    notes = [*after.notes, *both.before.notes, *people.notes, *clustering.notes]
    settings = asdict(question) | limits | {"group_by": group_by, "exclude": as_names(exclude)}
    settings |= {"baseline_field": baseline_field, "baseline_confidence": baseline.confidence}
    results = asdict(changes) | {
        "format_version": FORMAT_VERSION,
        "settings": settings,
        "columns": {name: asdict(people.columns.stored[name]) for name in table},
        "notes": list(dict.fromkeys([*notes, *too_few_videos(table, clustering.videos)])),
        "false_positives": asdict(both.false_positives(both.images)),
        "power": asdict(assurance.power(changes, has_tags, quality, min_size)),
        "about": describe_origin(subjects, [baseline_field, pred_field]),
        "made_from": made_from,
        "image_files": image_files,
    }
    people.store_measurements()
    outcomes = [OUTCOMES[code] for code in (2 * missed_before + missed_after).tolist()]
    key = store_outcomes(subjects, STEP, key, settings, outcomes, results)
    staleness.mark_current(scope.dataset, key, gt_field, made_from)
    return load_comparison(samples, key)


def load_comparison(samples: SampleCollection, key: str | None = None) -> Comparison:
    """A stored comparison, by default the newest."""
    dataset = samples._root_dataset
    finish_interrupted(dataset)
    key, content = runs.load_complete(dataset, STEP, key, "compare_detectors")
    check_version(content["format_version"], FORMAT_VERSION, f"The comparison {key!r}")
    field = content["settings"]["gt_field"]
    columns = {name: StoredColumn(**column) for name, column in content["columns"].items()}
    stale = describe_staleness("comparison", staleness.changed_parts(dataset, key, field, content))
    notes = [stale, *content["notes"]] if stale else content["notes"]
    about = content.get("about") or describe_stored(dataset, key)

    def attach(stored: dict[str, Any]) -> ChangedSlice:
        terms = tuple(Condition(**term) for term in stored["terms"])
        stored |= {"terms": terms, "interval": tuple(stored["interval"])}
        return ChangedSlice(
            **stored,
            description=describe(terms, [name for name, column in columns.items() if column.is_tag]),
            _viewer=lambda item, outcomes: slice_view(dataset, field, key, columns, item.terms, outcomes),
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
