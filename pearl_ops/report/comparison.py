"""Two detectors on the same people."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pearl_ops.arguments import check_choice
from pearl_ops.slices.paired import Change

FORMAT_VERSION = 1
OUTCOMES = ("found by both", "newly missed", "newly found", "missed by both")


def describe_change(change: Change) -> str:
    low, high = (100 * edge for edge in change.interval)
    return (
        f"{change.rate_before:.1%} missed before and {change.rate_after:.1%} after, of {change.size:,} people "
        f"(95% interval of the change: {low:+.1f} to {high:+.1f} points)"
    )


@dataclass(frozen=True)
class ChangedSlice(Change):
    description: str
    _viewer: Callable[["ChangedSlice", list[str]], Any] = field(repr=False, compare=False)

    def view(self, outcome: str = "all") -> Any:
        """Its people: ``"all"``, or those ``"newly missed"``, ``"newly found"``, or found or missed ``"by both"``."""
        check_choice("outcome", outcome, ("all", *OUTCOMES))
        return self._viewer(self, list(OUTCOMES) if outcome == "all" else [outcome])

    def __str__(self) -> str:
        return f"{self.description}: {describe_change(self)}, p = {max(self.p_adjusted, 1e-99):.1g}"


@dataclass(frozen=True)
class Comparison:
    key: str
    overall: ChangedSlice
    worse: list[ChangedSlice]
    """The slices that got worse, and by more than everyone else."""
    better: list[ChangedSlice]
    settings: dict[str, Any]
    notes: list[str]

    @property
    def headline(self) -> str:
        fields = f"From {self.settings['baseline_field']} to {self.settings['pred_field']}"
        return f"{fields}: {describe_change(self.overall)}. Slices: {len(self.worse)} worse, {len(self.better)} better."

    def __str__(self) -> str:
        slices = [f"Worse: {item}" for item in self.worse] + [f"Better: {item}" for item in self.better]
        return "\n".join([self.headline, *slices, *(f"Note: {note}" for note in self.notes)])
