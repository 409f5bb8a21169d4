"""Two detectors on the same people."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pearl_ops.core.arguments import check_choice
from pearl_ops.report.assurance import Power
from pearl_ops.report.tracks import describe_rows
from pearl_ops.report.wording import describe_chance, describe_points
from pearl_ops.slices.paired import Change

FORMAT_VERSION = 1
OUTCOMES = {
    (False, False): "found by both",
    (False, True): "newly missed",
    (True, False): "newly found",
    (True, True): "missed by both",
}
"""By whether an object was missed before, and after."""


@dataclass(frozen=True)
class FalsePositives:
    images: int
    before: int
    after: int
    interval: tuple[float, float]
    """95% for the change in their number an image."""

    def __str__(self) -> str:
        low, high = self.interval
        return (
            f"False positives went from {self.before:,} to {self.after:,}, or {self.before / self.images:.2f} to "
            f"{self.after / self.images:.2f} an image (95% interval of the change: {low:+.2f} to {high:+.2f})"
        )


@dataclass(frozen=True)
class LogAverages:
    """Both detectors' log-average miss rates on the same images. They do not depend on a threshold."""

    before: float
    after: float
    subset: str

    def __str__(self) -> str:
        return f"The log-average miss rate went from {self.before:.1%} to {self.after:.1%} ({self.subset})"


@dataclass(frozen=True)
class ChangedSlice(Change):
    description: str
    noun: str
    _viewer: Callable[["ChangedSlice", list[str]], Any] = field(repr=False, compare=False)
    tracks: int | None = None
    videos: int | None = None
    """How many tracks and videos its rows lie in. ``None`` for stills."""

    def view(self, outcome: str = "all") -> Any:
        """Its people: ``"all"``, or those ``"newly missed"``, ``"newly found"``, or found or missed ``"by both"``."""
        check_choice("outcome", outcome, ("all", *OUTCOMES.values()))
        return self._viewer(self, list(OUTCOMES.values()) if outcome == "all" else [outcome])

    @property
    def rates(self) -> str:
        size = describe_rows(self.size, self.tracks, self.videos, self.noun)
        return (
            f"{self.rate_before:.1%} missed before and {self.rate_after:.1%} after, of {size} "
            f"({describe_points(self.interval)})"
        )

    def __str__(self) -> str:
        return f"{self.description}: {self.rates}; luck alone gives that {describe_chance(self.p_adjusted)}"


@dataclass(frozen=True)
class Comparison:
    key: str
    overall: ChangedSlice
    worse: list[ChangedSlice]
    """The slices that got worse, and by more than everyone else."""
    better: list[ChangedSlice]
    settings: dict[str, Any]
    notes: list[str]
    suspected: list[ChangedSlice]
    """Weak slices of the new detector whose rate rose, though not surely enough for ``worse``."""
    false_positives: FalsePositives | None
    power: Power | None
    """This and ``false_positives`` are ``None`` in a comparison that was stored without them."""
    about: str = ""
    """Its date, what it covers, its detectors and its tagger."""
    staleness: str = ""
    """Empty while it is current. Otherwise it is the first of the ``notes`` too."""
    thresholds: str = ""
    """Each detector's, in words."""
    log_average_miss_rates: LogAverages | None = None

    @property
    def headline(self) -> str:
        fields = f"From {self.settings['baseline_field']} to {self.settings['pred_field']}"
        counts = [f"{len(self.worse)} worse", f"{len(self.better)} better"]
        if self.suspected:
            counts.insert(1, f"{len(self.suspected)} suspected")
        sentences = [f"{fields}: {self.overall.rates}"]
        if self.overall.interval[0] > 0:
            sentences.append("It misses more overall")
        if self.false_positives:
            sentences.append(str(self.false_positives))
        if self.thresholds:
            sentences.append(self.thresholds)
        if self.log_average_miss_rates:
            sentences.append(str(self.log_average_miss_rates))
        return ". ".join([*sentences, f"Slices: {', '.join(counts)}."])

    @property
    def findings(self) -> list[str]:
        lines = [f"Worse: {item}" for item in self.worse]
        lines += [f"Suspected regression: {item}, if only this slice had been tried" for item in self.suspected]
        return lines + [f"Better: {item}" for item in self.better]

    @property
    def sensitivity(self) -> str:
        """What the comparison could have found."""
        return self.power.describe_rises(self.overall.noun) if self.power else ""

    def __str__(self) -> str:
        lines = [self.headline, *self.findings, self.sensitivity, *(f"Note: {note}" for note in self.notes), self.about]
        return "\n".join(filter(None, lines))
