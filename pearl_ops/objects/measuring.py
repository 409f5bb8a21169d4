"""The properties of an object that need no model, stored as ``measured_*`` attributes."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from pearl_ops.core.defaults import MEASURED_PREFIX
from pearl_ops.core.progress import Progress
from pearl_ops.matching.boxes import crowding
from pearl_ops.matching.roles import Role
from pearl_ops.objects.attributes import with_attributes
from pearl_ops.objects.table import Objects, in_pixels, with_roles
from pearl_ops.store import runs
from pearl_ops.store.boxes import XYWH, read_boxes
from pearl_ops.store.fields import Declaration, check_free
from pearl_ops.store.paths import attribute_path
from pearl_ops.store.scope import Scope
from pearl_ops.store.transactions import transaction
from pearl_ops.vision.measures import NAMES, measure_boxes
from pearl_ops.vision.properties import PIXEL_PROPERTIES

STEP = "measurements"


class Measurement(NamedTuple):
    description: str
    cuts: tuple[float, ...] = ()
    """Where a search cuts it. By default at its quantiles."""


MEASUREMENTS = {
    "height": Measurement("The box's height in pixels", (20, 30, 50, 75, 100, 150, 200, 300)),
    "aspect_ratio": Measurement("The box's width over its height", (0.25, 0.33, 0.5, 0.75, 1)),
    "position_x": Measurement("The box's centre, from 0 (left) to 1 (right)", (0.1, 0.33, 0.67, 0.9)),
    "position_y": Measurement("The box's centre, from 0 (top) to 1 (bottom)", (0.25, 0.5, 0.75)),
    "crowding": Measurement("The share of the box that others of its kind cover", (0.05, 0.25, 0.5)),
    "light": Measurement("The median luma around the box, from 0 to 1"),
    "brightness": Measurement("The crop's mean luma, from 0 to 1"),
    "contrast": Measurement("The standard deviation of the crop's luma"),
    "blur": Measurement("From 0 (sharp) to 1 (no detail)"),
}


def measure(objects: Objects, progress: Progress, min_confidence: float = 0) -> Objects:
    """With their measurements and all other attributes. Predictions under ``min_confidence`` crowd nobody."""
    values, failures = measure_boxes(objects.sources(), progress)
    measured = pd.DataFrame(values, objects.ids, list(NAMES))
    if unread := int(measured.isna().all(axis=1).sum()):
        reason = failures[0] if failures else "its box is empty or outside its image."
        note = (
            f"{unread:,} {objects.kind.noun} could not be cropped, so their light, brightness, contrast "
            f"and blur are those stored earlier, if any. For one, {reason}"
        )
        objects = replace(objects, notes=[*objects.notes, note])
    if not objects.box_field:
        return with_attributes(objects, _or_stored(objects, measured.drop(columns="light")))
    measured = measure_geometry(objects, min_confidence).join(_or_stored(objects, measured))
    return with_attributes(objects, measured)


def measure_geometry(objects: Objects, min_confidence: float = 0) -> pd.DataFrame:
    return geometry_of(objects.table, objects.images, _crowding(objects, min_confidence))


def geometry_of(boxes: pd.DataFrame, images: pd.DataFrame, covered: np.ndarray | pd.Series) -> pd.DataFrame:
    _, _, width, height = in_pixels(boxes, images).T
    columns = {
        "height": height,
        "aspect_ratio": width / np.where(height > 0, height, np.nan),
        "position_x": boxes["x"] + boxes["w"] / 2,
        "position_y": boxes["y"] + boxes["h"] / 2,
        "crowding": covered,
    }
    return pd.DataFrame(columns, index=boxes.index).round(4)


def pixel_properties(objects: Objects, values: np.ndarray) -> pd.DataFrame:
    return _or_stored(objects, pd.DataFrame(values, objects.ids, list(PIXEL_PROPERTIES)))


def check_measurements_free(scope: Scope, field: str | None) -> None:
    paths = [attribute_path(field, MEASURED_PREFIX + name) for name in (MEASUREMENTS if field else PIXEL_PROPERTIES)]
    check_free(scope.all_frames, STEP, paths, "rename it, since pearl-ops needs that name")


def store_measurements(objects: Objects, table: pd.DataFrame) -> None:
    """Of ``table``'s measurements, only those that changed, since reading takes a fraction of the time of writing."""
    field = objects.box_field
    table = table[[name for name in table if name in (MEASUREMENTS if field else PIXEL_PROPERTIES)]]
    paths = {name: attribute_path(field, MEASURED_PREFIX + name) for name in table}
    with transaction(objects.scope.dataset) as pending:
        is_changed = ~np.isclose(_stored(objects, table), table.to_numpy(float), rtol=0, equal_nan=True).all(axis=1)
        changed = objects.subset(is_changed)
        columns = {MEASURED_PREFIX + name: table[name].to_numpy()[is_changed] for name in table}
        for name, path in paths.items():
            pending.declare(Declaration(path, "FloatField", MEASUREMENTS[name].description, {"step": STEP}))
        pending.set_attributes(field, changed.sample_ids, list(changed.ids), columns)
        pending.save_run(_run_key(objects), STEP, paths.values(), {"field": field})


def _crowding(objects: Objects, min_confidence: float) -> pd.Series:
    """A view that hides a neighbour does not make the street emptier, so this looks at the whole dataset."""
    everyone = with_roles(read_boxes(objects.scope.all_frames, str(objects.box_field)), objects.kind)
    is_neighbour = (everyone["role"] == Role.COUNTED.value) & ~(everyone["confidence"] < min_confidence)
    everyone = everyone[is_neighbour | everyone.index.isin(objects.ids)]
    xywh = everyone[XYWH].to_numpy()
    covered = np.zeros(len(everyone))
    for rows in everyone.groupby("sample_id").indices.values():
        covered[rows] = crowding(xywh[rows])
    return pd.Series(covered, everyone.index).reindex(objects.ids)


def _or_stored(objects: Objects, table: pd.DataFrame) -> pd.DataFrame:
    """A crop that cannot be made now keeps its stored values, which earlier reports' slices select by."""
    is_unread = table.isna().all(axis=1).to_numpy()
    if is_unread.any() and objects.scope.dataset.has_run(_run_key(objects)):
        table.loc[is_unread] = _stored(objects, table)[is_unread]
    return table.round(4)


def _run_key(objects: Objects) -> str:
    return runs.run_key("measured", objects.box_field or "images")


def _stored(objects: Objects, names: Iterable[str]) -> np.ndarray:
    unfiltered = replace(objects, scope=Scope.whole(objects.scope.dataset))
    return unfiltered.read([MEASURED_PREFIX + name for name in names]).to_numpy(float)
