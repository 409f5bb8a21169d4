"""The objects of a pool that might belong to a slice: labelled, proposed by a model, or only parts of an image."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pearl_ops.core import defaults
from pearl_ops.core.progress import Progress
from pearl_ops.core.video import split_frame
from pearl_ops.matching.boxes import closest, crowding
from pearl_ops.matching.roles import Role
from pearl_ops.objects.measuring import geometry_of
from pearl_ops.objects.table import Objects, in_pixels
from pearl_ops.store.boxes import XYWH
from pearl_ops.store.scope import Scope
from pearl_ops.vision.crops import WHOLE_IMAGE
from pearl_ops.workflows.fixing.pool import Pool
from pearl_ops.workflows.fixing.target import Target

if TYPE_CHECKING:
    from pearl_ops.vision.locating import Locator

COLUMNS = ["sample_id", *XYWH, "confidence", "source"]
LEAST_CONFIDENCE = 0.1
SAME_IOU = 0.3
CROP_HEIGHT_PX = 512
CROP_ASPECT_RATIO = 0.55
"""An image under both is taken for one person. An upright photo of 9:16 is wider."""
STRIPS = (WHOLE_IMAGE, (0.0, 0.0, 0.5, 1.0), (0.25, 0.0, 0.5, 1.0), (0.5, 0.0, 0.5, 1.0))
TEACHING_IMAGES = 120


class Source(StrEnum):
    LABEL = "label"
    DETECTOR = "detector"
    LOCATOR = "image-text model"
    CROP = "whole image"
    STRIP = "strip"
    """A part of an image that may hold an object, and so no box."""


def find_candidates(pool: Pool, target: Target, progress: Progress) -> pd.DataFrame:
    """``COLUMNS`` and the geometry that a report measures. A labelled box keeps its id."""
    labelled = pool.labelled_boxes()
    labelled = labelled[labelled["role"] == Role.COUNTED.value].assign(confidence=1.0, source=Source.LABEL.value)
    unlabelled = pool.images[~pool.images["is_labelled"]]
    widest = 1 if target.report.settings["field"] is None else CROP_ASPECT_RATIO
    is_narrow = unlabelled["width"] <= widest * unlabelled["height"]
    is_crop = (is_narrow & (unlabelled["height"] <= CROP_HEIGHT_PX)) | pool.is_of_crops
    crops = _fixed_boxes(unlabelled.index[is_crop], [WHOLE_IMAGE], Source.CROP)
    searched = _search(unlabelled[~is_crop], target, progress)

    proposed = with_detections(pd.concat([crops, searched], ignore_index=True), pool)
    boxes = _with_geometry(pd.concat([labelled[COLUMNS], proposed]), pool.images)
    return boxes[(boxes["source"] != Source.LABEL) | boxes.index.isin(pool.shown_ids())]


def with_detections(proposed: pd.DataFrame, pool: Pool) -> pd.DataFrame:
    """A detector's boxes are tighter, so each that is sure replaces the rough ones that it overlaps."""
    detected = pool.predicted_boxes().assign(source=Source.DETECTOR.value)
    detected = detected.loc[detected["confidence"] >= LEAST_CONFIDENCE, COLUMNS]
    sure = detected[detected["confidence"] >= defaults.CONFIDENCE]
    sure_rows = sure.groupby("sample_id").indices
    sure_boxes = sure[XYWH].to_numpy(float)
    boxes = proposed[XYWH].to_numpy(float)
    is_replaced = np.zeros(len(proposed), bool)
    for image_id, rows in proposed.groupby("sample_id").indices.items():
        if image_id in sure_rows:
            is_replaced[rows] = closest(boxes[rows], sure_boxes[sure_rows[image_id]])[1] > SAME_IOU
    return pd.concat([proposed.loc[~is_replaced, COLUMNS], detected], ignore_index=True)


def _search(images: pd.DataFrame, target: Target, progress: Progress) -> pd.DataFrame:
    if images.empty:
        return _table([])
    if (locator := _teach_locator(target, progress)) is None:
        target.notes.append(
            "The report's images could not teach a model to draw boxes, so unlabelled images were judged in strips."
        )
        return _fixed_boxes(images.index, STRIPS, Source.STRIP)
    found = locator.locate(images["path"].tolist(), progress)
    return _table(
        [
            (image_id, *box, Source.LOCATOR.value)
            for image_id, path in images["path"].items()
            for box in found.get(path, np.empty(0)).tolist()
        ]
    )


def _teach_locator(target: Target, progress: Progress) -> "Locator | None":
    """From the labels of the report's images. Every second one holds the slice, which the detector is bad at."""
    from pearl_ops.vision.locating import Locator

    if target.report.settings["field"] is None or not target.backbone.pools_regions:
        return None
    counted = target.counted
    members = counted.table[target.members] if target.members.any() else counted.table
    heights = in_pixels(members, counted.images)[:, 3]
    if not (heights > 0).any():
        return None
    everyone = Objects.of(Scope.whole(target.dataset), target.report.settings["gt_field"], target.kind)
    rows_of = everyone.table.groupby("sample_id").indices

    paths = counted.images["path"]
    own, others = (_shuffled(paths[table["sample_id"].unique()]) for table in (members, counted.table))
    in_turn = pd.concat([own.reset_index(drop=True), others.reset_index(drop=True)]).sort_index(kind="stable")
    usable = [key for key in in_turn.unique() if key in rows_of and Path(split_frame(paths[key])[0]).exists()]
    boxes = everyone.table[XYWH].to_numpy()
    labelled = {paths[key]: boxes[rows_of[key]] for key in usable[:TEACHING_IMAGES]}
    if labelled and np.median(np.concatenate(list(labelled.values()))[:, 2:].prod(axis=1)) > 0.8:
        return None  # crops show no surroundings
    return Locator.fit(target.backbone, labelled, float(np.median(heights[heights > 0])), progress)


def _shuffled(paths: pd.Series) -> pd.Series:
    """The ids, in an order that the same files have in any dataset."""
    return paths.sort_values().sample(frac=1, random_state=0).index.to_series()


def _fixed_boxes(ids: pd.Index, boxes: Sequence[tuple[float, ...]], source: Source) -> pd.DataFrame:
    return _table([(image_id, *box, 1.0, source.value) for image_id in ids for box in boxes])


def _table(rows: list[tuple]) -> pd.DataFrame:
    types = {"sample_id": object, "source": object} | dict.fromkeys([*XYWH, "confidence"], float)
    return pd.DataFrame(rows, columns=COLUMNS).astype(types)


def _with_geometry(boxes: pd.DataFrame, images: pd.DataFrame) -> pd.DataFrame:
    xywh = boxes[XYWH].to_numpy(float)
    is_sure = (boxes["confidence"] >= defaults.CONFIDENCE).to_numpy()
    covered = np.full(len(boxes), np.nan)
    for rows in boxes.groupby("sample_id").indices.values():
        covered[rows] = crowding(xywh[rows])
        covered[rows[is_sure[rows]]] = crowding(xywh[rows[is_sure[rows]]])

    geometry = geometry_of(boxes.astype(dict.fromkeys(XYWH, float)), images, covered)
    geometry.loc[boxes["source"] == Source.STRIP] = np.nan
    geometry.loc[boxes["source"] == Source.CROP, ["position_x", "position_y", "crowding"]] = np.nan
    return pd.concat([boxes, geometry], axis=1)
