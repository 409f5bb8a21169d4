"""The cause of each miss, and what a lower threshold would gain and cost."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pearl_ops.matching.causes import Cause, Predicted, find_causes
from pearl_ops.objects.pairs import Pairs
from pearl_ops.report.causes import Recovery
from pearl_ops.store.boxes import XYWH

RECOVERED_SHARE = 2 / 3


@dataclass(frozen=True)
class Causes:
    table: pd.DataFrame
    """By box id: its ``cause``, and the ``score`` of the prediction that would find it."""
    faint_false_scores: np.ndarray
    """Of the false positives under the threshold."""
    images: int

    @classmethod
    def of(cls, pairs: Pairs, iou: float, confidence: float) -> "Causes":
        truth = pairs.truth[XYWH].to_numpy()
        boxes = pairs.predictions[XYWH].to_numpy()
        scores = pairs.predictions["confidence"].to_numpy()
        others = pairs.other_predictions[~(pairs.other_predictions["confidence"] < confidence)]
        other_boxes = others[XYWH].to_numpy()
        others_by_image = others.groupby("sample_id").indices

        causes = np.full(len(truth), None, object)
        found_at = np.full(len(truth), np.nan)
        is_false = np.zeros(len(boxes), bool)
        for image, (counted, ignored, rows) in zip(pairs.images.index, pairs.by_image(), strict=True):
            predicted = Predicted(boxes[rows], scores[rows], other_boxes[others_by_image.get(image, slice(0))])
            causes[counted], found_at[counted], is_false[rows] = find_causes(
                truth[counted], truth[ignored], predicted, iou, confidence
            )
        table = pd.DataFrame({"cause": pd.Series(causes, pairs.truth.index, object), "score": found_at})
        return cls(table, scores[is_false & (scores < confidence)], len(pairs.images))

    def count(self, ids: pd.Index) -> dict[str, int]:
        counts = self.table.loc[ids, "cause"].value_counts()
        return {str(cause): int(counts.get(cause, 0)) for cause in Cause}

    def recovery(self, ids: pd.Index) -> Recovery | None:
        """At the round threshold that finds most of those whose boxes were too faint."""
        own = self.table.loc[ids]
        scores = own.loc[own["cause"] == Cause.LOW_CONFIDENCE, "score"].to_numpy()
        if not len(scores):
            return None
        threshold = float(np.floor(100 * np.quantile(scores, 1 - RECOVERED_SHARE, method="lower") + 1e-9) / 100)
        false_positives = (self.faint_false_scores >= threshold).sum() / self.images
        return Recovery(threshold, int((scores >= threshold).sum()), float(false_positives))
