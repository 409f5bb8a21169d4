"""Tail probabilities and the interval for independent rows."""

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


def log_poisson_tail(count: float, mean: float) -> float:
    """log P(X ≥ count) for X ~ Poisson(mean), as the limit of a binomial. The count may be fractional."""
    size = 1e4 * max(count, 1)
    return float(log_binomial_tail(np.array(count), np.array(size), np.array(mean / size)))


def wilson_interval(rate: float, size: float) -> tuple[float, float]:
    """The 95% score interval. ``size`` may be an effective, fractional one."""
    shrink = Z_95**2 / size
    half = Z_95 * np.sqrt(rate * (1 - rate) / size + shrink / (4 * size))
    low, high = ((rate + shrink / 2 + side * half) / (1 + shrink) for side in (-1, 1))
    return float(np.clip(low, 0, rate)), float(np.clip(high, rate, 1))
