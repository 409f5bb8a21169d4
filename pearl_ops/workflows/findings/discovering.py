"""Slices that no column names: those who best match a phrase."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated

import numpy as np
import pandas as pd

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import snake_case
from pearl_ops.core.options import Offered, Option, declared
from pearl_ops.core.progress import Progress
from pearl_ops.matching.roles import Kind
from pearl_ops.objects.likeness import match_phrases, tagger_of
from pearl_ops.objects.table import Objects
from pearl_ops.objects.taggings import (
    all_taggings,
    default_ontology,
    ontology_subject,
    stored_ontology,
    tagged_dimensions,
)
from pearl_ops.ontology.phrases import region_of
from pearl_ops.ontology.vocabulary import OF_PEOPLE, OF_SCENES, OF_VEHICLES, PERSON, SCENE, Phrase
from pearl_ops.report.wording import match_column
from pearl_ops.slices.baseline import design_matrix
from pearl_ops.slices.clusters import Clusters
from pearl_ops.slices.conditions import Condition, rows_meeting
from pearl_ops.slices.discovery import discover
from pearl_ops.slices.results import Slice
from pearl_ops.slices.search import measure_slice, share_out
from pearl_ops.store.scope import dataset_of
from pearl_ops.tagging.options import Device
from pearl_ops.workflows.options import FieldOrImages, ObjectClass, Samples, ShowProgress
from pearl_ops.workflows.tags.tagging import TaggingResult, tag

ALPHA_SHARE = 0.3
"""Discovery's part of a report's allowance for false findings. The search of the columns has the rest."""
LEAST_OBJECTS = 4
"""Times ``min_size``. With fewer, half of them could confirm nothing."""
BANDS = {"best 5%": 0.05, "next 15%": 0.2, "next 30%": 0.5, "least like it": 1.0}

About = Annotated[
    str,
    Option("Whether the phrase describes each object, or its whole image.", choices=(PERSON, SCENE)),
]


@dataclass(frozen=True)
class Discovered:
    slices: list[Slice] = field(default_factory=list)
    phrases: list[Phrase] = field(default_factory=list)
    members: pd.DataFrame = field(default_factory=pd.DataFrame)
    """A column for each slice, which is true for its rows."""
    tried: int = 0
    notes: Sequence[str] = ()

    def phrases_of_each(self) -> list[list[str] | None]:
        texts = np.array([phrase.text for phrase in self.phrases], object)
        return [texts[row].tolist() or None for row in self.members.to_numpy(bool)]


@dataclass(frozen=True)
class Likenesses:
    """How well each counted row matches each phrase of the vocabulary."""

    phrases: list[Phrase]
    scores: np.ndarray

    @classmethod
    def of(cls, boxes: Objects, counted: Objects, error: str, device: str | None, progress: Progress) -> "Likenesses":
        """``counted`` are the ``boxes``, or one of each track."""
        phrases = list(OF_SCENES)
        if error != "false_positive":  # what a false box shows is not one of the objects
            phrases = [*_vocabulary(boxes.kind), *phrases]
        scores = match_phrases(boxes, phrases, tagger_of(boxes, device), progress)
        if counted is not boxes:
            scores = scores[boxes.ids.get_indexer(counted.ids)]
        return cls(phrases, scores)


def _vocabulary(kind: Kind) -> list[Phrase]:
    if kind.is_human:
        return OF_PEOPLE
    return OF_VEHICLES if default_ontology(kind) == "vehicle" else []


def search_phrases(
    likenesses: Likenesses,
    errors: np.ndarray,
    clusters: Clusters,
    table: pd.DataFrame,
    covariates: Sequence[str],
    known: Sequence[Slice],
    *,
    min_size: int,
    alpha: float,
) -> Discovered:
    """Weaknesses beyond the ``covariates`` of ``table``, which none of the ``known`` slices explains."""
    if np.isnan(likenesses.scores).all():
        return Discovered(notes=["No image could be read, so no phrases were tried."])
    taken = [rows_meeting(table, item.terms) for item in known]
    design = design_matrix(table[list(covariates)])
    found = discover(likenesses.scores, errors, clusters, design, taken, min_size=min_size, alpha=alpha * ALPHA_SHARE)

    phrases = [likenesses.phrases[item.phrase] for item in found]
    members = pd.DataFrame(index=table.index)
    slices = []
    for item, phrase in zip(found, phrases, strict=True):
        column = match_column(phrase.text, is_scene=phrase.about == SCENE)
        terms = (Condition(column, "==", True),)
        slices.append(measure_slice(terms, item.rows, errors, item.expected, clusters, item.p_adjusted / ALPHA_SHARE))
        members[column] = item.rows
    slices = share_out([*known, *slices], table.join(members), errors)[len(known) :]
    return Discovered(slices, phrases, members, len(likenesses.phrases))


def bands_of_likeness(objects: Objects, text: str, about: str, progress: Progress) -> pd.Series:
    """Each one's place among ``BANDS``. Some always match best, even if the phrase is true of nobody."""
    _name_of(text)
    phrase = Phrase(text.strip(), about, region_of(text) if about == PERSON and objects.kind.is_human else "whole")
    scores = pd.Series(match_phrases(objects, [phrase], tagger_of(objects), progress)[:, 0], objects.ids, float)
    if scores.isna().all():
        raise PearlOpsError(f"None of the {objects.kind.noun} can be judged; see that their images can be read.")
    places = scores.rank(ascending=False, pct=True)
    bands = pd.cut(places, [0, *BANDS.values()], labels=list(BANDS))
    return bands.astype(object).rename(f"match to “{phrase.text}”")


@declared
def make_dimension(
    samples: Samples,
    phrase: Annotated[str, Option("Such as: pushing a bicycle", offered=Offered.FORM)],
    about: About = PERSON,
    *,
    field: FieldOrImages = None,
    objects: ObjectClass = defaults.OBJECTS,
    model: Annotated[str | None, Option("The tagging model. By default the one that tagged last.")] = None,
    device: Device = None,
    progress: ShowProgress = True,
) -> TaggingResult:
    """Tag everyone yes or no for a phrase, so that later reports search it and a review can check it."""
    name = _name_of(phrase)
    taggings = list(all_taggings(dataset_of(samples)).values())
    if any(name in tagged_dimensions(own) and stored_ontology(own).name != f"phrase_{name}" for own in taggings):
        raise PearlOpsError(f"There is already a dimension {name!r}; use it, or word the phrase differently.")
    model = model or (taggings and taggings[-1]["model"]) or defaults.TAGGER
    ontology = {
        "name": f"phrase_{name}",
        "subject": "frame" if about == SCENE else ontology_subject(Kind.of(objects)),
        "dimensions": {phrase: ["yes", "no"]},
    }
    return tag(samples, field, ontology, model, objects=objects, device=device, progress=progress)


def _name_of(phrase: str) -> str:
    if not (name := snake_case(phrase)):
        raise PearlOpsError(f"The phrase {phrase!r} has no words; give one such as “pushing a bicycle”.")
    return name
