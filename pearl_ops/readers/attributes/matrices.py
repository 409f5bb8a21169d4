"""PA-100K and RAP: MATLAB files with a list of image names and a matrix of labels."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from pearl_ops.core.files import snake_case
from pearl_ops.readers.declarations import Format
from pearl_ops.readers.matlab import as_list, read_mat
from pearl_ops.readers.records import Frame
from pearl_ops.readers.source import Source


def find_pa100k(source: Source) -> list[Path]:
    return source.named(r"annotation\.mat")


def find_rap(source: Source) -> list[Path]:
    return source.named(r"rap_annotation\.mat")


def read_pa100k(source: Source, files: list[Path]) -> Iterator[Frame]:
    for path in files:
        with source.log.record(path):
            content = read_mat(path)
            for split in ("train", "val", "test"):
                if f"{split}_images_name" in content:
                    names = content[f"{split}_images_name"]
                    matrix = content[f"{split}_label"]
                    for _, frame in _frames(source, f"{path}, {split}", path, names, content["attributes"], matrix):
                        frame.split = split
                        yield frame


def read_rap(source: Source, files: list[Path]) -> Iterator[Frame]:
    """Versions 1 and 2, each with the first of its five official partitions."""
    for path in files:
        with source.log.record(path):
            content = read_mat(path)["RAP_annotation"]
            is_v2 = "data" in content
            keys = ("name", "attribute", "data") if is_v2 else ("imagesname", "attribute_eng", "label")
            partitions = as_list(content.get("partition_attribute" if is_v2 else "partion", [{}]))  # sic
            splits = {
                int(row): key.split("_")[0].replace("trainval", "train")
                for key, rows in _fields(partitions[0])
                for row in as_list(rows)
            }
            identities = as_list(content.get("person_identity", []))
            for row, frame in _frames(source, str(path), path, *(content[key] for key in keys)):
                frame.split = splits.get(row)
                if identities and identities[row - 1] >= 0:
                    frame.attributes["identity"] = str(int(identities[row - 1]))
                yield frame


def _fields(struct: Any) -> list[tuple[str, Any]]:
    """scipy leaves a struct inside a cell array as an object."""
    return [(key, value) for key, value in getattr(struct, "__dict__", struct).items() if not key.startswith("_")]


def _frames(
    source: Source, place: str, path: Path, names: Any, columns: Any, matrix: Any
) -> Iterator[tuple[int, Frame]]:
    names = as_list(names)
    columns = [snake_case(column) for column in as_list(columns)]
    for row, (name, values) in enumerate(zip(names, np.reshape(matrix, (len(names), -1)).tolist(), strict=True), 1):
        with source.log.record(origin := f"{place}, row {row}"):
            labels: dict = {column: f"{value:g}" for column, value in zip(columns, values, strict=True)}
            yield row, Frame(source.require_image(name, path), origin, original_labels=labels)


PA100K_FORMAT = Format("pa100k", find_pa100k, read_pa100k, order=90, has_boxes=False)
RAP_FORMAT = Format("rap", find_rap, read_rap, order=100, has_boxes=False)
