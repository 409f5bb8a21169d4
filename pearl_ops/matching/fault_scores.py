"""Weigh the clues to each label. Every score is a sum of log-odds, with weights chosen on the hazy training photos.

A clue that is absent, as a column or as NaN, adds nothing. Those of a label are:

- ``is_seen``, ``is_found``, ``support``, ``nearby_support``: what the detector made of it, and of its track.
- ``partner_*``: the prediction that is set against it. ``twin_*``: the label that it overlaps most.
- ``shape``: log(width / height). ``photo_*``: the shapes of everyone in its photo. ``visibility``: as labelled.
- ``outline_empty``, ``outline_misdrawn``, ``embedding_empty``: positive where it looks like such a decoy.
- ``prompts_empty``: the log-odds of background, by prompts alone.
"""

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from scipy.stats import median_abs_deviation

from pearl_ops.matching.faults import CLAIMED_IOU, SAME_OBJECT_IOU, Fault

LIKELY = 0.5
WELL_DRAWN_IOU = 0.6
TWIN_IOU = 0.6
COPY_IOU = 0.98
HIDDEN = 0.35
NO_SUPPORT = 0.02
LEAST_SHAPE_SPREAD = 0.2


def score_labels(labels: pd.DataFrame) -> pd.DataFrame:
    """The ``kind`` and the ``score`` of each: the first of these faults that is likely, or else the likeliest."""
    scores = pd.DataFrame(
        {
            Fault.EMPTY.value: _empty(labels),
            Fault.DUPLICATE.value: _duplicate(labels),
            Fault.SIDEWAYS.value: _sideways(labels),
            Fault.BADLY_DRAWN.value: _badly_drawn(labels),
        }
    )
    chosen = scores.to_numpy().clip(max=LIKELY).argmax(axis=1)
    return pd.DataFrame(
        {"kind": scores.columns[chosen], "score": scores.to_numpy()[np.arange(len(scores)), chosen]}, labels.index
    )


def score_strays(strays: pd.DataFrame) -> pd.Series:
    """That a prediction shows an unlabelled object. On the detector's word alone, that is never likely."""
    odds = -3.5 + 0.7 * _log_odds(strays["trust"], 6) - 2.5 * strays["covered"]
    odds -= 0.5 * _by_prompts(strays).fillna(0)  # only they know a dog or a sign from a person
    odds -= 0.5 * _looks_empty(strays).fillna(0) + 0.6 * _clue(strays, "outline_misdrawn").fillna(0)
    return expit(odds) * np.where(_looks_empty(strays).isna(), 0.9 * LIKELY, 1)


def _empty(labels: pd.DataFrame) -> pd.Series:
    """It takes a look at the picture: that the detector missed a box is no sign that the label is wrong."""
    support = np.maximum(labels["support"], labels["nearby_support"] / 2)
    support = np.fmax(support, labels["partner_trust"].where(labels["partner_iou"] >= CLAIMED_IOU))
    odds = -1.5 + _looks_empty(labels) - 0.7 * np.log1p(support / NO_SUPPORT)
    odds -= 2.0 * _clue(labels, "outline_empty").isna()  # prompts alone take many faint people for background
    odds -= 1.0 * ~labels["is_seen"] + 6.0 * (labels["visibility"] < HIDDEN)
    return expit(odds).where(~labels["is_found"]).fillna(0).mask(labels["is_outside"], 1.0)


def _looks_empty(boxes: pd.DataFrame) -> pd.Series:
    """Where a dataset is too small to learn from, the prompts decide alone."""
    by_prompts = _by_prompts(boxes)
    learned = 2.4 * _clue(boxes, "outline_empty") + 0.7 * _clue(boxes, "embedding_empty").fillna(0)
    return (learned + 0.25 * by_prompts).fillna(1.5 * by_prompts)


def _by_prompts(boxes: pd.DataFrame) -> pd.Series:
    return (_clue(boxes, "prompts_empty") + 1).clip(-6, 6)


def _duplicate(labels: pd.DataFrame) -> pd.Series:
    odds = 20 * (labels["twin_iou"] - 0.75) - 6 * (1 - labels["twin_share"])
    odds -= 2.0 * labels["is_found"]  # and so is its twin, by another prediction
    odds -= 3.0 * ((labels["visibility"] - labels["twin_visibility"]).abs() > 0.25)  # one stands behind the other
    odds = odds.mask(labels["twin_iou"] >= COPY_IOU, np.maximum(odds, 3))
    return expit(odds).where(labels["twin_iou"] >= TWIN_IOU, 0)


def _sideways(labels: pd.DataFrame) -> pd.Series:
    """Everyone in the photo is wider than tall. One such person alone may be lying down."""
    people = _clue(labels, "photo_people").clip(upper=3)
    odds = -1.5 + 3 * _clue(labels, "photo_shape").clip(upper=0.8) * np.sqrt(people)
    is_possible = (_clue(labels, "photo_upright") <= 0.1) & (_clue(labels, "photo_shape") > 0.1)
    return expit(odds).where(is_possible, 0)


def _badly_drawn(labels: pd.DataFrame) -> pd.Series:
    """Where a label and a prediction disagree, either may be wrong. Their shapes and outlines say which."""
    overlap = labels["partner_iou"]
    own_oddness = _oddness(labels["shape"], labels["shape"])
    is_larger = labels["w"] * labels["h"] > labels["partner_w"] * labels["partner_h"]
    odder = own_oddness * is_larger - _oddness(labels["partner_shape"], labels["shape"])
    looks_worse = _clue(labels, "outline_misdrawn") - _clue(labels, "partner_outline_misdrawn")
    disputed = -3.2 + 6 * (SAME_OBJECT_IOU - overlap).clip(upper=0.2) + 0.5 * _log_odds(labels["partner_trust"], 3)
    disputed += 0.5 * odder + 1.3 * looks_worse.fillna(0)

    alone = -5 + 1.8 * _clue(labels, "outline_misdrawn") + 0.3 * own_oddness
    return expit(disputed.where(overlap > 0, alone)).where(overlap < WELL_DRAWN_IOU).fillna(0)


def _oddness(shapes: pd.Series, usual: pd.Series) -> pd.Series:
    """Half the squared distance from the usual shape, in its standard deviations, and at most 6."""
    known = usual.dropna()
    if known.empty:
        return pd.Series(0.0, shapes.index)
    spread = max(median_abs_deviation(known, scale="normal"), LEAST_SHAPE_SPREAD)
    return (((shapes - known.median()) / spread) ** 2 / 2).clip(upper=6).fillna(0)


def _log_odds(probabilities: pd.Series, limit: float) -> pd.Series:
    return logit(probabilities).clip(-limit, limit)


def _clue(boxes: pd.DataFrame, name: str) -> pd.Series:
    return boxes[name] if name in boxes else pd.Series(np.nan, boxes.index)
