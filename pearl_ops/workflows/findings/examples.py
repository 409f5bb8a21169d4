"""The example crops of a report, wherever their images are now."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import fiftyone as fo
import numpy as np
from bson import ObjectId

from pearl_ops.objects.table import Subjects

EXAMPLES = 8


def draw_examples(subjects: Subjects, rows: np.ndarray) -> list[dict[str, Any]]:
    is_chosen = np.zeros(len(rows), bool)
    is_chosen[np.random.default_rng(0).permutation(np.flatnonzero(rows))[:EXAMPLES]] = True
    chosen = subjects.subset(is_chosen)
    return [
        {"path": path, "box": list(box), "sample_id": sample_id}
        for sample_id, (path, box) in zip(chosen.sample_ids, chosen.sources(), strict=True)
    ]


def current_paths(dataset: fo.Dataset, sample_ids: Sequence[str]) -> dict[str, str]:
    return _paths(dataset, {"_id": {"$in": list(map(ObjectId, set(sample_ids)))}})


def relocate(dataset: fo.Dataset, examples: Sequence[dict[str, Any]]) -> None:
    """An example that was stored without its sample's id is found by its file's name, if only one has that."""
    by_id = current_paths(dataset, [item["sample_id"] for item in examples if "sample_id" in item])
    names = {Path(item["path"]).name for item in examples if "sample_id" not in item}
    pattern = r"[/\\](" + "|".join(map(re.escape, names)) + ")$"
    by_name = _paths(dataset, {"filepath": {"$regex": pattern}}).values() if names else []
    for item in examples:
        if "sample_id" in item:
            item["path"] = by_id.get(item["sample_id"], item["path"])
        elif len(namesakes := {path for path in by_name if Path(path).name == Path(item["path"]).name}) == 1:
            (item["path"],) = namesakes


def _paths(dataset: fo.Dataset, query: dict[str, Any]) -> dict[str, str]:
    return {str(item["_id"]): item["filepath"] for item in dataset._sample_collection.find(query, {"filepath": True})}
