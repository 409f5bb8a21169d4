"""Market-1501, with the attributes that Lin et al. labelled for each identity."""

import re
from collections.abc import Iterator
from pathlib import Path

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.readers.declarations import Format
from pearl_ops.readers.matlab import as_list, read_mat
from pearl_ops.readers.records import Frame
from pearl_ops.readers.source import Source

FOLDERS = {"bounding_box_train": "train", "bounding_box_test": "test"}
NAME = re.compile(r"(-1|\d{4})_c(\d+)", re.IGNORECASE)
JUNK = ("-1", "0000")


def find(source: Source) -> list[Path]:
    first_crop = next((path for path in source.files if path.parent.name in FOLDERS and NAME.match(path.name)), None)
    return source.named(r"market_attribute\.mat") or ([first_crop] if first_crop else [])


def read(source: Source, files: list[Path]) -> Iterator[Frame]:
    labels: dict[str, dict[str, str]] = {}
    if files[0].suffix.lower() == ".mat":
        with source.log.record(files[0]):
            labels = read_labels(files[0])
    else:
        source.log.notes.append("There are no attribute labels: for those, import market_attribute.mat with images=.")
    crops = [path for path in source.image_files if path.parent.name in FOLDERS]
    if not crops:
        raise PearlOpsError(f"{files[0]} has no bounding_box_train beside it; give that folder (images=).")
    for path in crops:
        with source.log.record(path):
            if not (match := NAME.match(path.name)):
                raise ValueError("the name does not start with an identity and a camera")
            frame = Frame(path, str(path), split=FOLDERS[path.parent.name], attributes={"camera": f"c{match[2]}"})
            if match[1] not in JUNK:
                frame.attributes["identity"] = match[1]
                frame.original_labels = dict(labels.get(match[1], {}))
            yield frame


def read_labels(path: Path) -> dict[str, dict[str, str]]:
    """Labels by identity. Columns are read by name, because their order differs between the splits."""
    labels = {}
    for columns in read_mat(path)["market_attribute"].values():
        identities = as_list(columns.pop("image_index"))
        for identity, *values in zip(identities, *map(as_list, columns.values()), strict=True):
            labels[str(identity)] = {name: str(int(value)) for name, value in zip(columns, values, strict=True)}
    return labels


FORMAT = Format("market1501", find, read, order=70, aliases=("market",), has_boxes=False)
