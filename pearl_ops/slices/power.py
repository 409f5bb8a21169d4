"""What a search could have found."""

import numpy as np
from scipy.special import betainc, ndtri

from pearl_ops.slices.paired import Changes
from pearl_ops.slices.results import Findings
from pearl_ops.slices.statistics import log_binomial_tail

POWER = 0.8


def smallest_weakness(found: Findings, conditions: int, share: float, accuracy: float, min_size: int) -> float | None:
    """The least true miss rate at which such a slice is reported in 4 of 5 runs, or ``None`` if not even 100% is.

    Only accuracy ** conditions of a tagged slice truly belongs to it, and the rest is missed at the usual rate.
    """
    if share * found.size < min_size or conditions not in found.levels:
        return None
    size = share * found.effective_size
    usual = found.miss_rate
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


def smallest_rise(found: Changes, conditions: int, share: float, accuracy: float, min_size: int) -> float | None:
    """As ``smallest_weakness``, for the rise in a slice's miss rate from one detector to another.

    The people whom the two detectors merely swap are the noise: a rise δ among n people, of whom a share d changes
    each way, gives z = δ √(n / (2d + δ)).
    """
    overall = found.overall
    if share * overall.size < min_size or conditions not in found.levels:
        return None
    swapped = min(overall.newly_missed, overall.newly_found) / overall.size
    rises = np.arange(1, int(100 * (1 - overall.rate_before)) + 1) / 100
    seen = rises * accuracy**conditions
    z = seen * np.sqrt(share * found.effective_size / (2 * swapped + seen))
    enough = rises[z >= ndtri(POWER) - ndtri(found.levels[conditions])]
    return float(enough[0]) if len(enough) else None
