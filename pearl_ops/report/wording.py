"""Slices in plain words."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from pearl_ops.slices.conditions import Condition

# A number under each operator, before its noun and standing alone.
BEFORE_NOUN = {"<": "under {}", "<=": "at most {}", ">": "over {}", ">=": "at least {}"}
ALONE = {"<": "under {}", "<=": "{} or less", ">": "over {}", ">=": "{} or more"}
# What follows "people", below and above a threshold.
THRESHOLD_PHRASES = {
    "height": ("{bound} px tall", "{bound} px tall"),
    "aspect_ratio": ("in boxes {bound} times as wide as tall", "in boxes {bound} times as wide as tall"),
    "position_x": ("in the left {number} of the frame", "right of {number} of the frame's width"),
    "position_y": ("in the top {number} of the frame", "below {number} of the frame's height"),
    "light": ("in dim light ({alone} around them)", "in bright light ({alone} around them)"),
    "brightness": ("in dark crops (brightness {alone})", "in bright crops (brightness {alone})"),
    "contrast": ("with low contrast ({alone})", "with high contrast ({alone})"),
    "blur": ("in sharp crops (blur {alone})", "in blurred crops (blur {alone})"),
    "crowding": ("{bound} covered by other {noun}", "{bound} covered by other {noun}"),
    "visibility": ("{bound} visible", "{bound} visible"),
}
PERCENTAGES = ("position_x", "position_y", "crowding", "visibility")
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
    "late": Words("people", "found late or never", "found in time"),
    "gap": Words("people", "lost for long", "not lost for long"),
}
TRACK_ERRORS = ("late", "gap")
"""Those with a row for each track."""
PERSON = "person "
"""Where the rows are images, this starts a column that says whether anyone in the image has a tag."""
MATCHES = {"best match: ": "that best match “{}”", "best scene match: ": "in scenes that best match “{}”"}
"""What starts the column of a discovered slice, and the words for it."""


def match_column(phrase: str, *, is_scene: bool) -> str:
    of_object, of_scene = MATCHES
    return (of_scene if is_scene else of_object) + phrase


def describe(terms: Sequence[Condition], tagged: Collection[str] = (), noun: str = "people") -> str:
    """``tagged`` names the columns that a model predicted, which the words must not present as fact."""
    phrases = " and ".join(_phrase(term, term.column in tagged, noun) for term in terms)
    return f"{noun} {phrases}" if terms else f"all {noun}"


def _phrase(term: Condition, is_tag: bool, noun: str) -> str:
    name = term.column.replace("_", " ")
    for start, words in MATCHES.items():
        if term.column.startswith(start) and term.value is True:
            return words.format(term.column.removeprefix(start))
    if term == SIDEWAYS and noun in (Words().noun, "predictions"):
        return "in sideways boxes (at least as wide as tall)"
    if term.operator != "==":
        return _threshold_phrase(term, name, noun)
    if term.value is True and is_tag and name.startswith(PERSON):
        return f"with a person tagged {name.removeprefix(PERSON)}"
    if isinstance(term.value, bool):
        return f"{'tagged' if is_tag else 'marked'} {name}" if term.value else f"not marked {name}"
    return f"tagged {name} “{term.value}”" if is_tag else f"with {name} “{term.value}”"


def _threshold_phrase(term: Condition, name: str, noun: str) -> str:
    operator, value = term.written
    number = f"{100 * value:.10g}%" if term.column in PERCENTAGES else f"{value:.10g}"
    alone = ALONE[operator].format(number)
    if term.column not in THRESHOLD_PHRASES:
        return f"with {name} {alone}"
    below, above = THRESHOLD_PHRASES[term.column]
    phrase = below if operator in ("<", "<=") else above
    return phrase.format(noun=noun, number=number, alone=alone, bound=BEFORE_NOUN[operator].format(number))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def describe_interval(interval: Sequence[float], digits: int = 0) -> str:
    """With decimals where whole percents would hide its width."""
    low, high = interval
    digits = 1 if high - low < 0.02 else digits
    return f"95% interval {low:.{digits}%}–{high:.{digits}%}"


def describe_chance(p: float) -> str:
    """For a p that is corrected for the search."""
    if p < 0.001:
        return "under 1 time in 1,000"
    return f"about 1 time in {float(f'{1 / p:.1g}'):,.0f}"


def describe_points(interval: Sequence[float]) -> str:
    low, high = interval
    return f"95% interval of the change: {100 * low:+.1f} to {100 * high:+.1f} points"


def describe_false_positives(count: int, images: int) -> str:
    return f"{counted(count, 'false positive')} ({count / images:.2f} an image)"
