"""A reviewer's answers on suspect labels, and how the confirmed errors leave the rates.

The answers are one run of the dataset. Nothing is written to a box.
"""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace

import fiftyone as fo
import numpy as np
import pandas as pd

from pearl_ops.core.files import check_version
from pearl_ops.matching.boxes import closest, overlaps
from pearl_ops.matching.faults import SAME_OBJECT_IOU, Fault
from pearl_ops.matching.roles import Kind, Role
from pearl_ops.report.faults import describe_reviewed
from pearl_ops.store import runs
from pearl_ops.store.boxes import XYWH
from pearl_ops.store.current_runs import current_results
from pearl_ops.store.locking import locked

FORMAT_VERSION = 1
STEP = KEY = "label_reviews"


@dataclass(frozen=True)
class Answer:
    label_id: str
    image_id: str
    objects: str
    kind: str
    box: list[float]
    """As it was. An answer lapses when its label is redrawn."""
    other_box: list[float] | None
    is_error: bool | None
    """``None`` takes an earlier answer back."""

    @property
    def subject(self) -> tuple[str, bool]:
        """Its id, and whether it is a prediction's: a field that was cloned from the labels shares their ids."""
        return self.label_id, self.kind == Fault.UNLABELLED

    def is_about(self, box: Sequence[float]) -> bool:
        return math.dist(box, self.box) < 1e-6

    def withdrawn(self) -> "Answer":
        return replace(self, is_error=None)


def load_answers(dataset: fo.Dataset) -> dict[tuple[str, bool], Answer]:
    """The latest on each ``subject``."""
    answers = [Answer(**answer) for batch in _load_batches(dataset) for answer in batch]
    latest = {answer.subject: answer for answer in answers}
    return {subject: answer for subject, answer in latest.items() if answer.is_error is not None}


def verdicts_on(dataset: fo.Dataset, suspects: pd.DataFrame) -> pd.Series:
    """The ``is_error`` of each row of a table of suspects."""
    answers = load_answers(dataset)
    verdicts = []
    for label_id, kind, box in suspects[["label_id", "kind", "box"]].itertuples(index=False):
        answer = answers.get((label_id, kind == Fault.UNLABELLED))
        verdicts.append(answer.is_error if answer and answer.is_about(box) else None)
    return pd.Series(verdicts, suspects.index, object)


def add_answers(dataset: fo.Dataset, answers: Sequence[Answer]) -> None:
    with locked(dataset):
        _save_batches(dataset, [*_load_batches(dataset), list(map(asdict, answers))])


def undo_answers(dataset: fo.Dataset) -> int:
    """Those that were added last. Gives how many they were."""
    with locked(dataset):
        if not (batches := _load_batches(dataset)):
            return 0
        _save_batches(dataset, batches[:-1])
    return len(batches[-1])


def confirmed_errors(dataset: fo.Dataset, kind: Kind) -> list[Answer]:
    return [answer for answer in load_answers(dataset).values() if answer.is_error and concerns(answer.objects, kind)]


def concerns(objects: str, kind: Kind) -> bool:
    return objects == kind.name or kind.overlaps(Kind(objects))


def error_digests(dataset: fo.Dataset) -> dict[str, str]:
    """For each class of objects that has confirmed errors."""
    errors = defaultdict(list)
    for _, answer in sorted(load_answers(dataset).items()):
        if answer.is_error:
            errors[answer.objects].append((answer.label_id, answer.kind, answer.box, answer.other_box))
    return {objects: hashlib.sha256(repr(own).encode()).hexdigest() for objects, own in sorted(errors.items())}


def wrong_labels(errors: Iterable[Answer], labels: pd.DataFrame) -> list[Answer]:
    """Those that are about one of these labels, drawn as it is now."""
    present = [answer for answer in errors if answer.kind != Fault.UNLABELLED and answer.label_id in labels.index]
    boxes = labels.loc[[answer.label_id for answer in present], XYWH].to_numpy().tolist()
    return [answer for answer, box in zip(present, boxes, strict=True) if answer.is_about(box)]


def without_errors(
    errors: Sequence[Answer], truth: pd.DataFrame, predictions: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame, str]:
    """The labels and the predictions that still count, and a note on those that left.

    An empty or doubled box is dropped. A badly drawn or sideways one has an object in it, so it becomes an ignore
    region. An object that lacks a fitting label excuses one prediction, of whichever detector.
    """
    wrong = wrong_labels(errors, truth)
    left = Counter(answer.kind for answer in wrong if truth.at[answer.label_id, "is_chosen"])
    truth = truth.drop([answer.label_id for answer in wrong if answer.kind in (Fault.EMPTY, Fault.DUPLICATE)])
    is_misdrawn = truth.index.isin([answer.label_id for answer in wrong])
    truth = truth.assign(
        role=truth["role"].mask(is_misdrawn, Role.IGNORED.value),
        is_chosen=truth["is_chosen"] & ~is_misdrawn,
        is_misdrawn=is_misdrawn,
    )

    unlabelled = [(answer.image_id, answer.box) for answer in errors if answer.kind == Fault.UNLABELLED]
    misdrawn = [
        (answer.image_id, answer.other_box)
        for answer in wrong
        if answer.kind == Fault.BADLY_DRAWN and answer.other_box is not None
    ]
    excused = _predictions_of(unlabelled + misdrawn, truth[truth["role"] == Role.COUNTED.value], predictions)
    return truth, predictions.drop(excused), describe_reviewed(left, len(excused))


def _predictions_of(
    objects: Sequence[tuple[str, list[float]]], labels: pd.DataFrame, predictions: pd.DataFrame
) -> list[str]:
    """The most confident of each object, unless it fits a label: the user may have drawn one since."""
    labels_by_image = labels.groupby("sample_id").indices
    predictions_by_image = predictions.groupby("sample_id").indices
    label_boxes = labels[XYWH].to_numpy()
    boxes = predictions[XYWH].to_numpy()
    scores = predictions["confidence"].to_numpy()
    chosen = set()
    for sample_id, box in objects:
        rows = predictions_by_image.get(sample_id, np.empty(0, int))
        fits_object = overlaps(np.array([box]), boxes[rows])[0] >= SAME_OBJECT_IOU
        fits_label = closest(boxes[rows], label_boxes[labels_by_image.get(sample_id, slice(0))])[1] >= SAME_OBJECT_IOU
        if len(rows := rows[fits_object & ~fits_label]):
            chosen.add(rows[scores[rows].argmax()])
    return list(predictions.index[sorted(chosen)])


def _load_batches(dataset: fo.Dataset) -> list[list[dict]]:
    if (content := current_results(dataset, STEP, KEY)) is None:
        return []
    check_version(content["format_version"], FORMAT_VERSION, "The review of labels")
    return content["batches"]


def _save_batches(dataset: fo.Dataset, batches: list[list[dict]]) -> None:
    runs.save_run(dataset, KEY, STEP, [], {}, {"format_version": FORMAT_VERSION, "batches": batches})
