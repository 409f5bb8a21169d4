"""The crops that every page shows. They are asked for apart, so that no page waits for its pictures."""

from typing import Any

from pearl_ops.report.tiles import Tile, make_tiles
from pearl_ops.store.media import own_paths
from pearl_ops.vision.encoder import CropSource

from .work import as_loaded


def as_crop(source: CropSource) -> dict[str, Any]:
    return {"path": source.path, "box": source.relative_xywh}


def tiles(ctx: Any, crops: list[dict[str, Any]], side: int) -> list[Tile | str]:
    """Only of the dataset's own images."""
    own = own_paths(as_loaded(ctx), [crop["path"] for crop in crops])
    made = make_tiles([CropSource(crop["path"], tuple(crop["box"])) for crop in crops if crop["path"] in own], side)
    return [next(made) if crop["path"] in own else f"{crop['path']} is not in this dataset." for crop in crops]


EVENTS = [tiles]
