"""Tail probabilities, intervals and the weight of rows that come in clusters."""

import numpy as np
from scipy.special import betainc, rel_entr

Z_95 = 1.959964


def log_binomial_tail(errors: np.ndarray, size: np.ndarray, rate: np.ndarray) -> np.ndarray:
    """log P(X ≥ errors) for X ~ Binomial(size, rate). The counts may be fractional."""
    rate = np.clip(rate, 1e-12, 1 - 1e-12)
    errors = np.clip(errors, 1e-12, size)
    tail = betainc(errors, size - errors + 1, rate)
    # Far beyond the smallest float, the large-deviation form still puts slices in order.
    deviance = np.maximum(rel_entr(errors, size * rate) + rel_entr(size - errors, size * (1 - rate)), 1)
    return np.where(tail > 1e-300, np.log(np.maximum(tail, 1e-300)), -deviance - 0.5 * np.log(4 * np.pi * deviance))


def wilson_interval(rate: float, size: float) -> tuple[float, float]:
    """The 95% score interval. ``size`` may be an effective, fractional one."""
    shrink = Z_95**2 / size
    half = Z_95 * np.sqrt(rate * (1 - rate) / size + shrink / (4 * size))
    low, high = ((rate + shrink / 2 + side * half) / (1 + shrink) for side in (-1, 1))
    return float(np.clip(low, 0, rate)), float(np.clip(high, rate, 1))


def cluster_correlation(residuals: np.ndarray, groups: np.ndarray) -> float:
    """ρ = Σ((S² − Q) / (m − 1)) / ΣQ over clusters of size m > 1, where S = Σr and Q = Σr²."""
    sizes, sums, squares = (np.bincount(groups, weights) for weights in (None, residuals, residuals**2))
    many = sizes > 1
    if not squares[many].sum():
        return 0.0
    return float(np.clip(((sums**2 - squares)[many] / (sizes[many] - 1)).sum() / squares[many].sum(), 0, 1))


def error_correlation(errors: np.ndarray, groups: np.ndarray) -> float:
    """ρ of the errors themselves, with no covariates taken out."""
    return cluster_correlation(errors - errors.mean(), groups)


def cluster_weights(groups: np.ndarray, correlation: float) -> np.ndarray:
    """1 / (1 + ρ(m − 1)): a person seen in 300 like frames counts about once."""
    return 1 / (1 + correlation * (np.bincount(groups)[groups] - 1))


def rate_interval(errors: np.ndarray, groups: np.ndarray, correlation: float) -> tuple[float, float]:
    """A 95% interval for the plain mean of ``errors``, as wide as their clusters require."""
    effective_size = len(errors) ** 2 / (1 / cluster_weights(groups, correlation)).sum()
    return wilson_interval(float(errors.mean()), effective_size)
