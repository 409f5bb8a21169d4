"""Ground truth and predictions side by side, image by image."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pearl_ops.core.defaults import UNLABELLED_TAG
from pearl_ops.core.errors import PearlOpsError, some, warn
from pearl_ops.matching.roles import Kind, Role
from pearl_ops.objects.label_reviews import confirmed_errors, without_errors
from pearl_ops.objects.table import read_truth, with_roles
from pearl_ops.store import prediction_field
from pearl_ops.store.boxes import read_boxes
from pearl_ops.store.images import images_with, read_images
from pearl_ops.store.paths import full_path
from pearl_ops.store.prediction_sources import unmentioned_images
from pearl_ops.store.scope import Scope


@dataclass(frozen=True)
class Pairs:
    images: pd.DataFrame
    """Those that have labels and that the detector saw."""
    truth: pd.DataFrame
    predictions: pd.DataFrame
    """Only those of the objects that count."""
    other_predictions: pd.DataFrame
    notes: list[str]

    @classmethod
    def of(cls, scope: Scope, pred_field: str, gt_field: str, kind: Kind) -> "Pairs":
        """Without the label errors that a review has confirmed."""
        pairs = cls.as_labelled(scope, pred_field, gt_field, kind)
        if not (errors := confirmed_errors(scope.dataset, kind)):
            return pairs
        truth, predictions, note = without_errors(errors, pairs.truth, pairs.predictions)
        if not truth["is_chosen"].any():
            raise all_in_error(gt_field)
        return replace(pairs, truth=truth, predictions=predictions, notes=[*pairs.notes, *filter(None, [note])])

    @classmethod
    def as_labelled(cls, scope: Scope, pred_field: str, gt_field: str, kind: Kind) -> "Pairs":
        scope.require_boxes(pred_field)
        if pred_field == gt_field:
            raise PearlOpsError(f"{gt_field!r} cannot be both the predictions and the ground truth; choose two fields.")
        _check_classes_kept(scope, pred_field, kind)
        truth = read_truth(scope, gt_field, kind)
        images = read_images(scope.frames)
        notes = []

        is_unlabelled = np.array([UNLABELLED_TAG in (tags or []) for tags in images["tags"]])
        is_unlabelled &= ~images.index.isin(truth["sample_id"])  # someone has labelled it since
        if scope.is_video:  # which is often labelled only on every n-th frame
            is_unlabelled |= ~images.index.isin(images_with(scope.all_frames, gt_field))
        if is_unlabelled.any():
            notes.append(
                f"{is_unlabelled.sum():,} unlabelled {'frames' if scope.is_video else 'images'} were left out."
            )
        images = images[~is_unlabelled]
        images = images[~_is_unseen(scope, pred_field, images.index, notes)]

        if not scope.is_whole:
            truth = _with_hidden(truth, scope, gt_field, kind)
        truth = truth[truth["sample_id"].isin(images.index) & (truth["role"] != Role.OTHER.value)]
        if not truth["is_chosen"].any():
            raise PearlOpsError(
                f"No image with {kind.noun} has predictions in {pred_field!r}; run the detector on them."
            )
        return cls(images, truth, *_read_predictions(scope, pred_field, kind, images.index, notes), notes)

    def by_image(self) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For each image, the row positions of its objects, its ignore regions and its predictions."""
        truth = self.truth.groupby("sample_id").indices
        predictions = self.predictions.groupby("sample_id").indices
        is_counted = (self.truth["role"] == Role.COUNTED.value).to_numpy()
        none = np.empty(0, int)
        for sample_id in self.images.index:
            rows = truth.get(sample_id, none)
            yield rows[is_counted[rows]], rows[~is_counted[rows]], predictions.get(sample_id, none)


def all_in_error(field: str) -> PearlOpsError:
    return PearlOpsError(f"Every box of {field!r} in this view was reviewed as a label error; widen the view.")


def _with_hidden(truth: pd.DataFrame, scope: Scope, field: str, kind: Kind) -> pd.DataFrame:
    """Labels that a view hides are not counted, but are matched. Else their predictions would be false positives."""
    everything = with_roles(read_boxes(scope.all_frames, field), kind).assign(is_chosen=False)
    hidden = everything[~everything.index.isin(truth.index)]
    return pd.concat([truth, hidden]) if len(hidden) else truth


def _check_classes_kept(scope: Scope, field: str, kind: Kind) -> None:
    origins = prediction_field.origins_of(scope.dataset, field)
    if not kind.is_human and any("model" in item and "classes" not in item for item in origins):
        raise PearlOpsError(
            f"When {field!r} was made, only the detector's people were kept; to count {kind.noun}, "
            "run the detector again, into another field or in place of this one."
        )


def _is_unseen(scope: Scope, field: str, ids: pd.Index, notes: list[str]) -> np.ndarray:
    """Images that a detector was given and failed on count against it. Only those that it was never given do not."""
    has_none = ~ids.isin(images_with(scope.all_frames, field))
    # We store an empty list where a detector found nobody. Other programs store nothing there.
    if not prediction_field.is_ours(scope.dataset, field):
        if has_none.any():
            notes.append(f"{has_none.sum():,} images have no {field!r}, and count as having no detections.")
        return np.zeros(len(ids), bool)

    is_unseen = has_none & ~ids.isin(prediction_field.asked_of(scope.dataset, field))
    if unfinished := int((has_none & ~is_unseen).sum()):
        notes.append(
            f"The detector did not finish {unfinished:,} images, so everyone there counts as missed. "
            f"Run it again, or leave them out with the view dataset.exists({full_path(scope.dataset, field)!r})."
        )
        warn(notes[-1])
    if is_unseen.any():
        notes.append(f"{is_unseen.sum():,} images that the detector has not seen were left out.")
    if unmentioned := int(ids.isin(unmentioned_images(scope.all_frames, field)).sum()):
        notes.append(f"{unmentioned:,} images of videos or splits without results count as having no detections.")
    return is_unseen


def _read_predictions(
    scope: Scope, field: str, kind: Kind, image_ids: pd.Index, notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Those that count, and those of other classes.

    A detector need not use the labels that the user named for the ground truth, so the usual ones count too.
    """
    boxes = with_roles(read_boxes(scope.frames, field), kind)
    is_counted = boxes["role"] == Role.COUNTED.value
    if kind.labels is not None:
        is_counted |= with_roles(boxes, Kind(kind.name))["role"] == Role.COUNTED.value
    if len(boxes) and not is_counted.any():
        notes.append(
            f"No prediction in {field!r} is of {kind.noun}, so everyone counts as missed: its labels are "
            f"{some(boxes['label'].unique())}. If one of them means {kind.noun}, name it (person_labels=)."
        )
        warn(notes[-1])
    others = boxes[~is_counted]
    boxes = boxes[is_counted & boxes["sample_id"].isin(image_ids)]
    if unscored := int(boxes["confidence"].isna().sum()):
        notes.append(f"{unscored:,} predictions have no confidence, and count as certain.")
        warn(notes[-1])
    return boxes.fillna({"confidence": np.fmax(1.0, boxes["confidence"].max())}), others
