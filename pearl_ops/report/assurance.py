"""What a report's data could have revealed, and what a review made of a slice, in plain words."""

from collections.abc import Callable
from dataclasses import dataclass

from pearl_ops.report.wording import Words, counted, describe_interval
from pearl_ops.slices.review import ReviewResult

ASSUMED_ACCURACY = 0.75


@dataclass(frozen=True)
class Power:
    accuracy: float
    """Of one tag."""
    basis: str
    """``measured``, ``assumed``, or ``exact`` where no tags were searched."""
    cases: list[dict]
    """A slice's ``conditions``, its ``share`` of the people, and the least ``rate`` that 4 of 5 runs would report."""

    def describe(self, words: Words) -> str:
        return self._describe(words.noun, lambda rate: f"{rate:.0%} of it is {words.bad}")

    def describe_rises(self, noun: str) -> str:
        return self._describe(noun, lambda rate: f"its miss rate rose by {100 * rate:.0f} points")

    def _describe(self, noun: str, condition: Callable[[float], str]) -> str:
        basis = {
            "measured": f"At the tags' measured balanced accuracy of {self.accuracy:.2f}",
            "assumed": f"Assuming tags that are right {self.accuracy:.0%} of the time, as there are no labels here",
            "exact": "Taking the attributes as exact",
        }
        claims = []
        if seen := [f"{_named(case)} if {condition(case['rate'])}" for case in self.cases if case["rate"]]:
            claims.append(f"4 of 5 runs would reveal {', or '.join(seen)}")
        if unseen := [_named(case) for case in self.cases if not case["rate"]]:
            claims.append(f"there are too few {noun} to be sure of revealing {', or '.join(unseen)}")
        return f"{basis[self.basis]}, {'; but '.join(claims)}."


def _named(case: dict) -> str:
    return f"a {case['share']:.0%} slice of {counted(case['conditions'], 'condition')}"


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
