"""Read a field of boxes into a table."""

import re
import sys
from collections.abc import Collection, Iterable
from contextlib import suppress

import numpy as np
import pandas as pd
from fiftyone.core.collections import SampleCollection

from pearl_ops.core.arguments import as_names
from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.core.images import UnreadableImageError, read_header
from pearl_ops.matching.roles import IGNORE_FLAGS, Role, is_set, role_of
from pearl_ops.store.scope import Scope
from pearl_ops.vision.encoder import CropSource

XYWH = ["x", "y", "w", "h"]
# Keys joined by dots. The database reads a key that starts with $ as an expression, and fails on the other forms.
KEY = r"[^$.\0][^.\0]*"
ATTRIBUTE_PATH = re.compile(rf"{KEY}(\.{KEY}){{0,20}}")


def read_frames(frames: SampleCollection) -> pd.DataFrame:
    """``path``, ``tags``, ``width`` and ``height`` by sample id. Without metadata, the size is the file's."""
    ids, paths, tags, widths, heights = frames.values(["id", "filepath", "tags", "metadata.width", "metadata.height"])
    for row, path in enumerate(paths):
        if not (widths[row] and heights[row]):
            with suppress(UnreadableImageError):
                widths[row], heights[row] = read_header(path)[0]
    sizes = {"width": np.array(widths, float), "height": np.array(heights, float)}
    return pd.DataFrame({"path": paths, "tags": tags, **sizes}, index=pd.Index(ids, dtype=object))


def read_attributes(frames: SampleCollection, field: str, names: Iterable[str]) -> pd.DataFrame:
    """``sample_id`` and the named attributes, as Python objects, by box id."""
    columns: dict[str, list] = {name: [] for name in names}
    # One pass with a cursor: values() holds a million boxes several times over.
    pipeline = [{"$project": box_projection(field, ["_id", *columns])}]
    owners: list[str] = []
    ids: list[str] = []
    for sample in frames._aggregate(pipeline=pipeline):
        if sample["c0"]:
            ids += map(str, sample["c0"])
            owners += [str(sample["_id"])] * len(sample["c0"])
            for position, column in enumerate(columns.values(), 1):
                column += [sys.intern(value) if type(value) is str else value for value in sample[f"c{position}"]]
    return pd.DataFrame({"sample_id": owners, **columns}, index=pd.Index(ids, dtype=object), dtype=object)


def box_projection(field: str, names: Iterable[str]) -> dict[str, dict]:
    """For the database: a list ``c0``, ``c1``… for each attribute, with null where a box lacks it."""
    boxes = f"${field}.detections"
    return {f"c{at}": {"$map": {"input": boxes, "in": _value_of(name)}} for at, name in enumerate(names)}


def _value_of(name: str) -> str | None:
    """Every name of a box attribute enters a query here. One that is no path is an attribute that no box has."""
    return f"$$this.{name}" if ATTRIBUTE_PATH.fullmatch(name) else None


def read_boxes(frames: SampleCollection, field: str, person_labels: Collection[str] | None = None) -> pd.DataFrame:
    """``sample_id``, ``label``, ``confidence``, ``role`` and relative ``x, y, w, h``, by box id."""
    person_labels = as_names(person_labels)
    flags = [*IGNORE_FLAGS, "attributes.iscrowd.value"]
    boxes = read_attributes(frames, field, ["label", "confidence", "bounding_box", *flags])
    if boxes.index.has_duplicates:
        raise PearlOpsError(
            f"Boxes in {field!r} share the id {boxes.index[boxes.index.duplicated()][0]}; give each its own, "
            "as Detection.copy() does."
        )
    is_flagged = boxes[flags].map(is_set, na_action="ignore").eq(True).any(axis=1)
    kinds = list(zip(boxes["label"].tolist(), is_flagged.tolist(), strict=True))
    roles = {kind: role_of(kind[0], is_flagged=kind[1], person_labels=person_labels).value for kind in set(kinds)}
    boxes["role"] = pd.Series([roles[kind] for kind in kinds], boxes.index, object)
    xywh = [box if box and len(box) == 4 else [0] * 4 for box in boxes["bounding_box"]]
    boxes[XYWH] = np.nan_to_num(np.array(xywh, float).reshape(-1, 4), posinf=0, neginf=0)
    return boxes.drop(columns=[*flags, "bounding_box"]).astype({"confidence": float})


def read_truth(scope: Scope, field: str, person_labels: Collection[str] | None = None) -> pd.DataFrame:
    """As ``read_boxes``, with ``is_subject`` for the people that the scope asks about. There must be some."""
    scope.require_boxes(field)
    boxes = read_boxes(scope.frames, field, person_labels)
    boxes["is_subject"] = boxes["role"] == Role.PERSON.value
    if (patch_ids := scope.patch_ids(field)) is not None:
        boxes["is_subject"] &= boxes.index.isin(patch_ids)
    if not boxes["is_subject"].any():
        found = f"its labels are {some(boxes['label'].unique())}" if len(boxes) else "it has no boxes here"
        raise PearlOpsError(
            f"There are no people in {field!r} of {scope.dataset.name!r} ({found}); "
            "widen the view, or name the labels that mean a person (person_labels=, --person-label)."
        )
    return boxes


def in_pixels(boxes: pd.DataFrame, frames: pd.DataFrame) -> np.ndarray:
    """Rounded, so that a box of 50 px is not 49.999… after its trip through relative coordinates."""
    sizes = frames.loc[boxes["sample_id"], ["width", "height"]].to_numpy()
    return (boxes[XYWH].to_numpy() * np.tile(sizes, 2)).round(6)


def crop_sources(boxes: pd.DataFrame, frames: pd.DataFrame) -> list[CropSource]:
    paths = frames.loc[boxes["sample_id"], "path"]
    return [CropSource(path, tuple(box)) for path, box in zip(paths, boxes[XYWH].to_numpy().tolist(), strict=True)]
