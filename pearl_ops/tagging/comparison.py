"""Compare scoring rules and models on labelled crops."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pearl_ops.core.defaults import SCORINGS
from pearl_ops.tagging.metrics import Labelled, encode, score_tags
from pearl_ops.tagging.tagger import Tagger, Vectors


def label_positions(values: Sequence[str], labels: Sequence[Any]) -> np.ndarray:
    """Each label's position among the values, or −1."""
    return encode(Labelled(values, labels, [values[0]] * len(labels)))[0]


def best_labelled_value(probabilities: pd.DataFrame, labels: np.ndarray) -> np.ndarray:
    """The most probable of the values that the labels use: a set with no "orange" calls those shirts something else."""
    used = np.unique(labels[labels >= 0])
    return used[probabilities.to_numpy()[:, used].argmax(axis=1)]


def balanced_accuracy(labels: np.ndarray, predicted: np.ndarray, min_class_size: int) -> float:
    counts = np.bincount(labels[labels >= 0])
    classes = np.flatnonzero(counts >= min(max(min_class_size, 1), counts.max()))
    return float(np.mean([(predicted[labels == at] == at).mean() for at in classes]))


def accuracies(
    probabilities: Mapping[str, pd.DataFrame], labels: Mapping[str, np.ndarray], min_class_size: int = 10
) -> pd.Series:
    """Each dimension's balanced accuracy, their mean, and mA. Every crop gets a guess, however small.

    A dimension without a label is NaN, and is not in the means.
    """
    scores = dict.fromkeys(labels, np.nan)
    labelled = {}
    for name, known in labels.items():
        if (known >= 0).any():
            values = list(probabilities[name])
            predicted = best_labelled_value(probabilities[name], known)
            scores[name] = balanced_accuracy(known, predicted, min_class_size)
            truth = [values[at] if at >= 0 else None for at in known]
            labelled[name] = Labelled(values, truth, [values[at] for at in predicted])
    overall = score_tags(labelled, [0] * len(known), min_class_size=min_class_size)
    mean = pd.Series(scores).mean()
    return pd.Series(scores | {"mean": mean, "mA": overall.mean_accuracy.value if overall else np.nan})


def compare_rules(
    tagger: Tagger, vectors: Vectors, labels: Mapping[str, np.ndarray], *, min_class_size: int = 10
) -> pd.DataFrame:
    """The ``accuracies`` of each rule."""
    columns = {}
    for rule in reversed(SCORINGS):
        variant = copy.copy(tagger)
        variant.scoring = rule
        columns[rule] = accuracies(variant.score(vectors), labels, min_class_size)
    return pd.DataFrame(columns)
