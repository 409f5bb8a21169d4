"""A folder of images without labels."""

from collections.abc import Iterator
from pathlib import Path

from pearl_ops.readers.declarations import Format
from pearl_ops.readers.paths import is_image
from pearl_ops.readers.records import Frame
from pearl_ops.readers.scenes.mask_files import IMAGE_FOLDER
from pearl_ops.readers.source import ANNOTATION_FOLDER, Source

LABEL_SUFFIXES = (".txt", ".xml", ".json", ".jsonl", ".odgt", ".mat", ".vbb", ".csv", ".tsv", ".xls", ".xlsx", ".pkl")
ABOUT_THE_FOLDER = ("readme", "license", "licence", "copying", "notice", "citation")


def find(source: Source) -> list[Path]:
    return [path for path in source.files if is_image(path)]


def possible_labels(source: Source) -> list[Path]:
    """Files that may hold labels in a layout that we do not know, which must not be passed over in silence."""
    files = [path for path in source.files if path.suffix.lower() in LABEL_SUFFIXES]
    return [path for path in files if not path.name.lower().startswith(ABOUT_THE_FOLDER)]


def read(source: Source, files: list[Path]) -> Iterator[Frame]:
    if beside := _labels_beside(source.path):
        source.log.notes.append(f"{beside} may hold their labels; to read those, import {beside.parent}.")
    for path in files:
        yield Frame(path, str(path), split=source.split_of(path))


def _labels_beside(path: Path) -> Path | None:
    """For ``images`` or ``images/val``, a folder such as ``labels`` beside it."""
    for folder in (path, path.parent):
        if IMAGE_FOLDER.fullmatch(folder.name):
            siblings = sorted(folder.parent.iterdir())
            return next((sibling for sibling in siblings if ANNOTATION_FOLDER.fullmatch(sibling.name)), None)
    return None


FORMAT = Format("images", find, read, order=220, has_boxes=False)
