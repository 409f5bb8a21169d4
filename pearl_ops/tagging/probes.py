"""Small classifiers that learn, on one dataset, to tell its labels from decoys."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

FOLDS = 5
LEAST_EXAMPLES = 30
"""Of labels and of decoys, in each fold's training."""


class Examples(NamedTuple):
    features: np.ndarray
    """A row of NaN stands for a box that could not be seen."""
    groups: np.ndarray
    """The number of each one's image or track."""

    def usable(self) -> np.ndarray:
        return np.isfinite(self.features).all(axis=1)


def of_embeddings() -> BaseEstimator:
    return LogisticRegression(C=30, class_weight="balanced", max_iter=500)


def of_outlines() -> BaseEstimator:
    return make_pipeline(StandardScaler(), SVC(class_weight="balanced"))


class Probe:
    """It scores a box by a classifier that never saw the box's group, so a wrong label cannot vouch for itself."""

    def __init__(self, make: Callable[[], BaseEstimator], labels: Examples, decoys: Examples) -> None:
        self._classifiers: dict[int, BaseEstimator] = {}
        for fold in range(FOLDS):
            classes = [own.features[own.usable() & (own.groups % FOLDS != fold)] for own in (labels, decoys)]
            counts = list(map(len, classes))
            if min(counts) >= LEAST_EXAMPLES:
                self._classifiers[fold] = make().fit(np.vstack(classes), np.repeat([False, True], counts))

    @property
    def is_complete(self) -> bool:
        return len(self._classifiers) == FOLDS

    def score(self, boxes: Examples) -> np.ndarray:
        """Positive for a box that looks like a decoy. NaN where there was too little to learn from."""
        scores = np.full(len(boxes.groups), np.nan)
        for fold, classifier in self._classifiers.items():
            if (rows := boxes.usable() & (boxes.groups % FOLDS == fold)).any():
                scores[rows] = classifier.decision_function(boxes.features[rows])
        return scores
