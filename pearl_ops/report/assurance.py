"""What a report's data could have revealed, and what a review made of a slice, in plain words."""

from collections.abc import Callable
from dataclasses import dataclass

from pearl_ops.report.wording import Words, describe_interval
from pearl_ops.slices.review import ReviewResult

ASSUMED_ACCURACY = 0.75
BASES = {
    "measured": "as your labels show",
    "published": "as they were on other data",
    "assumed": "which is a guess, as there are no labels here",
}


@dataclass(frozen=True)
class Power:
    accuracy: float
    """Of one tag."""
    basis: str
    """One of ``BASES``, or ``exact`` where no tags were searched."""
    cases: list[dict]
    """A slice's ``conditions``, its ``share`` of the people, and the least ``rate`` that 4 of 5 runs would report."""

    def describe(self, words: Words) -> str:
        return self._describe(words.noun, lambda rate: f"{rate:.0%} of it is {words.bad}")

    def describe_rises(self, noun: str) -> str:
        return self._describe(noun, lambda rate: f"its miss rate rose by {100 * rate:.0f} points")

    def _describe(self, noun: str, condition: Callable[[float], str]) -> str:
        sentences = []
        for case in self.cases:
            group = _describe_group(case, noun)
            if not case["rate"]:
                sentences.append(f"There are too few {noun} to be sure of noticing {group}.")
                break
            claim = f"So would {group}," if sentences else f"In this data, {group} would probably stand out"
            sentences.append(f"{claim} if {condition(case['rate'])}.")
        if self.basis != "exact":
            sentences.append(f"That takes tags to be right {self.accuracy:.0%} of the time, {BASES[self.basis]}.")
        return " ".join(sentences)


def _describe_group(case: dict, noun: str) -> str:
    group = f"a group of 1 in {1 / case['share']:.0f} {noun}"
    return group if case["conditions"] == 1 else f"{group} that takes {case['conditions']} attributes to describe"


def describe_review(result: ReviewResult, words: Words) -> str:
    if not result.reviewed:
        return f"Nobody is reviewed yet. The first verdict comes after {result.more_needed:,} reviews."
    verdicts = {
        "confirmed": "Confirmed: the slice is weak.",
        "refuted": "Refuted: the slice is less weak than its tags suggest, and may not be weak at all.",
        "undecided": f"Undecided: about {result.more_needed:,} more reviews are needed."
        if result.more_needed
        else "Undecided: chance alone could give such a slice, and only more data can settle it.",
    }
    return (
        f"{verdicts[result.verdict]} Corrected by {result.reviewed:,} reviews, {result.rate:.0%} are {words.bad} "
        f"({describe_interval(result.interval)}), "
        f"against {result.expected_rate:.0%} expected."
    )
