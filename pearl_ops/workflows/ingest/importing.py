"""Import a folder or an annotation file as a FiftyOne dataset."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated

import fiftyone as fo

from pearl_ops.core.arguments import absolute, as_names, numbered
from pearl_ops.core.defaults import GT_FIELD
from pearl_ops.core.errors import PearlOpsError, warn
from pearl_ops.core.numbers import whole_number
from pearl_ops.core.options import Offered, Option, Picks, declared
from pearl_ops.core.saving import check_exists
from pearl_ops.readers.class_lists import YAML_SUFFIXES
from pearl_ops.readers.dataset import Reading, read_dataset
from pearl_ops.readers.formats import FORMATS
from pearl_ops.readers.records import ReadLog
from pearl_ops.readers.source import Source
from pearl_ops.store import runs
from pearl_ops.store.boxes import read_attributes
from pearl_ops.store.datasets import new_dataset, taken_name
from pearl_ops.store.samples import add_frames
from pearl_ops.store.video_samples import add_videos, stored_boxes
from pearl_ops.workflows.options import ClassNames, DatasetName, MaxSamples, ShowProgress, SkipBad

RUN_KEY = "pearl_ops_import"
MOST_EDITED = 0.5
"""With more of its boxes edited or gone than this, a dataset no longer holds what was imported."""
MaskValues = int | Iterable[int] | str | None
DatasetFormat = Annotated[
    str | None,
    Option("The files' layout. By default it is recognised.", offered=Offered.FORM, suggestions=tuple(FORMATS)),
]


@declared
def import_dataset(
    path: Annotated[
        str | Path,
        Option(
            "The dataset's top folder, or one annotation file.",
            label="Folder or annotation file",
            offered=Offered.FORM,
            picks=Picks.FILE_OR_FOLDER,
            check=check_exists,
        ),
    ],
    format: DatasetFormat = None,
    name: DatasetName = None,
    *,
    images: Annotated[
        str | Path | None,
        Option(
            "The folder of images or videos, if they are not with the annotations.",
            label="Folder of images",
            offered=Offered.FORM,
            picks=Picks.FOLDER,
            check=check_exists,
        ),
    ] = None,
    mapping: Annotated[
        str | Path | None,
        Option(
            "A table that translates attribute labels to the ontology, in place of the built-in one.",
            label="Label mapping",
            picks=Picks.FILE,
            check=check_exists,
        ),
    ] = None,
    class_names: ClassNames = None,
    class_id: Annotated[
        MaskValues, Option("For masks: the value or values that mark people.", label="The values that mark people")
    ] = None,
    ignore_id: Annotated[
        MaskValues,
        Option("For masks: values whose areas are neither a hit nor a miss.", label="Values to ignore, such as riders"),
    ] = None,
    min_pixels: Annotated[
        int, Option("For masks: smaller areas become ignore regions.", label="The smallest area, in pixels")
    ] = 50,
    max_samples: MaxSamples = None,
    skip_bad: SkipBad = False,
    overwrite: Annotated[
        bool,
        Option(
            "Replace a dataset of this name that holds something else.",
            label="Replace the dataset of that name",
            offered=Offered.FORM,
        ),
    ] = False,
    progress: ShowProgress = True,
) -> fo.Dataset:
    """Import a folder or one annotation file as a persistent dataset, with boxes in ``ground_truth``.

    Labels beside video files give a video dataset, with boxes in ``frames.ground_truth``.
    Importing the same labels again returns the same dataset, with your edits. A failed import leaves nothing behind.
    """
    source = Source(
        absolute(path),
        ReadLog(skip_bad=skip_bad),
        images=absolute(images) if images else None,
        class_id=_mask_values("class_id", class_id),
        ignore_id=_mask_values("ignore_id", ignore_id),
        min_pixels=min_pixels,
        class_names=by_id(class_names),
    )
    reading = read_dataset(source, format, mapping=absolute(mapping) if mapping else None, max_samples=max_samples)
    name, is_imported = _choose_name(name, reading, overwrite)
    if not is_imported:
        with new_dataset(name, overwrite=overwrite) as dataset:
            add = add_videos if reading.is_video else add_frames
            add(dataset, reading, progress)
            runs.save_run(dataset, RUN_KEY, "import", [], _settings_of(reading))
    print(*reading.summary(), f"Dataset {name!r} {'already holds them' if is_imported else 'is ready'}.", sep="\n")
    return fo.load_dataset(name)


def by_id(class_names: ClassNames) -> dict[int, str]:
    if isinstance(class_names, Mapping):
        return {int(key): name for key, name in class_names.items()}
    return dict(enumerate(as_names(class_names) or []))


def _mask_values(name: str, given: MaskValues) -> list[int] | None:
    if given is None:
        return None
    if isinstance(given, str):
        values: Iterable[object] = given.replace(",", " ").split()
    else:
        values = given if isinstance(given, Iterable) else [given]
    try:
        return [whole_number(value) for value in values]
    except ValueError as error:
        raise PearlOpsError(f"In {name}, {error}; give the values that the masks' pixels hold.") from None


def import_settings(dataset: fo.Dataset) -> dict:
    """The source, format, class names and summary of an imported dataset; empty for any other."""
    return next((run.settings for run in runs.list_runs(dataset, "import").values()), {})


def _settings_of(reading: Reading) -> dict:
    return {
        "source": str(reading.source.path),
        "format": reading.format,
        "class_names": reading.source.class_names,
        "class_names_by_split": reading.source.class_names_by_split,
        "first_frame": reading.source.first_frame,
        "frame_step": reading.source.frame_step,
        "digest": reading.digest,
        "summary": reading.summary(),
    }


def _choose_name(name: str | None, reading: Reading, overwrite: bool) -> tuple[str, bool]:
    """The name, and whether that dataset already holds these labels. Without a given name, a free one is found."""
    path = reading.source.path
    if path.suffix.lower() in YAML_SUFFIXES and path.stem in ("data", "dataset"):
        path = path.parent
    stem = (path.stem if path.is_file() else path.name)[:80]
    if not any(character.isascii() and character.isalnum() for character in name or stem):
        if name:
            raise PearlOpsError(f"FiftyOne does not take the name {name!r}; put a Latin letter or a digit in it.")
        stem = f"dataset {stem}"
    for candidate in [name] if name else numbered(stem, "{}-{}"):
        taken = taken_name(candidate)
        if taken is None or (overwrite and name):
            return taken or candidate, False
        dataset = fo.load_dataset(taken, reload=True)
        if import_settings(dataset).get("digest") == reading.digest and (overwrite or _still_holds(dataset, reading)):
            return taken, not overwrite
    raise PearlOpsError(
        f"A dataset named {name!r} exists and holds other data; choose another name, or replace it (overwrite=True)."
    )


def _still_holds(dataset: fo.Dataset, reading: Reading) -> bool:
    wanted = Counter((box.label, *box.xywh) for frame in reading.frames for box in frame.boxes or [])
    if not wanted:
        samples = {frame.video_file or frame.path for frame in reading.frames}
        return len(dataset) >= (1 - MOST_EDITED) * len(samples)
    if reading.is_video:
        boxes = stored_boxes(dataset)
    else:
        table = read_attributes(dataset, GT_FIELD, ["label", "bounding_box"])
        boxes = zip(table["label"], table["bounding_box"], strict=True)
    held = Counter((label, *(xywh or [])) for label, xywh in boxes)
    edited = (wanted - held).total()
    if edited > MOST_EDITED * wanted.total():
        return False
    if edited:
        message = (
            f"{edited:,} of these boxes were edited or deleted in {dataset.name!r}, and stay so. "
            "For the boxes as the files have them, import under another name (name=)."
        )
        warn(message)
    return True
