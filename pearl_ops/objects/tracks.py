"""The boxes that surely show one object in one video, and which of them show it best."""

import numpy as np
import pandas as pd

from pearl_ops.core.progress import Progress
from pearl_ops.matching.linking import link_surely
from pearl_ops.objects.measuring import measure_geometry
from pearl_ops.objects.table import Objects, in_pixels, shows_nothing
from pearl_ops.ontology.model import Ontology
from pearl_ops.store.boxes import XYWH
from pearl_ops.store.scope import Scope
from pearl_ops.tagging.pooling import NO_POOL, Pools, Views
from pearl_ops.vision.encoder import encode_sources
from pearl_ops.vision.properties import PIXEL_PROPERTIES

VIEWS = 5
CANDIDATES = 2
"""For each view, so many boxes are cropped to find the sharpest."""
GOOD_ENOUGH = 0.7
"""As a share of the quality of its track's best box."""
SHARP_ENOUGH = 0.5
HALF_QUALITY_PX = 100
"""Quality grows with size as size / (size + this), since the model's input is only some 200 px."""
AT_THE_EDGE = 0.8
FRAMES_A_VIEW = 10
"""For the dimensions that change along a track."""


def sure_tracks(objects: Objects) -> np.ndarray:
    """Each one's track, numbered from 0. Outside videos each is alone, and a doubtful link ends a track."""
    table = objects.table
    names = objects.ids.to_numpy(object, copy=True)
    has_id = _has_id(table)
    names[has_id] = (table["video"][has_id] + "\n" + table["track"][has_id]).to_numpy()
    is_loose = table["video"].notna().to_numpy() & ~has_id
    if is_loose.any() and objects.box_field:
        names[is_loose] = _linked(objects).loc[objects.ids[is_loose]].to_numpy()
    return pd.factorize(names)[0]


def whole_videos(objects: Objects) -> Objects:
    """With the others of their videos, whom a view or a report may have left out."""
    if objects.table["video"].isna().all():
        return objects
    everyone = Objects.of(Scope.whole(objects.scope.dataset), objects.box_field, objects.kind)
    is_own = everyone.ids.isin(objects.ids)
    if is_own.sum() < len(objects):  # the view has relabelled some
        return objects
    videos = everyone.table["video"]
    return everyone.subset(is_own | videos.isin(videos[is_own].dropna()).to_numpy())


def visibility_of(objects: Objects) -> np.ndarray:
    return pd.to_numeric(objects.values("visibility"), errors="coerce").to_numpy(float)


def view_quality(objects: Objects) -> np.ndarray:
    """From 0 to 1, without a look at the pixels: large, visible, uncrowded and not cut off by the frame's edge."""
    table = objects.table
    size = np.nan_to_num(in_pixels(table, objects.images)[:, 2:].max(axis=1), nan=HALF_QUALITY_PX).clip(min=0)
    quality = size / (size + HALF_QUALITY_PX)
    quality *= np.nan_to_num(visibility_of(objects), nan=1).clip(0.01, 1)
    if objects.box_field:
        corners, sides = np.hsplit(table[XYWH].to_numpy(), 2)
        inside = (np.minimum(corners + sides, 1) - np.maximum(corners, 0)).clip(min=0)
        quality *= (inside / sides.clip(min=1e-9)).prod(axis=1)
        # Labels that are clipped to the frame do not say how much is missing.
        quality[((corners <= 0.002) | (corners + sides >= 0.998)).any(axis=1)] *= AT_THE_EDGE
        quality *= 1 - measure_geometry(objects)["crowding"].fillna(0).to_numpy() / 2
    return np.nan_to_num(quality)


def choose_views(objects: Objects, ontology: Ontology, progress: Progress) -> Views:
    """A few views of each track for what is steady, and one every so many frames for what changes."""
    if ontology.subject == "frame" or objects.table["video"].isna().all():
        return each_box(objects)
    tracks = sure_tracks(objects)
    changes = {dimension.changes for dimension in ontology.dimensions.values()}
    choices = []
    if False in changes:
        choices.append((tracks, best_views(objects, tracks, progress)))
    if True in changes:
        choices.append(_views_along(objects, tracks))

    rows = in_decoding_order(objects, np.unique(np.concatenate([chosen for _, chosen in choices])))
    pools = [Pools(of_box, np.where(np.isin(rows, chosen), of_box[rows], NO_POOL)) for of_box, chosen in choices]
    return Views(rows, pools[0], pools[-1])


