"""Digests of what a result was made from, to notice when that has changed."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import fiftyone as fo

from pearl_ops.core import defaults
from pearl_ops.core.video import split_frame
from pearl_ops.matching.roles import Kind
from pearl_ops.objects import label_reviews, taggings
from pearl_ops.objects.table import Objects
from pearl_ops.store import runs
from pearl_ops.store.digests import digest_of, edit_stamp
from pearl_ops.store.fields import own_fields
from pearl_ops.store.images import paths_with_text
from pearl_ops.store.paths import attribute_path, get_field, split_path, value_path

PIECE_BYTES = 8192
REVIEWS = "label reviews"

Parts = Mapping[str, Sequence[str]]
"""The paths that make up the boxes, the predictions, and so on."""


def tag_paths(dataset: fo.Dataset, field: str | None, kind: Kind) -> list[str]:
    """Without the tags that only other kinds of object have."""
    own = taggings.taggings_of(dataset, field, kind)
    made = {key: set(run.fields) for key, run in runs.list_runs(dataset, taggings.STEP).items()}
    of_others = set().union(*made.values()).difference(*(made[key] for key in own))
    return [
        value_path(path, get_field(dataset, path))
        for path in sorted(own_fields(dataset, taggings.STEP).keys() - of_others)
        if not path.endswith("_confidence") and (field is None or split_path(path)[0] in (None, field))
    ]


def attribute_paths(objects: Objects) -> list[str]:
    """Of the dataset's own columns."""
    own = {
        attribute_path(objects.box_field if column.level == "box" else None, column.path)
        for column in objects.stored.values()
        if not (column.is_tag or column.path.startswith(defaults.MEASURED_PREFIX))
    }
    return sorted(own)


def digests(dataset: fo.Dataset, parts: Parts) -> dict[str, dict]:
    """Rates also rest on the reviewed label errors. With none that part is absent, as stored keys hash the result."""
    made = {name: {"paths": list(paths), "digest": digest_of(dataset, paths)} for name, paths in parts.items()}
    if _is_of_rates(parts) and (errors := label_reviews.error_digests(dataset)):
        return made | {REVIEWS: errors}
    return made


def image_digests(objects: Objects) -> dict[str, Any]:
    paths = _files(objects.images.loc[sorted(set(objects.sample_ids)), "path"])
    return _file_stamps(paths) | {"digest": _file_digest(paths)}


def mark_current(dataset: fo.Dataset, key: str, made_from: Mapping[str, dict]) -> None:
    """Once a result's own writes are done. Digests take seconds on 100,000 boxes, and this spares them."""
    stamp = edit_stamp(dataset)
    if not any(_is_changed(dataset, part) for part in _of_fields(made_from).values()):
        runs.update_settings(dataset, key, current_at=stamp)


def changed_parts(dataset: fo.Dataset, key: str, field: str | None, stored: Mapping[str, Any]) -> list[str]:
    """Digests are compared only if some sample was edited since ``mark_current``."""
    run = runs.list_runs(dataset).get(key)
    settings = run.settings if run else {}
    is_edited = not run or settings.get("current_at", stored.get("current_at")) != edit_stamp(dataset)
    made_from = stored["made_from"]
    changed = []
    for name, part in _of_fields(made_from).items():
        has_other_tags = name == "tags" and part["paths"] != tag_paths(dataset, field, Kind.from_settings(settings))
        if has_other_tags or (is_edited and _is_changed(dataset, part)):
            changed.append(name)
    if _is_of_rates(made_from) and _has_other_errors(dataset, Kind.from_settings(settings), made_from):
        changed.append(REVIEWS)
    if run and "image_files" in stored and _are_replaced(paths_with_text(dataset, run.fields), stored["image_files"]):
        changed.append("images")
    return changed


def _is_of_rates(parts: Mapping[str, Any]) -> bool:
    """A diagnosis of the tagger reads the boxes too, but counts no misses."""
    return "boxes" in parts and "predicted tags" not in parts


def _of_fields(made_from: Mapping[str, dict]) -> dict[str, dict]:
    return {name: part for name, part in made_from.items() if name != REVIEWS}


def _has_other_errors(dataset: fo.Dataset, kind: Kind, made_from: Mapping[str, dict]) -> bool:
    changed = label_reviews.error_digests(dataset).items() ^ made_from.get(REVIEWS, {}).items()
    return any(label_reviews.concerns(objects, kind) for objects, _ in changed)


def _is_changed(dataset: fo.Dataset, part: Mapping[str, Any]) -> bool:
    return part["digest"] != digest_of(dataset, part["paths"])


def _are_replaced(paths: Sequence[str], stored: Mapping[str, Any]) -> bool:
    """A moved or copied image is the same image, and of one that is absent just now nothing can be said."""
    paths = _files(paths)
    now = _file_stamps(paths)
    if now["stamp"] == stored["stamp"] or now["present"] < stored["present"]:
        return False
    return _file_digest(paths) != stored["digest"]


def _files(paths: Iterable[str]) -> list[str]:
    """Each image, and each video once."""
    files = list(map(split_frame, paths))
    return [file for file, frame in files if frame is None] + sorted({file for file, frame in files if frame})


def _file_stamps(paths: Iterable[str]) -> dict[str, Any]:
    stamps = []
    for path in paths:
        with suppress(OSError):
            status = Path(path).stat()
            stamps.append((status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return {"present": len(stamps), "stamp": hashlib.sha256(repr(stamps).encode()).hexdigest()}


def _file_digest(paths: Iterable[str]) -> str:
    """Of each file's size, and of a piece from its start, middle and end."""
    digest = hashlib.sha256()
    for path in paths:
        with suppress(OSError), Path(path).open("rb") as file:
            size = file.seek(0, 2)
            digest.update(str(size).encode())
            for start in (0, size // 2, max(size - PIECE_BYTES, 0)):
                file.seek(start)
                digest.update(file.read(PIECE_BYTES))
    return digest.hexdigest()
