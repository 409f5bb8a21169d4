"""The stored diagnosis of a tagging."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pearl_ops.core.files import check_version
from pearl_ops.tagging.diagnostics import Curve
from pearl_ops.tagging.seen import describe_excluded

FORMAT_VERSION = 2


@dataclass(frozen=True)
class DimensionDiagnosis:
    values: list[str]
    verdict: str
    curves: dict[str, Curve]
    axes: list[str]
    """The two most frequent values."""
    cosines: list[list[float]]
    """Each plotted crop's cosine to the mean prompts of those two."""
    classes: list[str | None]
    """Each plotted crop's label or, where the dimension has no labels, its tag."""
    is_labelled: bool
    excluded: dict[str, int] = field(default_factory=dict)
    """The labelled crops that no figure uses because the tagger learned from them, by reason."""


@dataclass(frozen=True)
class Diagnosis:
    field: str | None
    prefix: str
    ids: list[str]
    """The boxes or samples that the scatter plots show."""
    dimensions: dict[str, DimensionDiagnosis]
    correlations: list[list[float]]
    scores: dict[str, Any] | None
    """``TagScores.to_dict()``, where there are labels."""
    about: str = ""
    """Its date, what it covers and its tagger."""
    staleness: str = ""
    """Empty while it is current."""
    objects: str = "person"

    @property
    def excluded(self) -> dict[str, dict[str, int]]:
        return {name: item.excluded for name, item in self.dimensions.items() if item.excluded}

    def __str__(self) -> str:
        lines = [f"{name}: {item.verdict}" for name, item in self.dimensions.items()]
        if self.excluded:
            lines.append(describe_excluded(self.excluded))
        return "\n".join(filter(None, [self.staleness, *lines, self.about]))

    def save_figures(self, folder: str | Path) -> list[Path]:
        """A PNG for each dimension, and one of the correlations."""
        from pearl_ops.report.figures import save_diagnosis

        return save_diagnosis(self, Path(folder).expanduser())

    def to_dict(self) -> dict[str, Any]:
        return {"format_version": FORMAT_VERSION, **asdict(self)}

    @classmethod
    def from_dict(cls, content: dict[str, Any]) -> "Diagnosis":
        content = dict(content)
        check_version(content.pop("format_version", None), FORMAT_VERSION, "The diagnosis")
        dimensions = {
            name: DimensionDiagnosis(
                **item | {"curves": {value: Curve(**curve) for value, curve in item["curves"].items()}}
            )
            for name, item in content["dimensions"].items()
        }
        content["dimensions"] = dimensions
        return cls(**content)
