"""Why objects were missed, and what follows, in plain words."""

from collections.abc import Mapping
from typing import NamedTuple

from pearl_ops.matching.causes import Cause

WORDS: dict[str, str] = {
    Cause.LOW_CONFIDENCE: "found under the threshold",
    Cause.POORLY_PLACED: "poorly placed",
    Cause.MERGED: "merged with a neighbour",
    Cause.OTHER_CLASS: "given another class",
    Cause.UNSEEN: "unseen",
}
ADVICE: dict[str, str] = {
    Cause.POORLY_PLACED: "see whether their labels are drawn as the detector's training boxes were",
    Cause.MERGED: "try a looser non-maximum suppression, or train on crowds",
    Cause.OTHER_CLASS: "see which class they get, and train on examples of both",
    Cause.UNSEEN: "no threshold finds them, so train on more like them",
}


class Recovery(NamedTuple):
    threshold: float
    recovered: int
    false_positives: float
    """How many more it makes an image."""


def describe_causes(causes: Mapping[str, int]) -> str:
    ranked = sorted((item for item in causes.items() if item[1]), key=lambda item: -item[1])
    return f"Why: {', '.join(f'{count:,} {WORDS[cause]}' for cause, count in ranked)}." if ranked else ""


def telling_cause(own: Mapping[str, int], size: int, everyone: Mapping[str, int], total: int) -> str:
    """The cause that is commoner in a slice than outside it by the most."""
    rest = max(total - size, 1)
    return max(
        (cause for cause in own if own[cause]),
        key=lambda cause: own[cause] / size - (everyone[cause] - own[cause]) / rest,
    )


def describe_cause(cause: str, causes: Mapping[str, int], recovery: Recovery | None) -> str:
    misses = sum(causes.values())
    opening = f"What sets it apart: {causes[cause]:,} of its {misses:,} misses are {WORDS[cause]}"
    if cause != Cause.LOW_CONFIDENCE or recovery is None:
        return f"{opening}; {ADVICE[cause]}."
    return (
        f"{opening}. A threshold of {recovery.threshold:g} recovers {recovery.recovered:,} of them, "
        f"for {recovery.false_positives:.2f} more false positives an image."
    )
