"""A detector's output in any format, as boxes under the names or ids that it gives its images."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

from pearl_ops.core.arguments import check_choice
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.numbers import is_number, number
from pearl_ops.readers import results_json
from pearl_ops.readers.box_checks import check_not_fractions
from pearl_ops.readers.class_lists import find_class_lists, is_text_list, list_for
from pearl_ops.readers.lines import parse_lines
from pearl_ops.readers.records import Box, Entries, ImageKey, check_box_count
from pearl_ops.readers.repeats import join_results, without_repeated_boxes
from pearl_ops.readers.results_table import read_box_table
from pearl_ops.readers.scenes import kitti, mot, yolo_rows
from pearl_ops.readers.source import Source, first_fields, sniff
from pearl_ops.readers.tables import TABLE_SUFFIXES

JSON_FORMATS = ("coco", "bdd", "mmdet", "ultralytics")
FORMATS = (*JSON_FORMATS, "yolo", "kitti", "mot", "csv")
# Notes, and the scores that TrackEval saves beside a tracker's output.
ABOUT_RESULTS = re.compile(r"(readme|notes)\.\w+|pedestrian_(summary\.txt|detailed\.csv)", re.IGNORECASE)
EMPTY = re.compile(r'[\s"]*|\s*\[\s*\]\s*|\s*\{\s*\}\s*')


def read_predictions(source: Source, format: str | None = None) -> tuple[str, dict[ImageKey, list[Box]]]:
    """The format's name and the boxes. A label is a class id, as text, where the format has no names.

    A file with no boxes stands under its own path, which may name an image or a video.
    """
    files = [path for path in source.files if _may_hold_results(path)]
    empty = {path for path in files if path.stat().st_size < 1000 and EMPTY.fullmatch(sniff(path))}
    if format is None:
        format = _recognise(source, [path for path in files if path not in empty], has_empty_files=bool(empty))
    check_choice("predictions format", format := format.lower().removesuffix("100k"), FORMATS)
    if any(path not in empty for path in files):
        files = [path for path in files if path.suffix.lower() in _suffixes_of(format)]
    if source.files and not files:
        raise PearlOpsError(f"{source.path} holds no {format} predictions; check the path and the format.")

    found: dict[ImageKey, list[Box]] = {}
    first_files: dict[ImageKey, Path] = {}
    for path, own in _read_files(source, [path for path in files if path not in empty], format):
        if not own:
            empty.add(path)
        for key, boxes in own.items():
            first_file = first_files.setdefault(key, path)
            found[key] = join_results(found[key], boxes, f"{first_file} and {path}") if key in found else boxes
    for path in sorted(empty):
        found.setdefault(str(path.with_suffix("")), [])
    all_boxes = [box for boxes in found.values() for box in boxes]
    check_not_fractions(all_boxes, source.path)
    _forget_placeholder_scores(all_boxes)
    return format, found


def _may_hold_results(path: Path) -> bool:
    is_truth = path.stem.lower() == "gt" or (path.parent.name.lower() == "gt" and path.suffix.lower() == ".txt")
    is_about_results = is_text_list(path) or bool(ABOUT_RESULTS.fullmatch(path.name)) or path.parent.name == "seqmaps"
    return path.suffix.lower() in (".json", ".txt", *TABLE_SUFFIXES) and not is_truth and not is_about_results


def _suffixes_of(format: str) -> tuple[str, ...]:
    if format in JSON_FORMATS:
        return (".json",)
    return TABLE_SUFFIXES if format == "csv" else (".txt",)


def _recognise(source: Source, files: list[Path], *, has_empty_files: bool) -> str:
    formats = {name for path in files if (name := _format_of(path))}
    if len(formats) == 1:
        return formats.pop()
    if not files and (has_empty_files or not source.files):
        return "yolo"  # the detector found nobody, so any format will do
    found = f"predictions in {len(formats)} formats" if formats else "no predictions in a known format"
    raise PearlOpsError(f"{source.path} holds {found}; give one of {', '.join(FORMATS)} (format=, --format).")


def _format_of(path: Path) -> str | None:
    if path.suffix.lower() == ".json":
        return results_json.json_format(sniff(path))
    if path.suffix.lower() != ".txt":
        return "csv"
    fields = first_fields(path)
    if kitti.is_kitti_line(fields) or kitti.is_tracking_line(fields):
        return "kitti"
    # A damaged first line still shows its format, so that reading it names the fault.
    if sum(map(is_number, fields)) < 5:
        return None
    is_in_pixels = any(is_number(field) and number(field) > yolo_rows.MAX_RELATIVE for field in fields[2:5])
    return "mot" if len(fields) > 6 and is_in_pixels else "yolo"


def _read_files(source: Source, files: list[Path], format: str) -> Iterator[tuple[Path, dict[ImageKey, list[Box]]]]:
    read = _yolo_reader(source, files) if format == "yolo" else READERS[format]
    for path in files:
        with source.log.record(path):
            own: dict[ImageKey, list[Box]] = defaultdict(list)
            for key, boxes in read(source, path):
                own[key] += boxes
                check_box_count(own[key])
            yield path, {key: without_repeated_boxes(boxes, source.log) for key, boxes in own.items()}


def _yolo_reader(source: Source, files: list[Path]) -> Callable[[Source, Path], Entries]:
    """Reads every file at once, because what a row holds shows only in all of them together."""
    rows = {path: yolo_rows.read_rows(path, source.log) for path in files}
    lists = find_class_lists(source.files)
    list_of = {folder: list_for(folder, lists) for folder in {path.parent for path in files}}
    declared = next((found.keypoint_values for found in list_of.values() if found), None)
    layout = yolo_rows.find_layout([row for same_file in rows.values() for row in same_file], declared)

    def read(source: Source, path: Path) -> Entries:
        own_list = list_of[path.parent]
        names = own_list.names if own_list and not source.class_names else {}
        for row in rows[path]:
            with source.log.record(row.place):
                box = yolo_rows.make_box(row, layout, names.get(row.class_id, str(row.class_id)))
                yield str(path.with_suffix("")), [box]

    return read


def _read_kitti(source: Source, path: Path) -> Entries:
    if not kitti.is_tracking_line(first_fields(path)):
        yield str(path.with_suffix("")), list(parse_lines(path, kitti.parse_line, source.log))
        return
    if source.first_frame is None:
        source.first_frame = 0
    for frame, _, box in parse_lines(path, kitti.parse_tracking_line, source.log):
        yield (path.stem, frame), [box]


def _forget_placeholder_scores(boxes: list[Box]) -> None:
    """A score of −1 means that there is none, unless the detector gives other negative scores too."""
    negative = [box for box in boxes if box.confidence is not None and box.confidence < 0]
    if all(box.confidence == -1 for box in negative):
        for box in negative:
            box.confidence = None


READERS: dict[str, Callable[[Source, Path], Entries]] = {
    "coco": results_json.read_coco,
    "bdd": results_json.read_bdd,
    "mmdet": results_json.read_mmdet,
    "ultralytics": results_json.read_ultralytics,
    "kitti": _read_kitti,
    "mot": mot.read_results,
    "csv": read_box_table,
}
