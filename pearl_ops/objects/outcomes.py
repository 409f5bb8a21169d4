"""The outcome of each object: whether it has the error that was asked about."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.matching.roles import Role
from pearl_ops.objects.causes import Causes
from pearl_ops.objects.label_reviews import confirmed_errors, wrong_labels
from pearl_ops.objects.pairs import Pairs, all_in_error
from pearl_ops.objects.question import Question
from pearl_ops.objects.table import Objects, shows_nothing
from pearl_ops.objects.thresholds import match_pairs, read_pairs, threshold_notes, with_threshold
from pearl_ops.report.faults import describe_reviewed
from pearl_ops.report.wording import ERROR_WORDS, TRACK_ERRORS, Words
from pearl_ops.store.scope import Scope


@dataclass(frozen=True)
class Outcomes:
    objects: Objects
    errors: np.ndarray
    words: Words
    predictions: pd.DataFrame | None = None
    """Those that reach the confidence, each with whether it ``is_false``."""
    notes: list[str] = field(default_factory=list)
    question: Question | None = None
    """With its threshold. ``None`` where the outcomes were read from a stored report."""
    causes: Causes | None = None

    @property
    def asked(self) -> Question:
        assert self.question is not None
        return self.question

    @property
    def false_positives(self) -> pd.Series:
        """How many each image has, by its id."""
        images = self.objects.images.index
        if self.predictions is None:
            return pd.Series(0, images)
        return self.predictions.groupby("sample_id")["is_false"].sum().reindex(images, fill_value=0)


def find_outcomes(scope: Scope, question: Question, pairs: Pairs | None = None) -> Outcomes:
    """For an error of tracks, these are the hits and misses of their boxes. ``pairs`` spares reading them again."""
    if question.error not in ERROR_WORDS:
        return _from_column(scope, question)
    pairs = pairs or read_pairs(scope, question)
    question = with_threshold(scope, pairs, question)
    truth, predictions = match_pairs(pairs, question.iou, question.threshold)

    box_field = question.gt_field
    boxes = truth[truth["is_chosen"]]
    if question.error in ("missed", *TRACK_ERRORS):
        errors = boxes["overlap"].isna()
    elif question.error == "localization":
        boxes = boxes.dropna(subset="overlap")
        errors = boxes["overlap"] < question.least_overlap
    else:
        box_field = question.pred_field
        boxes = predictions[predictions["is_hit"] | predictions["is_false"]]
        errors = boxes["is_false"]
    if boxes.empty:
        raise PearlOpsError(f"No prediction in {question.pred_field!r} counts at these settings; lower the confidence.")

    notes = [*pairs.notes, *threshold_notes(pairs, question)]
    if ignored := int((truth["role"] == Role.IGNORED.value).sum() - np.sum(truth.get("is_misdrawn", 0))):
        riders = "riders, " if question.kind.name == "person" else ""
        notes.append(f"{ignored:,} boxes of {riders}crowds and ignore regions are neither hits nor misses.")
    is_empty = shows_nothing(boxes)
    if is_empty.all():
        raise PearlOpsError("Every box is empty or outside its image; give boxes as fractions of the image.")
    if is_empty.any():
        paths = some(pairs.images.loc[boxes["sample_id"][is_empty].unique(), "path"])
        notes.append(f"Boxes that are empty or outside their image were left out: {is_empty.sum():,}, in {paths}.")

    objects = Objects.from_boxes(scope, box_field, question.kind, pairs.images, boxes[~is_empty])
    confident = predictions[predictions["confidence"] >= question.threshold]
    return Outcomes(objects, errors.to_numpy()[~is_empty], question.words, confident, notes, question)


def _from_column(scope: Scope, question: Question) -> Outcomes:
    name = question.error
    is_per_image = scope.frames.has_field(name) or not scope.box_fields()
    objects = Objects.of(scope, None if is_per_image else question.gt_field, question.kind)
    objects, notes = _without_label_errors(objects)
    given = objects.values(name)
    if not (known := given.notna().to_numpy()).any():
        raise PearlOpsError(f"No box or image has a value in {name!r}; name your column, or {some(ERROR_WORDS)}.")
    values = pd.to_numeric(given[known].map(lambda value: value if np.isscalar(value) else None), errors="coerce")
    if values.isna().any():
        raise PearlOpsError(f"{name!r} holds {given[known][values.isna()].iloc[0]!r}; give numbers, or true and false.")

    numbers = values.to_numpy(float)
    below = question.error_below
    above = question.error_above
    if below is None and above is None:
        if not np.isin(numbers, [0, 1]).all():
            raise PearlOpsError(f"{name!r} holds numbers; say which are errors (error_below=, error_above=).")
        above = 0
    errors = (numbers < (-np.inf if below is None else below)) | (numbers > (np.inf if above is None else above))

    words = Words("images" if is_per_image else question.kind.noun, "in error", "correct")
    if not known.all():
        notes.append(f"{(~known).sum():,} {words.noun} have no {name!r}, and were left out.")
    if question.confidence is None:
        question = replace(question, confidence=defaults.CONFIDENCE)  # unused, but a report's identity hashes it
    return Outcomes(objects.subset(known), errors, words, notes=notes, question=question)


def _without_label_errors(objects: Objects) -> tuple[Objects, list[str]]:
    errors = wrong_labels(confirmed_errors(objects.scope.dataset, objects.kind), objects.table)
    if not errors:
        return objects, []
    if len(errors) == len(objects):
        raise all_in_error(str(objects.box_field))
    kept = objects.subset(~objects.ids.isin([answer.label_id for answer in errors]))
    return kept, [describe_reviewed(Counter(answer.kind for answer in errors), 0)]
