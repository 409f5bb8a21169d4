"""A detector's lines of numbers: KITTI, MOT and YOLO."""

from collections.abc import Iterator
from pathlib import Path

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.numbers import is_number, number
from pearl_ops.readers.class_lists import find_class_lists, list_for
from pearl_ops.readers.declarations import ResultsFormat, each_file
from pearl_ops.readers.lines import first_row, parse_lines
from pearl_ops.readers.records import Box, Entries
from pearl_ops.readers.scenes import kitti, mot, yolo_rows
from pearl_ops.readers.source import Source, first_fields


def _is_yolo(text: str) -> bool:
    # A damaged first line still shows its format, so that reading it names the fault.
    return sum(map(is_number, first_row(text))) >= 5


def _is_mot(text: str) -> bool:
    fields = first_row(text)
    is_in_pixels = any(is_number(field) and number(field) > yolo_rows.MAX_RELATIVE for field in fields[2:5])
    return len(fields) > 6 and is_in_pixels and _is_yolo(text)


def _read_yolo(source: Source, files: list[Path]) -> Iterator[tuple[Path, Entries]]:
    """Reads every file at once, because what a row holds shows only in all of them together."""
    rows = {path: yolo_rows.read_rows(path, source.log) for path in files}
    lists = find_class_lists(source.files)
    list_of = {folder: list_for(folder, lists) for folder in {path.parent for path in files}}
    declared = next((found.keypoint_values for found in list_of.values() if found), None)
    layout = yolo_rows.find_layout([row for same_file in rows.values() for row in same_file], declared)

    def entries(path: Path) -> Entries:
        own_list = list_of[path.parent]
        names = own_list.names if own_list and not source.class_names else {}
        for row in rows[path]:
            with source.log.record(row.place):
                box = yolo_rows.make_box(row, layout, names.get(row.class_id, str(row.class_id)))
                yield str(path.with_suffix("")), [box]

    return ((path, entries(path)) for path in files)


def _is_kitti(text: str) -> bool:
    return kitti.is_line(first_row(text))


def _read_kitti(source: Source, path: Path) -> Entries:
    if not kitti.is_tracking_line(first_fields(path)):
        yield str(path.with_suffix("")), list(parse_lines(path, kitti.parse_line, source.log))
        return
    if source.first_frame is None:
        source.first_frame = 0
    for frame, _, box in parse_lines(path, kitti.parse_tracking_line, source.log):
        yield (path.stem, frame), [box]


def _read_mot(source: Source, path: Path) -> Entries:
    video = path.stem
    if video.lower() == "det":
        video = path.parents[1].name if path.parent.name.lower() == "det" else path.parent.name
    rows = mot.read_rows(path, source.log)
    _check_for_a_later_class(rows, path)
    has_classes = mot.has_class_column(rows)
    if _ends_in_confidence(rows):
        source.log.counts["files have a score of 1 throughout, so their last field was read as the confidence."] += 1
        rows = [row._replace(score=row.rest[1]) for row in rows]
    for row in rows:
        with source.log.record(row.place):
            class_id = mot.class_id_of(row) if has_classes else None
            label = "pedestrian" if class_id is None else str(class_id)
            yield (video, row.frame), [Box(label, row.xywh, {}, row.score)]


def _ends_in_confidence(rows: list[mot.Row]) -> bool:
    """Some releases of BoxMOT write 1, the class and the confidence. A visibility there would reach 0 or 1."""
    return bool(rows) and all(row.score == 1 and len(row.rest) == 2 and 0 < (row.rest[1] or 0) < 1 for row in rows)


def _check_for_a_later_class(rows: list[mot.Row], path: Path) -> None:
    """Where the eighth field is unused, whole numbers that vary in a later one may tell cars from people."""
    if any(row.rest and row.rest[0] not in (None, -1) for row in rows):
        return
    for field, column in enumerate(zip(*(row.rest for row in rows), strict=False), 8):
        values = {value for value in column if value not in (None, -1)}
        if len(values) > 1 and all(value.is_integer() for value in values):
            raise PearlOpsError(f"{path}: field {field} could be a class; move it to field 8 if so, or else write -1")


KITTI = ResultsFormat("kitti", (".txt",), _is_kitti, each_file(_read_kitti), order=50)
MOT = ResultsFormat("mot", (".txt",), _is_mot, each_file(_read_mot), order=60)
YOLO = ResultsFormat("yolo", (".txt",), _is_yolo, _read_yolo, order=70, counts_classes_from_zero=True)
