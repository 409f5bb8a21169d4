"""A detector's JSON: COCO results, BDD frames, and the files that mmdetection and Ultralytics save for each image."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pearl_ops.core.files import read_json
from pearl_ops.core.numbers import numbers
from pearl_ops.readers.declarations import ResultsFormat, each_file
from pearl_ops.readers.lines import id_text, optional_number
from pearl_ops.readers.records import Box, Entries, around_turned, corners_to_xywh
from pearl_ops.readers.scenes import bdd
from pearl_ops.readers.source import Source


def _is_bdd(text: str) -> bool:
    return bdd.is_bdd(text) or '"labels"' in text


def _holds(pattern: str) -> Callable[[str], bool]:
    return lambda text: bool(re.search(pattern, text))


def read_coco(source: Source, path: Path) -> Entries:
    results = read_json(path)
    names = {}
    files = {}
    if isinstance(results, dict):  # a whole COCO file, whose ids are its own
        names = {id_text(item["id"]): item["name"] for item in results.get("categories", [])}
        files = {id_text(item["id"]): item["file_name"] for item in results.get("images", [])}
        results = results["annotations"]
    for file_name in files.values():
        yield file_name, []
    for position, result in enumerate(results, 1):
        with source.log.record(f"{path}, result {position}"):
            image_id = id_text(result["image_id"])
            yield files.get(image_id) or result.get("file_name") or image_id, [_parse_coco_result(result, names)]


def _parse_coco_result(result: dict[str, Any], names: dict[str, str]) -> Box:
    """SAHI adds each class's name, and Ultralytics gives a rotated box as the corners ``poly``."""
    label = result.get("category_name")
    if not label:
        class_id = id_text(result["category_id"])
        label = names.get(class_id, class_id)
    if "poly" in result and "bbox" not in result:
        xywh = _around(numbers(result["poly"][0::2]), numbers(result["poly"][1::2]))
    else:
        xywh = numbers(result["bbox"])
    box = Box(str(label), xywh, {}, optional_number(result.get("score", result.get("confidence"))))
    # CVAT gives the box as it was before its turn.
    if isinstance(attributes := result.get("attributes"), dict):
        box.xywh = around_turned(box.xywh, optional_number(attributes.get("rotation")) or 0)
    return box


def read_bdd(source: Source, path: Path) -> Entries:
    for place, record in bdd.frame_records(read_json(path), path):
        with source.log.record(place):
            video = bdd.video_of(record)
            yield f"{video}/{record['name']}" if video else record["name"], bdd.parse_labels(record, place, source.log)


def read_mmdet(source: Source, path: Path) -> Entries:
    content = read_json(path)
    results = zip(content["labels"], content["bboxes"], content["scores"], strict=True)
    for position, (label, corners, score) in enumerate(results, 1):
        with source.log.record(f"{path}, result {position}"):
            box = Box(id_text(label), corners_to_xywh(*numbers(corners)), {}, optional_number(score))
            yield str(path.with_suffix("")), [box]


def read_ultralytics(source: Source, path: Path) -> Entries:
    """``Results.to_json`` gives two corners, or four of a rotated box, in pixels or in fractions."""
    for position, result in enumerate(read_json(path), 1):
        with source.log.record(f"{path}, result {position}"):
            xs = numbers([value for name, value in result["box"].items() if name.startswith("x")])
            ys = numbers([value for name, value in result["box"].items() if name.startswith("y")])
            confidence = optional_number(result.get("confidence"))
            box = Box(result["name"], _around(xs, ys), {}, confidence, is_relative=max(xs + ys) <= 1)
            yield str(path.with_suffix("")), [box]


def _around(xs: tuple[float, ...], ys: tuple[float, ...]) -> tuple[float, ...]:
    return corners_to_xywh(min(xs), min(ys), max(xs), max(ys))


JSON = (".json",)
COCO = ResultsFormat(
    "coco",
    JSON,
    _holds(r'"(image_id|annotations)"\s*:'),
    each_file(read_coco),
    order=10,
    has_numbered_images=True,
    is_fallback=True,
)
MMDET = ResultsFormat("mmdet", JSON, _holds('"bboxes"'), each_file(read_mmdet), order=20, counts_classes_from_zero=True)
ULTRALYTICS = ResultsFormat(
    "ultralytics", JSON, _holds(r'"box"\s*:\s*\{'), each_file(read_ultralytics), order=30, counts_classes_from_zero=True
)
BDD = ResultsFormat("bdd", JSON, _is_bdd, each_file(read_bdd), order=40)
