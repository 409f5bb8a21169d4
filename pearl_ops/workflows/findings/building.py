"""Put what a search found into a report."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pearl_ops.objects import covariates
from pearl_ops.objects.clustering import Clustering
from pearl_ops.objects.origin import provenance, tagging_notes
from pearl_ops.objects.outcomes import Outcomes
from pearl_ops.objects.suspicion import Suspicion
from pearl_ops.objects.timelines import extent_of
from pearl_ops.report.causes import describe_cause, telling_cause
from pearl_ops.report.data import Report, ReportSlice
from pearl_ops.report.wording import SIDEWAYS, describe
from pearl_ops.slices.conditions import Condition, rows_meeting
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
    suspicion: Suspicion | None,
    settings: dict[str, Any],
) -> Report:
    objects = outcomes.objects
    stored = {name: objects.stored[name] for name in table if name != covariates.IS_SIDEWAYS}
    quality = evidence.tag_quality(objects, clustering.clusters)
    describer = _Describer(outcomes, clustering, suspicion, evidence.unmeasured_tags(objects, quality))
    slices = [
        describer.describe(item, objects.attributes, is_covariate=item in found.covariate_slices)
        for item in found.covariate_slices + found.slices
    ]
    unnamed = [
        replace(describer.describe(item, discovered.members), phrase=phrase.text, about=phrase.about)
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
        power=evidence.power(found, objects, table, quality, settings["min_size"]),
        coverage=count_coverage(replace(objects, attributes=objects.attributes[list(stored)]), settings["min_size"]),
        tag_quality=quality,
        published_accuracy={name: str(item) for name, item in evidence.published_accuracies(objects).items()},
        causes=outcomes.causes.count(objects.ids) if outcomes.causes else {},
        breakdown=break_down(objects.attributes, outcomes.errors, clustering.videos, slices),
    )


@dataclass(frozen=True)
class _Describer:
    outcomes: Outcomes
    clustering: Clustering
    suspicion: Suspicion | None
    unmeasured_tags: list[str]

    def describe(self, item: Slice, table: pd.DataFrame, is_covariate: bool = False) -> ReportSlice:
        outcomes = self.outcomes
        objects = outcomes.objects
        terms = tuple(SIDEWAYS if term.column == covariates.IS_SIDEWAYS else term for term in item.terms)
        rows = rows_meeting(table, terms)
        extent = extent_of(self.clustering, rows)
        return ReportSlice(
            **vars(replace(item, terms=terms)),
            description=describe(terms, objects.tagged, outcomes.words.noun),
            is_covariate=is_covariate,
            words=outcomes.words,
            examples=draw_examples(objects, rows & outcomes.errors),
            tracks=None if outcomes.asked.error == "false_positive" else extent["tracks"],
            videos=extent["videos"],
            doubts=self._doubts(terms, rows),
            **self._why(rows),
        )

    def _why(self, rows: np.ndarray) -> dict[str, Any]:
        """A slice's ``causes``, and the one that sets it apart."""
        causes = self.outcomes.causes
        if causes is None:
            return {}
        ids = self.outcomes.objects.ids
        own = causes.count(ids[rows])
        cause = telling_cause(own, int(rows.sum()), causes.count(ids), len(ids))
        return {"causes": own, "cause": str(cause), "why": describe_cause(cause, own, causes.recovery(ids[rows]))}

    def _doubts(self, terms: tuple[Condition, ...], rows: np.ndarray) -> list[str]:
        doubts = []
        errors = self.outcomes.objects.ids[rows & self.outcomes.errors]
        if self.suspicion and (sentence := self.suspicion.describe(errors)):
            doubts.append(sentence)
        if unmeasured := [term.column for term in terms if term.column in self.unmeasured_tags]:
            doubts.append(f"The accuracy of the tag {' and '.join(unmeasured)} is unmeasured, so look at the crops.")
        return doubts
