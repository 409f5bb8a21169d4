"""Look at a stored report's people along any dimension. Nothing here is corrected for how much was looked at."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Annotated, Any

import fiftyone as fo
import numpy as np
import pandas as pd

from pearl_ops.core.arguments import as_names
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.options import Option, declared
from pearl_ops.objects import places
from pearl_ops.objects.clustering import Clustering, cluster
from pearl_ops.objects.covariates import cuts_for
from pearl_ops.objects.outcomes import Outcomes, find_outcomes
from pearl_ops.objects.question import Question, check_threshold
from pearl_ops.objects.table import Objects
from pearl_ops.objects.timelines import Tracks, extent_of
from pearl_ops.objects.track_rows import cluster_tracks
from pearl_ops.ontology.vocabulary import PERSON
from pearl_ops.report.data import Report
from pearl_ops.report.tracks import describe_rows
from pearl_ops.report.wording import describe, describe_interval
from pearl_ops.slices.bins import bins_of
from pearl_ops.slices.conditions import Condition, rows_meeting
from pearl_ops.slices.intervals import rate_interval
from pearl_ops.slices.parsing import SliceLike, column_named, parse_slice
from pearl_ops.store.scope import dataset_of, is_whole
from pearl_ops.store.views import crops_view
from pearl_ops.workflows.findings.discovering import BANDS, About, bands_of_likeness
from pearl_ops.workflows.findings.examples import draw_examples
from pearl_ops.workflows.findings.reports import by_box, load_report, report_outcomes, report_view
from pearl_ops.workflows.options import Fppi, ReportKey, Samples, ShowProgress

EXPLORATORY = (
    "Exploratory: these are plain rates. Size or occlusion may explain a difference, "
    "and if you look at many slices, some will stand out by luck."
)


@dataclass(frozen=True)
class Cell:
    labels: tuple[str, ...]
    terms: tuple[Condition, ...]
    size: int
    misses: int
    interval: tuple[float, float]
    tracks: int | None = None
    videos: int | None = None
    """How many tracks and videos its rows lie in. ``None`` for stills."""
    examples: list[dict[str, Any]] = field(default_factory=list, repr=False, compare=False)
    """As a slice's. Empty where there are two dimensions."""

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
    threshold: str = ""
    """In words, where false positives have set it."""
    _objects: Objects | None = field(default=None, repr=False, compare=False)

    def view(self, cell: Cell | None = None) -> fo.DatasetView:
        terms = (cell or self.overall).terms
        objects = self._objects
        if objects is not None and any(term.column not in self.report.columns for term in terms):
            ids = objects.ids[rows_meeting(objects.attributes, terms)]
            return crops_view(self.dataset, objects.box_field, list(ids))
        view = report_view(self.dataset, self.report, terms, "all")
        return view if self.ids is None else view.select(self.ids)

    @property
    def table(self) -> pd.DataFrame:
        rows = [(*cell.labels, cell.size, cell.misses, cell.miss_rate, *cell.interval) for cell in self.cells]
        table = pd.DataFrame(rows, columns=[*self.by, "size", "misses", "miss_rate", "low", "high"])
        for name in ("tracks", "videos"):
            if getattr(self.overall, name) is not None:
                table[name] = [getattr(cell, name) for cell in self.cells]
        return table

    @property
    def headline(self) -> str:
        cell = self.overall
        bad = self.report.words.bad
        rate = f"{cell.miss_rate:.0%} ({describe_interval(cell.interval)})"
        if not cell.size:
            return f"{self.description}: none."
        size = f"{cell.size:,}"
        if cell.videos:
            size = describe_rows(cell.size, cell.tracks, cell.videos, self.report.words.noun)
        threshold = f", at {self.threshold}" if self.threshold else ""
        return f"{self.description}: {cell.misses:,} of {size} {bad}, {rate}{threshold}."

    def __str__(self) -> str:
        table = self.table.to_string(index=False, float_format="{:.3f}".format, na_rep="") if self.by else ""
        return "\n".join(filter(None, [self.report.staleness, self.headline, table, EXPLORATORY, self.report.about]))


