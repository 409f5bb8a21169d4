"""A detector's output in six formats, as boxes under the names or ids that it gives its images."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from pearl_ops.arguments import check_choice
from pearl_ops.errors import PearlOpsError, some
from pearl_ops.files import read_json
from pearl_ops.readers.lines import is_number, number, numbers, parse_lines, whole_number
from pearl_ops.readers.records import Box, check_box_count, corners_to_xywh
from pearl_ops.readers.scenes import bdd, kitti, mot, yolo
from pearl_ops.readers.source import Source, first_fields, sniff
from pearl_ops.readers.tables import TABLE_SUFFIXES, Table, read_table

ImageKey = str | tuple[str, int]
"""A name or an id, or a video and a frame number."""
Found = Iterator[tuple[ImageKey, list[Box]]]

CORNER_COLUMNS = [("x1", "y1", "x2", "y2"), ("xmin", "ymin", "xmax", "ymax"), ("left", "top", "right", "bottom")]
SIZE_COLUMNS = [(*at, *size) for at in (("x", "y"), ("left", "top")) for size in (("w", "h"), ("width", "height"))]
LABEL_COLUMNS = ("label", "classname", "category", "name", "class", "categoryid", "classid")
SCORE_COLUMNS = ("confidence", "score", "conf", "probability")


def read_predictions(source: Source, format: str | None = None) -> tuple[str, dict[ImageKey, list[Box]]]:
    """The format's name and the boxes. A label is a class id, as text, where the format has no names."""
    files = {
        path: _format_of(path) for path in source.files if path.suffix.lower() in (".json", ".txt", *TABLE_SUFFIXES)
    }
    if format is None:
        formats = {name for name in files.values() if name}
        if len(formats) != 1:
            found = f"predictions in {len(formats)} formats" if formats else "no predictions in a known format"
            raise PearlOpsError(f"{source.path} holds {found}; give one of {', '.join(READERS)} (format=, --format).")
        format = formats.pop()
    check_choice("predictions format", format := format.lower().removesuffix("100k"), READERS)
    suffixes = {"coco": (".json",), "bdd": (".json",), "csv": TABLE_SUFFIXES}.get(format, (".txt",))
    boxes: dict[ImageKey, list[Box]] = defaultdict(list)
    for path in files:
        if path.suffix.lower() in suffixes and path.stem.lower() not in ("classes", "readme", "gt"):
            with source.log.record(path):
                for key, more in READERS[format](source, path):
                    boxes[key] += more
                    check_box_count(boxes[key])
    if not boxes:
        raise PearlOpsError(f"{source.path} holds no {format} predictions; check that the detector finished.")
    return format, boxes


def _format_of(path: Path) -> str | None:
    if path.suffix.lower() == ".json":
        return "bdd" if bdd.is_bdd(sniff(path)) else "coco"
    if path.suffix.lower() != ".txt":
        return "csv"
    fields = first_fields(path)
    if kitti.is_kitti_line(fields):
        return "kitti"
    if len(fields) < 5 or not all(map(is_number, fields)):
        return None
    return "mot" if len(fields) > 6 and max(numbers(fields[2:6])) > yolo.MAX_RELATIVE else "yolo"


def _read_coco(source: Source, path: Path) -> Found:
    results, names, files = read_json(path), {}, {}
    if isinstance(results, dict):  # a whole COCO file, whose ids are its own
        names = {item["id"]: item["name"] for item in results.get("categories", [])}
        files = {item["id"]: item["file_name"] for item in results.get("images", [])}
        results = results["annotations"]
    for position, result in enumerate(results, 1):
        with source.log.record(f"{path}, result {position}"):
            key = files.get(result["image_id"], result["image_id"])
            yield str(int(key) if isinstance(key, float) else key), [parse_coco_result(result, names)]


def parse_coco_result(result: dict[str, Any], names: dict[int, str]) -> Box:
    confidence = None if result.get("score") is None else number(result["score"])
    category = result["category_id"]
    category = whole_number(category) if isinstance(category, float) else category  # as saved from an array of floats
    return Box(str(names.get(category, category)), numbers(result["bbox"]), {}, confidence)


def _read_bdd(source: Source, path: Path) -> Found:
    for place, record in bdd.frame_records(read_json(path), path):
        with source.log.record(place):
            video = bdd.video_of(record)
            yield f"{video}/{record['name']}" if video else record["name"], bdd.parse_labels(record, place, source.log)


def _read_per_image(parse: Callable[[list[str]], Box], source: Source, path: Path) -> Found:
    yield str(path.with_suffix("")), list(parse_lines(path, parse, source.log))


def _parse_yolo(fields: list[str]) -> Box:
    box = yolo.parse_line(fields, {})
    box.label = str(int(number(fields[0])))
    return box


def _read_mot(source: Source, path: Path) -> Found:
    video = path.stem if path.stem.lower() != "det" else path.parents[path.parent.name.lower() == "det"].name
    for frame, box in parse_lines(path, mot.parse_result, source.log):
        yield (video, frame), [box]


def _read_table(source: Source, path: Path) -> Found:
    table = read_table(path)
    names = {column.replace("_", ""): column for column in table.columns}
    layout = next((layout for layout in CORNER_COLUMNS + SIZE_COLUMNS if names.keys() >= set(layout)), None)
    if layout is None:
        raise PearlOpsError(f"{path} has the columns {some(table.columns, 9)}; it needs x1, y1, x2, y2 or x, y, w, h")
    label, score = (next((names[n] for n in group if n in names), "") for group in (LABEL_COLUMNS, SCORE_COLUMNS))
    rows = []
    for place, cells in table.records(source.log):
        with source.log.record(place):
            if not cells[table.key_column] or (label and not cells[label] and cells[names[layout[0]]]):
                raise ValueError("the image's name or the label is empty")
            written = [cells[names[name]] for name in layout]
            if not any(written):
                yield cells[table.key_column], []
                continue
            values = tuple(map(table.number, written))
            xywh = corners_to_xywh(*values) if layout in CORNER_COLUMNS else values
            rows.append(
                (cells[table.key_column], Box(cells.get(label, "person"), xywh, {}, _score(table, cells, score)))
            )
    is_relative = all(max(box.xywh) <= yolo.MAX_RELATIVE for _, box in rows)
    if rows and is_relative:
        source.log.notes.append(f"{path}: the coordinates were read as fractions of the image.")
    for key, box in rows:
        box.is_relative = is_relative
        yield key, [box]


def _score(table: Table, cells: dict[str, str], column: str) -> float | None:
    if not (cell := cells.get(column)):
        return None
    return table.number(cell.rstrip("% ")) / 100 if cell.endswith("%") else table.number(cell)


READERS: dict[str, Callable[[Source, Path], Found]] = {
    "coco": _read_coco,
    "yolo": partial(_read_per_image, _parse_yolo),
    "kitti": partial(_read_per_image, kitti.parse_line),
    "bdd": _read_bdd,
    "mot": _read_mot,
    "csv": _read_table,
}
