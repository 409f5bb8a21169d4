"""Plain rates by size, occlusion and video. They describe the data, and claim nothing beyond it."""

from dataclasses import dataclass

HEADING = "Descriptive rates, not tested against chance"


@dataclass(frozen=True)
class Group:
    label: str
    size: int
    misses: int

    @property
    def miss_rate(self) -> float:
        return self.misses / self.size

    def __str__(self) -> str:
        return f"{self.label}: {self.miss_rate:.0%} of {self.size:,}"


def describe_breakdown(breakdown: dict[str, list[Group]]) -> list[str]:
    """A line for each way to part the people."""
    return [f"By {name}. {'; '.join(map(str, groups))}." for name, groups in breakdown.items()]
