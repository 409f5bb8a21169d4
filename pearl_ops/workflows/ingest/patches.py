"""Patch out pedestrians, and export their crops."""

from collections.abc import Collection
from pathlib import Path

import fiftyone as fo
import numpy as np
from fiftyone import ViewField as F
from fiftyone.core.collections import SampleCollection

from pearl_ops.core import defaults
from pearl_ops.core.arguments import absolute
from pearl_ops.core.errors import PearlOpsError, some, warn
from pearl_ops.core.files import replacing
from pearl_ops.core.progress import Progress, track
from pearl_ops.objects.measuring import measure_geometry
from pearl_ops.objects.table import Subjects
from pearl_ops.report.export import csv_text
from pearl_ops.store.boxes import crop_sources, in_pixels, read_attributes, read_frames, read_truth
from pearl_ops.store.fields import own_fields
from pearl_ops.store.scope import Scope
from pearl_ops.vision.encoder import load_crops


def pedestrians(
    samples: SampleCollection,
    field: str = defaults.GT_FIELD,
    *,
    min_area: float = 0,
    min_height: float = 0,
    single_person: bool = False,
    person_labels: Collection[str] | None = None,
) -> fo.DatasetView:
    """A patches view of the people in ``field``, without ignore regions and crowds. It changes nothing.

    Args:
        min_area, min_height: in pixels, inclusive.
        single_person: only people whose box no other person's box overlaps.
    """
    scope = Scope.of(samples)
    boxes = read_truth(scope, field, person_labels)
    frames = read_frames(scope.frames)
    people = boxes[boxes["is_subject"]]
    _, _, width, height = in_pixels(people, frames).T
    keep = np.ones(len(people), bool)
    if min_area or min_height:
        keep &= ((width * height).round(3) >= min_area) & (height >= min_height)
        if unknown := int(np.isnan(height).sum()):
            message = f"{unknown:,} people were left out, because their images' sizes are unknown."
            warn(message)
    if single_person:
        keep &= measure_geometry(Subjects(scope, field, frames, people), person_labels)["crowding"].to_numpy() == 0
    # A predicate does what it can, because selecting by id is slow. Ids then remove whatever it lets through.
    labels = list(people["label"].unique())
    is_person = F("label").is_in([F.literal(label) for label in labels])
    view = scope.frames.filter_labels(field, is_person).to_patches(field)
    unwanted = boxes.index[boxes["label"].isin(labels)].difference(people.index[keep])
    return view.exclude(list(unwanted)) if len(unwanted) else view


def export_crops(
    samples: SampleCollection,
    out_dir: str | Path,
    field: str = defaults.GT_FIELD,
    *,
    person_labels: Collection[str] | None = None,
    progress: Progress = True,
) -> list[Path]:
    """Save each person as a PNG in a new or empty folder, with ``crops.csv`` listing their sources and tags."""
    scope = Scope.of(samples)
    folder = absolute(out_dir)
    boxes = read_truth(scope, field, person_labels)
    frames = read_frames(scope.frames)
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise PearlOpsError(f"{folder} is not an empty folder; choose a new one, so that nothing is overwritten.")
    people = boxes[boxes["is_subject"]]
    parent = f"{field}.detections."
    tags = sorted(path.removeprefix(parent) for path in own_fields(scope.dataset, "tags") if path.startswith(parent))
    attributes = read_attributes(scope.frames, field, tags).loc[people.index, tags]
    sources = crop_sources(people, frames)
    rows = []
    failures = []
    crops = track(load_crops(sources), "Exporting crops", len(sources), progress)
    for source, crop, (box_id, *values) in zip(sources, crops, attributes.itertuples(), strict=True):
        if isinstance(crop, str):
            failures.append(crop)
            continue
        name = f"{Path(source.path).stem}_{box_id}.png"
        with replacing(folder / name) as scratch:
            crop.save(scratch)
        rows.append([name, source.path, box_id, *values])
    if not rows:
        raise PearlOpsError(f"No crop could be made: {failures[0]}")
    (folder / "crops.csv").write_text(csv_text([["filename", "source", "box_id", *tags], *rows]), encoding="utf-8")
    if failures:
        message = f"The export is partial: {len(failures):,} crops are missing. {some(dict.fromkeys(failures))}"
        warn(message)
    return [folder / row[0] for row in rows]
