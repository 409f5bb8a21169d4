"""Which results file each image's predictions came from, so that one field can take a file for each video."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import fiftyone as fo

from pearl_ops.readers.records import Box
from pearl_ops.store.frames import Frames

# Attributes of an image's Detections. Each image that an import writes gets one of the two.
SOURCE = "results_file"
UNMENTIONED = "unmentioned"


class Stored(NamedTuple):
    """An image's predictions as the dataset holds them."""

    source: str | None
    is_unmentioned: bool
    boxes: list[tuple]
    """Label, bounding box and confidence."""


@dataclass
class Changes:
    new: dict[str, fo.Detections | None]
    """By sample id, only where something changes."""
    in_the_way: set[str | None]
    """The sources of other boxes on the images that the results cover. ``None`` stands for unknown ones."""
    missed: list[str]
    """Images of videos and splits that no results mention."""
    kept: list[str]
    """Images that keep what other results put there."""


def unmentioned_images(images: Frames, field: str) -> list[str]:
    return images.exists(f"{field}.{UNMENTIONED}").values("id")


def read_stored(images: Frames, field: str) -> dict[str, Stored]:
    """For the images on which the field is set."""
    if field not in images.get_field_schema(embedded_doc_type=fo.Detections):
        return {}
    of_boxes = [f"{field}.detections.{name}" for name in ("label", "bounding_box", "confidence")]
    columns = images.exists(field).values(["id", f"{field}.{SOURCE}", f"{field}.{UNMENTIONED}", *of_boxes])
    stored = {}
    for sample_id, source, is_unmentioned, labels, boxes, scores in zip(*columns, strict=True):
        rows = list(zip(labels or [], boxes or [], scores or [], strict=True))
        stored[sample_id] = Stored(source, bool(is_unmentioned), rows)
    return stored


def plan_changes(
    stored: Mapping[str, Stored],
    covered: Mapping[str, list[Box]],
    others: Collection[str],
    source: str,
    *,
    partial: bool,
    has_one_origin: bool,
) -> Changes:
    """What an import writes. ``covered`` has relative boxes for each image of the videos and splits that it mentions.

    Results that it replaces on any image go from the ``others`` too: a detector that found nobody in a video must
    not be credited with what its predecessor found there.
    """
    in_the_way = {stored[sample_id].source for sample_id in covered if sample_id in stored and stored[sample_id].boxes}
    replaced = in_the_way | {source}
    if not has_one_origin:
        replaced.discard(None)
    changes = Changes({}, in_the_way - {source}, [], [])

    for sample_id, boxes in covered.items():
        rows = [(box.label, list(box.xywh), box.confidence) for box in boxes]
        before = stored.get(sample_id)
        # Boxes that are already there stay, with their ids and whatever was added to them.
        if before is None or before.boxes != rows or before.is_unmentioned or before.source not in (source, None):
            found = [fo.Detection(label=label, bounding_box=xywh, confidence=score) for label, xywh, score in rows]
            changes.new[sample_id] = fo.Detections(detections=found, **{SOURCE: source})

    for sample_id in others:
        before = stored.get(sample_id)
        if before is not None and not before.is_unmentioned and before.source not in replaced:
            changes.kept.append(sample_id)
        elif partial:
            if before is not None:
                changes.new[sample_id] = None
        else:
            changes.missed.append(sample_id)
            if before is None or not before.is_unmentioned:
                changes.new[sample_id] = fo.Detections(detections=[], **{UNMENTIONED: True})
    return changes
