"""A detector and its baseline, on the images that both have seen."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.objects.clustering import cluster_images
from pearl_ops.objects.outcomes import Outcomes, find_outcomes
from pearl_ops.objects.question import Question
from pearl_ops.report.comparison import FalsePositives
from pearl_ops.slices.intervals import mean_interval
from pearl_ops.store.boxes import XYWH


@dataclass(frozen=True)
class Baseline:
    before: Outcomes
    after: Outcomes
    is_shared: np.ndarray
    """Which of ``after``'s people the baseline has seen too."""
    errors: np.ndarray
    """Which of ``after``'s people the baseline missed."""

    @classmethod
    def of(cls, question: Question, after: Outcomes) -> "Baseline":
        before = find_outcomes(after.objects.scope, question)
        people = after.objects.ids
        is_shared = people.isin(before.objects.ids)
        if not is_shared.any():
            raise PearlOpsError(
                f"No image has predictions in {question.pred_field!r} too; run both on the same images."
            )
        return cls(before, after, is_shared, people.isin(before.objects.ids[before.errors]))

    @property
    def images(self) -> pd.Index:
        return self.after.objects.images.index.intersection(self.before.objects.images.index, sort=False)

    def false_positives(self, images: pd.Index) -> FalsePositives:
        before = self.before.false_positives[images].to_numpy()
        after = self.after.false_positives[images].to_numpy()
        interval = mean_interval(after - before, cluster_images(self.after.objects, images), (-1, 1))
        return FalsePositives(len(images), int(before.sum()), int(after.sum()), interval)

    def keeps_every_box(self) -> bool:
        """Whether the detector made each of the baseline's boxes itself, to the last digit."""
        images = self.images
        return _boxes(self.before, images) <= _boxes(self.after, images)

    def adds_false_positives(self, images: pd.Index) -> bool:
        return bool((self.after.false_positives[images] > self.before.false_positives[images]).any())


def _boxes(outcomes: Outcomes, images: pd.Index) -> set[tuple]:
    assert outcomes.predictions is not None
    boxes = outcomes.predictions[["sample_id", *XYWH]]
    return set(boxes[boxes["sample_id"].isin(images)].itertuples(index=False, name=None))
