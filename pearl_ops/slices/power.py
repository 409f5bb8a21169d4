"""What a search could have found."""

import numpy as np
from scipy.special import betainc

from pearl_ops.slices.results import Findings
from pearl_ops.slices.statistics import log_binomial_tail

POWER = 0.8


def smallest_weakness(found: Findings, conditions: int, share: float, accuracy: float, min_size: int) -> float | None:
    """The least true miss rate at which such a slice is reported in 4 of 5 runs, or ``None`` if not even 100% is.

    Only accuracy ** conditions of a tagged slice truly belongs to it, and the rest is missed at the usual rate.
    """
    if share * found.size < min_size or conditions not in found.levels:
        return None
    size, usual = share * found.effective_size, found.miss_rate
    counts = np.linspace(usual * size, size, 2001)[1:]
    passing = counts[
        log_binomial_tail(counts, np.full(len(counts), size), np.array(usual)) <= np.log(found.levels[conditions])
    ]
    if not len(passing):
        return None
    rates = np.arange(np.ceil(usual * 100), 101) / 100
    seen = usual + (rates - usual) * accuracy**conditions
    needed = min(passing[0] + 0.5, size)  # counts are whole, so on average half a miss more is needed
    enough = rates[betainc(needed, size - needed + 1, seen) >= POWER]
    return float(enough[0]) if len(enough) else None
