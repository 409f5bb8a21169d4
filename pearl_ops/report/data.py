"""A report and its slices."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from pearl_ops.core.arguments import check_choice
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import check_version
from pearl_ops.matching.roles import Kind
from pearl_ops.report.assurance import Power, describe_review
from pearl_ops.report.breakdown import HEADING, Group, describe_breakdown
from pearl_ops.report.causes import describe_causes
from pearl_ops.report.coverage import Coverage
from pearl_ops.report.export import save_report
from pearl_ops.report.terminal import as_text
from pearl_ops.report.tracks import TrackSummary, as_records, describe_rows, track_table
from pearl_ops.report.wording import (
    TRACK_ERRORS,
    Words,
    counted,
    describe_chance,
    describe_false_positives,
    describe_interval,
)
from pearl_ops.slices.conditions import Condition
from pearl_ops.slices.fixes import Verdict
from pearl_ops.slices.results import Slice
from pearl_ops.slices.review import ReviewResult

FORMAT_VERSION = 1
OUTCOMES = ("all", "missed", "found")
PERCEIVED = "Tags describe how a crop looks to a model; gender, age and skin tone are perceived, not known."
TAG_ERRORS = "Some tags are wrong, which usually makes a weakness look smaller than it is. A review corrects for that."


def describe_staleness(result: str, changed: list[str]) -> str:
    if not changed:
        return ""
    return f"This {result} is out of date: the dataset's {' and '.join(changed)} have changed. Run it again."


@dataclass(frozen=True)
class StoredColumn:
    """Where a searched column lives in the dataset, so that a slice can be kept as a predicate."""

    level: Literal["box", "sample"]
    path: str
    is_tag: bool = False
    member: str | None = None
    """For a field that holds a list: the column says whether this is in it."""


@dataclass(frozen=True)
class ReportSlice(Slice):
    description: str
    is_covariate: bool
    words: Words
    examples: list[dict[str, Any]]
    """The ``path``, relative ``box`` and ``sample_id`` of a few errors, drawn at random."""
    review: ReviewResult | None = None
    report: "Report | None" = field(default=None, repr=False, compare=False)
    tracks: int | None = None
    videos: int | None = None
    """How many tracks and videos its rows lie in. ``None`` for stills."""
    causes: dict[str, int] = field(default_factory=dict)
    """Its misses by cause. Empty in a report that is not about misses."""
    why: str = ""
    """Which cause sets it apart, and what follows."""
    cause: str = ""
    """That cause's name."""
    phrase: str = ""
    """For a discovered slice: the words that its people match best."""
    about: str = ""
    """Whether the phrase describes the ``person`` or the ``scene``."""
    verified: str = ""
    """Its verdict when a fix was last verified."""
    doubts: list[str] = field(default_factory=list)
    """Why it may not be the detector's fault, or not what its words say."""

    def view(self, outcome: str = "all") -> Any:
        """The slice's people as a FiftyOne patches view: ``"all"``, or those ``"missed"`` or ``"found"``.

        In a report on another error, ``"missed"`` gives those that have it.
        """
        check_choice("outcome", outcome, OUTCOMES)
        if self.report is None or self.report._show_slice is None:
            raise PearlOpsError("This report is not attached to a dataset; get it with load_report(dataset).")
        return self.report._show_slice(self, outcome)

    @property
    def state(self) -> str:
        """``lead``, or after a review ``confirmed`` or ``refuted``, or after ``verify_fix`` perhaps ``fixed``."""
        if self.verified == Verdict.FIXED:
            return "fixed"
        return self.review.verdict if self.review and self.review.verdict != "undecided" else "lead"

    @property
    def headline(self) -> str:
        rest = "" if self.rest_rate is None else f", against {self.rest_rate:.0%} of the rest"
        return f"{self.description}: {self.miss_rate:.0%} {self.words.bad}{rest}"

    @property
    def details(self) -> str:
        rows = describe_rows(self.size, self.tracks, self.videos, self.words.noun)
        extra = "misses" if self.words.bad == "missed" else "errors"
        shared = f", apart from what the slices above explain ({self.shared:,} are in those too)" if self.shared else ""
        return (
            f"{self.misses:,} of {rows} ({describe_interval(self.interval)}). "
            f"That is {self.extra_misses:,.0f} more {extra} than the {self.expected_rate:.0%} to be expected of them"
            f"{shared}. Luck alone gives such a finding {describe_chance(self.p_adjusted)}."
        )

    @property
    def reviewed(self) -> str:
        return describe_review(self.review, self.words) if self.review else ""

    def to_dict(self) -> dict[str, Any]:
        stored = {item.name: getattr(self, item.name) for item in fields(self) if item.name != "report"}
        derived = {"conditions": self.conditions, "miss_rate": self.miss_rate, "state": self.state}
        stored |= {"terms": [asdict(term) for term in self.terms], "interval": list(self.interval)}
        return derived | stored | {"words": list(self.words), "review": self.review and asdict(self.review)}


