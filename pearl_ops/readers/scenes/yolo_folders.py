"""Which images a YOLO dataset has, and each one's label file and split: from its folders, or from its YAML file."""

import re
from collections.abc import Iterator
from os.path import normpath
from pathlib import Path
from typing import NamedTuple

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import read_text, read_yaml
from pearl_ops.readers.class_lists import YAML_SUFFIXES
from pearl_ops.readers.paths import SPLIT_WORDS, is_image, split_of, walk
from pearl_ops.readers.source import Source, sniff

SPLIT_ENTRY = re.compile(r"""(^|[\s{,])["']?(train|val|valid|test)["']?\s*:""")


class Item(NamedTuple):
    image: Path
    labels: Path | None
    split: str | None
    is_background: bool = False
    """For an image with no label file: whether it has no objects, or belongs to a split without labels."""


def is_dataset_yaml(path: Path) -> bool:
    if not (path.suffix.lower() in YAML_SUFFIXES and path.is_file()):
        return False
    return "names" in sniff(path) or bool(SPLIT_ENTRY.search(sniff(path)))


def label_file_of(image: Path) -> Path:
    """Where Ultralytics looks: under ``labels`` in place of the innermost ``images``, or else beside the image."""
    for folder in image.parents:
        if folder.name == "images":
            return (folder.with_name("labels") / image.relative_to(folder)).with_suffix(".txt")
    return image.with_suffix(".txt")


def items_of_folder(source: Source, files: list[Path]) -> list[Item]:
    listed = _splits_from_lists(source)
    items = []
    for path in files:
        with source.log.record(path):
            image = source.require_image(path.stem, path)
            items.append(Item(image, path, source.split_of(path) or listed.get(image.stem)))
    if source.path.is_file():
        return items

    taken = {item.image for item in items}
    labelled_folders = {item.image.parent for item in items}
    unread_stems = {path.stem for path in set(files) - {item.labels for item in items}}
    label_splits = {item.split for item in items}
    has_label_folders = any(
        item.labels == label_file_of(item.image) != item.image.with_suffix(".txt") for item in items
    )
    for image in source.image_files:
        if image in taken or image.stem in unread_stems:
            continue
        split = source.split_of(image) or listed.get(image.stem)
        labels = label_file_of(image)
        is_mirrored = has_label_folders and labels.parent != image.parent and labels.is_relative_to(source.path)
        if is_mirrored and labels.exists():  # in a folder whose files are all empty, or all have confidences
            items.append(Item(image, labels, split))
        elif is_mirrored or image.parent in labelled_folders:
            items.append(Item(image, None, split, is_background=split is None or split in label_splits))
    if label_splits == {None}:  # the images' folders may name a split that the labels' do not
        return [item._replace(is_background=True) if item.image.parent in labelled_folders else item for item in items]
    return items


def _splits_from_lists(source: Source) -> dict[str, str]:
    """Splits by image stem, from lists of images such as Darknet's ``train.txt``."""
    splits: dict[str, str] = {}
    for path in source.nearby_files:
        if path.suffix.lower() == ".txt" and path.stem.lower() in SPLIT_WORDS:
            images = [_as_path(line) for line in read_text(path).splitlines()]
            splits |= {image.stem: SPLIT_WORDS[path.stem.lower()] for image in images if is_image(image)}
    return splits


def items_of_yaml(source: Source) -> list[Item]:
    images: dict[Path, str] = {}
    for split, place in _places(source.path, source.log.notes):
        for image in _images_in(place, source):
            # Small sets give one folder for both training and validation.
            if image not in images or split == split_of(image.parent.parts[-2:]):
                images[image] = split
    if not images:
        raise PearlOpsError(
            f"{source.path} leads to no images; correct its path, train, val and test, or import the dataset's folder."
        )
    labels = {image: _existing_label_file(image) for image in images}
    label_splits = {split for image, split in images.items() if labels[image]}
    items = [Item(image, labels[image], split, split in label_splits) for image, split in images.items()]
    return sorted(items, key=lambda item: (item.labels is None, item.image))


def _existing_label_file(image: Path) -> Path | None:
    return next((path for path in (label_file_of(image), image.with_suffix(".txt")) if path.exists()), None)


def _places(yaml_file: Path, notes: list[str]) -> Iterator[tuple[str, Path]]:
    """The folders and lists of images that a YAML file gives for each split."""
    settings = read_yaml(yaml_file)
    if not isinstance(settings, dict):
        return
    top = yaml_file.parent
    bases = [top]
    if isinstance(settings.get("path"), str):
        stated = _as_path(settings["path"])
        # Ultralytics takes a relative path from its own folder of datasets, which may be any folder near this one.
        bases = [top / stated, top, top / stated.name, top / "datasets" / stated, top.parent / stated]
    for key, entries in settings.items():
        if key not in SPLIT_WORDS:
            continue
        for entry in entries if isinstance(entries, list) else [entries]:
            if not isinstance(entry, str) or entry in ("", "null", "~"):
                continue
            if place := _locate(entry, bases):
                yield SPLIT_WORDS[key], place
            else:
                notes.append(f"{yaml_file} gives {entry!r} for {key}, which does not exist.")


def _images_in(place: Path, source: Source) -> list[Path]:
    """The images under a folder, or those that a text file lists."""
    if place.is_dir():
        return [path for path in walk(place) if is_image(path)]
    images = []
    for line_number, line in enumerate(read_text(place).splitlines(), 1):
        if not line.strip():
            continue
        with source.log.record(f"{place}, line {line_number}"):
            images.append(_locate(line, [place.parent]) or source.require_image(line, place))
    return images


def _locate(written: str, bases: list[Path]) -> Path | None:
    """A path as it is written or else, being from another machine or one of Roboflow's ``../train``, by its end."""
    path = _as_path(written)
    parts = [part for part in path.parts if part not in ("..", path.anchor)]
    endings = [Path(*parts[start:]) for start in range(max(len(parts) - 1, 1))]
    # A dataset that was copied is read where it lies, and not where it came from.
    for ending in [*endings, path]:
        for base in bases:
            if (base / ending).exists():
                return Path(normpath(base / ending))
    return None


def _as_path(written: str) -> Path:
    return Path(written.strip().replace("\\", "/"))


def yaml_files_above(folder: Path) -> list[Path]:
    """For the folder of one split: the YAML files just above it that list it."""
    found = []
    for parent in folder.parents[:2]:
        for path in sorted(parent.glob("*.y*ml")):
            if is_dataset_yaml(path) and any(place.is_relative_to(folder) for _, place in _places(path, [])):
                found.append(path)
    return found
