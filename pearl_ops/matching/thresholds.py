"""Set a detector's threshold by how many false positives it may make."""

import math

import numpy as np

ROUNDING = 1e-6  # a probability that was worked out in float32 can pass 1 by this much


def are_probabilities(scores: np.ndarray) -> bool:
    return not ((scores < -ROUNDING) | (scores > 1 + ROUNDING)).any()


def lowest_threshold(scores: np.ndarray, is_false: np.ndarray, images: int, fppi: float) -> float:
    """The lowest score to keep, for at most ``fppi`` false positives an image. Equal scores stay or go together.

    Matching goes by score, so dropping the lower ones changes nothing for the rest, and one matching is enough.
    """
    allowed = math.floor(fppi * images + ROUNDING)
    false_scores = np.sort(scores[is_false])[::-1]
    if len(false_scores) <= allowed:
        return float(scores.min()) if len(scores) else 0.0
    too_low = float(false_scores[allowed])
    higher = scores[scores > too_low]
    return float(higher.min()) if len(higher) else math.nextafter(too_low, math.inf)
