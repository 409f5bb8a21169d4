"""What is mined: a slice or a phrase, with the report that it came from."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import fiftyone as fo
import numpy as np

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.matching.roles import Kind
from pearl_ops.objects.likeness import tagger_of
from pearl_ops.objects.table import Objects
from pearl_ops.objects.taggings import stored_ontology, tagged_dimensions, taggings_of
from pearl_ops.ontology.model import Ontology
from pearl_ops.ontology.phrases import read_phrase, region_of
from pearl_ops.ontology.vocabulary import OF_PEOPLE, OF_SCENES, PERSON, SCENE, Phrase
from pearl_ops.report.data import Report, ReportSlice
from pearl_ops.report.wording import describe
from pearl_ops.slices.conditions import Condition, rows_meeting
from pearl_ops.slices.parsing import parse_slice
from pearl_ops.store.scope import dataset_of, load_samples
from pearl_ops.tagging.tagger import Tagger
from pearl_ops.workflows.findings.reports import list_reports, report_outcomes

if TYPE_CHECKING:
    from pearl_ops.vision.interface import Backbone

COMPARISONS = frozenset("<>=≤≥")


@dataclass
class Target:
    report: Report
    dataset: fo.Dataset
    """The report's."""
    model: str | None
    device: str | None
    description: str = ""
    terms: tuple[Condition, ...] = ()
    phrase: Phrase | None = None
    is_negated: bool = False
    notes: list[str] = field(default_factory=list)
    """What had to be guessed in looking for it."""

    @classmethod
    def of(
        cls, which: ReportSlice | int | str, report: Report | None, about: str, model: str | None, device: str | None
    ) -> "Target":
        if isinstance(which, ReportSlice):
            report = which.report or report
        if not isinstance(report, Report):
            raise PearlOpsError(
                "Give the report whose images must stay out of training (report=), or one of its slices."
            )
        dataset = dataset_of(load_samples(report.dataset))
        if report.key not in list_reports(dataset):
            raise PearlOpsError(
                f"{report.dataset!r} no longer has the report {report.key!r}; run find_weaknesses again."
            )
        target = cls(report, dataset, model, device)
        target.read(_ranked(report, int(which)) if isinstance(which, int | np.integer) else which, about)
        return target

    def read(self, which: ReportSlice | str, about: str) -> None:
        if isinstance(which, ReportSlice):
            self.description = which.description
            if which.phrase:
                self._read_phrase(which.phrase, which.about or about)
            else:
                self.terms = which.terms
        elif not isinstance(which, str) or not which.strip():
            raise PearlOpsError(f"{which!r} is no slice; give one of a report's, its rank, a condition or a phrase.")
        elif COMPARISONS & set(which):
            self.terms = parse_slice(which, self.counted.attributes, self.counted.choices)
            self.description = describe(self.terms, self.counted.tagged, self.kind.noun)
        else:
            self._read_phrase(which.strip(), about)
            self.description = f"{self.kind.noun} {'in scenes ' if about == SCENE else ''}that match “{which.strip()}”"

    def _read_phrase(self, text: str, about: str) -> None:
        """One of discovery's own stays as it is. A typed "safety vest" becomes "wearing a safety vest"."""
        known = {(item.text, item.about): item for item in (*OF_PEOPLE, *OF_SCENES)}
        if about == SCENE or not self.kind.is_human or (text, about) in known:
            self.phrase = known.get((text, about), Phrase(text, about))
            return
        read = read_phrase(text, PERSON)
        words = (
            read.sentence.removeprefix("a person ")
            if read.sentence.startswith("a person ")
            else f"who is {read.sentence}"
        )
        self.phrase = Phrase(words, about, region_of(text))
        self.is_negated = read.is_negated

    @property
    def kind(self) -> Kind:
        return Kind.from_settings(self.report.settings)

    @cached_property
    def counted(self) -> Objects:
        """The report's own objects, with its columns."""
        return report_outcomes(self.dataset, self.report).objects

    @property
    def members(self) -> np.ndarray:
        """Which of those meet the conditions. A phrase has none."""
        return rows_meeting(self.counted.attributes, self.terms)

    @cached_property
    def default_tagger(self) -> Tagger:
        """For whatever is no tag."""
        return Tagger(model=self.model, device=self.device) if self.model else tagger_of(self.counted, self.device)

    @property
    def backbone(self) -> "Backbone":
        return self.default_tagger.backbone

    def tagging_of(self, attribute: str) -> tuple[dict[str, Any], Ontology, str] | None:
        """The settings that made one of the report's tags, their ontology cut down to it, and its dimension."""
        for settings in reversed(self._taggings):
            name = attribute.removeprefix(settings["prefix"])
            if attribute.startswith(settings["prefix"]) and name in tagged_dimensions(settings):
                return settings, stored_ontology(settings).select([name]), name
        return None

    def tagger(self, settings: dict[str, Any], ontology: Ontology) -> Tagger:
        """As it tagged the report's objects, unless another model was asked for."""
        if self.model or not settings["model"]:
            return Tagger(ontology, self.model or defaults.TAGGER, self.device)
        return Tagger.from_record(settings | {"ontology": json.dumps(ontology.to_dict())}, self.device)

    @cached_property
    def _taggings(self) -> list[dict[str, Any]]:
        return list(taggings_of(self.dataset, self.report.settings["field"], self.kind).values())


def _ranked(report: Report, rank: int) -> ReportSlice:
    if not 1 <= rank <= len(report.findings):
        raise PearlOpsError(
            f"Report {report.key!r} has {len(report.findings)} slices; "
            "give a rank among them, or type a condition or a phrase."
        )
    return report.findings[rank - 1]
