"""Correct a slice's miss rate for tag errors, from a stratified sample that someone reviews."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import ndtri

from pearl_ops.slices.leads import Lead
from pearl_ops.slices.statistics import Z_95

# Strata, as (hit, miss) for those whose tags fail two conditions or more, fail one, and fail none.
SHARES = np.array([2, 1, 4, 2, 2, 1])
IS_MISS = np.arange(len(SHARES)) % 2 == 1
PRIOR = 1 / 3
LIKENESS = 4
"""Those of whom the reviewer cannot tell are taken to be like the others, as surely as this many answers would show."""
DRAWS = 4000
MAX_QUEUE = 3000
ALPHA = 0.05


@dataclass(frozen=True)
class Plan:
    """The order of review. Any start of it is a stratified random sample, and says nothing of who was found."""

    rows: list[int]
    strata: list[int]
    expected: list[float]
    """Each queued row's rate by the covariates."""
    sizes: list[int]
    mean_expected: list[float]
    tagged_excess: float
    """The slice's miss rate as tagged, less its expected rate."""
    tracks: list[int] | None = None
    """Each queued row's track, where an answer holds for all of it."""
    is_asked_once: bool = False
    """Whether all the answers do, so that a track takes one review."""

    def starting_with(self, places: list[int]) -> "Plan":
        order = [*places, *sorted(set(range(len(self.rows))) - set(places))]
        return replace(
            self,
            rows=[self.rows[at] for at in order],
            strata=[self.strata[at] for at in order],
            expected=[self.expected[at] for at in order],
            tracks=self.tracks and [self.tracks[at] for at in order],
        )

    def reviews(self) -> np.ndarray:
        """How many reviews each start of the queue takes, from the empty one on."""
        is_new = np.ones(len(self.rows), bool)
        if self.is_asked_once:
            is_new = ~pd.Series(self.tracks).duplicated().to_numpy()
        return np.concatenate([[0], np.cumsum(is_new)])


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


def plan_review(meets: np.ndarray, errors: np.ndarray, expected: np.ndarray, seed: int) -> Plan:
    """``meets`` has a row for each person, and a column for each condition that their tags meet or fail."""
    rng = np.random.default_rng(seed)
    strata = 2 * (2 - np.minimum((~meets).sum(axis=1), 2)) + errors
    sizes = np.bincount(strata, minlength=len(SHARES))
    turns = np.empty(len(errors))
    for stratum, size in enumerate(sizes):
        turns[strata == stratum] = (rng.permutation(size) + rng.random(size)) / SHARES[stratum]
    rows = np.argsort(turns)[:MAX_QUEUE]
    tagged = meets.all(axis=1)
    return Plan(
        rows.tolist(),
        strata[rows].tolist(),
        expected[rows].tolist(),
        sizes.tolist(),
        (np.bincount(strata, expected, len(SHARES)) / sizes.clip(min=1)).tolist(),
        float((errors - expected)[tagged].mean()) if tagged.any() else 0.0,
    )


def sampling_weights(plan: Plan, answered: int) -> np.ndarray | None:
    """How many people each of the queue's first so many stands for. ``None`` until every stratum is among them."""
    strata = np.array(plan.strata[:answered], int)
    counts = np.bincount(strata, minlength=len(SHARES))
    if ((counts == 0) & (np.array(plan.sizes) > 0)).any():
        return None
    return np.array(plan.sizes)[strata] / counts[strata]