@declared
def explore(
    samples: Samples,
    by: Annotated[str | Sequence[str], Option("One dimension, or two. In videos, also video or track.")] = (),
    where: Annotated[SliceLike, Option("A slice, such as “age = child and height < 50”.")] = None,
    *,
    phrase: Annotated[
        str | None, Option("Part them by how well they match these words, such as “pushing a bicycle”.")
    ] = None,
    about: About = PERSON,
    iou: Annotated[
        float | None, Option("Match again at this overlap, in place of the report's.", least=0.0, most=1.0)
    ] = None,
    confidence: Annotated[float | None, Option("Match again at this confidence.")] = None,
    fppi: Fppi = None,
    key: ReportKey = None,
    progress: ShowProgress = True,
) -> Exploration:
    """The miss rate along dimensions, a typed slice or a phrase, among a report's objects in ``samples``."""
    check_threshold(confidence, fppi)
    dataset = dataset_of(samples)
    report = load_report(samples, key)
    outcomes = report_outcomes(samples, report)
    errors, threshold = _match_again(report, outcomes, {"iou": iou, "confidence": confidence, "fppi": fppi})
    clustering = (cluster_tracks if report.is_by_track else cluster)(outcomes.objects, report.settings["group_by"])
    objects = places.with_places(outcomes.objects, _track_names(report, outcomes.objects, clustering))
    terms = parse_slice(where, objects.attributes, places.choices_with_places(objects))
    by = list(dict.fromkeys(column_named(name, objects.attributes) for name in as_names(by) or []))
    if phrase is not None:
        bands = bands_of_likeness(objects, phrase, about, progress)
        objects = replace(objects, attributes=objects.attributes.join(bands))
        by.insert(0, str(bands.name))
    table = objects.attributes
    if len(by) > 2:
        raise PearlOpsError(f"{len(by)} dimensions were given; explore one or two, and fix the others with where.")
    kept = rows_meeting(table, terms)

    def cell(*bins: tuple[str, tuple[Condition, ...], np.ndarray]) -> Cell:
        rows = np.logical_and.reduce([kept, *(own for _, _, own in bins)])
        own_terms = terms + tuple(term for _, conditions, _ in bins for term in conditions)
        clusters = places.clusters_for(objects, clustering.clusters, own_terms)
        interval = rate_interval(errors[rows], clusters.subset(rows)) if rows.any() else (0.0, 1.0)
        labels = tuple(label for label, _, _ in bins)
        examples = draw_examples(objects, rows & errors) if len(bins) < 2 else []
        more: dict[str, Any] = {"examples": examples, **extent_of(clustering, rows)}
        return Cell(labels, own_terms, int(rows.sum()), int(errors[rows].sum()), interval, **more)

    binned = [_bins(objects, name, kept) for name in by]
    axes = [[(label, own, rows_meeting(table, own)) for label, own in bins.items()] for bins in binned]
    cells = [cell(*bins) for bins in product(*axes)] if by else []
    description = describe(terms, objects.tagged, report.words.noun)
    found = Exploration(dataset, report, description, by, cell(), cells, None, threshold, objects)
    if len(errors) == report.people or is_whole(samples):
        return found
    return replace(found, description=f"{description} in this view", ids=list(table.index))


def _match_again(report: Report, outcomes: Outcomes, given: dict[str, float | None]) -> tuple[np.ndarray, str]:
    """The errors at these thresholds, and words for a confidence that false positives have set."""
    changed = {name: value for name, value in given.items() if value not in (None, report.settings.get(name))}
    if not changed:
        if (fppi := report.settings.get("fppi")) is None:
            return outcomes.errors, ""
        confidence = report.settings["confidence"]
        return outcomes.errors, f"confidence {confidence:g} (set to keep false positives within {fppi:g} an image)"
    if report.settings["error"] != "missed":
        raise PearlOpsError("Other thresholds change who this report counts; run find_weaknesses with them.")
    question = Question.from_settings(report.settings | changed)
    if given["fppi"] is not None:
        question = replace(question, confidence=None, fppi=given["fppi"])
    again = find_outcomes(outcomes.objects.scope, question)
    errors = outcomes.objects.ids.isin(again.objects.ids[again.errors])
    return errors, again.asked.threshold_words if again.asked.reason else ""


def _track_names(report: Report, objects: Objects, clustering: Clustering) -> pd.Series:
    """The report's own where it has them, as a view's boxes could be linked otherwise."""
    if report.tracks.empty:
        return places.name_boxes(Tracks.of(objects, clustering))
    return by_box(report, report.tracks["track"])


def _bins(objects: Objects, name: str, kept: np.ndarray) -> dict[str, tuple[Condition, ...]]:
    if name == places.TRACK and places.is_place(objects, name):
        return places.track_bins(objects.subset(kept))
    if name not in objects.stored:
        return {band: (Condition(name, "==", band),) for band in BANDS}
    return bins_of(name, objects.attributes[name], cuts_for(objects.attributes).get(name))
