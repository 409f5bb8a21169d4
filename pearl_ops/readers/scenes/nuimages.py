"""nuImages: relational JSON tables, of which the key frames are labelled."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pearl_ops.core.files import read_json
from pearl_ops.core.numbers import numbers, whole_number
from pearl_ops.readers.declarations import Format
from pearl_ops.readers.records import Box, Frame, corners_to_xywh, plain_attributes
from pearl_ops.readers.source import Source

Table = dict[str, dict[str, Any]]


def find(source: Source) -> list[Path]:
    return source.named(r"object_ann\.json")


def read(source: Source, files: list[Path]) -> Iterator[Frame]:
    # The mini release repeats frames of the other two.
    for path in [path for path in files if not path.parent.name.endswith("mini")] or files:
        with source.log.record(path.parent):
            categories, images = (_table(path, name) for name in ("category", "sample_data"))
            states, samples, logs = (_table(path, name, optional=True) for name in ("attribute", "sample", "log"))
            frames = {}
            for token, image in images.items():
                if not image.get("is_key_frame", True):
                    source.log.counts["sweeps between key frames, which have no labels, were left out."] += 1
                    continue
                with source.log.record(place := f"{path.with_name('sample_data.json')}, token {token}"):
                    drive = logs.get(samples.get(image.get("sample_token", ""), {}).get("log_token", ""), {})
                    frames[token] = Frame(
                        source.image_or_placeholder(image["filename"], path),
                        place,
                        boxes=[],
                        size_wh=(whole_number(image["width"]), whole_number(image["height"])),
                        split=source.split_of(path),
                        source_id=token,
                        attributes=plain_attributes({"video": drive.get("logfile"), "location": drive.get("location")}),
                    )
            for position, annotation in enumerate(read_json(path), 1):
                with source.log.record(f"{path}, annotation {position}"):
                    boxes = frames[annotation["sample_data_token"]].boxes
                    assert boxes is not None
                    boxes.append(parse_annotation(annotation, categories, states))
            yield from frames.values()


def _table(beside: Path, name: str, *, optional: bool = False) -> Table:
    path = beside.with_name(f"{name}.json")
    return {} if optional and not path.exists() else {row["token"]: row for row in read_json(path)}


def parse_annotation(annotation: dict[str, Any], categories: Table, states: Table) -> Box:
    """``pedestrian.moving`` becomes the attribute ``pedestrian_state``, with the value ``moving``."""
    names = [states[token]["name"].rpartition(".") for token in annotation.get("attribute_tokens") or []]
    attributes = plain_attributes({f"{kind} state": value for kind, _, value in names})
    return Box(
        categories[annotation["category_token"]]["name"], corners_to_xywh(*numbers(annotation["bbox"])), attributes
    )


FORMAT = Format("nuimages", find, read, order=20, lists_withheld_images=True)
