"""CelebA: a count, a line of names, then −1 or 1 for each attribute of each image."""

from collections.abc import Iterator
from pathlib import Path

from pearl_ops.core.files import read_text, snake_case
from pearl_ops.readers.declarations import Format
from pearl_ops.readers.lines import split_fields
from pearl_ops.readers.records import Frame
from pearl_ops.readers.source import Source

SPLITS = {"0": "train", "1": "val", "2": "test"}


def find(source: Source) -> list[Path]:
    return source.named(r"list_attr_celeba\.(txt|csv)")[:1]


def read(source: Source, files: list[Path]) -> Iterator[Frame]:
    (path,) = files
    splits = _pairs(source, "list_eval_partition")
    identities = _pairs(source, "identity_celeba")
    lines = [(index, split_fields(line)) for index, line in enumerate(read_text(path).splitlines(), 1)]
    lines = [(index, fields) for index, fields in lines if fields]
    first = next((position for position, (_, fields) in enumerate(lines) if fields[1:2] in (["1"], ["-1"])), 0)
    with source.log.record(path):
        if first == 0:
            raise ValueError("there is no line of attribute names above the labels")
        columns = [snake_case(name) for name in lines[first - 1][1] if name != "image_id"]
        for index, fields in lines[first:]:
            with source.log.record(place := f"{path}, line {index}"):
                frame = Frame(source.require_image(fields[0], path), place, split=SPLITS.get(splits.get(fields[0], "")))
                frame.original_labels = dict(parse_labels(fields[1:], columns))
                if fields[0] in identities:
                    frame.attributes["identity"] = identities[fields[0]]
                yield frame


def parse_labels(values: list[str], columns: list[str]) -> dict[str, str]:
    if len(values) != len(columns) or not set(values) <= {"1", "-1"}:
        raise ValueError(f"{len(columns)} labels of 1 or -1 must follow the image's name")
    return dict(zip(columns, values, strict=True))


def _pairs(source: Source, stem: str) -> dict[str, str]:
    files = [path for path in source.nearby_files if path.stem.lower() == stem]
    rows = [split_fields(line) for path in files for line in read_text(path).splitlines()]
    return {row[0]: row[1] for row in rows if len(row) == 2}


FORMAT = Format("celeba", find, read, order=110, has_boxes=False)
