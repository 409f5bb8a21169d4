"""The properties of a person that need no model, stored as ``measured_*`` attributes."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from pearl_ops.core.defaults import MEASURED_PREFIX
from pearl_ops.core.progress import Progress
from pearl_ops.matching.boxes import crowding
from pearl_ops.matching.roles import Role
from pearl_ops.objects.table import Subjects
from pearl_ops.store import runs
from pearl_ops.store.boxes import XYWH, in_pixels, read_boxes
from pearl_ops.store.fields import Declaration, attribute_path, check_free
from pearl_ops.store.scope import Scope
from pearl_ops.store.transactions import transaction
from pearl_ops.vision.light import measure_light
from pearl_ops.vision.properties import PIXEL_PROPERTIES

STEP = "measurements"
PROPERTIES = {
    "height": "The box's height in pixels",
    "aspect_ratio": "The box's width over its height",
    "position_x": "The box's centre, from 0 (left) to 1 (right)",
    "position_y": "The box's centre, from 0 (top) to 1 (bottom)",
    "crowding": "The share of the box that other people's boxes cover",
    "light": "The median luma around the box, from 0 to 1",
    "brightness": "The crop's mean luma, from 0 to 1",
    "contrast": "The standard deviation of the crop's luma",
    "blur": "From 0 (sharp) to 1 (no detail)",
}


def measure_geometry(
    subjects: Subjects, person_labels: Collection[str] | None, min_confidence: float = 0
) -> pd.DataFrame:
    people = subjects.table
    frames = subjects.frames
    # A view that hides a neighbour does not make the street emptier, so crowding looks at the whole dataset.
    everyone = read_boxes(subjects.scope.all_frames, str(subjects.field), person_labels)
    is_neighbour = (everyone["role"] == Role.PERSON.value) & ~(everyone["confidence"] < min_confidence)
    everyone = everyone[is_neighbour | everyone.index.isin(people.index)]
    xywh = everyone[XYWH].to_numpy()
    covered = np.zeros(len(everyone))
    for rows in everyone.groupby("sample_id").indices.values():
        covered[rows] = crowding(xywh[rows])
    _, _, width, height = in_pixels(people, frames).T
    columns = {
        "height": height,
        "aspect_ratio": width / np.where(height > 0, height, np.nan),
        "position_x": people["x"] + people["w"] / 2,
        "position_y": people["y"] + people["h"] / 2,
        "crowding": pd.Series(covered, everyone.index).reindex(people.index),
    }
    return pd.DataFrame(columns, index=people.index).round(4)


def pixel_properties(subjects: Subjects, values: np.ndarray) -> pd.DataFrame:
    return _or_stored(subjects, pd.DataFrame(values, subjects.table.index, list(PIXEL_PROPERTIES)))


def light_around(subjects: Subjects, progress: Progress) -> pd.DataFrame:
    light = measure_light(subjects.sources(), progress)
    return _or_stored(subjects, pd.DataFrame({"light": light}, subjects.table.index))


def _or_stored(subjects: Subjects, table: pd.DataFrame) -> pd.DataFrame:
    """A crop that cannot be made now keeps its stored values, which earlier reports' slices select by."""
    is_unread = table.isna().all(axis=1).to_numpy()
    if is_unread.any() and subjects.scope.dataset.has_run(_run_key(subjects)):
        table.loc[is_unread] = _stored(subjects, table)[is_unread]
    return table.round(4)


def _run_key(subjects: Subjects) -> str:
    return runs.run_key("measured", subjects.field or "images")


def _stored(subjects: Subjects, names: Iterable[str]) -> np.ndarray:
    unfiltered = replace(subjects, scope=Scope.whole(subjects.scope.dataset))
    return unfiltered.attributes([MEASURED_PREFIX + name for name in names]).to_numpy(float)


def check_measurements_free(scope: Scope, field: str | None) -> None:
    paths = [attribute_path(field, MEASURED_PREFIX + name) for name in (PROPERTIES if field else PIXEL_PROPERTIES)]
    check_free(scope.all_frames, STEP, paths, "rename it, since pearl-ops needs that name")


def store_measurements(subjects: Subjects, table: pd.DataFrame) -> None:
    """Only those that changed, since reading takes a fraction of the time of writing."""
    field = subjects.field
    paths = {name: attribute_path(field, MEASURED_PREFIX + name) for name in table}
    with transaction(subjects.scope.dataset) as pending:
        is_changed = ~np.isclose(_stored(subjects, table), table.to_numpy(float), rtol=0, equal_nan=True).all(axis=1)
        changed = subjects.subset(is_changed)
        columns = {MEASURED_PREFIX + name: table[name].to_numpy()[is_changed] for name in table}
        for name, path in paths.items():
            pending.declare(Declaration(path, "FloatField", PROPERTIES[name], {"step": STEP}))
        pending.set_attributes(field, changed.sample_ids, list(changed.table.index), columns)
        pending.save_run(_run_key(subjects), STEP, paths.values(), {"field": field})
