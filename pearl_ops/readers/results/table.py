"""A table of a detector's boxes, under the column names that tools and scripts give them."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.core.files import snake_case
from pearl_ops.core.numbers import is_number, number, whole_number
from pearl_ops.matching.roles import Role, role_of
from pearl_ops.readers.declarations import ResultsFormat, each_file
from pearl_ops.readers.known_classes import OPEN_IMAGES, STREET_OBJECTS
from pearl_ops.readers.lines import id_text, is_gap
from pearl_ops.readers.paths import is_image
from pearl_ops.readers.records import Box, Entries, ImageKey, ReadLog, around_turned, corners_to_xywh
from pearl_ops.readers.scenes.yolo_rows import MAX_RELATIVE
from pearl_ops.readers.source import Source
from pearl_ops.readers.tables import FILE_COLUMNS, TABLE_SUFFIXES, Table, read_table

# Names are compared without their underscores, and without a prefix such as bbox_.
BOX_PREFIX = re.compile(r"^(bbox|box|bb|pred|det)_")
SIZES = (("w", "h"), ("width", "height"))
CORNERS = [
    ("x1", "y1", "x2", "y2"),
    ("xmin", "ymin", "xmax", "ymax"),
    ("minx", "miny", "maxx", "maxy"),
    ("left", "top", "right", "bottom"),
    ("x0", "y0", "x1", "y1"),
    ("xtl", "ytl", "xbr", "ybr"),
]
CORNER_NAMES = (("x", "y"), ("left", "top"), ("xmin", "ymin"), ("x1", "y1"))
CENTRE_NAMES = (("cx", "cy"), ("xc", "yc"), ("xcenter", "ycenter"), ("centerx", "centery"), ("xcentre", "ycentre"))
CORNER_AND_SIZE = [(*corner, *size) for corner in CORNER_NAMES for size in SIZES]
CENTRE_AND_SIZE = [(*centre, *size) for centre in CENTRE_NAMES for size in SIZES]
PACKED_COLUMNS = ("bbox", "box", "xyxy")
FRAME_COLUMNS = ("frame", "frame_id", "frame_number", "frame_index", "frame_idx")
VIDEO_COLUMNS = ("video", "video_name", "video_id", "sequence", "seq")
LABEL_COLUMNS = ("label", "class_name", "classname", "category", "name", "class", "category_id", "class_id", "cls")
LABEL_WORDS = re.compile(r"class|label|categor|cls|(^|_)type$")
SCORE_COLUMNS = ("confidence", "score", "conf", "probability")
SCORE_WORDS = re.compile(r"conf|score|prob")
ANGLE_COLUMN = re.compile(r"(rotation|angle|theta)(_deg(rees)?|_rad(ians)?)?")
Records = list[tuple[str, dict[str, str]]]


@dataclass(frozen=True)
class _Columns:
    box: list[str]
    """Four columns, or one that holds four numbers."""
    layout: tuple[str, ...]
    image: str | None
    frame: str | None
    video: str | None
    label: str | None
    score: str | None
    angle: str | None


def read_box_table(source: Source, path: Path) -> Entries:
    keys = (*FILE_COLUMNS, *FRAME_COLUMNS, "name", *PACKED_COLUMNS, "xmin", "x1", "x")
    table = read_table(path, keys)
    records = list(table.records(source.log))
    columns = _find_columns(table, records)
    rows = []
    for place, cells in records:
        with source.log.record(place):
            key = _image_key(cells, columns, path)
            if all(is_gap(cells[name]) for name in columns.box):
                yield key, []
            else:
                rows.append((key, _parse_box(cells, columns, table)))
    boxes = [box for _, box in rows]
    if boxes and all(max(box.xywh) <= MAX_RELATIVE for box in boxes):
        _make_relative(boxes, columns, path, source.log)
    for key, box in rows:
        yield key, [box]


def _find_columns(table: Table, records: Records) -> _Columns:
    box, layout = _box_columns(table, records)
    free = [name for name in table.columns if name and name not in box]
    image = _image_column(table, free, records)
    frame = _first_of(FRAME_COLUMNS, free) if image is None else None
    video = _first_of(VIDEO_COLUMNS, free)
    free = [name for name in free if name not in (image, frame, video)]
    score = _first_of(SCORE_COLUMNS, free) or _only_match(SCORE_WORDS, free, table.path, "score")
    free = [name for name in free if not SCORE_WORDS.search(name)]
    label = _label_column(table, free, records)
    return _Columns(box, layout, image, frame, video, label, score, _angle_column(table, layout, records))


def _box_columns(table: Table, records: Records) -> tuple[list[str], tuple[str, ...]]:
    # A prefixed name wins, because a plain width beside bbox_width is the image's.
    by_prefix = sorted(table.columns, key=lambda name: bool(BOX_PREFIX.match(name)))
    names = {BOX_PREFIX.sub("", name).replace("_", ""): name for name in by_prefix}
    for layout in CORNERS + CORNER_AND_SIZE + CENTRE_AND_SIZE:
        if names.keys() >= set(layout):
            return [names[name] for name in layout], layout
    if packed := _first_of(PACKED_COLUMNS, table.columns):
        if packed == "xyxy" or any("x2" in cells[packed] for _, cells in records):
            return [packed], CORNERS[0]
        if {"image_id", "category_id"} <= set(table.columns):  # COCO results, saved by pandas
            return [packed], CORNER_AND_SIZE[0]
    raise PearlOpsError(
        f"{table.path} has the columns {some(table.columns, 9)}; it needs x1, y1, x2, y2 or x, y, w, h."
    )


def _image_column(table: Table, free: list[str], records: Records) -> str | None:
    """Where there is none, the table is of a video's frames, or of the one image that it is named after."""
    if table.key_column in FILE_COLUMNS:
        return table.key_column
    for name in free:
        if records and is_image(Path(records[0][1][name])):
            return name
    if "name" not in free or _first_of(FRAME_COLUMNS, free):
        return None
    # Beside a numeric class, YOLO's own tables use "name" for that class's name.
    names_a_class = "class" in free and _is_numeric("class", records)
    is_a_class = _holds_people("name", records) or _holds_street_objects("name", records)
    return None if is_a_class or (names_a_class and _has_one_name_for_each_class(records)) else "name"


