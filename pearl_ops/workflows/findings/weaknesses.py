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
from pearl_ops.objects.clustering import Clustering, cluster
from pearl_ops.objects.origin import describe_origin, provenance, tagging_notes
from pearl_ops.objects.outcome_storage import check_key, store_outcomes
from pearl_ops.objects.outcomes import Outcomes, find_outcomes
from pearl_ops.objects.question import Question, check_threshold
from pearl_ops.objects.table import Objects
from pearl_ops.objects.thresholds import read_pairs
from pearl_ops.objects.timelines import Tracks, extent_of
from pearl_ops.objects.track_rows import cluster_tracks
from pearl_ops.report.causes import describe_cause, telling_cause
from pearl_ops.report.data import Report, ReportSlice
from pearl_ops.report.tracks import track_table
from pearl_ops.report.wording import ERROR_WORDS, SIDEWAYS, TRACK_ERRORS, describe
from pearl_ops.slices.conditions import rows_meeting
from pearl_ops.slices.options import Alpha, Depth, MinSize
from pearl_ops.slices.results import Findings
from pearl_ops.slices.search import find_slices
from pearl_ops.store.paths import box_paths, frame_field
from pearl_ops.store.scope import Scope
from pearl_ops.workflows.findings import evidence, reports
from pearl_ops.workflows.findings.breakdown import break_down, too_few_videos
from pearl_ops.workflows.findings.coverage import count_coverage
from pearl_ops.workflows.findings.examples import draw_examples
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
    key: NewKey = None,
    progress: ShowProgress = True,
) -> Report:
    """Find the kinds of people, or other objects, that are missed more than chance, size and occlusion explain."""
    scope = Scope.of(samples)
    kind = Kind.of(objects, person_labels)
    check_threshold(confidence, fppi)
    error = frame_field(error)
    group_by = group_by and frame_field(group_by)
    question = Question(pred_field, gt_field, iou, confidence, kind, error, error_below, error_above, fppi)
    outcomes, origin = _read(scope, question, key, progress)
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
    found = find_slices(table, outcomes.errors, clustering.clusters, adjusted, **limits, **hints)

    settings = question.settings | limits | {"group_by": group_by, "exclude": exclude, "adjust_for": adjust_for}
    settings |= {"field": counted.box_field, "criterion": criterion}
    report = _report(outcomes, table, found, clustering, settings | {"adjust_for": adjusted})
    report.tracks = track_rows
    report.about = describe_origin(boxes, [pred_field] if error in ERROR_WORDS else [])

    # Store.
    origin["made_from"] |= staleness.digests(scope.dataset, {"attributes": staleness.attribute_paths(counted)})
    measuring.store_measurements(boxes, boxes.attributes)
    each_outcome = np.where(outcomes.errors, outcomes.words.bad, outcomes.words.good)
    if error in TRACK_ERRORS:
        boxes = boxes.subset(tracks.boxes.index.to_numpy())
        each_outcome = each_outcome[tracks.boxes["number"]]
    causes = outcomes.causes.table.loc[boxes.ids, "cause"].tolist() if outcomes.causes else None
    key = store_outcomes(boxes, reports.STEP, key, settings, each_outcome.tolist(), report.to_dict() | origin, causes)
    staleness.mark_current(scope.dataset, key, origin["made_from"])
    return reports.load_report(scope.dataset, key)


def _read(scope: Scope, question: Question, key: str | None, progress: Progress) -> tuple[Outcomes, dict[str, Any]]:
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
    origin = {"made_from": made_from, "image_files": staleness.image_digests(counted)}
    origin["image_ids"] = list(counted.images.index)
    if key is not None:
        check_key(counted, reports.STEP, key)
    measuring.check_measurements_free(scope, counted.box_field)
    min_confidence = outcomes.asked.threshold if question.error == "false_positive" else 0
    return replace(outcomes, objects=measuring.measure(counted, progress, min_confidence)), origin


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


def _report(
    outcomes: Outcomes, table: pd.DataFrame, found: Findings, clustering: Clustering, settings: dict[str, Any]
) -> Report:
    objects = outcomes.objects
    stored = {name: objects.stored[name] for name in table if name != covariates.IS_SIDEWAYS}
    has_tags = any(column.is_tag for column in stored.values())
    quality = evidence.tag_quality(objects, clustering.clusters)
    slices = _report_slices(found, outcomes, clustering)
    notes = [*outcomes.notes, *objects.notes, *tagging_notes(objects), *clustering.notes]
    return Report(
        dataset=objects.scope.dataset.name,
        key="",
        slices=slices,
        people=found.size,
        misses=found.misses,
        interval=found.interval,
        images=len(objects.images),
        false_positives=int(outcomes.false_positives.sum()),
        slices_tested=found.slices_tested,
        settings=settings | {"clusters": found.clusters},
        columns=stored,
        notes=notes + too_few_videos(table, clustering.videos),
        provenance=provenance(objects, settings["pred_field"]),
        words=outcomes.words,
        power=evidence.power(found, has_tags, quality, settings["min_size"]),
        coverage=count_coverage(replace(objects, attributes=objects.attributes[list(stored)]), settings["min_size"]),
        tag_quality=quality,
        causes=outcomes.causes.count(objects.ids) if outcomes.causes else {},
        breakdown=break_down(objects.attributes, outcomes.errors, clustering.videos, slices),
    )


def _report_slices(found: Findings, outcomes: Outcomes, clustering: Clustering) -> list[ReportSlice]:
    objects = outcomes.objects
    slices = []
    for position, item in enumerate(found.covariate_slices + found.slices):
        terms = tuple(SIDEWAYS if term.column == covariates.IS_SIDEWAYS else term for term in item.terms)
        rows = rows_meeting(objects.attributes, terms)
        extent = extent_of(clustering, rows)
        slices.append(
            ReportSlice(
                **vars(replace(item, terms=terms)),
                description=describe(terms, objects.tagged, outcomes.words.noun),
                is_covariate=position < len(found.covariate_slices),
                words=outcomes.words,
                examples=draw_examples(objects, rows & outcomes.errors),
                tracks=None if outcomes.asked.error == "false_positive" else extent["tracks"],
                videos=extent["videos"],
                **_why(outcomes, rows),
            )
        )
    return slices


def _why(outcomes: Outcomes, rows: np.ndarray) -> dict[str, Any]:
    """A slice's ``causes``, and the words for the one that sets it apart."""
    if outcomes.causes is None:
        return {}
    ids = outcomes.objects.ids
    own = outcomes.causes.count(ids[rows])
    cause = telling_cause(own, int(rows.sum()), outcomes.causes.count(ids), len(ids))
    return {"causes": own, "cause": str(cause), "why": describe_cause(cause, own, outcomes.causes.recovery(ids[rows]))}
