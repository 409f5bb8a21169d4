"""What became of a report's weak slices under another detector."""

from dataclasses import dataclass

from pearl_ops.report.wording import describe_points
from pearl_ops.slices.fixes import Verdict
from pearl_ops.slices.paired import Change


@dataclass(frozen=True)
class VerifiedSlice(Change):
    description: str
    verdict: Verdict

    def __str__(self) -> str:
        return (
            f"{self.verdict.upper()}: {self.description}: {self.rate_before:.1%} missed before and "
            f"{self.rate_after:.1%} after, of {self.size:,} ({describe_points(self.interval)})."
        )


@dataclass(frozen=True)
class Verification:
    overall: Change
    slices: list[VerifiedSlice]
    """One for each of the report's, in its order."""
    worse: list[VerifiedSlice]
    """Other slices that got worse, led by everyone where the overall rate surely rose."""
    suspected: list[VerifiedSlice]
    """Other weak slices of the new detector whose rate rose, though not surely enough for ``worse``."""
    false_positives: tuple[float, float]
    """An image, before and after."""
    notes: list[str]
    about: str

    @property
    def headline(self) -> str:
        before, after = self.false_positives
        return (
            f"Overall, {self.overall.rate_before:.1%} were missed before and {self.overall.rate_after:.1%} after "
            f"({describe_points(self.overall.interval)}). "
            f"False positives went from {before:.2f} to {after:.2f} an image."
        )

    def __str__(self) -> str:
        lines = [self.headline, *map(str, self.slices)]
        if not self.slices:
            lines.append("The report has no weak slice to verify.")
        lines += [f"Elsewhere, {item}" for item in self.worse]
        lines += [f"Suspected elsewhere, {item}" for item in self.suspected]
        if not (self.worse or self.suspected):
            lines.append("No other slice was found to be worse.")
        return "\n".join([*lines, *(f"Note: {note}" for note in self.notes), self.about])