def each_box(objects: Objects) -> Views:
    """Every box as its own only view."""
    rows = np.arange(len(objects))
    if objects.table["video"].isna().all():
        return Views.each_alone(rows)
    return Views.each_alone(in_decoding_order(objects, rows))


def best_views(objects: Objects, tracks: np.ndarray, progress: Progress) -> np.ndarray:
    """The rows of up to ``VIEWS`` boxes of each track: its good boxes are split by time, and each part gives one."""
    boxes = pd.DataFrame({"track": tracks, "time": objects.table["time"].to_numpy(), "quality": view_quality(objects)})
    boxes = boxes[boxes["quality"] >= GOOD_ENOUGH * boxes.groupby("track")["quality"].transform("max")]
    by_track = boxes.groupby("track")["time"]
    boxes = boxes.assign(part=(by_track.rank(method="first") - 1) * VIEWS // by_track.transform("size"))
    boxes = _best_of_each_part(boxes, CANDIDATES)

    has_rivals = boxes.duplicated("track", keep=False)
    sharpness = _sharpness(objects, boxes.index[has_rivals].to_numpy(), progress).reindex(boxes.index, fill_value=1)
    boxes = boxes.assign(quality=boxes["quality"] * sharpness)
    boxes = boxes[boxes["quality"] >= SHARP_ENOUGH * boxes.groupby("track")["quality"].transform("max")]
    return _best_of_each_part(boxes, 1).index.to_numpy()


def in_decoding_order(objects: Objects, rows: np.ndarray) -> np.ndarray:
    return rows[np.argsort(objects.table["time"].to_numpy()[rows], kind="stable")]


def _has_id(table: pd.DataFrame) -> np.ndarray:
    """An id that two boxes of one frame share is not one object's."""
    is_known = table["video"].notna() & table["track"].notna()
    is_repeated = table.duplicated(["sample_id", "track"])
    is_shared = is_repeated.groupby([table["video"], table["track"]], dropna=False).transform("any")
    return (is_known & ~is_shared).to_numpy(bool)


def _linked(objects: Objects) -> pd.Series:
    """By box id, the id of the first box of its piece. Those who have an id, or are not in the view, are rivals too."""
    table = whole_videos(objects).table
    boxes = table[XYWH].to_numpy()
    frames = table["frame"].to_numpy()
    firsts = np.arange(len(table))
    for rows in table.groupby("video").indices.values():
        firsts[rows] = rows[link_surely(boxes[rows], frames[rows])]
    return pd.Series(table.index[firsts], table.index)


def _best_of_each_part(boxes: pd.DataFrame, count: int) -> pd.DataFrame:
    return boxes.sort_values(["quality", "time"], ascending=[False, True]).groupby(["track", "part"]).head(count)


def _sharpness(objects: Objects, rows: np.ndarray, progress: Progress) -> pd.Series:
    """By row, and 0 for a box that cannot be cropped."""
    rows = in_decoding_order(objects, rows)
    pixels = encode_sources(objects.subset(rows).sources(), progress=progress).pixels_by_source()
    blur = pixels[:, PIXEL_PROPERTIES.index("blur")]
    return pd.Series((1 - blur).clip(min=0.01), rows).fillna(0)


def _views_along(objects: Objects, tracks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each box's nearest view, numbered from 0, and those views' rows."""
    boxes = pd.DataFrame({"track": tracks, "frame": objects.table["frame"].to_numpy(float)})
    elapsed = boxes["frame"] - boxes.groupby("track")["frame"].transform("min")
    parts = boxes.assign(part=elapsed // FRAMES_A_VIEW, is_empty=shows_nothing(objects.table))
    parts["off_centre"] = (parts["frame"] - parts.groupby(["track", "part"])["frame"].transform("mean")).abs()
    views = parts.sort_values(["is_empty", "off_centre", "frame"]).groupby(["track", "part"]).head(1)
    views = views[~views["is_empty"] | ~views.duplicated("track")]

    rows = views.index.to_numpy()
    numbered = boxes.loc[rows].assign(view=np.arange(len(rows))).sort_values("frame")
    in_order = boxes.sort_values("frame")
    nearest = pd.merge_asof(in_order, numbered, on="frame", by="track", direction="nearest")
    return nearest["view"].set_axis(in_order.index).sort_index().to_numpy(), rows
