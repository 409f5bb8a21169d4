"""Search a dataset for weak slices, and store the report."""

from collections.abc import Collection
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
import pandas as pd

from pearl_ops.core import defaults
from pearl_ops.core.arguments import as_names
from pearl_ops.core.options import Offered, Option, declared
from pearl_ops.core.progress import Progress
from pearl_ops.matching.roles import Kind
from pearl_ops.objects import covariates, measuring, staleness
from pearl_ops.objects.causes import Causes
from pearl_ops.objects.clustering import cluster
from pearl_ops.objects.origin import describe_origin
from pearl_ops.objects.outcome_storage import CAUSE, DISCOVERED, OUTCOME, check_key, store_outcomes
from pearl_ops.objects.outcomes import Outcomes, find_outcomes
from pearl_ops.objects.question import Question, check_threshold
from pearl_ops.objects.suspicion import Suspicion
from pearl_ops.objects.table import Objects
from pearl_ops.objects.thresholds import read_pairs
from pearl_ops.objects.timelines import Tracks
from pearl_ops.objects.track_rows import cluster_tracks
from pearl_ops.report.data import Report
from pearl_ops.report.tracks import track_table
from pearl_ops.report.wording import ERROR_WORDS, TRACK_ERRORS
from pearl_ops.slices.options import Alpha, Depth, MinSize
from pearl_ops.slices.search import find_slices
from pearl_ops.store.paths import box_paths, frame_field
from pearl_ops.store.scope import Scope
from pearl_ops.tagging.options import Device
from pearl_ops.workflows.findings import discovering, reports
from pearl_ops.workflows.findings.building import build_report
from pearl_ops.workflows.findings.track_errors import describe_criterion, track_outcomes
from pearl_ops.workflows.options import (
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

TOO_FEW_TO_DISCOVER = "There is too little data to try phrases on it, so nothing was discovered."
Discover = Annotated[
    bool,
    Option(
        "Such as “carrying a ladder” or “fog”. It needs the images and the tagging model.",
        "Also try phrases that no column names",
        offered=Offered.FORM,
    ),
]


@declared
def find_weaknesses(
    samples: Samples,
    pred_field: PredictionField = defaults.PRED_FIELD,
    gt_field: TruthField = defaults.GT_FIELD,
    *,
    objects: ObjectClass = defaults.OBJECTS,
    iou: Iou = defaults.IOU,
    confidence: Confidence = None,
    fppi: Fppi = None,
    error: Annotated[
        str,
        Option(
            "missed, false_positive, localization, late or gap (tracks found late, or lost for long), "
            "or a box attribute or sample field of your own.",
            offered=Offered.FORM,
            suggestions=list(ERROR_WORDS),
        ),
    ] = "missed",
    error_below: Annotated[
        float | None,
        Option("Its numbers under this are errors. For localization, an IoU under .75.", offered=Offered.FORM),
    ] = None,
    error_above: Annotated[
        float | None,
        Option(
            "Its numbers over this are errors. For late and gap, 0.5 seconds, or without a frame rate 5 frames.",
            offered=Offered.FORM,
        ),
    ] = None,
    person_labels: ObjectLabels = None,
    exclude: Exclude = (),
    adjust_for: Annotated[
        Collection[str] | None, Option("The covariates, in place of height, occlusion and the surrounding light.")
    ] = None,
    group_by: GroupBy = None,
    depth: Depth = 3,
    min_size: MinSize = defaults.MIN_SIZE,
    alpha: Alpha = 0.05,
    discover: Discover = False,
    key: NewKey = None,
    device: Device = None,
    progress: ShowProgress = True,
) -> Report:
    """Find the kinds of people, or other objects, that are missed more than chance, size and occlusion explain."""
    scope = Scope.of(samples)
    kind = Kind.of(objects, person_labels)
    check_threshold(confidence, fppi)
    error = frame_field(error)
    group_by = group_by and frame_field(group_by)
    question = Question(pred_field, gt_field, iou, confidence, kind, error, error_below, error_above, fppi)
    outcomes, suspicion, origin = _read(scope, question, key, progress)
    question = outcomes.asked
    criterion = question.criterion
    boxes = outcomes.objects
    clustering = cluster(boxes, group_by)

    # Follow each track. For an error of tracks, they take the place of their boxes.
    tracks = Tracks.of(boxes, clustering)
    track_rows = tracks.table(outcomes.errors) if error in ("missed", *TRACK_ERRORS) else track_table()
    if error in TRACK_ERRORS:
        outcomes = track_outcomes(outcomes, tracks, track_rows, question)
        criterion = describe_criterion(track_rows, question)
        clustering = replace(cluster_tracks(outcomes.objects, group_by), linked=clustering.linked)
    counted = outcomes.objects

    # Search.
    exclude = as_names(exclude) or []
    adjust_for = as_names(adjust_for)
    table, adjusted = _columns_to_search(counted, exclude, adjust_for, error)
    limits: dict[str, Any] = {"depth": depth, "min_size": min_size, "alpha": alpha}
    hints: dict[str, Any] = {"cuts": covariates.cuts_for(table), "symptoms": covariates.SYMPTOMS}
    will_discover = discover and len(counted) >= discovering.LEAST_OBJECTS * min_size
    share = 1 - discovering.ALPHA_SHARE if will_discover else 1
    own_limits: dict[str, Any] = limits | {"alpha": alpha * share}
    found = find_slices(table, outcomes.errors, clustering.clusters, adjusted, **own_limits, **hints)
    discovered = discovering.Discovered(notes=[TOO_FEW_TO_DISCOVER] if discover else [])
    if will_discover:
        likenesses = discovering.Likenesses.of(boxes, counted, error, device, progress)
        known = [*found.covariate_slices, *found.slices]
        discovered = discovering.search_phrases(
            likenesses, outcomes.errors, clustering.clusters, table, adjusted, known, min_size=min_size, alpha=alpha
        )

    settings = question.settings | limits | {"group_by": group_by, "exclude": exclude, "adjust_for": adjust_for}
    settings |= {"field": counted.box_field, "criterion": criterion}
    report = build_report(
        outcomes, table, found, discovered, clustering, suspicion, settings | {"adjust_for": adjusted}
    )
    report.tracks = track_rows
    report.about = describe_origin(boxes, [pred_field] if error in ERROR_WORDS else [])

    # Store.
    origin["made_from"] |= staleness.digests(scope.dataset, {"attributes": staleness.attribute_paths(counted)})
    measuring.store_measurements(boxes, boxes.attributes)
    boxes, values = _values_of_boxes(outcomes, discovered, tracks)
    key = store_outcomes(boxes, reports.STEP, key, settings, values.pop(OUTCOME), report.to_dict() | origin, values)
    staleness.mark_current(scope.dataset, key, origin["made_from"])
    return reports.load_report(scope.dataset, key)


def _read(
    scope: Scope, question: Question, key: str | None, progress: Progress
) -> tuple[Outcomes, Suspicion | None, dict[str, Any]]:
    """The outcomes, with all that is known of each object, and digests of what they were made from.

    Each digest is taken before its part is read, so that an edit made meanwhile leaves the report out of date.
    """
    fields = {"boxes": question.gt_field}
    if question.error in ERROR_WORDS:
        fields["predictions"] = question.pred_field
    parts = {name: box_paths(field) for name, field in fields.items() if field in scope.box_fields()}
    made_from = staleness.digests(scope.dataset, parts)
    pairs = read_pairs(scope, question) if question.error == "missed" else None
    outcomes = find_outcomes(scope, question, pairs)
    if pairs is not None:
        outcomes = replace(outcomes, causes=Causes.of(pairs, question.iou, outcomes.asked.threshold))

    counted = outcomes.objects
    tags = staleness.tag_paths(scope.dataset, counted.box_field, counted.kind)
    made_from |= staleness.digests(scope.dataset, {"tags": tags})
    origin: dict[str, Any] = {"made_from": made_from, "image_files": staleness.image_digests(counted)}
    origin["image_ids"] = list(counted.images.index)
    if key is not None:
        check_key(counted, reports.STEP, key)
    measuring.check_measurements_free(scope, counted.box_field)
    min_confidence = outcomes.asked.threshold if question.error == "false_positive" else 0
    is_about_boxes = question.error in ERROR_WORDS and question.error not in TRACK_ERRORS
    suspicion = Suspicion(scope, outcomes.asked, pairs) if is_about_boxes else None
    return replace(outcomes, objects=measuring.measure(counted, progress, min_confidence)), suspicion, origin


def _values_of_boxes(
    outcomes: Outcomes, discovered: discovering.Discovered, tracks: Tracks
) -> tuple[Objects, dict[str, list]]:
    """The counted boxes, and what to store on each. Where tracks were counted, a box takes its track's values."""
    values = {OUTCOME: np.where(outcomes.errors, outcomes.words.bad, outcomes.words.good).tolist()}
    if discovered.slices:
        values[DISCOVERED] = discovered.phrases_of_each()
    if outcomes.asked.error in TRACK_ERRORS:
        by_box = {name: [column[number] for number in tracks.boxes["number"]] for name, column in values.items()}
        return tracks.objects.subset(tracks.boxes.index.to_numpy()), by_box
    if outcomes.causes:
        values[CAUSE] = outcomes.causes.table.loc[outcomes.objects.ids, "cause"].tolist()
    return outcomes.objects, values


def _columns_to_search(
    objects: Objects, exclude: list[str], adjust_for: list[str] | None, error: str
) -> tuple[pd.DataFrame, list[str]]:
    """The table, and the names of its covariates."""
    table = covariates.searched(objects, exclude, error)
    if adjust_for is None:
        table = covariates.with_sideways(objects, table)
        return table, covariates.usual_covariates(objects, table)
    covariates.require_columns(objects.attributes, adjust_for)
    return table, [name for name in adjust_for if name in table]
