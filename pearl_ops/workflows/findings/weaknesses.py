"""Search a dataset for weak slices, and store the report."""

from collections.abc import Collection
from dataclasses import asdict, replace
from typing import Any

from fiftyone.core.collections import SampleCollection

from pearl_ops.core import defaults
from pearl_ops.core.arguments import as_names
from pearl_ops.core.progress import Progress
from pearl_ops.objects import measuring, population, staleness
from pearl_ops.objects.attributes import Columns
from pearl_ops.objects.clustering import cluster
from pearl_ops.objects.origin import describe_origin
from pearl_ops.objects.outcomes import Outcomes, Question, find_outcomes
from pearl_ops.objects.population import IS_SIDEWAYS, Population
from pearl_ops.objects.slice_views import check_key, store_outcomes
from pearl_ops.report.data import Report, ReportSlice
from pearl_ops.report.wording import ERROR_WORDS, SIDEWAYS, describe
from pearl_ops.slices.conditions import rows_meeting
from pearl_ops.slices.results import Findings
from pearl_ops.slices.search import find_slices
from pearl_ops.store.scope import Scope
from pearl_ops.workflows.findings import assurance, reports
from pearl_ops.workflows.findings.breakdown import break_down, too_few_videos
from pearl_ops.workflows.findings.coverage import count_coverage
from pearl_ops.workflows.findings.examples import draw_examples


def find_weaknesses(
    samples: SampleCollection,
    pred_field: str = defaults.PRED_FIELD,
    gt_field: str = defaults.GT_FIELD,
    *,
    iou: float = defaults.IOU,
    confidence: float = defaults.CONFIDENCE,
    error: str = "missed",
    error_below: float | None = None,
    error_above: float | None = None,
    person_labels: Collection[str] | None = None,
    exclude: Collection[str] = (),
    adjust_for: Collection[str] | None = None,
    group_by: str | None = None,
    depth: int = 3,
    min_size: int = defaults.MIN_SIZE,
    alpha: float = 0.05,
    key: str | None = None,
    progress: Progress = True,
) -> Report:
    """Find the kinds of people that the detector misses more than chance, size and occlusion explain.

    Args:
        iou, confidence: a person is found by a prediction with at least this overlap and this confidence.
        error: ``missed``, ``false_positive``, ``localization``, or a box attribute or sample field of your own.
        error_below, error_above: which of its numbers are errors. For ``localization``, an IoU under .75.
        exclude: columns to leave out of the search.
        adjust_for: the covariates, in place of height, occlusion and the light around the person.
        group_by: a box or sample attribute whose people are not independent, in place of tracks, videos or images.
        depth, min_size, alpha: as in ``find_slices``.
        key: the report's name. By default it replaces only a report on the same people with the same settings.
    """
    scope = Scope.of(samples)
    exclude = as_names(exclude) or []
    adjust_for = as_names(adjust_for)
    question = Question(pred_field, gt_field, iou, confidence, as_names(person_labels), error, error_below, error_above)
    # Taken before each part is read, so that an edit made meanwhile leaves the report out of date.
    boxes = {"boxes": gt_field} | ({"predictions": pred_field} if error in ERROR_WORDS else {})
    parts = {name: staleness.box_paths(field) for name, field in boxes.items() if field in scope.box_fields()}
    made_from = staleness.digests(scope.dataset, parts)
    outcomes = find_outcomes(scope, question)
    subjects = outcomes.subjects
    words = outcomes.words
    made_from |= staleness.digests(scope.dataset, {"tags": staleness.tag_paths(scope.dataset, subjects.field)})
    image_files = staleness.image_digests(subjects)
    if key is not None:
        check_key(subjects, reports.STEP, key)
    measuring.check_measurements_free(scope, subjects.field)

    people = Population.of(subjects, question.person_labels, progress, confidence * (error == "false_positive"))
    columns = people.columns
    table = people.searched(exclude, error)
    stored = {name: columns.stored[name] for name in table}
    if adjust_for is None:
        table = population.with_sideways(table)
        covariates = people.usual_covariates(table)
    else:
        population.require_columns(columns.table, adjust_for)
        covariates = [name for name in adjust_for if name in table]
    clustering = cluster(subjects, group_by)
    limits: dict[str, Any] = {"depth": depth, "min_size": min_size, "alpha": alpha}
    hints: dict[str, Any] = {"cuts": population.cuts_for(table), "symptoms": population.SYMPTOMS}
    found = find_slices(table, outcomes.errors, clustering.clusters, covariates, **limits, **hints)

    settings = asdict(question) | limits | {"group_by": group_by, "exclude": exclude, "adjust_for": adjust_for}
    settings |= {"field": subjects.field, "criterion": question.criterion}
    quality = assurance.tag_quality(subjects, columns, clustering.clusters)
    slices = _report_slices(found, columns, outcomes)
    report = Report(
        dataset=scope.dataset.name,
        key="",
        slices=slices,
        people=found.size,
        misses=found.misses,
        interval=found.interval,
        images=len(subjects.frames),
        false_positives=int(outcomes.false_positives.sum()),
        slices_tested=found.slices_tested,
        settings=settings | {"adjust_for": covariates, "clusters": found.clusters},
        columns=stored,
        notes=[*outcomes.notes, *people.notes, *clustering.notes, *too_few_videos(table, clustering.videos)],
        provenance=assurance.provenance(subjects, pred_field),
        words=words,
        power=assurance.power(found, any(column.is_tag for column in stored.values()), quality, min_size),
        coverage=count_coverage(subjects, replace(columns, table=columns.table[list(stored)]), min_size),
        tag_quality=quality,
        breakdown=break_down(columns.table, outcomes.errors, clustering.videos, slices),
        about=describe_origin(subjects, [pred_field] if error in ERROR_WORDS else []),
    )
    made_from |= staleness.digests(scope.dataset, {"attributes": staleness.attribute_paths(subjects.field, columns)})
    people.store_measurements()
    each_outcome = [words.bad if is_error else words.good for is_error in outcomes.errors.tolist()]
    results = report.to_dict() | {"made_from": made_from, "image_files": image_files}
    key = store_outcomes(subjects, reports.STEP, key, settings, each_outcome, results)
    staleness.mark_current(scope.dataset, key, subjects.field, made_from)
    return reports.load_report(scope.dataset, key)


def _report_slices(found: Findings, columns: Columns, outcomes: Outcomes) -> list[ReportSlice]:
    slices = []
    for position, item in enumerate(found.covariate_slices + found.slices):
        terms = tuple(SIDEWAYS if term.column == IS_SIDEWAYS else term for term in item.terms)
        slices.append(
            ReportSlice(
                **vars(replace(item, terms=terms)),
                description=describe(terms, columns.tagged, outcomes.words.noun),
                is_covariate=position < len(found.covariate_slices),
                words=outcomes.words,
                examples=draw_examples(outcomes.subjects, rows_meeting(columns.table, terms) & outcomes.errors),
            )
        )
    return slices
