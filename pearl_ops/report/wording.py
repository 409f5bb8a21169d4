"""Slices in plain words."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from pearl_ops.slices.conditions import Condition

# What follows "people", below and from a threshold.
THRESHOLD_PHRASES = {
    "height": ("under {:g} px tall", "at least {:g} px tall"),
    "aspect_ratio": ("in boxes under {:g} times as wide as tall", "in boxes at least {:g} times as wide as tall"),
    "position_x": ("in the left {:.0%} of the frame", "right of {:.0%} of the frame's width"),
    "position_y": ("in the top {:.0%} of the frame", "below {:.0%} of the frame's height"),
    "light": ("in dim light (under {:g} around them)", "in bright light ({:g} or more around them)"),
    "brightness": ("in dark crops (brightness under {:g})", "in bright crops (brightness {:g} or more)"),
    "contrast": ("with low contrast (under {:g})", "with high contrast ({:g} or more)"),
    "blur": ("in sharp crops (blur under {:g})", "in blurred crops (blur {:g} or more)"),
    "crowding": ("under {:.0%} covered by other people", "at least {:.0%} covered by other people"),
    "visibility": ("under {:.0%} visible", "at least {:.0%} visible"),
}
SIDEWAYS = Condition("aspect_ratio", ">=", 1.0)


class Words(NamedTuple):
    """What a report counts, and its words for an error and for none."""

    noun: str = "people"
    bad: str = "missed"
    good: str = "found"


ERROR_WORDS = {
    "missed": Words(),
    "false_positive": Words("predictions", "false", "correct"),
    "localization": Words("people", "poorly located", "well located"),
}
PERSON = "person "
"""Where the rows are images, this starts a column that says whether anyone in the image has a tag."""


def describe(terms: Sequence[Condition], tagged: Collection[str] = (), noun: str = "people") -> str:
    """``tagged`` names the columns that a model predicted, which the words must not present as fact."""
    phrases = " and ".join(_phrase(term, term.column in tagged) for term in terms)
    return f"{noun} {phrases}" if terms else f"all {noun}"


def _phrase(term: Condition, is_tag: bool) -> str:
    name, is_below = term.column.replace("_", " "), term.operator == "<"
    if term == SIDEWAYS:
        return "in sideways boxes (at least as wide as tall)"
    if term.operator != "==":
        if term.column in THRESHOLD_PHRASES:
            return THRESHOLD_PHRASES[term.column][not is_below].format(term.value)
        return f"with {name} under {term.value:g}" if is_below else f"with {name} {term.value:g} or more"
    if term.value is True and is_tag and name.startswith(PERSON):
        return f"with a person tagged {name.removeprefix(PERSON)}"
    if isinstance(term.value, bool):
        return f"{'tagged' if is_tag else 'marked'} {name}" if term.value else f"not marked {name}"
    return f"tagged {name} “{term.value}”" if is_tag else f"with {name} “{term.value}”"


def describe_interval(interval: Sequence[float], digits: int = 0) -> str:
    """With decimals where whole percents would hide its width."""
    low, high = interval
    digits = 1 if high - low < 0.02 else digits
    return f"95% interval {low:.{digits}%}–{high:.{digits}%}"


def describe_points(interval: Sequence[float]) -> str:
    low, high = interval
    return f"95% interval of the change: {100 * low:+.1f} to {100 * high:+.1f} points"


def describe_false_positives(count: int, images: int) -> str:
    return f"{count:,} false positive{'' if count == 1 else 's'} ({count / images:.2f} an image)"
