"""A linear head on cached embeddings, which starts as the zero-shot classifier and is pulled back towards it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from pearl_ops.training.examples import loss_weights

COMPONENTS = 256
PULLS = (1.0, 0.3, 0.1, 0.03, 0.01, 0.003, 0.001)
"""Strengths of the pull, on the mean loss, with features whose total variance is 1."""
PRIOR_LABELS = 10
"""The temperature and the biases are held near zero-shot's as if by this many labels."""
TRUST = 0.75
"""The share of Δ and b that is kept. The rest gains nothing on held-out people, and loses on other cameras."""


class Basis(NamedTuple):
    """The features' main directions. The pull would keep the head out of the others anyway."""

    mean: np.ndarray
    directions: np.ndarray

    @classmethod
    def of(cls, features: np.ndarray) -> "Basis":
        mean = features.mean(axis=0)
        centred = features - mean
        if len(features) < features.shape[1] / 2:  # few crops, for which this is much faster
            directions = np.linalg.svd(centred, full_matrices=False).Vh[:COMPONENTS].T
        else:
            directions = np.linalg.eigh(centred.T @ centred).eigenvectors[:, -COMPONENTS:]
        return cls(mean, directions / np.sqrt(max(centred.var(axis=0).sum(), 1e-12)))


class Fit(NamedTuple):
    weights: np.ndarray
    bias: np.ndarray
    held_out_logits: np.ndarray
    """Of each crop, by a head that was fitted without its group."""


def fit_head(
    features: np.ndarray,
    basis: Basis,
    zero_shot: np.ndarray,
    labels: np.ndarray,
    folds: Sequence[tuple[np.ndarray, np.ndarray]],
    *,
    balance: bool,
) -> Fit:
    """logits = t · features @ zero_shot + features @ Δ + b, with the pull on Δ that does best on held-out groups."""
    prior = (features @ zero_shot).astype(float)
    reduced = ((features - basis.mean) @ basis.directions).astype(float)
    classes = zero_shot.shape[1]
    known = labels >= 0
    design = np.column_stack([reduced, np.ones(len(labels))])
    prior -= prior.mean(axis=1, keepdims=True)
    weights = loss_weights(np.bincount(labels[known], minlength=classes), balance)[labels] * known

    def fit(rows: np.ndarray, pull: float, start: np.ndarray | None) -> np.ndarray:
        rows = rows[known[rows]]
        return _minimise(design[rows], prior[rows], labels[rows], weights[rows], pull, start)

    def trusted(solution: np.ndarray) -> np.ndarray:
        # Without balancing, b holds how common each value is, which must stay whole.
        return np.r_[solution[0], TRUST * solution[1:]] if balance else solution

    best_loss = np.inf
    best_pull = PULLS[0]
    best_logits = prior
    solutions: dict[int, np.ndarray] = {}
    for pull in PULLS:
        held_out = prior.copy()
        for number, (training, validation) in enumerate(folds):
            solutions[number] = solution = fit(training, pull, solutions.get(number))
            held_out[validation] = _logits(trusted(solution), design[validation], prior[validation])
        loss = -weights @ log_softmax(held_out, axis=1)[np.arange(len(labels)), labels]
        if loss > best_loss:
            break
        best_loss = loss
        best_pull = pull
        best_logits = held_out
    solution = trusted(fit(np.arange(len(labels)), best_pull, None))
    change = solution[1:].reshape(-1, classes)
    delta = basis.directions @ change[:-1]
    return Fit(np.exp(solution[0]) * zero_shot + delta, change[-1] - basis.mean @ delta, best_logits)


def _logits(solution: np.ndarray, design: np.ndarray, prior: np.ndarray) -> np.ndarray:
    return np.exp(solution[0]) * prior + design @ solution[1:].reshape(-1, prior.shape[1])


def _minimise(
    design: np.ndarray,
    prior: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    pull: float,
    start: np.ndarray | None,
) -> np.ndarray:
    """log t, then Δ and b. scikit-learn's logistic regression takes no starting classifier to pull towards."""
    count = max(len(labels), 1)
    classes = prior.shape[1]
    weak = PRIOR_LABELS / count / 4
    penalties = np.r_[weak, np.repeat([*[pull] * (design.shape[1] - 1), weak], classes)]
    # In units of each parameter's curvature, L-BFGS needs a fraction of the steps.
    steps = 1 / np.sqrt(np.r_[0.3, np.repeat((design**2).sum(axis=0) / count, classes) / 10] + penalties)
    targets = np.eye(classes)[labels]

    def objective(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        solution = scaled * steps
        log_probabilities = log_softmax(_logits(solution, design, prior), axis=1)
        residuals = (np.exp(log_probabilities) - targets) * weights[:, None] / count
        loss = -weights @ (log_probabilities * targets).sum(axis=1) / count + penalties @ solution**2 / 2
        gradient = np.r_[np.exp(solution[0]) * (residuals * prior).sum(), (design.T @ residuals).ravel()]
        return loss, (gradient + penalties * solution) * steps

    first = np.zeros(len(steps)) if start is None else start / steps
    return minimize(objective, first, jac=True, method="L-BFGS-B", options={"ftol": 1e-6, "maxiter": 200}).x * steps
