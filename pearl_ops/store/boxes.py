"""Read a field of boxes into a table."""

import sys
from collections.abc import Iterable

import numpy as np
import pandas as pd

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.matching.roles import IGNORE_FLAGS, is_set
from pearl_ops.store.frames import Frames
from pearl_ops.store.paths import attribute_path, of_each_box, paths_in_use

XYWH = ["x", "y", "w", "h"]


def read_boxes(frames: Frames, field: str) -> pd.DataFrame:
    """``sample_id``, ``label``, ``confidence``, ``is_flagged`` and relative ``x, y, w, h``, by box id."""
    flags = names_in_use(frames, field, [*IGNORE_FLAGS, "attributes.iscrowd.value"])
    boxes = read_attributes(frames, field, ["label", "confidence", "bounding_box", *flags])
    if boxes.index.has_duplicates:
        raise PearlOpsError(
            f"Boxes in {field!r} share the id {boxes.index[boxes.index.duplicated()][0]}; give each its own, "
            "as Detection.copy() does."
        )
    boxes["is_flagged"] = boxes[flags].map(is_set, na_action="ignore").eq(True).any(axis=1)
    xywh = [box if box and len(box) == 4 else [0] * 4 for box in boxes["bounding_box"]]
    boxes[XYWH] = np.nan_to_num(np.array(xywh, float).reshape(-1, 4), posinf=0, neginf=0)
    return boxes.drop(columns=[*flags, "bounding_box"]).astype({"confidence": float})


def read_attributes(frames: Frames, field: str, names: Iterable[str]) -> pd.DataFrame:
    """``sample_id`` and the named attributes, as Python objects, by box id."""
    columns: dict[str, list] = {name: [] for name in names}
    # One pass with a cursor: values() holds a million boxes several times over.
    lists = {f"c{position}": of_each_box(field, name) for position, name in enumerate(["_id", *columns])}
    owners: list[str] = []
    ids: list[str] = []
    for sample in frames._aggregate(pipeline=[{"$project": lists}]):
        if sample["c0"]:
            ids += map(str, sample["c0"])
            owners += [str(sample["_id"])] * len(sample["c0"])
            for position, column in enumerate(columns.values(), 1):
                column += [sys.intern(value) if type(value) is str else value for value in sample[f"c{position}"]]
    return pd.DataFrame({"sample_id": owners, **columns}, index=pd.Index(ids, dtype=object), dtype=object)


def names_in_use(frames: Frames, field: str | None, names: Iterable[str]) -> list[str]:
    """Those attributes that anything in the dataset has. Asking is far quicker than reading a column of nothing."""
    paths = {attribute_path(field, name): name for name in names}
    return [paths[path] for path in paths_in_use(frames._root_dataset, paths)]
