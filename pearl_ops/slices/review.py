"""Correct a slice's miss rate for tag errors, from a stratified sample that someone reviews."""

import math
from dataclasses import dataclass

import numpy as np

from pearl_ops.slices.statistics import cluster_weights, error_correlation

# Strata, as (hit, miss) for those whose tags fail two conditions or more, fail one, and fail none.
SHARES = np.array([2, 1, 4, 2, 2, 1])
IS_MISS = np.arange(len(SHARES)) % 2 == 1
PRIOR = 1 / 3
DRAWS = 4000
MAX_QUEUE = 3000


@dataclass(frozen=True)
class Plan:
    """The order of review. Any start of it is a stratified random sample, and says nothing of who was found."""

    rows: list[int]
    strata: list[int]
    expected: list[float]
    """Each queued row's rate by the covariates."""
    sizes: list[int]
    mean_expected: list[float]
    design_effect: float
    tagged_excess: float
    """The slice's miss rate as tagged, less its expected rate."""


@dataclass(frozen=True)
class ReviewResult:
    reviewed: int
    rate: float
    interval: tuple[float, float]
    expected_rate: float
    verdict: str
    """``confirmed``, ``refuted`` or ``undecided``."""
    more_needed: int
    """An estimate. Zero with an undecided verdict means that only more data can settle it."""


def plan_review(meets: np.ndarray, errors: np.ndarray, expected: np.ndarray, groups: np.ndarray, seed: int) -> Plan:
    """``meets`` has a row for each person, and a column for each condition that their tags meet or fail."""
    rng = np.random.default_rng(seed)
    strata = 2 * (2 - np.minimum((~meets).sum(axis=1), 2)) + errors
    sizes, turns = np.bincount(strata, minlength=len(SHARES)), np.empty(len(errors))
    for stratum, size in enumerate(sizes):
        turns[strata == stratum] = (rng.permutation(size) + rng.random(size)) / SHARES[stratum]
    rows, tagged = np.argsort(turns)[:MAX_QUEUE], meets.all(axis=1)
    inflation = 1 / cluster_weights(groups, error_correlation(errors, groups))
    return Plan(
        rows.tolist(),
        strata[rows].tolist(),
        expected[rows].tolist(),
        sizes.tolist(),
        (np.bincount(strata, expected, len(SHARES)) / sizes.clip(min=1)).tolist(),
        float(inflation.mean()),
        float((errors - expected)[tagged].mean()) if tagged.any() else 0.0,
    )


def estimate(plan: Plan, is_member: np.ndarray, budget: int) -> ReviewResult:
    """``is_member`` covers the start of the queue: 1 or 0 by review, or NaN where the reviewer could not tell.

    A verdict is given only at multiples of ``budget``: one after every page would confirm too much by chance.
    """
    done, everyone = len(is_member), len(plan.rows)
    judged = done if done == everyone else done // budget * budget
    rates, expected = _draw(plan, is_member[:judged])
    low, excess, high = np.quantile(rates - expected, [0.025, 0.5, 0.975])
    verdict, more = "undecided", budget - done % budget
    if judged and low > 0:
        verdict, more = "confirmed", 0
    elif judged and high < plan.tagged_excess:
        verdict, more = "refuted", 0
    elif judged:
        # The interval narrows with the root of the count, until one of its ends has passed its mark.
        ratios = [(excess - low) / max(excess, 1e-3), (high - excess) / max(plan.tagged_excess - excess, 1e-3)]
        more = max(math.ceil(judged * min(ratios) ** 2 / budget) * budget - done, more)
    if verdict == "undecided":
        rates, expected = _draw(plan, is_member)
    low, rate, high = np.quantile(rates, [0.025, 0.5, 0.975]).tolist()
    return ReviewResult(done, rate, (low, high), float(np.median(expected)), verdict, min(more, everyone - done))


def _draw(plan: Plan, is_member: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Draws of the true slice's miss rate and expected rate. A stratum has Gamma(its size) × Beta(…) members."""
    rng, count, shape = np.random.default_rng(0), len(SHARES), (DRAWS, len(SHARES))
    strata, expected = np.array(plan.strata[: len(is_member)], int), np.array(plan.expected[: len(is_member)])
    members, others = (np.bincount(strata[is_member == answer], minlength=count) for answer in (1, 0))
    sizes, inflation = np.array(plan.sizes), plan.design_effect
    shares = rng.beta(members + PRIOR, others + PRIOR, shape)
    # Those already reviewed are known. The Gamma adds how the slice itself would vary between datasets.
    believed = members + (sizes - members - others) * shares
    totals = rng.gamma((believed + PRIOR) / inflation) + 1e-300
    means = (np.bincount(strata, expected * (is_member == 1), count) + plan.mean_expected) / (members + 1)
    means = rng.normal(means, np.std(plan.expected) / np.sqrt(members + 1), shape)
    return totals @ IS_MISS / totals.sum(axis=1), (totals * means).sum(axis=1) / totals.sum(axis=1)
