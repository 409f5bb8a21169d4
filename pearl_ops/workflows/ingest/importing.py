"""Import a folder or an annotation file as a FiftyOne dataset."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path

import fiftyone as fo
from fiftyone.core.odm import get_db_conn
from fiftyone.core.utils import to_slug
from pymongo import UpdateOne

from pearl_ops.core.arguments import absolute, as_names
from pearl_ops.core.defaults import GT_FIELD
from pearl_ops.core.errors import PearlOpsError, warn
from pearl_ops.core.numbers import whole_number
from pearl_ops.core.progress import Progress, track
from pearl_ops.readers.class_lists import YAML_SUFFIXES
from pearl_ops.readers.dataset import Reading, read_dataset
from pearl_ops.readers.records import ReadLog
from pearl_ops.readers.source import Source
from pearl_ops.store import runs
from pearl_ops.store.boxes import read_attributes
from pearl_ops.store.samples import SampleBuilder

RUN_KEY = "pearl_ops_import"
MOST_EDITED = 0.5
"""With more of its boxes edited or gone than this, a dataset no longer holds what was imported."""
ClassNames = Mapping[int, str] | Sequence[str] | None
MaskValues = int | Iterable[int] | str | None


def import_dataset(
    path: str | Path,
    format: str | None = None,
    name: str | None = None,
    *,
    images: str | Path | None = None,
    mapping: str | Path | None = None,
    class_names: ClassNames = None,
    class_id: MaskValues = None,
    ignore_id: MaskValues = None,
    min_pixels: int = 50,
    max_samples: int | None = None,
    skip_bad: bool = False,
    overwrite: bool = False,
    progress: Progress = True,
) -> fo.Dataset:
    """Import a folder or one annotation file as a persistent dataset, with boxes in ``ground_truth``.

    Importing the same labels again returns the same dataset, with your edits. A failed import leaves nothing behind.

    Args:
        format: one of ``docs/formats.md``; by default the layout is recognised.
        images: the folder of images, if they are not with the annotations.
        mapping: a table that translates attribute labels to the ontology, in place of the built-in one.
        class_names: names for the class ids in the labels, in order from 0 or by id.
        class_id: for masks, the value or values that mark people.
        ignore_id: for masks, values such as that of riders, whose areas are neither a hit nor a miss.
        min_pixels: for masks, the smallest area of a person. Smaller ones are ignore regions.
        max_samples: import a seeded random choice of this many labelled images.
        skip_bad: list bad records and go on, instead of stopping at the first.
        overwrite: replace a dataset of this name that holds something else.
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
    digest = _digest(reading)
    name, is_imported = _choose_name(name, reading, digest, overwrite)
    summary = reading.summary()
    if is_imported:
        dataset = fo.load_dataset(name)
    else:
        replaced = fo.load_dataset(name) if overwrite and fo.dataset_exists(name) else None
        dataset = _give_name(_create(reading, digest, summary, progress), name, replaced)
    print("\n".join([*summary, f"Dataset {name!r} {'already holds them' if is_imported else 'is ready'}."]))
    return dataset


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


def _digest(reading: Reading) -> str:
    """Datasets store this. A new field on ``Frame`` or ``Box`` would make every import differ from the stored one."""
    digest = hashlib.sha256()
    for frame in reading.frames:
        digest.update(repr(vars(frame) | {"origin": None}).encode(errors="replace"))
    return digest.hexdigest()


def _choose_name(name: str | None, reading: Reading, digest: str, overwrite: bool) -> tuple[str, bool]:
    """The name, and whether that dataset already holds these labels. Without a given name, a free one is found."""
    path = reading.source.path
    if path.suffix.lower() in YAML_SUFFIXES and path.stem in ("data", "dataset"):
        path = path.parent
    stem = (path.stem if path.is_file() else path.name)[:80]
    if not any(character.isascii() and character.isalnum() for character in name or stem):
        if name:
            raise PearlOpsError(f"FiftyOne does not take the name {name!r}; put a Latin letter or a digit in it.")
        stem = f"dataset {stem}"
    existing = {to_slug(taken): taken for taken in fo.list_datasets()}
    candidates: Iterator[str] = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    for candidate in [name] if name else candidates:
        taken = existing.get(to_slug(candidate))
        if taken is None or (overwrite and name):
            return taken or candidate, False
        dataset = fo.load_dataset(taken, reload=True)
        if import_settings(dataset).get("digest") == digest and (overwrite or _still_holds(dataset, reading)):
            return taken, not overwrite
    raise PearlOpsError(
        f"A dataset named {name!r} exists and holds other data; choose another name, "
        "or replace it (overwrite=True, --overwrite)."
    )


def _still_holds(dataset: fo.Dataset, reading: Reading) -> bool:
    wanted = Counter((box.label, *box.xywh) for frame in reading.frames for box in frame.boxes or [])
    if not wanted:
        return len(dataset) >= (1 - MOST_EDITED) * len(reading.frames)
    boxes = read_attributes(dataset, GT_FIELD, ["label", "bounding_box"])
    held = Counter((label, *(xywh or [])) for _, _, label, xywh in boxes.itertuples())
    edited = (wanted - held).total()
    if edited > MOST_EDITED * wanted.total():
        return False
    if edited:
        message = (
            f"{edited:,} of these boxes were edited or deleted in {dataset.name!r}, and stay so. "
            "For the boxes as the files have them, import under another name (name=, --name)."
        )
        warn(message)
    return True


def _create(reading: Reading, digest: str, summary: list[str], progress: Progress) -> fo.Dataset:
    # Until it is whole, the dataset is unnamed and not persistent, so FiftyOne removes it even after a kill.
    dataset = fo.Dataset()
    try:
        builder = SampleBuilder(reading)
        builder.declare(dataset)
        frames = track(reading.frames, "Importing images", len(reading.frames), progress)
        dataset.add_samples(map(builder.build, frames), validate=False, progress=False)
        settings = {
            "source": str(reading.source.path),
            "format": reading.format,
            "class_names": reading.source.class_names,
            "class_names_by_split": reading.source.class_names_by_split,
            "first_frame": reading.source.first_frame,
            "digest": digest,
            "summary": summary,
        }
        runs.save_run(dataset, RUN_KEY, "import", [], settings)
    except BaseException:
        dataset.delete()
        raise
    return dataset


def _give_name(dataset: fo.Dataset, name: str, replaced: fo.Dataset | None) -> fo.Dataset:
    """In one command, so that the name always leads to a whole dataset."""
    datasets = get_db_conn().datasets
    holder = datasets.find_one({"slug": to_slug(name)}, {"_id": True})
    if holder and (replaced is None or holder["_id"] != replaced._doc.id):
        dataset.delete()
        raise PearlOpsError(f"Another dataset took the name {name!r} meanwhile; import again under another name.")

    def rename(which: fo.Dataset, new_name: str, is_persistent: bool) -> UpdateOne:
        values = {"name": new_name, "slug": to_slug(new_name), "persistent": is_persistent}
        return UpdateOne({"_id": which._doc.id}, {"$set": values})

    retiring = [rename(replaced, f"replaced-{replaced._doc.id}", False)] if replaced is not None else []
    datasets.bulk_write([*retiring, rename(dataset, name, True)])
    if replaced is not None:
        replaced.delete()
    fo.Dataset._instances.pop(dataset.name, None)  # FiftyOne knows it by its earlier name
    return fo.load_dataset(name)
