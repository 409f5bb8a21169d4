"""Whether a second detector mends the slices in which the first was found weak."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from pearl_ops.slices.changes import ChangeRound, fit_changes
from pearl_ops.slices.clusters import Clusters
from pearl_ops.slices.conditions import Column, rows_meeting
from pearl_ops.slices.discovery import SHARES
from pearl_ops.slices.leads import count_rivals
from pearl_ops.slices.paired import Change, measure_change
from pearl_ops.slices.results import Slice

LEFT_WHEN_FIXED = 0.25
"""The share of a slice's extra misses that may remain."""
NEGLIGIBLE = 0.5
"""The share of its extra misses that a change must surely stay under, to be none."""


class Verdict(StrEnum):
    FIXED = "fixed"
    BETTER = "better"
    UNCHANGED = "unchanged"
    WORSE = "worse"
    TOO_LITTLE_DATA = "too little data"


@dataclass(frozen=True)
class Fix(Change):
    verdict: Verdict


def judge_fixes(
    table: pd.DataFrame,
    columns: list[Column],
    before: np.ndarray,
    after: np.ndarray,
    clusters: Clusters,
    weak: Sequence[Slice],
    alpha: float = 0.05,
    phrases: int = 0,
) -> list[Fix]:
    """``columns`` are those that the search for the ``weak`` slices had, and ``phrases`` how many discovery tried."""
    signs = after.astype(int) - before
    rises = ChangeRound(columns, fit_changes(signs, clusters), signs)
    falls = ChangeRound(columns, fit_changes(-signs, clusters), -signs)
    fixes = []
    for item in weak:
        rows = rows_meeting(table, item.terms)
        # A slice was chosen for the first detector's bad luck too, so a fall must pay for that whole search.
        rivals = count_rivals(columns, len(item.terms)) + phrases * len(SHARES)
        p_of_fall = np.exp(falls.log_p_of_any_change(rows)) * rivals
        p_of_rise = np.exp(rises.log_p_of_any_change(rows)) * len(weak)
        change = measure_change(before, after, clusters, rows, item.terms, float(min(p_of_fall, p_of_rise, 1)))
        # A detector that is better everywhere leaves a slice as weak as it was.
        progress = after[~rows].mean() / before[~rows].mean() if before[~rows].any() else 1.0
        verdict = _verdict(change, item.expected_rate, item.expected_rate * min(progress, 1), alpha)
        fixes.append(Fix(**vars(change), verdict=verdict))
    return fixes


def _verdict(change: Change, expected_before: float, expected_after: float, alpha: float) -> Verdict:
    low, high = change.interval
    extra = change.rate_before - expected_before
    if change.p_adjusted <= alpha and high < 0:
        is_mended = change.rate_after - expected_after <= LEFT_WHEN_FIXED * extra
        return Verdict.FIXED if is_mended else Verdict.BETTER
    if change.p_adjusted <= alpha and low > 0:
        return Verdict.WORSE
    return Verdict.UNCHANGED if max(-low, high) < NEGLIGIBLE * extra else Verdict.TOO_LITTLE_DATA
