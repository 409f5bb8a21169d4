"""How far the errors of a tag can hide a slice's miss rate."""

LEAST_PRECISION = 0.2


def doubt_of(share: float, accuracy: float, values: int) -> float:
    """The factor by which the true rate may exceed that of the ``share`` of people who were tagged with a value.

    The tag loses 1 − accuracy of those who have the value, and they may be the missed ones. It also takes in people
    with the other values, and they may all have been found. The rarer the tag, the more of it they can make up.

    Example: of two values at an accuracy of .75, a tag that half of the people have gives 1 / (.75 × .67) = 2.
    """
    strays = (1 - accuracy) / max(values - 1, 1)
    precision = (share - strays) / (share * (1 - strays)) if share > strays else 0.0
    return 1 / (max(accuracy, LEAST_PRECISION) * max(precision, LEAST_PRECISION))
