"""Which columns a search may use, what it adjusts for, and where it cuts numbers."""

from collections.abc import Collection

import pandas as pd

from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.objects.measuring import MEASUREMENTS
from pearl_ops.objects.table import Objects
from pearl_ops.report.wording import SIDEWAYS
from pearl_ops.vision.properties import PIXEL_PROPERTIES

IS_SIDEWAYS = "aspect_ratio >= 1"
# A sideways box is low however large its person, so height alone would pass those people off as small.
COVARIATES = ("height", IS_SIDEWAYS, "visibility", "occlusion", "occluded", "light")
# Dark clothes or skin make a crop dark, so these are no covariates, and are searched after all other columns.
SYMPTOMS = PIXEL_PROPERTIES
CUTS = {name: item.cuts for name, item in MEASUREMENTS.items() if item.cuts} | {
    "visibility": (0.2, 0.35, 0.5, 0.65, 0.9)
}


def searched(objects: Objects, exclude: Collection[str], error: str | None = None) -> pd.DataFrame:
    """Without the excluded columns, the empty ones, and the one that holds the ``error`` itself."""
    require_columns(objects.attributes, exclude)
    answer = [name for name, column in objects.stored.items() if column.path == error]
    return objects.attributes.drop(columns=[*exclude, *answer]).dropna(axis=1, how="all")


def usual_covariates(objects: Objects, table: pd.DataFrame) -> list[str]:
    return [name for name in COVARIATES if name in table and name not in objects.tagged]


def require_columns(table: pd.DataFrame, names: Collection[str]) -> None:
    if unknown := [name for name in names if name not in table]:
        raise PearlOpsError(f"There is no column {unknown[0]!r}; choose from {some(table, 40)}.")


def with_sideways(objects: Objects, table: pd.DataFrame) -> pd.DataFrame:
    """Only people are meant to be taller than wide."""
    if objects.kind.name != "person" or "aspect_ratio" not in table:
        return table
    is_sideways = table["aspect_ratio"] >= SIDEWAYS.value
    if not is_sideways.any():
        return table
    return table.assign(**{IS_SIDEWAYS: is_sideways.astype(object).where(is_sideways, None)})


def cuts_for(table: pd.DataFrame) -> dict[str, tuple[float, ...]]:
    return {name: cuts for name, cuts in CUTS.items() if name in table and table[name].dtype == float}
