"""Compare the scoring rules on labelled crops."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pearl_ops.defaults import SCORINGS
from pearl_ops.tagging.metrics import Labelled, encode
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


def compare_rules(
    tagger: Tagger, vectors: Vectors, labels: Mapping[str, np.ndarray], *, min_class_size: int = 10
) -> pd.DataFrame:
    """Balanced accuracy by dimension and rule, and the mean. Every crop gets a guess, however small."""
    columns = {}
    for rule in reversed(SCORINGS):
        variant = copy.copy(tagger)
        variant.scoring = rule
        probabilities = variant.score(vectors)
        columns[rule] = {
            name: balanced_accuracy(known, best_labelled_value(probabilities[name], known), min_class_size)
            for name, known in labels.items()
            if (known >= 0).any()
        }
    table = pd.DataFrame(columns)
    return pd.concat([table, table.mean().to_frame("mean").T])