def _has_one_name_for_each_class(records: Records) -> bool:
    pairs = {(cells["class"], cells["name"]) for _, cells in records}
    return len(pairs) == len(dict(pairs)) == len({name for _, name in pairs})


def _label_column(table: Table, free: list[str], records: Records) -> str | None:
    """Names go before ids. A column is also known by what it holds, so that its cars are never taken for people."""
    usual = [name for name in LABEL_COLUMNS if name in free]
    similar = [name for name in free if LABEL_WORDS.search(name)]
    in_words = [name for name in usual + similar if not _is_numeric(name, records)]
    with_people = [name for name in free if _holds_people(name, records)]
    if preferred := [name for name in in_words if name in usual] or with_people or usual:
        return preferred[0]
    by_name = _only_match(LABEL_WORDS, in_words or similar, table.path, "label")
    return by_name or next((name for name in free if _holds_street_objects(name, records)), None)


def _holds_people(column: str, records: Records) -> bool:
    return any(role_of(cell) is Role.COUNTED for cell in {cells[column] for _, cells in records})


def _holds_street_objects(column: str, records: Records) -> bool:
    return any(snake_case(cell) in STREET_OBJECTS for cell in {cells[column] for _, cells in records})


def _angle_column(table: Table, layout: tuple[str, ...], records: Records) -> str | None:
    """The column that turns the boxes about their centres, in degrees unless its name says radians."""
    for name in filter(ANGLE_COLUMN.fullmatch, table.columns):
        angles = [abs(number(cells[name])) for _, cells in records if is_number(cells[name])]
        if not any(angles):
            continue
        has_unit = "_" in name
        # Beside corners, an angle may just as well be the direction in which someone walks.
        is_a_turn = name.startswith("rotation") or layout in CENTRE_AND_SIZE
        if is_a_turn and (has_unit or max(angles) > math.tau):
            return name
        raise PearlOpsError(
            f"{table.path}: the column {name!r} could be the boxes' rotation, in degrees or radians; "
            "name it rotation_deg or rotation_rad or, if it is something else, give it another name."
        )
    return None


