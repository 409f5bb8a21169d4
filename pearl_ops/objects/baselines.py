"""A detector and its baseline, on the images that both have seen."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.objects.clustering import cluster_images
from pearl_ops.objects.outcomes import Outcomes
from pearl_ops.objects.pairs import Pairs
from pearl_ops.objects.question import Question
from pearl_ops.objects.thresholds import has_probabilities, on_images
from pearl_ops.report.comparison import FalsePositives
from pearl_ops.slices.intervals import mean_interval
from pearl_ops.store.boxes import XYWH
from pearl_ops.store.scope import Scope


@dataclass(frozen=True)
class Baseline:
    before: Outcomes
    after: Outcomes
    is_shared: np.ndarray
    """Which of ``after``'s people the baseline has seen too."""
    errors: np.ndarray
    """Which of ``after``'s people the baseline missed."""

    @classmethod
    def of(cls, before: Outcomes, after: Outcomes) -> "Baseline":
        people = after.objects.ids
        is_shared = people.isin(before.objects.ids)
        if not is_shared.any():
            raise _nothing_shared(before.asked)
        return cls(before, after, is_shared, people.isin(before.objects.ids[before.errors]))

    @property
    def images(self) -> pd.Index:
        return self.after.objects.images.index.intersection(self.before.objects.images.index, sort=False)

    @property
    def thresholds(self) -> str:
        sides = [f"{asked.pred_field} at {asked.threshold_words}" for asked in (self.before.asked, self.after.asked)]
        return f"That is {', and '.join(sides)}"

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


def ask_baseline(scope: Scope, pairs: Pairs, question: Question, field: str, confidence: float | None) -> Question:
    """Without its own ``confidence`` it is asked as the other is, unless that is no threshold for probabilities."""
    baseline = replace(question, pred_field=field)
    if confidence is not None:
        return replace(baseline, confidence=confidence, fppi=None)
    is_raw_score = question.confidence is not None and not 0 <= question.confidence <= 1
    if is_raw_score and field != question.pred_field and has_probabilities(scope, pairs, field):
        return replace(baseline, confidence=None)
    return baseline


def on_shared_images(before: Pairs, after: Pairs, baseline: Question) -> tuple[Pairs, Pairs]:
    images = after.images.index.intersection(before.images.index, sort=False)
    if images.empty:
        raise _nothing_shared(baseline)
    return on_images(before, images), on_images(after, images)


def _nothing_shared(baseline: Question) -> PearlOpsError:
    return PearlOpsError(f"No image has predictions in {baseline.pred_field!r} too; run both on the same images.")


def _boxes(outcomes: Outcomes, images: pd.Index) -> set[tuple]:
    assert outcomes.predictions is not None
    boxes = outcomes.predictions[["sample_id", *XYWH]]
    return set(boxes[boxes["sample_id"].isin(images)].itertuples(index=False, name=None))
