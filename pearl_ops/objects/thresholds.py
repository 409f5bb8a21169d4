"""Give a question its threshold, which for scores that are not probabilities cannot be .5."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pearl_ops.core import defaults
from pearl_ops.core.errors import some
from pearl_ops.matching.boxes import match
from pearl_ops.matching.thresholds import are_probabilities, lowest_threshold
from pearl_ops.objects.pairs import Pairs
from pearl_ops.objects.question import Question
from pearl_ops.store.boxes import XYWH, read_attributes
from pearl_ops.store.scope import Scope

DEFAULT_FPPI = 1.0


def read_pairs(scope: Scope, question: Question) -> Pairs:
    return Pairs.of(scope, question.pred_field, question.gt_field, question.kind)


def on_images(pairs: Pairs, images: pd.Index) -> Pairs:
    return replace(
        pairs,
        images=pairs.images[pairs.images.index.isin(images)],
        truth=pairs.truth[pairs.truth["sample_id"].isin(images)],
        predictions=pairs.predictions[pairs.predictions["sample_id"].isin(images)],
    )


def match_pairs(pairs: Pairs, iou: float, confidence: float) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The true boxes with their prediction's ``overlap`` and score (``found_at``), or NaN for both.

    And the predictions, with ``is_hit`` and ``is_false``.
    """
    truth = pairs.truth[XYWH].to_numpy()
    predictions = pairs.predictions[XYWH].to_numpy()
    scores = pairs.predictions["confidence"].to_numpy()
    overlaps = np.full(len(truth), np.nan)
    found_at = np.full(len(truth), np.nan)
    is_hit = np.zeros(len(predictions), bool)
    is_false = np.zeros(len(predictions), bool)
    for counted, ignored, predicted in pairs.by_image():
        predicted = predicted[scores[predicted] >= confidence]
        matches = match(truth[counted], truth[ignored], predictions[predicted], scores[predicted], iou)
        overlaps[counted] = np.where(matches.person_found, matches.person_overlap, np.nan)
        found_at[counted] = np.append(scores[predicted], np.nan)[matches.person_prediction]
        is_hit[predicted] = matches.is_hit
        is_false[predicted] = matches.is_false_positive
    matched = pairs.truth.assign(overlap=overlaps, found_at=found_at)
    return matched, pairs.predictions.assign(is_hit=is_hit, is_false=is_false)


def has_probabilities(scope: Scope, pairs: Pairs, pred_field: str) -> bool:
    """Judged on the whole dataset, since the few scores of a view may lie between 0 and 1 by chance."""
    if not are_probabilities(pairs.predictions["confidence"].to_numpy()):
        return False
    if scope.is_whole:
        return True
    scores = read_attributes(scope.all_frames, pred_field, ["confidence"])["confidence"]
    return are_probabilities(scores.astype(float).to_numpy())


def with_threshold(scope: Scope, pairs: Pairs, question: Question) -> Question:
    if question.confidence is not None:
        return question
    if question.fppi is not None:
        return fit_threshold(pairs, question, question.fppi)
    if has_probabilities(scope, pairs, question.pred_field):
        return replace(question, confidence=defaults.CONFIDENCE)

    scores = pairs.predictions["confidence"]
    if scores.nunique() == 1:
        fitted = replace(question, confidence=float(scores.iloc[0]), reason="which every box has")
    else:
        fitted = fit_threshold(pairs, question, DEFAULT_FPPI)
    return replace(fitted, reason=f"{fitted.reason}; the scores are not probabilities")


def fit_threshold(pairs: Pairs, question: Question, fppi: float) -> Question:
    _, predictions = match_pairs(pairs, question.iou, -np.inf)
    scores = predictions["confidence"].to_numpy()
    confidence = lowest_threshold(scores, predictions["is_false"].to_numpy(), len(pairs.images), fppi)
    rate = f"{fppi:.3g} false positive{'' if fppi == 1 else 's'} an image"
    if (scores >= confidence).all():
        reason = f"every box, as that makes at most {rate}"
    else:
        reason = f"the lowest that makes at most {rate}"
    videos = pairs.images.loc[predictions["sample_id"], "video"].to_numpy()
    highest = predictions["confidence"].groupby(videos).max()
    emptied = tuple(highest.index[highest < confidence])
    return replace(question, confidence=confidence, fppi=fppi, reason=reason, emptied=emptied)


def most_false_positives(pairs: Pairs, iou: float) -> float:
    """An image, with every box kept."""
    _, predictions = match_pairs(pairs, iou, -np.inf)
    return float(predictions["is_false"].sum()) / len(pairs.images)


def threshold_notes(pairs: Pairs, question: Question) -> list[str]:
    """Where a threshold is on another scale than the scores."""
    scores = pairs.predictions["confidence"]
    if scores.empty:
        return []
    if question.threshold > max(scores.max(), 1):
        return [f"No score in {question.pred_field!r} reaches {question.threshold:g}; the highest is {scores.max():g}."]
    if not question.emptied:
        return []
    return [
        f"The threshold leaves no box of {question.pred_field!r} in {some(question.emptied)}. "
        "If the scores there are another detector's, look at those videos apart, in a view."
    ]
