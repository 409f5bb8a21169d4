"""What the search returns."""

from dataclasses import dataclass
from typing import Any

from pearl_ops.slices.conditions import Condition


@dataclass(frozen=True)
class Slice:
    """A significant slice. Its figures cover every row that meets its conditions."""

    terms: tuple[Condition, ...]
    size: int
    misses: int
    interval: tuple[float, float]
    """95% for ``miss_rate``. It allows for clusters, but not for the slice having been picked as the worst."""
    rest_rate: float | None
    """The miss rate of all other rows."""
    expected_rate: float
    """What the covariates predict for these rows."""
    extra_misses: float
    """The misses beyond that, less those that a higher-ranked slice counts as its own. No miss is counted twice."""
    p_adjusted: float
    """Corrected for all the slices searched, and judged on the rows outside higher-ranked slices."""
    shared: int
    """How many of its rows are also in a higher-ranked slice."""

    @property
    def conditions(self) -> dict[str, Any]:
        """Such as ``{"upper_color": "black", "height": "< 50"}``."""
        return {term.column: term.shown for term in self.terms}

    @property
    def miss_rate(self) -> float:
        return self.misses / self.size


@dataclass(frozen=True)
class Findings:
    slices: list[Slice]
    """Weaknesses that the covariates do not explain, the most significant first. May be empty."""
    covariate_slices: list[Slice]
    """The covariates' own effects, each adjusted for the covariates before it."""
    size: int
    misses: int
    interval: tuple[float, float]
    slices_tested: int
    clusters: int
    effective_size: float
    """How many independent rows the table is worth."""
    levels: dict[int, float]
    """By number of conditions, the raw p that a slice had to reach."""

    @property
    def miss_rate(self) -> float:
        return self.misses / self.size