def _first_of(names: tuple[str, ...], columns: list[str]) -> str | None:
    return next((name for name in names if name in columns), None)


def _only_match(words: re.Pattern, columns: list[str], path: Path, usual_name: str) -> str | None:
    matching = [name for name in columns if words.search(name)]
    if len(matching) > 1:
        raise PearlOpsError(f"{path}: any of {some(matching)} could be the {usual_name}; name one {usual_name!r}.")
    return matching[0] if matching else None


def _is_numeric(column: str, records: Records) -> bool:
    return all(is_number(cells[column]) or is_gap(cells[column]) for _, cells in records)


def _image_key(cells: dict[str, str], columns: _Columns, path: Path) -> ImageKey:
    video = id_text(cells[columns.video]) if columns.video else ""
    if columns.frame:
        return Path(video).stem if _is_video_file(video) else video or path.stem, whole_number(cells[columns.frame])
    if columns.image is None:
        return str(path.with_suffix(""))
    if not (name := id_text(cells[columns.image])):
        raise ValueError("the image's name is empty")
    is_bare_file_name = is_image(Path(name)) and not re.search(r"[\\/]", name)
    return f"{video}/{name}" if video and is_bare_file_name else name


def _is_video_file(name: str) -> bool:
    return name.lower().endswith((".mp4", ".avi", ".mov", ".mkv"))


def _parse_box(cells: dict[str, str], columns: _Columns, table: Table) -> Box:
    written = [cells[name] for name in columns.box]
    if len(written) == 1:
        written = re.findall(r"(?<![\w.])-?\d+\.?\d*(?:e-?\d+)?", written[0])
        if len(written) != 4:
            raise ValueError(f"a box needs 4 numbers, not {len(written)}")
    xywh = tuple(table.number(cell, ["px"]) for cell in written)
    if columns.layout in CORNERS:
        xywh = corners_to_xywh(*xywh)
    elif columns.layout in CENTRE_AND_SIZE:
        xywh = (xywh[0] - xywh[2] / 2, xywh[1] - xywh[3] / 2, xywh[2], xywh[3])
    if columns.angle and not is_gap(cells[columns.angle]):
        angle = table.number(cells[columns.angle])
        if max(xywh) <= MAX_RELATIVE and angle:
            raise ValueError("a box with a rotation must be in pixels")
        xywh = around_turned(xywh, math.degrees(angle) if "_rad" in columns.angle else angle)
    label = id_text(cells[columns.label]) if columns.label else "person"
    if is_gap(label):
        raise ValueError("the box has no class")
    written_score = cells[columns.score] if columns.score else ""
    score = None if is_gap(written_score) else table.number(written_score, ["%"])
    return Box(OPEN_IMAGES.get(label, label), xywh, {}, score)


def _make_relative(boxes: list[Box], columns: _Columns, path: Path, log: ReadLog) -> None:
    if columns.layout[:2] == ("x", "y"):
        leaves_as_corner = any(max(x + w, y + h) > 1.01 for x, y, w, h in (box.xywh for box in boxes))
        leaves_as_centre = any(_leaves_the_image_as_centre(box) for box in boxes)
        if leaves_as_corner and not leaves_as_centre:
            raise PearlOpsError(
                f"{path}: x and y could be the boxes' corners or their centres; name them left and top, or cx and cy."
            )
    log.notes.append(f"{path}: the coordinates were read as fractions of the image.")
    for box in boxes:
        box.is_relative = True


def _leaves_the_image_as_centre(box: Box) -> bool:
    x, y, w, h = box.xywh
    return min(x - w / 2, y - h / 2) < -0.01 or max(x + w / 2, y + h / 2) > 1.01


FORMAT = ResultsFormat(
    "csv", TABLE_SUFFIXES, lambda text: True, each_file(read_box_table), order=80, has_numbered_images=True
)
