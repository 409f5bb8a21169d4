"""Patch out pedestrians, and export their crops."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import fiftyone as fo
import numpy as np

from pearl_ops.core import defaults
from pearl_ops.core.arguments import absolute
from pearl_ops.core.errors import PearlOpsError, some, warn
from pearl_ops.core.files import replacing
from pearl_ops.core.options import Offered, Option, Picks, declared, declared_with
from pearl_ops.core.progress import track
from pearl_ops.core.saving import check_empty_folder
from pearl_ops.core.video import split_frame
from pearl_ops.matching.roles import Kind
from pearl_ops.objects.measuring import measure_geometry
from pearl_ops.objects.table import Objects, in_pixels, read_truth
from pearl_ops.report.export import csv_text
from pearl_ops.store.fields import own_fields
from pearl_ops.store.images import read_images
from pearl_ops.store.paths import split_path
from pearl_ops.store.scope import Scope
from pearl_ops.store.views import labelled_patches
from pearl_ops.vision.encoder import load_crops
from pearl_ops.workflows.options import ObjectClass, ObjectLabels, Samples, ShowProgress, TruthField

CROPS_FOLDER = Option(
    "A new or empty folder for the crops.",
    "Export the crops to",
    "--export",
    Offered.FORM,
    Picks.FOLDER,
    check=check_empty_folder,
)


@declared
def pedestrians(
    samples: Samples,
    field: TruthField = defaults.GT_FIELD,
    *,
    objects: ObjectClass = defaults.OBJECTS,
    min_area: Annotated[float, Option("In square pixels, inclusive.", "Least area", offered=Offered.FORM, least=0)] = 0,
    min_height: Annotated[float, Option("In pixels, inclusive.", "Least height", offered=Offered.FORM, least=0)] = 0,
    single_person: Annotated[
        bool, Option("Only those whose box no other's overlaps.", "Only one in the crop", offered=Offered.FORM)
    ] = False,
    person_labels: ObjectLabels = None,
) -> fo.DatasetView:
    """A patches view of the people, or other objects, without ignore regions and crowds. It changes nothing."""
    scope = Scope.of(samples)
    kind = Kind.of(objects, person_labels)
    boxes = read_truth(scope, field, kind)
    chosen = Objects.from_boxes(scope, field, kind, read_images(scope.frames), boxes[boxes["is_chosen"]])
    _, _, width, height = in_pixels(chosen.table, chosen.images).T
    keep = np.ones(len(chosen), bool)
    if min_area or min_height:
        keep &= ((width * height).round(3) >= min_area) & (height >= min_height)
        if unknown := int(np.isnan(height).sum()):
            warn(f"{unknown:,} {kind.noun} were left out, because their images' sizes are unknown.")
    if single_person:
        keep &= measure_geometry(chosen)["crowding"].to_numpy() == 0
    labels = chosen.table["label"].unique()
    unwanted = boxes.index[boxes["label"].isin(labels)].difference(chosen.ids[keep])
    return labelled_patches(scope, field, labels, unwanted)


@dataclass(frozen=True)
class Patches:
    view: fo.DatasetView
    noun: str
    saved: list[Path]

    def __str__(self) -> str:
        count = f"{len(self.view):,} {self.noun}."
        return (
            f"{count} Saved {len(self.saved):,} of their {len(self.view):,} crops in {self.saved[0].parent}."
            if self.saved
            else count
        )


@declared_with(pedestrians)
def patch_out(
    samples: Samples,
    *,
    out_dir: Annotated[str | None, CROPS_FOLDER] = None,
    progress: ShowProgress = True,
    **options: Any,
) -> Patches:
    """``pedestrians`` and ``export_crops`` in one step, for the command and the operator."""
    view = pedestrians(samples, **options)
    which = {name: options[name] for name in options.keys() & {"field", "objects", "person_labels"}}
    saved = export_crops(view, out_dir, **which, progress=progress) if out_dir and len(view) else []
    return Patches(view, Kind.of(options.get("objects", defaults.OBJECTS)).noun, saved)


@declared
def export_crops(
    samples: Samples,
    out_dir: Annotated[str | Path, CROPS_FOLDER],
    field: TruthField = defaults.GT_FIELD,
    *,
    objects: ObjectClass = defaults.OBJECTS,
    person_labels: ObjectLabels = None,
    progress: ShowProgress = True,
) -> list[Path]:
    """Save each object as a PNG, with ``crops.csv`` listing their sources and tags."""
    chosen = Objects.of(Scope.of(samples), field, Kind.of(objects, person_labels))
    folder = absolute(out_dir)
    check_empty_folder(folder)
    owners = map(split_path, own_fields(chosen.scope.dataset, "tags"))
    tags = sorted(name for owner, name in owners if owner == field)
    attributes = chosen.read(tags)
    sources = chosen.sources()
    rows = []
    failures = []
    crops = track(load_crops(sources), "Exporting crops", len(sources), progress)
    for source, crop, (box_id, *values) in zip(sources, crops, attributes.itertuples(), strict=True):
        if isinstance(crop, str):
            failures.append(crop)
            continue
        name = f"{Path(split_frame(source.path)[0]).stem}_{box_id}.png"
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
