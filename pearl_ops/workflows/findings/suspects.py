"""Rank the labels that look wrong, and review them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

import fiftyone as fo
import numpy as np
import pandas as pd

from pearl_ops.core import defaults
from pearl_ops.core.arguments import check_choice
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.options import Option, declared
from pearl_ops.matching.fault_scores import LIKELY
from pearl_ops.matching.faults import SAME_OBJECT_IOU, Fault
from pearl_ops.matching.roles import Kind
from pearl_ops.objects import label_reviews, staleness, suspicion
from pearl_ops.objects.label_clues import Clues
from pearl_ops.objects.label_looks import with_looks
from pearl_ops.objects.label_reviews import Answer
from pearl_ops.objects.question import Question, check_threshold
from pearl_ops.report.data import describe_staleness
from pearl_ops.report.faults import titles
from pearl_ops.store import runs
from pearl_ops.store.images import paths_by_id
from pearl_ops.store.paths import box_paths
from pearl_ops.store.scope import Scope, dataset_of
from pearl_ops.store.views import crops_view
from pearl_ops.tagging.options import Device, TaggingModel
from pearl_ops.workflows.options import (
    Confidence,
    NewKey,
    ObjectClass,
    ObjectLabels,
    PredictionField,
    Samples,
    ShowProgress,
    TruthField,
)

PRINTED = 10


@dataclass
class Suspects:
    key: str
    table: pd.DataFrame = field(repr=False)
    """A row for each suspect, the likeliest first. ``docs/labels.md`` describes the columns."""
    labels: int
    """How many were examined."""
    settings: dict[str, Any] = field(repr=False)
    notes: list[str] = field(repr=False)
    _dataset: fo.Dataset = field(repr=False)
    _find_changes: Callable[[], list[str]] = field(repr=False)

    @property
    def counts(self) -> dict[str, int]:
        """Of those that score .5 or more."""
        likely = self.table.loc[self.table["score"] >= LIKELY, "kind"]
        return {fault.value: int((likely == fault).sum()) for fault in Fault}

    @property
    def titles(self) -> dict[str, str]:
        return titles(self._kind.name, self._kind.noun)

    @cached_property
    def staleness(self) -> str:
        return describe_staleness("list of suspects", self._find_changes())

    @property
    def headline(self) -> str:
        likely = [f"{self.titles[kind]}, {count:,}" for kind, count in self.counts.items() if count]
        doubtful = len(self.table) - sum(self.counts.values())
        opening = f"Examined {self.labels:,} labels of {self._kind.noun}."
        found = f"Likely errors: {'; '.join(likely)}." if likely else "No error is likely."
        return f"{opening} {found}" + (f" Less likely suspects: {doubtful:,}." if doubtful else "")

    def __str__(self) -> str:
        lines = [self.staleness, self.headline]
        if len(answers := self.table["is_error"].dropna()):
            lines.append(f"Reviewed: {len(answers):,}, of which label errors: {int(answers.sum()):,}.")
        still_open = self.table[self.table["is_error"].isna()]
        shown = still_open[still_open.groupby("kind").cumcount() < PRINTED // len(Fault)]
        for row in shown.itertuples():
            lines.append(f"  {row.score:.2f} {row.kind} {row.label_id} in {Path(row.path).name}: {row.reason}")
        return "\n".join(filter(None, [*lines, *(f"Note: {note}" for note in self.notes)]))

    def of_kind(self, kind: str | None) -> pd.DataFrame:
        if kind is None:
            return self.table
        check_choice("kind", kind, [fault.value for fault in Fault])
        return self.table[self.table["kind"] == kind]

    def view(self, kind: str | None = None) -> fo.DatasetView:
        """One kind as patches, the likeliest first. Without a kind, all but the unlabelled, which are predictions."""
        box_field = self.settings["gt_field"]
        if kind == Fault.UNLABELLED:
            box_field = self.settings["pred_field"] or box_field
        Scope.whole(self._dataset).require_boxes(box_field)
        rows = self.of_kind(kind)
        ids = rows.loc[rows["field"] == box_field, "label_id"].tolist()
        return crops_view(self._dataset, box_field, ids).select(ids, ordered=True)

    def answer(self, label_id: str | Iterable[str], is_error: bool | None, *, whole_track: bool = False) -> int:
        """Say whether a suspect is a label error, which then leaves the rates. Gives how many answers were stored.

        Args:
            label_id: One from the table, or several.
            is_error: ``None`` takes an earlier answer back.
            whole_track: The answer holds for the same kind of suspect all along the track.
        """
        ids = [label_id] if isinstance(label_id, str) else label_id
        return self.answer_each(dict.fromkeys(ids, is_error), whole_track=whole_track)

    def answer_each(self, answers: Mapping[str, bool | None], *, whole_track: bool = False) -> int:
        """As ``answer``, with an ``is_error`` for each label id. One ``undo`` takes them all back."""
        stored = label_reviews.load_answers(self._dataset).values()
        listed = set(self.table["label_id"])
        # An answer can be taken back though its box is no longer a suspect.
        unlisted = [item for item in stored if item.label_id in answers and item.label_id not in listed]
        answered = {item.label_id for item in unlisted}
        for label_id, is_error in answers.items():
            if not (is_error is None or isinstance(is_error, bool | np.bool_)):
                raise PearlOpsError(f"is_error is {is_error!r}; give True, False, or None to take an answer back.")
            if label_id not in listed and not (is_error is None and label_id in answered):
                raise PearlOpsError(f"{label_id!r} is not among these suspects; give a label_id from their table.")
        if whole_track:
            answers = _along_tracks(self.table, answers) | dict(answers)

        rows = self.table[self.table["label_id"].isin(answers)]
        batch = [self._as_answer(row, answers[row.label_id]) for row in rows.itertuples()]
        batch += [item.withdrawn() for item in unlisted]
        if batch:
            label_reviews.add_answers(self._dataset, batch)
        self.read_answers()
        return len(batch)

    def undo(self) -> int:
        """Take back the answers that were stored last on this dataset. Gives how many they were."""
        count = label_reviews.undo_answers(self._dataset)
        self.read_answers()
        return count

    @property
    def _kind(self) -> Kind:
        return Kind.from_settings(self.settings)

    def _as_answer(self, row: Any, is_error: bool | None) -> Answer:
        verdict = None if is_error is None else bool(is_error)
        return Answer(row.label_id, row.image_id, self._kind.name, row.kind, row.box, row.other_box, verdict)

    def read_answers(self) -> None:
        self.table["is_error"] = label_reviews.verdicts_on(self._dataset, self.table)


def _along_tracks(table: pd.DataFrame, answers: Mapping[str, bool | None]) -> dict[str, bool | None]:
    rows = list(table.dropna(subset="track").itertuples())
    by_track = {(row.kind, row.track): answers[row.label_id] for row in rows if row.label_id in answers}
    return {row.label_id: by_track[row.kind, row.track] for row in rows if (row.kind, row.track) in by_track}


@declared
def suspect_labels(
    samples: Samples,
    pred_field: PredictionField = defaults.PRED_FIELD,
    gt_field: TruthField = defaults.GT_FIELD,
    *,
    objects: ObjectClass = defaults.OBJECTS,
    confidence: Confidence = None,
    person_labels: ObjectLabels = None,
    model: TaggingModel = defaults.TAGGER,
    use_images: Annotated[
        bool, Option("Without them it takes seconds, but finds no empty boxes.", "Look at the images")
    ] = True,
    min_score: Annotated[float, Option("List the suspects that score this or more.", least=0.0, most=1.0)] = 0.1,
    device: Device = None,
    key: NewKey = None,
    progress: ShowProgress = True,
) -> Suspects:
    """Rank empty, missing, doubled and badly drawn boxes, from the detector and an image-text model together."""
    scope = Scope.of(samples)
    check_threshold(confidence)
    suspicion.check_key(scope.dataset, key)
    question = Question(pred_field, gt_field, SAME_OBJECT_IOU, confidence, Kind.of(objects, person_labels))
    fields = {"labels": gt_field, "predictions": pred_field}
    parts = {name: box_paths(box_field) for name, box_field in fields.items() if box_field in scope.box_fields()}
    made_from = staleness.digests(scope.dataset, parts)  # first, so that an edit made meanwhile is noticed

    clues = Clues.read(scope, question)
    if use_images:
        clues = with_looks(clues, model, device, progress)
    table = suspicion.rank(clues, min_score)

    settings = {"model": str(model) if clues.has_looks else None, "min_score": min_score}
    return load_suspects(scope.dataset, suspicion.store(clues, table, key, settings, made_from))


@declared
def list_suspects(samples: Samples) -> list[str]:
    """The keys of a dataset's lists of suspects, the newest last."""
    return runs.list_complete(dataset_of(samples), suspicion.STEP)


@declared
def load_suspects(
    samples: Samples, key: Annotated[str | None, Option("The list of suspects. By default the newest.")] = None
) -> Suspects:
    """Stored suspects, with their answers. A view gives those in its images."""
    scope = Scope.of(samples)
    dataset = scope.dataset
    key, content = suspicion.load(dataset, key)
    table = suspicion.table_of(content)
    labels = pd.Series(content["labels"], dtype=int)
    if not scope.is_whole:
        shown = scope.images.values("id")
        table = table[table["image_id"].isin(shown)]
        labels = labels[labels.index.isin(shown)]
    paths = paths_by_id(dataset, table["image_id"])
    table = table.assign(path=table["image_id"].map(paths)).dropna(subset="path").reset_index(drop=True)

    def find_changes() -> list[str]:
        return staleness.changed_parts(dataset, key, None, content)

    suspects = Suspects(key, table, int(labels.sum()), content["settings"], content["notes"], dataset, find_changes)
    suspects.read_answers()
    return suspects