@dataclass
class Report:
    dataset: str
    key: str
    slices: list[ReportSlice]
    """The covariates' own effects first, then what they leave unexplained. Empty where nothing was found."""
    people: int
    misses: int
    interval: tuple[float, float]
    images: int
    false_positives: int
    slices_tested: int
    settings: dict[str, Any]
    columns: dict[str, StoredColumn]
    notes: list[str]
    """What was left out, and other caveats."""
    provenance: dict[str, Any]
    """Versions, and the models behind the predictions and the tags."""
    words: Words
    power: Power
    coverage: Coverage
    tag_quality: dict[str, dict[str, Any]]
    """For each tag with labels, its ``balanced_accuracy`` with an interval, and how many were ``scored``."""
    breakdown: dict[str, list[Group]] = field(default_factory=dict)
    """Plain rates by size, occlusion and video, which are not tested against chance."""
    about: str = field(default="", compare=False)
    """Its date, what it covers, its detector and its tagger."""
    _find_changes: Callable[[], list[str]] = field(default=list, repr=False, compare=False)
    tracks: pd.DataFrame = field(default_factory=track_table, repr=False, compare=False)
    """A row for each track. Empty for stills, and in a report that is not about misses."""
    causes: dict[str, int] = field(default_factory=dict)
    """The misses by cause. Empty in a report that is not about misses."""
    _show_boxes: Callable[[list[str]], Any] | None = field(default=None, repr=False, compare=False)
    _show_slice: Callable[[ReportSlice, str], Any] | None = field(default=None, repr=False, compare=False)
    discovered: list[ReportSlice] = field(default_factory=list)
    """Weak slices that no column names, each with a ``phrase``. Only ``discover=True`` looks for them."""
    phrases_tried: int = 0
    published_accuracy: dict[str, str] = field(default_factory=dict)
    """For each tag that was measured on public data, that figure in words."""

    def __post_init__(self) -> None:
        self.slices = [replace(item, report=self) for item in self.slices]
        self.discovered = [replace(item, report=self) for item in self.discovered]

    @property
    def findings(self) -> list[ReportSlice]:
        """The ``slices``, then the ``discovered`` ones. A slice's rank is its place here, from 1."""
        return [*self.slices, *self.discovered]

    def track_view(self, row: int | pd.Series | Mapping[str, Any]) -> Any:
        """A track's boxes as a FiftyOne patches view. ``row`` is a row of ``tracks``, or its number there."""
        if self._show_boxes is None:
            raise PearlOpsError("This report is not attached to a dataset; get it with load_report(dataset).")
        if isinstance(row, Integral):
            if row not in self.tracks.index:
                raise PearlOpsError(f"There is no track {row} among the report's {len(self.tracks):,}; see its tracks.")
            row = self.tracks.loc[row]
        named: Any = row._asdict() if hasattr(row, "_asdict") else row
        return self._show_boxes(list(named["ids"]))

    @property
    def is_by_track(self) -> bool:
        """Whether ``people`` and the slices' sizes count tracks, and not boxes."""
        return self.settings["error"] in TRACK_ERRORS and not self.tracks.empty

    @property
    def track_summary(self) -> TrackSummary | None:
        if self.tracks.empty:
            return None
        limits = {self.settings["error"]: self.settings["error_above"]}
        return TrackSummary.of(self.tracks, limits.get("late"), limits.get("gap"))

    @cached_property
    def out_of_date(self) -> list[str]:
        """Which of ``boxes``, ``predictions``, ``tags``, ``attributes``, ``label reviews`` and ``images`` changed."""
        return self._find_changes()

    @property
    def staleness(self) -> str:
        return describe_staleness("report", self.out_of_date)

    @property
    def sensitivity(self) -> str:
        return self.power.describe(self.words)

    @property
    def miss_rate(self) -> float:
        return self.misses / self.people

    @property
    def headline(self) -> str:
        summary = self.track_summary
        if summary is None:
            return self._rate(self.words.noun)
        rate = self._rate(self.words.noun if self.is_by_track else "boxes")
        if not self.is_by_track:
            rate = f"Frame by frame, {rate[0].lower()}{rate[1:]}"
        return f"{summary.describe(self.words.noun)} {rate}"

    def _rate(self, noun: str) -> str:
        count = f"{self.misses:,} of {self.people:,} {noun}"
        opening = f"The detector missed {count}" if self.words.bad == Words().bad else f"{count} are {self.words.bad}"
        interval = describe_interval(self.interval)
        rate = f"{opening}: {self.miss_rate:.1%} ({interval}), {self.settings['criterion']}."
        if self.settings["error"] not in ("missed", "localization") and not self.is_by_track:
            return rate
        return f"{rate} It made {describe_false_positives(self.false_positives, self.images)}."

    @property
    def why(self) -> str:
        return describe_causes(self.causes)

    @property
    def descriptive(self) -> list[str]:
        """The breakdown in words, under its heading."""
        return [f"{HEADING}:", *describe_breakdown(self.breakdown)] if self.breakdown else []

    @property
    def verdict(self) -> str:
        tried = f"{self.slices_tested:,} slices"
        if self.phrases_tried:
            tried += f" and {self.phrases_tried:,} phrases"
        if self.findings:
            return f"{counted(len(self.findings), 'weak slice')} among the {tried} that were tried."
        if self.people < 2 * self.settings["min_size"]:
            return f"Nothing found, but a slice needs {self.settings['min_size']}, so this is too little data."
        return f"Nothing found: none of {tried} is {self.words.bad} more often than chance explains."

    @property
    def caveats(self) -> list[str]:
        if not any(column.is_tag for column in self.columns.values()):
            return self.notes
        is_human = Kind.from_settings(self.settings).is_human
        return [*self.notes, f"{PERCEIVED} {TAG_ERRORS}" if is_human else TAG_ERRORS]

    def __str__(self) -> str:
        return as_text(self)

    def save(self, path: str | Path, *, crops: bool = True) -> Path:
        """Write the report as ``.json``, ``.csv`` or ``.html``. ``crops=False`` leaves pictures out of the last."""
        return save_report(self, Path(path).expanduser(), crops)

    def to_dict(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "miss_rate": self.miss_rate,
            **{item.name: getattr(self, item.name) for item in fields(self) if item.name[0] != "_"},
            "out_of_date": self.out_of_date,
            "tracks": as_records(self.tracks),
            "track_summary": asdict(summary) if (summary := self.track_summary) else None,
            "words": list(self.words),
            "power": asdict(self.power),
            "coverage": self.coverage.to_dict(),
            "breakdown": {name: list(map(asdict, groups)) for name, groups in self.breakdown.items()},
            "slices": [item.to_dict() for item in self.slices],
            "discovered": [item.to_dict() for item in self.discovered],
            "columns": {name: asdict(column) for name, column in self.columns.items()},
        }

    @classmethod
    def from_dict(
        cls,
        content: dict[str, Any],
        viewer: Callable[[ReportSlice, str], Any] | None = None,
        show_boxes: Callable[[list[str]], Any] | None = None,
    ) -> "Report":
        check_version(content.get("format_version"), FORMAT_VERSION, "The report")

        def arguments(kind: type, stored: dict[str, Any], **replaced: Any) -> dict[str, Any]:
            known = {item.name: stored[item.name] for item in fields(kind) if item.name in stored}
            return known | {"interval": tuple(stored["interval"])} | replaced

        words = Words(*content["words"])

        def read_slice(item: dict[str, Any]) -> ReportSlice:
            terms = tuple(Condition(**term) for term in item["terms"])
            review = item["review"] and ReviewResult(**arguments(ReviewResult, item["review"]))
            return ReportSlice(**arguments(ReportSlice, item, terms=terms, words=words, review=review))

        slices = list(map(read_slice, content["slices"]))
        columns = {name: StoredColumn(**column) for name, column in content["columns"].items()}
        parts: dict[str, Any] = {
            "power": Power(**content["power"]),
            "coverage": Coverage.from_dict(content["coverage"]),
        }
        parts |= {"tracks": track_table(content.get("tracks")), "_show_boxes": show_boxes, "_show_slice": viewer}
        parts["discovered"] = list(map(read_slice, content.get("discovered", [])))
        breakdown = {name: [Group(**item) for item in groups] for name, groups in content.get("breakdown", {}).items()}
        return cls(**arguments(cls, content, slices=slices, columns=columns, words=words, breakdown=breakdown, **parts))
