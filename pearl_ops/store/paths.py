"""How the paths of fields are spelled."""

from typing import Any

import fiftyone as fo

from pearl_ops.matching.roles import IGNORE_FLAGS

BOXES = ".detections"
FRAMES = "frames."


def frame_field(name: str) -> str:
    """A field of a video's frames goes by its own name, as it does in FiftyOne's frames views."""
    return name.removeprefix(FRAMES)


def boxes_path(field: str) -> str:
    return field + BOXES


def attribute_path(field: str | None, name: str) -> str:
    """Where an attribute of an object lives: on the box, or on the sample where the image is the object."""
    return f"{boxes_path(field)}.{name}" if field else name


def split_path(path: str) -> tuple[str | None, str]:
    """The ``field`` and the ``name`` that ``attribute_path`` was given."""
    field, separator, name = path.rpartition(f"{BOXES}.")
    return field if separator else None, name


def value_path(name: str, kind: Any) -> str:
    """The path of a field's plain values, which for a label is its text."""
    inner = {fo.Classification: ".label", fo.Classifications: ".classifications.label"}
    return name + inner.get(getattr(kind, "document_type", None), "")


def holder_of(path: str) -> str:
    """The ``name`` that ``value_path`` was given."""
    return path.removesuffix(".label").removesuffix(".classifications")


def box_paths(field: str) -> list[str]:
    """What matching depends on."""
    return [attribute_path(field, name) for name in ("label", "bounding_box", "confidence", *IGNORE_FLAGS)]
