"""The accuracies that were measured for the presets' dimensions.

A figure belongs to one model's weights, one scoring rule and one wording. So it is filed under a digest of the
wording, not under the dimension's name, and cannot pass for changed prompts or for a user's own dimension.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pearl_ops.core.files import check_version, read_json

FORMAT_VERSION = 1
MEASURED = Path(__file__).parent / "presets" / "measured.json"


@dataclass(frozen=True)
class MeasuredAccuracy:
    """How often a dimension's tags agreed with human labels, on data that its wording was not chosen on."""

    dimension: str
    wording: str
    """The dimension's ``wording`` when it was measured."""
    model: str
    revision: str
    scoring: str
    data: str
    size: int
    """The labelled crops or images."""
    values: list[str]
    """Those that had enough labels to count."""
    balanced_accuracy: float
    """The mean of those values' recalls."""
    low: float
    high: float
    """Its 95% interval."""
    precision: float | None = None
    """Of "yes", in a yes-or-no dimension. It depends on how common "yes" is in that data."""

    def __str__(self) -> str:
        figures = f"{self.balanced_accuracy:.2f} ({self.low:.2f}–{self.high:.2f})"
        if self.precision is not None:
            figures += f", precision {self.precision:.2f},"
        return f"{figures} on {self.size:,} of {self.data}"


def measured_for(wording: str) -> list[MeasuredAccuracy]:
    return [item for item in all_measured() if item.wording == wording]


@cache
def all_measured() -> list[MeasuredAccuracy]:
    content = read_json(MEASURED)
    check_version(content["format_version"], FORMAT_VERSION, MEASURED)
    return [MeasuredAccuracy(**item) for item in content["accuracies"]]
