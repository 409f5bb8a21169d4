"""Some people, with everything that is known of each: what reports, comparisons and checks start from."""

from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.core.progress import Progress
from pearl_ops.objects import measuring
from pearl_ops.objects.attributes import Columns, gather_columns
from pearl_ops.objects.table import Subjects
from pearl_ops.report.wording import SIDEWAYS
from pearl_ops.store import runs
from pearl_ops.vision.encoder import encode_sources
from pearl_ops.vision.properties import PIXEL_PROPERTIES

IS_SIDEWAYS = "aspect_ratio >= 1"
# A sideways box is low however large its person, so height alone would pass those people off as small.
COVARIATES = ("height", IS_SIDEWAYS, "visibility", "occlusion", "occluded", "light")
# Dark clothes or skin make a crop dark, so these are no covariates, and are searched after all other columns.
SYMPTOMS = PIXEL_PROPERTIES
CUTS = {
    "height": (20, 30, 50, 75, 100, 150, 200, 300),
    "aspect_ratio": (0.25, 0.33, 0.5, 0.75, 1),
    "position_x": (0.1, 0.33, 0.67, 0.9),
    "position_y": (0.25, 0.5, 0.75),
    "crowding": (0.05, 0.25, 0.5),
    "visibility": (0.2, 0.35, 0.5, 0.65, 0.9),
}


@dataclass(frozen=True)
class Population:
    subjects: Subjects
    measured: pd.DataFrame
    columns: Columns
    notes: list[str]

    @classmethod
    def of(
        cls, subjects: Subjects, person_labels: Collection[str] | None, progress: Progress, min_confidence: float = 0
    ) -> "Population":
        """``min_confidence`` is for predictions: those under it crowd nobody."""
        encoded = encode_sources(subjects.sources(), progress=progress)
        notes = []
        if encoded.failures:
            reason = next(iter(encoded.failures.values()))
            notes.append(
                f"{len(encoded.failures):,} people could not be cropped, so their light, brightness, contrast and "
                f"blur are those stored earlier, if any. For one, {reason}"
            )
        measured = measuring.pixel_properties(subjects, encoded.pixels_by_source())
        if subjects.field:
            geometry = measuring.measure_geometry(subjects, person_labels, min_confidence)
            measured = geometry.join([measuring.light_around(subjects, progress), measured])
        columns = gather_columns(subjects, measured)
        return cls(subjects, measured, columns, [*notes, *columns.notes, *_tagging_notes(subjects, columns)])

    def searched(self, exclude: Collection[str], error: str | None = None) -> pd.DataFrame:
        """Without the excluded columns, the empty ones, and the one that holds the ``error`` itself."""
        require_columns(self.columns.table, exclude)
        answer = [name for name, column in self.columns.stored.items() if column.path == error]
        return self.columns.table.drop(columns=[*exclude, *answer]).dropna(axis=1, how="all")

    def usual_covariates(self, table: pd.DataFrame) -> list[str]:
        return [name for name in COVARIATES if name in table and name not in self.columns.tagged]

    def store_measurements(self) -> None:
        measuring.store_measurements(self.subjects, self.measured)


def require_columns(table: pd.DataFrame, names: Collection[str]) -> None:
    if unknown := [name for name in names if name not in table]:
        raise PearlOpsError(f"There is no column {unknown[0]!r}; choose from {some(table, 40)}.")


def with_sideways(table: pd.DataFrame) -> pd.DataFrame:
    if "aspect_ratio" not in table or not (is_sideways := table["aspect_ratio"] >= SIDEWAYS.value).any():
        return table
    return table.assign(**{IS_SIDEWAYS: is_sideways.astype(object).where(is_sideways, None)})


def cuts_for(table: pd.DataFrame) -> dict[str, tuple[float, ...]]:
    return {name: cuts for name, cuts in CUTS.items() if name in table and table[name].dtype == float}


def _tagging_notes(subjects: Subjects, columns: Columns) -> list[str]:
    if not columns.tagged:
        return [f"Nobody in {subjects.field or 'the images'} is tagged, so their looks were not searched."]
    notes = []
    single = [name for name in columns.tagged if not columns.stored[name].member]
    if untagged := int(columns.table[single].isna().any(axis=1).sum()):
        notes.append(f"{untagged:,} people lack some or all tags, and cannot be in a slice of those tags.")
    for key, run in runs.list_runs(subjects.scope.dataset, "tags").items():
        if run.settings["field"] in (subjects.field, None) and run.settings["status"] == "unfinished":
            notes.append(f"Tagging {key!r} was interrupted, so its tags may be a mix of old and new; run it again.")
    return notes
