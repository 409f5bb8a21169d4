"""How a reader's module declares its format, and how those declarations are found."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from pearl_ops.readers.records import Entries, Frame
from pearl_ops.readers.source import Source

EntriesByFile = Iterable[tuple[Path, Entries]]


@dataclass(frozen=True)
class Format:
    """A layout of labelled images."""

    name: str
    find: Callable[[Source], list[Path]]
    """The annotation files of this format in a source."""
    read: Callable[[Source, list[Path]], Iterator[Frame]]
    order: int
    """The lowest that finds files wins, so a specific layout stands before a general one."""
    aliases: tuple[str, ...] = ()
    has_boxes: bool = True
    lists_withheld_images: bool = False
    """Whether a test split without labels is still written out, as images with no objects."""
    has_any_columns: bool = False
    """Whether a column that the mapping does not mention becomes a label of its own."""


@dataclass(frozen=True)
class ResultsFormat:
    """A layout of a detector's output."""

    name: str
    suffixes: tuple[str, ...]
    recognises: Callable[[str], bool]
    """Given the two ends of a file's text."""
    read: Callable[[Source, list[Path]], EntriesByFile]
    order: int
    """The lowest that recognises a file wins."""
    is_fallback: bool = False
    """Whether it takes the files of its suffixes that no format recognises."""
    counts_classes_from_zero: bool = False
    has_numbered_images: bool = False
    """Whether it may name images by the ids of a COCO file."""


Declaration = TypeVar("Declaration", Format, ResultsFormat)


def find_declared(kind: type[Declaration], *packages: ModuleType) -> dict[str, Declaration]:
    """The declarations in all the modules of some packages, by name, in the order of recognition."""
    found: list[Declaration] = []
    for package in packages:
        for entry in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            found += [value for value in vars(importlib.import_module(entry.name)).values() if isinstance(value, kind)]
    return {declaration.name: declaration for declaration in sorted(found, key=lambda item: item.order)}


def each_file(read: Callable[[Source, Path], Entries]) -> Callable[[Source, list[Path]], EntriesByFile]:
    """For results whose files can be read one at a time."""
    return lambda source, files: ((path, read(source, path)) for path in files)
