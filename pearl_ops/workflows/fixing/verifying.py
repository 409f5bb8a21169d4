"""See whether a retrained detector mends a report's weak slices."""

from dataclasses import replace
from typing import Annotated, Any

import pandas as pd

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.options import Offered, Option, declared
from pearl_ops.objects import covariates
from pearl_ops.objects.clustering import cluster
from pearl_ops.objects.outcomes import find_outcomes
from pearl_ops.objects.question import Question, check_threshold
from pearl_ops.objects.table import Objects
from pearl_ops.objects.thresholds import has_probabilities, on_images, read_pairs
from pearl_ops.report.data import Report
from pearl_ops.report.verification import Verification, VerifiedSlice
from pearl_ops.report.wording import describe
from pearl_ops.slices.conditions import encode_table, rows_meeting
from pearl_ops.slices.fixes import Verdict, judge_fixes
from pearl_ops.slices.paired import Change, find_changes
from pearl_ops.store.scope import dataset_of, load_samples
from pearl_ops.workflows.findings.reports import load_report, record_verdicts, report_outcomes
from pearl_ops.workflows.fixing.leaks import recorded_images
from pearl_ops.workflows.options import Fppi, PredictionField, ReportKey, Samples

NewConfidence = Annotated[
    float | None,
    Option("The new detector's threshold. By default it is set as the report's was.", offered=Offered.FORM),
]


@declared
def verify_fix(
    report: Annotated[Report, Option("A report of misses, from find_weaknesses or load_report.")],
    pred_field: PredictionField,
    *,
    confidence: NewConfidence = None,
    fppi: Fppi = None,
) -> Verification:
    """Give each of a report's slices a verdict under another detector, and name what got worse elsewhere."""
    return verify_stored(load_samples(report.dataset), pred_field, key=report.key, confidence=confidence, fppi=fppi)


@declared
def verify_stored(
    samples: Samples,
    pred_field: PredictionField,
    *,
    key: ReportKey = None,
    confidence: NewConfidence = None,
    fppi: Fppi = None,
) -> Verification:
    """As ``verify_fix``, by the report's name, for the command and the operator."""
    report = load_report(samples, key)
    check_threshold(confidence, fppi)
    _check_report(report)
    before = report_outcomes(samples, report)
    objects = before.objects

    # Match the new detector to the report's objects.
    question = replace(Question.from_settings(report.settings), pred_field=pred_field, confidence=confidence, fppi=fppi)
    pairs = read_pairs(objects.scope, question)
    if len(pairs.images) != report.images:
        recorded = recorded_images(dataset_of(samples), report)
        pairs = replace(on_images(pairs, pd.Index(recorded or objects.table["sample_id"].unique())), notes=[])
    if confidence is None and fppi is None:
        question = _as_in(report, question, has_probabilities(objects.scope, pairs, pred_field))
    after = find_outcomes(objects.scope, question, pairs)
    if unseen := int((~objects.ids.isin(after.objects.ids)).sum()):
        raise PearlOpsError(
            f"{pred_field!r} has nothing for the images of {unseen:,} of the report's {report.words.noun}; "
            "run the new detector on all of them."
        )
    errors = objects.ids.isin(after.objects.ids[after.errors])

    # Judge the report's slices, then search the others.
    table = objects.attributes
    cuts = covariates.cuts_for(table)
    clustering = cluster(objects, report.settings["group_by"])
    limits: dict[str, Any] = {name: report.settings[name] for name in ("depth", "min_size", "alpha")}
    columns = [column for column in encode_table(table, limits["min_size"], cuts) if column.conditions]
    weak = [item for item in report.findings if rows_meeting(table, item.terms).any()]
    fixes = judge_fixes(
        table, columns, before.errors, errors, clustering.clusters, weak, limits["alpha"], phrases=report.phrases_tried
    )
    hints: dict[str, Any] = {"adjust_for": covariates.usual_covariates(objects, table), "symptoms": covariates.SYMPTOMS}
    changes = find_changes(table, before.errors, errors, clustering.clusters, cuts=cuts, **hints, **limits)

    if len(objects) == report.people:  # a verdict on a part of them is not the slice's
        record_verdicts(dataset_of(samples), report, {item.terms: item.verdict for item in fixes})

    known = {frozenset(item.terms) for item in weak}
    worse = [item for item in changes.worse if frozenset(item.terms) not in known]
    if changes.overall.interval[0] > 0:  # a rise that is the same for everyone sets no slice apart
        worse.insert(0, changes.overall)
    return Verification(
        overall=changes.overall,
        slices=[_verified(item, objects, item.verdict) for item in fixes],
        worse=[_verified(item, objects, Verdict.WORSE) for item in worse],
        suspected=[
            _verified(item, objects, Verdict.WORSE) for item in changes.suspected if frozenset(item.terms) not in known
        ],
        false_positives=(report.false_positives / report.images, float(after.false_positives.mean())),
        notes=[f"{pred_field} is at {after.asked.threshold_words}.", *after.notes, *clustering.notes],
        about=f"This is {pred_field!r} against the report {report.key!r}. {report.about}",
    )


def _check_report(report: Report) -> None:
    if report.settings["error"] != "missed":
        raise PearlOpsError(f"Report {report.key!r} is not of misses; verify one that is.")
    # Its outcomes are stored, so the new predictions may have replaced its own.
    if set(report.out_of_date) - {"predictions"}:
        raise PearlOpsError(report.staleness)


def _as_in(report: Report, question: Question, is_of_probabilities: bool) -> Question:
    """The same threshold where both have probabilities, and else the same false positives."""
    threshold = report.settings["confidence"]
    if report.settings.get("fppi") is None and is_of_probabilities and 0 <= threshold <= 1:
        return replace(question, confidence=threshold)
    return replace(question, fppi=report.false_positives / report.images)


def _verified(change: Change, objects: Objects, verdict: Verdict) -> VerifiedSlice:
    description = describe(change.terms, objects.tagged, objects.kind.noun)
    judged: dict[str, Any] = {"description": description, "verdict": verdict}
    return VerifiedSlice(**vars(change) | judged)
