"""Ground truth and predictions side by side, image by image."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pearl_ops.core.defaults import UNLABELLED_TAG
from pearl_ops.core.errors import PearlOpsError, some, warn
from pearl_ops.matching.roles import Role
from pearl_ops.store import prediction_field
from pearl_ops.store.boxes import read_boxes, read_frames, read_truth
from pearl_ops.store.fields import own_fields
from pearl_ops.store.prediction_sources import UNMENTIONED
from pearl_ops.store.scope import Scope


@dataclass(frozen=True)
class Pairs:
    frames: pd.DataFrame
    """The images that have labels and that the detector saw."""
    truth: pd.DataFrame
    predictions: pd.DataFrame
    """Only those of people."""
    notes: list[str]

    @classmethod
    def of(cls, scope: Scope, pred_field: str, gt_field: str, person_labels: Collection[str] | None) -> "Pairs":
        scope.require_boxes(pred_field)
        if pred_field == gt_field:
            raise PearlOpsError(f"{gt_field!r} cannot be both the predictions and the ground truth; choose two fields.")
        truth = read_truth(scope, gt_field, person_labels)
        frames = read_frames(scope.frames)
        notes = []
        is_unlabelled = np.array([UNLABELLED_TAG in (tags or []) for tags in frames["tags"]])
        is_unlabelled &= ~frames.index.isin(truth["sample_id"])  # someone has labelled it since
        is_unseen = ~is_unlabelled & ~frames.index.isin(scope.all_frames.exists(pred_field).values("id"))
        if is_unlabelled.any():
            notes.append(f"{is_unlabelled.sum():,} unlabelled images were left out.")
        # We store an empty list where a detector found nobody. Other programs store nothing there.
        if pred_field not in own_fields(scope.dataset, prediction_field.STEP):
            if is_unseen.any():
                notes.append(f"{is_unseen.sum():,} images have no {pred_field!r}, and count as having no detections.")
            is_unseen[:] = False
        elif is_unseen.any():
            is_unseen &= ~_is_unfinished(scope, pred_field, frames, is_unseen, notes)
        if is_unseen.any():
            notes.append(f"{is_unseen.sum():,} images that the detector has not seen were left out.")
        unmentioned = scope.all_frames.exists(f"{pred_field}.{UNMENTIONED}").values("id")
        if count := int((frames.index.isin(unmentioned) & ~is_unlabelled).sum()):
            notes.append(f"{count:,} images of videos or splits without results count as having no detections.")
        frames = frames[~is_unlabelled & ~is_unseen]
        truth = truth[truth["sample_id"].isin(frames.index) & (truth["role"] != Role.OTHER.value)]
        if not truth["is_subject"].any():
            raise PearlOpsError(f"No image with people has predictions in {pred_field!r}; run the detector on them.")
        return cls(frames, truth, _read_predictions(scope, pred_field, person_labels, frames, notes), notes)

    def by_image(self) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For each image, the row positions of its people, its ignore regions and its predictions."""
        truth, predictions = (table.groupby("sample_id").indices for table in (self.truth, self.predictions))
        is_person = (self.truth["role"] == Role.PERSON.value).to_numpy()
        none = np.empty(0, int)
        for sample_id in self.frames.index:
            rows = truth.get(sample_id, none)
            yield rows[is_person[rows]], rows[~is_person[rows]], predictions.get(sample_id, none)


def _is_unfinished(
    scope: Scope, field: str, frames: pd.DataFrame, has_no_predictions: np.ndarray, notes: list[str]
) -> np.ndarray:
    """Images that a detector was given and failed on count against it. Only those that it was never given do not."""
    is_unfinished = has_no_predictions & frames.index.isin(prediction_field.asked_of(scope.dataset, field))
    if is_unfinished.any():
        notes.append(
            f"The detector did not finish {is_unfinished.sum():,} images, so everyone there counts as missed. "
            f"Run it again, or leave them out with the view dataset.exists({field!r})."
        )
        warn(notes[-1])
    return is_unfinished


def _read_predictions(
    scope: Scope, field: str, person_labels: Collection[str] | None, frames: pd.DataFrame, notes: list[str]
) -> pd.DataFrame:
    boxes = read_boxes(scope.frames, field)
    is_person = boxes["role"] == Role.PERSON.value
    if person_labels is not None:
        is_person |= read_boxes(scope.frames, field, person_labels)["role"] == Role.PERSON.value
    if len(boxes) and not is_person.any():
        notes.append(
            f"No prediction in {field!r} is a person, so everyone counts as missed: its labels are "
            f"{some(boxes['label'].unique())}. If one of them means a person, name it (person_labels=, --person-label)."
        )
        warn(notes[-1])
    boxes = boxes[is_person & boxes["sample_id"].isin(frames.index)]
    if unscored := int(boxes["confidence"].isna().sum()):
        notes.append(f"{unscored:,} predictions have no confidence, and count as certain.")
        warn(notes[-1])
    return boxes.fillna({"confidence": 1.0})