def estimate(plan: Plan, lead: Lead, is_member: np.ndarray, budget: int) -> ReviewResult:
    """``is_member`` covers the start of the queue: 1 or 0 by review, or NaN where the reviewer could not tell.

    A verdict is given only at multiples of ``budget``: one after every page would confirm too much by chance.
    """
    reviews = plan.reviews()
    done = int(reviews[len(is_member)])
    everyone = int(reviews[-1])
    counted = done if done == everyone else done // budget * budget
    judged = min(int(np.searchsorted(reviews, counted, side="right")) - 1, len(is_member))
    verdict, needed = _judge(plan, lead, is_member[:judged]) if judged else ("undecided", 0)
    more = 0
    if verdict == "undecided":
        judged = len(is_member)
        more = max(math.ceil(needed / budget) * budget - done, budget - done % budget)
    rates, expected = _draw(plan, is_member[:judged], lead.rate_inflation)
    low, rate, high = np.quantile(rates, [0.025, 0.5, 0.975]).tolist()
    return ReviewResult(done, rate, (low, high), float(np.median(expected)), verdict, min(more, everyone - done))


def _judge(plan: Plan, lead: Lead, is_member: np.ndarray) -> tuple[str, float]:
    """The verdict and, without one, about how many reviews it takes in all."""
    rates, expected = _draw(plan, is_member, lead.excess_inflation)
    low, excess, high = np.quantile(rates - expected, [0.025, 0.5, 0.975])
    # A review removes the tags' errors, but not the luck by which this slice was the worst of many. Unless it has
    # passed the search's correction as tagged, it must pass it now.
    margin = excess - low
    if lead.p_adjusted > ALPHA:
        margin *= max(-ndtri(ALPHA / lead.tests) / Z_95, 1)
    if excess > margin:
        return "confirmed", 0
    if low <= 0 and high < plan.tagged_excess:
        return "refuted", 0
    # The interval narrows with the root of the count, until one of its ends has passed its mark.
    ratios = [margin / max(excess, 1e-3), (high - excess) / max(plan.tagged_excess - excess, 1e-3)]
    return "undecided", plan.reviews()[len(is_member)] * min(ratios) ** 2


def _draw(plan: Plan, is_member: np.ndarray, inflation: float) -> tuple[np.ndarray, np.ndarray]:
    """Draws of the true slice's miss rate and expected rate. A stratum has Gamma(its size) × Beta(…) members."""
    rng = np.random.default_rng(0)
    count = len(SHARES)
    shape = DRAWS, count
    strata = np.array(plan.strata[: len(is_member)], int)
    answers = is_member == 1, is_member == 0, np.isnan(is_member)
    members, others, unsure = (np.bincount(strata[given], minlength=count) for given in answers)

    # Those already reviewed are known. Of the rest, a part could not be told either, and may differ from the others.
    worth = _worth(plan, strata)
    shares = rng.beta(worth * members + PRIOR, worth * others + PRIOR, shape)
    unsure_shares = rng.beta(LIKENESS * shares + 1e-9, LIKENESS * (1 - shares) + 1e-9)
    unsure_sizes = np.array(plan.sizes) * unsure / (members + others + unsure).clip(min=1)
    unasked = (np.array(plan.sizes) - unsure_sizes - members - others).clip(min=0)
    believed = members + unasked * shares + unsure_sizes * unsure_shares

    # The Gamma adds how the slice itself would vary between datasets.
    totals = rng.gamma((believed + PRIOR) / inflation) + 1e-300
    expected = np.array(plan.expected[: len(is_member)])
    means = (np.bincount(strata, expected * (is_member == 1), count) + plan.mean_expected) / (members + 1)
    means = rng.normal(means, np.std(plan.expected) / np.sqrt(worth * members + 1), shape)
    return totals @ IS_MISS / totals.sum(axis=1), (totals * means).sum(axis=1) / totals.sum(axis=1)


def _worth(plan: Plan, strata: np.ndarray) -> np.ndarray:
    """What an answered row of each stratum counts for. The rows of one track are together one answer."""
    if plan.tracks is None:
        return np.ones(len(SHARES))
    answers = pd.DataFrame({"stratum": strata, "track": plan.tracks[: len(strata)]}).drop_duplicates()
    rows = np.bincount(strata, minlength=len(SHARES))
    return np.bincount(answers["stratum"], minlength=len(SHARES)) / rows.clip(min=1)
