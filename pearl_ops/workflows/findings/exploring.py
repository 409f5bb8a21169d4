"""Look at a stored report's people along any dimension. Nothing here is corrected for how much was looked at."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Annotated

import fiftyone as fo
import numpy as np
import pandas as pd

from pearl_ops.core.arguments import as_names
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.options import Option, declared
from pearl_ops.objects.clustering import cluster
from pearl_ops.objects.covariates import cuts_for
from pearl_ops.objects.outcomes import find_outcomes
from pearl_ops.objects.question import Question
from pearl_ops.report.data import Report
from pearl_ops.report.wording import describe, describe_interval
from pearl_ops.slices.bins import bins_of
from pearl_ops.slices.conditions import Condition, rows_meeting
from pearl_ops.slices.intervals import rate_interval
from pearl_ops.slices.parsing import SliceLike, column_named, parse_slice
from pearl_ops.store.scope import dataset_of, is_whole
from pearl_ops.workflows.findings.reports import load_report, report_outcomes, report_view
from pearl_ops.workflows.options import ReportKey, Samples

EXPLORATORY = (
    "Exploratory: these rates are not corrected for size, occlusion or the number of slices looked at, "
    "so some will stand out by chance."
)


@dataclass(frozen=True)
class Cell:
    labels: tuple[str, ...]
    terms: tuple[Condition, ...]
    size: int
    misses: int
    interval: tuple[float, float]

    @property
    def miss_rate(self) -> float:
        return self.misses / self.size if self.size else math.nan


@dataclass(frozen=True)
class Exploration:
    dataset: fo.Dataset
    report: Report
    description: str
    by: list[str]
    overall: Cell
    cells: list[Cell]
    """One for each value, or each pair of values, of ``by``."""
    ids: list[str] | None = None
    """The people, where a view has left out some of the report's."""

    def view(self, cell: Cell | None = None) -> fo.DatasetView:
        view = report_view(self.dataset, self.report, (cell or self.overall).terms, "all")
        return view if self.ids is None else view.select(self.ids)

    @property
    def table(self) -> pd.DataFrame:
        rows = [(*cell.labels, cell.size, cell.misses, cell.miss_rate, *cell.interval) for cell in self.cells]
        return pd.DataFrame(rows, columns=[*self.by, "size", "misses", "miss_rate", "low", "high"])

    @property
    def headline(self) -> str:
        cell = self.overall
        bad = self.report.words.bad
        rate = f"{cell.miss_rate:.0%} ({describe_interval(cell.interval)})"
        return f"{self.description}: " + (f"{cell.misses:,} of {cell.size:,} {bad}, {rate}." if cell.size else "none.")

    def __str__(self) -> str:
        table = self.table.to_string(index=False, float_format="{:.3f}".format, na_rep="") if self.by else ""
        return "\n".join(filter(None, [self.report.staleness, self.headline, table, EXPLORATORY, self.report.about]))


@declared
def explore(
    samples: Samples,
    by: Annotated[str | Sequence[str], Option("One dimension, or two.")] = (),
    where: Annotated[SliceLike, Option("A slice, such as “age = child and height < 50”.")] = None,
    *,
    iou: Annotated[
        float | None, Option("Match again at this overlap, in place of the report's.", least=0.0, most=1.0)
    ] = None,
    confidence: Annotated[float | None, Option("Match again at this confidence.", least=0.0, most=1.0)] = None,
    key: ReportKey = None,
) -> Exploration:
    """The miss rate along dimensions, or of a slice that you type, among a report's objects in ``samples``."""
    dataset = dataset_of(samples)
    report = load_report(samples, key)
    outcomes = report_outcomes(samples, report)
    objects = outcomes.objects
    errors = outcomes.errors
    thresholds = {name: value for name, value in {"iou": iou, "confidence": confidence}.items() if value is not None}
    if not thresholds.items() <= report.settings.items():
        if report.settings["error"] != "missed":
            raise PearlOpsError("Other thresholds change who this report counts; run find_weaknesses with them.")
        again = find_outcomes(objects.scope, Question.from_settings(report.settings | thresholds))
        errors = objects.ids.isin(again.objects.ids[again.errors])
    table = objects.attributes
    terms = parse_slice(where, objects.attributes, objects.choices)
    by = list(dict.fromkeys(column_named(name, table) for name in as_names(by) or []))
    if len(by) > 2:
        raise PearlOpsError(f"{len(by)} dimensions were given; explore one or two, and fix the others with where.")
    clusters = cluster(objects, report.settings["group_by"]).clusters
    kept = rows_meeting(table, terms)

    def cell(*bins: tuple[str, tuple[Condition, ...], np.ndarray]) -> Cell:
        rows = np.logical_and.reduce([kept, *(own for _, _, own in bins)])
        interval = rate_interval(errors[rows], clusters.subset(rows)) if rows.any() else (0.0, 1.0)
        own_terms = terms + tuple(term for _, conditions, _ in bins for term in conditions)
        return Cell(tuple(label for label, _, _ in bins), own_terms, int(rows.sum()), int(errors[rows].sum()), interval)

    binned = [bins_of(name, table[name], cuts_for(table).get(name)) for name in by]
    axes = [[(label, own, rows_meeting(table, own)) for label, own in bins.items()] for bins in binned]
    cells = [cell(*bins) for bins in product(*axes)] if by else []
    description = describe(terms, objects.tagged, report.words.noun)
    if len(errors) == report.people or is_whole(samples):
        return Exploration(dataset, report, description, by, cell(), cells)
    return Exploration(dataset, report, f"{description} in this view", by, cell(), cells, list(table.index))
