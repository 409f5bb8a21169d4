"""The example crops of a report, wherever their images are now."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import fiftyone as fo
import numpy as np

from pearl_ops.objects.table import Objects
from pearl_ops.store.images import paths_by_id, paths_named

EXAMPLES = 8


def draw_examples(objects: Objects, rows: np.ndarray) -> list[dict[str, Any]]:
    """At random, but every track gets a turn before one comes again."""
    shuffled = np.random.default_rng(0).permutation(np.flatnonzero(rows))
    turns = objects.table[["track"]].iloc[shuffled].groupby("track").cumcount().fillna(0)
    is_chosen = np.zeros(len(rows), bool)
    is_chosen[shuffled[np.argsort(turns.to_numpy(), kind="stable")[:EXAMPLES]]] = True
    chosen = objects.subset(is_chosen)
    return [
        {"path": path, "box": list(box), "sample_id": sample_id}
        for sample_id, (path, box) in zip(chosen.sample_ids, chosen.sources(), strict=True)
    ]


def relocate(dataset: fo.Dataset, examples: Sequence[dict[str, Any]]) -> None:
    """An example that was stored without its sample's id is found by its file's name, if only one has that."""
    by_id = paths_by_id(dataset, [item["sample_id"] for item in examples if "sample_id" in item])
    names = {Path(item["path"]).name for item in examples if "sample_id" not in item}
    by_name = paths_named(dataset, names)
    for item in examples:
        if "sample_id" in item:
            item["path"] = by_id.get(item["sample_id"], item["path"])
        elif len(namesakes := {path for path in by_name if Path(path).name == Path(item["path"]).name}) == 1:
            (item["path"],) = namesakes
