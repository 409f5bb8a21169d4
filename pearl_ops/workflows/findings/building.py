"""Put what a search found into a report."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pearl_ops.objects import covariates
from pearl_ops.objects.clustering import Clustering
from pearl_ops.objects.origin import provenance, tagging_notes
from pearl_ops.objects.outcomes import Outcomes
from pearl_ops.objects.timelines import extent_of
from pearl_ops.report.causes import describe_cause, telling_cause
from pearl_ops.report.data import Report, ReportSlice
from pearl_ops.report.wording import SIDEWAYS, describe
from pearl_ops.slices.conditions import rows_meeting
from pearl_ops.slices.results import Findings, Slice
from pearl_ops.workflows.findings import evidence
from pearl_ops.workflows.findings.breakdown import break_down, too_few_videos
from pearl_ops.workflows.findings.coverage import count_coverage
from pearl_ops.workflows.findings.discovering import Discovered
from pearl_ops.workflows.findings.examples import draw_examples


def build_report(
    outcomes: Outcomes,
    table: pd.DataFrame,
    found: Findings,
    discovered: Discovered,
    clustering: Clustering,
    settings: dict[str, Any],
) -> Report:
    objects = outcomes.objects
    stored = {name: objects.stored[name] for name in table if name != covariates.IS_SIDEWAYS}
    has_tags = any(column.is_tag for column in stored.values())
    quality = evidence.tag_quality(objects, clustering.clusters)
    slices = [
        _report_slice(item, outcomes, objects.attributes, clustering, is_covariate=item in found.covariate_slices)
        for item in found.covariate_slices + found.slices
    ]
    unnamed = [
        _report_slice(item, outcomes, discovered.members, clustering, phrase=phrase.text, about=phrase.about)
        for item, phrase in zip(discovered.slices, discovered.phrases, strict=True)
    ]
    notes = [*outcomes.notes, *objects.notes, *tagging_notes(objects), *clustering.notes, *discovered.notes]
    return Report(
        dataset=objects.scope.dataset.name,
        key="",
        slices=slices,
        discovered=unnamed,
        phrases_tried=discovered.tried,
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


def _report_slice(
    item: Slice,
    outcomes: Outcomes,
    table: pd.DataFrame,
    clustering: Clustering,
    is_covariate: bool = False,
    **phrase: Any,
) -> ReportSlice:
    objects = outcomes.objects
    terms = tuple(SIDEWAYS if term.column == covariates.IS_SIDEWAYS else term for term in item.terms)
    rows = rows_meeting(table, terms)
    extent = extent_of(clustering, rows)
    return ReportSlice(
        **vars(replace(item, terms=terms)),
        description=describe(terms, objects.tagged, outcomes.words.noun),
        is_covariate=is_covariate,
        words=outcomes.words,
        examples=draw_examples(objects, rows & outcomes.errors),
        tracks=None if outcomes.asked.error == "false_positive" else extent["tracks"],
        videos=extent["videos"],
        **_why(outcomes, rows),
        **phrase,
    )


def _why(outcomes: Outcomes, rows: np.ndarray) -> dict[str, Any]:
    """A slice's ``causes``, and the words for the one that sets it apart."""
    if outcomes.causes is None:
        return {}
    ids = outcomes.objects.ids
    own = outcomes.causes.count(ids[rows])
    cause = telling_cause(own, int(rows.sum()), outcomes.causes.count(ids), len(ids))
    return {"causes": own, "cause": str(cause), "why": describe_cause(cause, own, outcomes.causes.recovery(ids[rows]))}
