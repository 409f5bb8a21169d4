"""Which unlabelled crops would teach a head most, and how to undo the lean that such picks give it."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.model_selection import GroupKFold
from sklearn.utils.extmath import randomized_svd

from pearl_ops.ontology.model import Dimension
from pearl_ops.tagging.checkpoint import Head
from pearl_ops.tagging.scores import class_means
from pearl_ops.tagging.tagger import Tagger, Vectors
from pearl_ops.training.examples import MIN_GROUPS
from pearl_ops.training.head import Basis, fit_head

DIRECTIONS = 64
"""A few hundred labels can settle no more of the embedding's main directions."""


def pick_to_label(
    tagger: Tagger,
    dimension: Dimension,
    vectors: Vectors,
    labels: np.ndarray,
    groups: np.ndarray,
    can_ask: np.ndarray,
    count: int,
) -> np.ndarray:
    """The rows of up to ``count`` crops among ``can_ask``, the most useful first. ``labels`` has −1 for none."""
    features = np.hstack([vectors[tagger.region_of(dimension)], vectors["whole"]])
    basis = _main_directions(features)
    probabilities = tagger.score(vectors)[dimension.name]
    if (head := _head_so_far(tagger, dimension, features, basis, labels, groups)) is not None:
        probabilities = head.revise(probabilities, features)
    design = np.column_stack([(features - basis.mean) @ basis.directions, np.ones(len(features))])
    return most_informative(design, probabilities.to_numpy(), labels >= 0, can_ask, count)


def most_informative(
    design: np.ndarray, probabilities: np.ndarray, is_labelled: np.ndarray, can_ask: np.ndarray, count: int
) -> np.ndarray:
    """One by one, the crop whose label would most shrink the variance of a logistic head's scores over all crops.

    For each value, a crop x weighs h = p (1 − p). With the head's covariance C = (I + Σ_labelled h x xᵀ)⁻¹ and
    F = Σ_all h x xᵀ, its label gains h xᵀ C F C x / (1 + h xᵀ C x). That favours crops which are doubtful, typical of
    other doubtful ones, and unlike those already picked. No answer is needed to update C, so a batch stays varied.
    """
    doubts = (probabilities * (1 - probabilities)).T
    spreads = np.stack([(design.T * doubt) @ design for doubt in doubts])
    known = np.stack([np.eye(design.shape[1]) + (design.T * doubt * is_labelled) @ design for doubt in doubts])
    rows = np.flatnonzero(can_ask)
    picked = []
    for _ in range(min(count, len(rows))):
        moves = design[rows] @ np.linalg.inv(known)  # (values, crops, directions)
        variances = (moves * design[rows]).sum(axis=2)
        gains = doubts[:, rows] * ((moves @ spreads) * moves).sum(axis=2) / (1 + doubts[:, rows] * variances)
        best = rows[gains.sum(axis=0).argmax()]
        known += doubts[:, best, None, None] * np.outer(design[best], design[best])
        picked.append(best)
        rows = rows[rows != best]
    return np.array(picked, int)


def can_be_judged(
    tagger: Tagger, dimension: Dimension, vectors: Vectors, visibility: np.ndarray | None = None
) -> np.ndarray:
    """Those who would get one of the dimension's values. A head never decides for the others."""
    return pd.Series(tagger.decide(vectors, visibility)[dimension.name].values).isin(dimension.values).to_numpy()


def rebalanced(head: Head, label_counts: np.ndarray, in_population: np.ndarray) -> Head:
    """Class weights balance a head for its labels' shares. This balances it for the shares in the population.

    Picked crops are the borderline ones, and hold more of a rare value than the population does. Times the labels'
    shares, the head's probabilities ``in_population`` (crops, values) are true ones, whose mean estimates its shares.
    """
    among_labels = np.log(label_counts + 1) - np.log((label_counts + 1).sum())
    shares = softmax(np.log(in_population.clip(min=1e-300)) + among_labels, axis=1).mean(axis=0)
    # As if the population held one more crop of each value, so that none that it lacks becomes a sure guess.
    shares = (shares * len(in_population) + 1) / (len(in_population) + len(shares))
    return replace(head, bias=head.bias + among_labels - np.log(shares))


def _main_directions(features: np.ndarray) -> Basis:
    """Scaled as a head's are, but of unlabelled crops too."""
    mean = features.mean(axis=0)
    _, _, directions = randomized_svd(features - mean, min(DIRECTIONS, *features.shape), random_state=0)
    return Basis(mean, directions.T / np.sqrt(max(features.var(axis=0).sum(), 1e-12)))


def _head_so_far(
    tagger: Tagger, dimension: Dimension, features: np.ndarray, basis: Basis, labels: np.ndarray, groups: np.ndarray
) -> Head | None:
    """Of the values that have a label. Until there are two such, the prompts alone say what is doubtful."""
    rows = np.flatnonzero(labels >= 0)
    seen, positions = np.unique(labels[rows], return_inverse=True)
    people = pd.factorize(groups[rows])[0]
    if len(seen) < 2 or people.max() + 1 < MIN_GROUPS:
        return None
    folds = list(GroupKFold(MIN_GROUPS).split(rows, groups=people))
    start = tagger.backbone.logit_scale * class_means(tagger.prompt_embeddings(dimension))[seen].T
    fit = fit_head(features[rows], basis, np.vstack([start, 0 * start]), positions, folds, balance=True)
    return Head([dimension.values[at] for at in seen], tagger.region_of(dimension), fit.weights, fit.bias)
