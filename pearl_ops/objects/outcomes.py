"""What counts as an error, and who has one."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from pearl_ops.core import defaults
from pearl_ops.core.arguments import check_fraction
from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.matching.boxes import match
from pearl_ops.objects.pairs import Pairs
from pearl_ops.objects.table import Subjects
from pearl_ops.report.wording import ERROR_WORDS, Words
from pearl_ops.store.boxes import XYWH
from pearl_ops.store.scope import Scope

WELL_LOCATED_IOU = 0.75


@dataclass(frozen=True)
class Question:
    pred_field: str = defaults.PRED_FIELD
    gt_field: str = defaults.GT_FIELD
    iou: float = defaults.IOU
    confidence: float = defaults.CONFIDENCE
    person_labels: list[str] | None = None
    error: str = "missed"
    error_below: float | None = None
    error_above: float | None = None

    def __post_init__(self) -> None:
        check_fraction("iou", self.iou)
        check_fraction("confidence", self.confidence)
        below = self.error_below is not None
        above = self.error_above is not None
        if (self.error in ERROR_WORDS and above) or (self.error in ("missed", "false_positive") and below):
            raise PearlOpsError(f"The error {self.error!r} takes no such threshold; leave it out, or name a column.")

    @property
    def least_overlap(self) -> float:
        return WELL_LOCATED_IOU if self.error_below is None else self.error_below

    @property
    def criterion(self) -> str:
        if self.error in ERROR_WORDS:
            located = f"with an IoU under {self.least_overlap:g}, of those found " * (self.error == "localization")
            return f"{located}at IoU {self.iou:g} and confidence {self.confidence:g}"
        limits = {"under": self.error_below, "over": self.error_above}
        sides = [f"{word} {limit:g}" for word, limit in limits.items() if limit is not None]
        return f"where {self.error} is {' or '.join(sides) or 'true'}"


@dataclass
class Outcomes:
    subjects: Subjects
    errors: np.ndarray
    words: Words
    predictions: pd.DataFrame | None = None
    """Those that reach the confidence, each with whether it ``is_false``."""
    notes: list[str] = field(default_factory=list)

    @property
    def false_positives(self) -> pd.Series:
        """How many each image has, by its id."""
        images = self.subjects.frames.index
        if self.predictions is None:
            return pd.Series(0, images)
        return self.predictions.groupby("sample_id")["is_false"].sum().reindex(images, fill_value=0)


def find_outcomes(scope: Scope, question: Question) -> Outcomes:
    if question.error not in ERROR_WORDS:
        return _from_column(scope, question)
    pairs = Pairs.of(scope, question.pred_field, question.gt_field, question.person_labels)
    overlaps, is_hit, is_false = _match(pairs, question)
    if question.error == "false_positive":
        name = question.pred_field
        boxes = pairs.predictions
        counted = is_hit | is_false
        errors = is_false
    else:
        name = question.gt_field
        boxes = pairs.truth
        counted = pairs.truth["is_subject"].to_numpy()
        errors = np.isnan(overlaps)
        if question.error == "localization":
            counted = counted & ~errors
            errors = overlaps < question.least_overlap
    if not counted.any():
        raise PearlOpsError(f"No prediction in {question.pred_field!r} counts at these settings; lower the confidence.")
    notes = list(pairs.notes)
    if ignored := int((pairs.truth["role"] == "ignored").sum()):
        notes.append(f"{ignored:,} boxes of riders, crowds and ignore regions are neither hits nor misses.")
    corners = boxes[["x", "y"]].to_numpy()
    sizes = boxes[["w", "h"]].to_numpy()
    is_outside = counted & ~(np.minimum(corners + sizes, 1) > np.maximum(corners, 0)).all(axis=1)
    if is_outside.any():
        paths = some(pairs.frames.loc[boxes["sample_id"][is_outside].unique(), "path"])
        notes.append(f"Boxes that are empty or outside their image were left out: {is_outside.sum():,}, in {paths}.")
    if not (counted := counted & ~is_outside).any():
        raise PearlOpsError("Every person's box is empty or outside its image; give boxes as fractions of the image.")
    subjects = Subjects(scope, name, pairs.frames, boxes[counted])
    predictions = pairs.predictions.assign(is_false=is_false)[pairs.predictions["confidence"] >= question.confidence]
    return Outcomes(subjects, errors[counted], ERROR_WORDS[question.error], predictions, notes)


def _match(pairs: Pairs, question: Question) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each true box's IoU with its prediction, NaN if it has none, and which predictions are hits and which false."""
    truth, predictions = (table[XYWH].to_numpy() for table in (pairs.truth, pairs.predictions))
    scores = pairs.predictions["confidence"].to_numpy()
    overlaps = np.full(len(truth), np.nan)
    is_hit, is_false = np.zeros((2, len(predictions)), bool)
    for people, ignored, predicted in pairs.by_image():
        predicted = predicted[scores[predicted] >= question.confidence]
        matches = match(truth[people], truth[ignored], predictions[predicted], scores[predicted], question.iou)
        overlaps[people] = np.where(matches.person_found, matches.person_overlap, np.nan)
        is_hit[predicted] = matches.is_hit
        is_false[predicted] = matches.is_false_positive
    return overlaps, is_hit, is_false


def _from_column(scope: Scope, question: Question) -> Outcomes:
    name = question.error
    below = question.error_below
    above = question.error_above
    is_per_image = scope.frames.has_field(name) or not scope.box_fields()
    subjects = Subjects.of(scope, None if is_per_image else question.gt_field, question.person_labels)
    given = subjects.values(name)
    if not (known := given.notna().to_numpy()).any():
        raise PearlOpsError(f"No box or image has a value in {name!r}; name your column, or {some(ERROR_WORDS)}.")
    values = pd.to_numeric(given[known].map(lambda value: value if np.isscalar(value) else None), errors="coerce")
    if values.isna().any():
        raise PearlOpsError(f"{name!r} holds {given[known][values.isna()].iloc[0]!r}; give numbers, or true and false.")
    numbers = values.to_numpy(float)
    if below is None and above is None:
        if not np.isin(numbers, [0, 1]).all():
            raise PearlOpsError(f"{name!r} holds numbers; say which are errors (error_below=, error_above=).")
        above = 0
    errors = (numbers < (-np.inf if below is None else below)) | (numbers > (np.inf if above is None else above))
    words = Words("images" if is_per_image else "people", "in error", "correct")
    notes = [f"{(~known).sum():,} {words.noun} have no {name!r}, and were left out."] * (not known.all())
    return Outcomes(subjects.subset(known), errors, words, notes=notes)
