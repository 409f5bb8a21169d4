"""A report and its slices."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

from pearl_ops.errors import PearlOpsError, check_choice
from pearl_ops.files import check_version
from pearl_ops.slices.conditions import Condition
from pearl_ops.slices.results import Slice

FORMAT_VERSION = 1
OUTCOMES = ("all", "missed", "found")
PERCEIVED = (
    "Tags describe how a crop looks to a model; gender, age and skin tone are perceived, not known. "
    "Tag errors blur slices, so a rate “as tagged” is a lead to check, and usually understates a weakness."
)


@dataclass(frozen=True)
class StoredColumn:
    """Where a searched column lives in the dataset, so that a slice can be kept as a predicate."""

    level: Literal["box", "sample"]
    path: str
    is_tag: bool = False
    member: str | None = None
    """For a field that holds a list: the column says whether this is in it."""


@dataclass(frozen=True)
class ReportSlice(Slice):
    description: str
    is_covariate: bool
    _viewer: Callable[["ReportSlice", str], Any] | None = field(default=None, repr=False, compare=False)

    def view(self, outcome: str = "all") -> Any:
        """The slice's people as a FiftyOne patches view: ``"all"``, or those ``"missed"`` or ``"found"``."""
        check_choice("outcome", outcome, OUTCOMES)
        if self._viewer is None:
            raise PearlOpsError("This report is not attached to a dataset; get it with load_report(dataset).")
        return self._viewer(self, outcome)

    @property
    def headline(self) -> str:
        rest = "" if self.rest_rate is None else f", against {self.rest_rate:.0%} of the rest"
        return f"{self.description}: {self.miss_rate:.0%} missed{rest}"

    @property
    def details(self) -> str:
        shared = f"; {self.shared:,} of them are in a slice above" if self.shared else ""
        p = "< 1e-99" if self.p_adjusted < 1e-99 else f"= {self.p_adjusted:.1g}"
        return (
            f"{self.misses:,} of {self.size:,} people (95% interval {self.interval[0]:.0%}–{self.interval[1]:.0%}); "
            f"{self.expected_rate:.0%} expected, so {self.extra_misses:,.0f} extra misses; adjusted p {p}{shared}"
        )

    def to_dict(self) -> dict[str, Any]:
        stored = {item.name: getattr(self, item.name) for item in fields(self) if item.name != "_viewer"}
        derived = {"conditions": self.conditions, "miss_rate": self.miss_rate, "extra_misses": self.extra_misses}
        return derived | stored | {"terms": [asdict(term) for term in self.terms], "interval": list(self.interval)}


@dataclass
class Report:
    dataset: str
    key: str
    slices: list[ReportSlice]
    """The covariates' own effects first, then what they leave unexplained. Empty where nothing was found."""
    people: int
    misses: int
    interval: tuple[float, float]
    images: int
    false_positives: int
    slices_tested: int
    settings: dict[str, Any]
    columns: dict[str, StoredColumn]
    notes: list[str]
    """What was left out, and other caveats."""
    provenance: dict[str, Any]
    """Versions, and the models behind the predictions and the tags."""

    @property
    def miss_rate(self) -> float:
        return self.misses / self.people

    @property
    def headline(self) -> str:
        return (
            f"The detector missed {self.misses:,} of {self.people:,} people: {self.miss_rate:.1%} "
            f"(95% interval {self.interval[0]:.0%}–{self.interval[1]:.0%}), "
            f"at IoU {self.settings['iou']:g} and confidence {self.settings['confidence']:g}."
        )

    @property
    def verdict(self) -> str:
        if self.slices:
            count = len(self.slices)
            return f"{count} weak slice{'s' * (count > 1)} among {self.slices_tested:,} searched."
        if self.people < 2 * self.settings["min_size"]:
            return f"Nothing found, but a slice needs {self.settings['min_size']} people, so this is too little data."
        return (
            f"Nothing found: none of {self.slices_tested:,} slices is missed more often than chance explains. "
            "A weakness that is mild or rare could still hide in this much data."
        )

    @property
    def caveats(self) -> list[str]:
        return self.notes + [PERCEIVED] * any(column.is_tag for column in self.columns.values())

    def __str__(self) -> str:
        ranked = [f"{rank:>2}. {item.headline}\n    {item.details}" for rank, item in enumerate(self.slices, 1)]
        return "\n".join([self.headline, self.verdict, *ranked, *(f"Note: {note}" for note in self.caveats)])

    def save(self, path: str | Path) -> Path:
        """Write the report as ``.json``, ``.csv`` or ``.html``."""
        from pearl_ops.report.export import save_report

        return save_report(self, Path(path).expanduser())

    def to_dict(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "miss_rate": self.miss_rate,
            **vars(self),
            "slices": [item.to_dict() for item in self.slices],
            "columns": {name: asdict(column) for name, column in self.columns.items()},
        }

    @classmethod
    def from_dict(cls, content: dict[str, Any], viewer: Callable[[ReportSlice, str], Any] | None = None) -> "Report":
        check_version(content.get("format_version"), FORMAT_VERSION, "The report")

        def arguments(kind: type, stored: dict[str, Any], **replaced: Any) -> dict[str, Any]:
            known = {item.name: stored[item.name] for item in fields(kind) if item.name in stored}
            return known | {"interval": tuple(stored["interval"])} | replaced

        slices = [
            ReportSlice(
                **arguments(ReportSlice, item, terms=tuple(Condition(**t) for t in item["terms"]), _viewer=viewer)
            )
            for item in content["slices"]
        ]
        columns = {name: StoredColumn(**column) for name, column in content["columns"].items()}
        return cls(**arguments(cls, content, slices=slices, columns=columns))
