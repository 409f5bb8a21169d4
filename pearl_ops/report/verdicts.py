"""How each requirement on a detector fared."""

from collections.abc import Collection
from dataclasses import dataclass

MET = "met"
VIOLATED = "violated"
TOO_LITTLE_DATA = "too little data"
# The worst first. 1 and 2 are bad input and bad usage.
EXIT_CODES = {VIOLATED: 3, TOO_LITTLE_DATA: 4, MET: 0}


def judge(interval: tuple[float, float], limit: float) -> str:
    low, high = interval
    if high <= limit:
        return MET
    return VIOLATED if low > limit else TOO_LITTLE_DATA


def worst(statuses: Collection[str]) -> str:
    return next(status for status in EXIT_CODES if status in statuses)


@dataclass(frozen=True)
class Checked:
    description: str
    status: str
    evidence: str


@dataclass(frozen=True)
class CheckResult:
    items: list[Checked]
    notes: list[str]
    summary: str
    """The detector's misses and false positives on all the images."""
    about: str
    """Its date, what it covers, its detectors and its tagger."""

    @property
    def status(self) -> str:
        return worst([item.status for item in self.items])

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.status]

    def __str__(self) -> str:
        lines = [f"{item.status.upper()}: {item.description}: {item.evidence}." for item in self.items]
        notes = [f"Note: {note}" for note in self.notes]
        return "\n".join([self.about, self.summary, *lines, *notes, f"Result: {self.status}."])
