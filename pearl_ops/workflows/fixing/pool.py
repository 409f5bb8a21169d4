"""The images that may be picked from, and the boxes that they already have."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from fiftyone.core.collections import SampleCollection

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.progress import Progress
from pearl_ops.matching.roles import Kind, Role
from pearl_ops.matching.thresholds import are_probabilities
from pearl_ops.objects.field_choice import choose_field
from pearl_ops.objects.table import shows_nothing, with_roles
from pearl_ops.store import prediction_field
from pearl_ops.store.boxes import read_boxes
from pearl_ops.store.fields import own_fields
from pearl_ops.store.frames import Frames
from pearl_ops.store.images import every_frame, images_with, read_images
from pearl_ops.store.scope import Scope
from pearl_ops.vision.copies import outlines_of, thumbnails
from pearl_ops.workflows.fixing.leaks import find_leaks
from pearl_ops.workflows.fixing.target import Target

UNREADABLE = "it cannot be read"
NEAR_SECONDS = 0.5
NEAR_FRAMES = 5
SAME_SHOT = 0.8
"""The correlation of two frames' outlines, under which there was a cut between them."""


@dataclass(frozen=True)
class Pool:
    scope: Scope
    kind: Kind
    field: str | None
    """Of labelled boxes."""
    pred_field: str
    """It need not exist."""
    is_of_crops: bool
    """The user said that each image is one object."""
    images: pd.DataFrame
    """As ``read_images`` gives them, and whether each ``is_labelled``."""
    pixels: np.ndarray
    """Their thumbnails."""
    left_out: dict[str, str]
    """The reason, by image id."""
    all_paths: dict[str, str]
    """By id, also of those left out."""

    @classmethod
    def of(cls, samples: SampleCollection, field: str | None, target: Target, progress: Progress) -> "Pool":
        scope = Scope.of(samples)
        labels, predictions = _choose_fields(scope, field, target)
        if scope.is_video:
            every_frame(scope)
        images = read_images(scope.images)
        if images.empty:
            raise PearlOpsError(f"There are no images in this view of {scope.dataset.name!r}; widen it.")
        images = images.sort_values("time")

        pixels, failures = thumbnails(images["path"].tolist(), "Reading the pool", progress)
        if len(failures) == len(images):
            raise PearlOpsError(f"No image of {scope.dataset.name!r} can be read: {failures[0]}")
        reasons = find_leaks(images, pixels, target, progress)
        reasons.iloc[[row for row in failures if not reasons.iloc[row]]] = UNREADABLE

        images = images.assign(is_labelled=_are_labelled(scope, labels, target.kind, images))
        is_of_crops = labels is None and field == defaults.EACH_IMAGE
        left_out = reasons[reasons != ""].to_dict()
        paths = images["path"].to_dict()
        pool = cls(scope, target.kind, labels, predictions, is_of_crops, images, pixels, left_out, paths)
        return pool.subset((reasons == "").to_numpy())

    def subset(self, rows: np.ndarray) -> "Pool":
        """By a mask, or by positions."""
        return replace(self, images=self.images.iloc[rows], pixels=self.pixels[rows])

    def with_fresh_labels(self) -> "Pool":
        """Its images may have been labelled since."""
        is_labelled = _are_labelled(self.scope, self.field, self.kind, self.images)
        return replace(self, images=self.images.assign(is_labelled=is_labelled))

    @property
    def why_left_out(self) -> str:
        counts = Counter(self.left_out.values())
        return "; ".join(f"{count:,} where {reason}" for reason, count in counts.items())

    def thinned(self) -> "Pool":
        """Without the frames that follow a kept one within half a second. A labelled frame displaces any other."""
        keep = np.ones(len(self.images), bool)
        outlines = outlines_of(self.pixels)
        is_labelled = self.images["is_labelled"].to_numpy()
        moments = (self.images["seconds"] / NEAR_SECONDS).fillna(self.images["frame"] / NEAR_FRAMES).to_numpy()
        for rows in self.images.groupby("video").indices.values():
            last = rows[0]
            for row in rows[1:]:
                if moments[row] - moments[last] >= 1 - 1e-6 or outlines[row] @ outlines[last] < SAME_SHOT:
                    last = row
                elif is_labelled[row] and not is_labelled[last]:
                    keep[last] = False
                    last = row
                else:
                    keep[row] = False
        return self.subset(keep)

    def labelled_boxes(self) -> pd.DataFrame:
        """Of every class, with their ``role``, even those that the view hides."""
        return self._boxes(self.scope.all_frames, self.field)

    def shown_ids(self) -> pd.Index:
        """The labelled boxes that the view keeps."""
        shown = self._boxes(self.scope.frames, self.field).index
        patches = self.scope.patch_ids(self.field) if self.field else None
        return shown if patches is None else shown[shown.isin(patches)]

    def predicted_boxes(self) -> pd.DataFrame:
        """A detector's objects in the unlabelled images. Scores that are not probabilities become their ranks."""
        whole = Scope.whole(self.scope.dataset)
        boxes = self._boxes(whole.frames, self.pred_field if self.pred_field in whole.box_fields() else None)
        scores = boxes["confidence"].fillna(1)
        boxes = boxes.assign(confidence=scores if are_probabilities(scores.to_numpy()) else scores.rank(pct=True))
        is_unlabelled = boxes["sample_id"].isin(self.images.index[~self.images["is_labelled"]])
        return boxes[is_unlabelled & (boxes["role"] == Role.COUNTED.value)]

    def _boxes(self, frames: Frames, field: str | None) -> pd.DataFrame:
        if field is None:
            columns = {"sample_id": object, "label": object, "role": object}
            columns |= dict.fromkeys(["confidence", "x", "y", "w", "h"], float)
            return pd.DataFrame(columns=list(columns)).astype(columns)
        boxes = with_roles(read_boxes(frames, field), self.kind)
        return boxes[boxes["sample_id"].isin(self.images.index) & ~shows_nothing(boxes)]


def _choose_fields(scope: Scope, field: str | None, target: Target) -> tuple[str | None, str]:
    """That of the labels, and that of a detector's boxes. A field that a model filled is never taken for labels."""
    settings = target.report.settings
    fields = scope.box_fields()
    if field is None and not scope.patches_field and settings["gt_field"] in fields:
        field = settings["gt_field"]
    detected = [name for name in own_fields(scope.dataset, prediction_field.STEP) if name in fields]
    usual = [name for name in (settings["pred_field"], defaults.PRED_FIELD) if name in fields]
    predictions = [*usual, *detected, defaults.PRED_FIELD][0]

    if (chosen := choose_field(scope, field, target.kind)) is None:
        return None, predictions
    scope.require_boxes(chosen)
    scores = read_boxes(scope.frames, chosen)["confidence"]
    if chosen in (*usual, *detected) or (len(scores) and scores.notna().all() and not scores.isin([0, 1]).all()):
        return None, chosen
    return chosen, predictions


def _are_labelled(scope: Scope, field: str | None, kind: Kind, images: pd.DataFrame) -> np.ndarray:
    """An empty list of boxes says that nobody is there, but only in a field that holds such objects at all."""
    if field is None:
        return np.zeros(len(images), bool)
    boxes = with_roles(read_boxes(scope.all_frames, field), kind)
    if not (boxes["role"] == Role.COUNTED.value).any():
        return np.zeros(len(images), bool)
    is_marked = np.array([defaults.UNLABELLED_TAG in (tags or []) for tags in images["tags"]])
    has_list = images.index.isin(images_with(scope.all_frames, field))
    return images.index.isin(boxes["sample_id"]) | (has_list & ~is_marked)
