"""Any CSV or spreadsheet with a file column and a column for each attribute. UPAR and PEARL are two of them."""

import re
from collections.abc import Iterator
from pathlib import Path

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import plain_text, snake_case
from pearl_ops.readers.declarations import Format
from pearl_ops.readers.lines import id_text, is_gap
from pearl_ops.readers.paths import SPLIT_WORDS
from pearl_ops.readers.records import Frame, Scalar
from pearl_ops.readers.source import Source, sniff
from pearl_ops.readers.tables import TABLE_SUFFIXES, read_table

SPLIT_COLUMNS = ("split", "subset", "partition")
GROUP_COLUMNS = {
    **dict.fromkeys(["identity", "person_id", "pid", "track_id"], "identity"),
    **dict.fromkeys(["video", "video_id", "video_name", "sequence"], "video"),
    **dict.fromkeys(["camera", "camera_id"], "camera"),
}
PEARL_NAME = re.compile(r"sample_(\d+)_([^_]+)_([^_]+)_(.+)_pedestrian\d+", re.IGNORECASE)


def _tables(source: Source) -> list[Path]:
    return [path for path in source.files if path.suffix.lower() in TABLE_SUFFIXES]


def _beginning(path: Path) -> str:
    """The first rows as text, or nothing where the file is no table of images."""
    try:
        table = read_table(path)
    except PearlOpsError:
        return ""
    return " ".join([*table.columns, *(cell for _, cells in table.rows[:5] for cell in cells)])


def find(source: Source) -> list[Path]:
    tables = _tables(source)
    # A lone table is taken even if faulty, so that reading it names the fault.
    return tables if len(tables) == 1 else [path for path in tables if _beginning(path)]


def find_pearl(source: Source) -> list[Path]:
    return [path for path in _tables(source) if PEARL_NAME.search(_beginning(path))]


def find_upar(source: Source) -> list[Path]:
    """Its lists of unlabelled images are taken too, but not its queries, which name no image."""
    labels = [path for path in _tables(source) if re.search(r"(?i)Upper.?Body.?Color.?Black", sniff(path))]
    if not labels or len(_tables(source)) == 1:
        return labels
    return [path for path in _tables(source) if _beginning(path) and (path in labels or _is_list_of_images(path))]


def _is_list_of_images(path: Path) -> bool:
    return len(read_table(path).columns) == 1


def read(source: Source, files: list[Path]) -> Iterator[Frame]:
    for path in files:
        table = read_table(path)
        if {"xmin", "x1", "x_min"} & set(table.columns) or {"x", "y", "w", "h"} <= set(table.columns):
            raise PearlOpsError(f"{path} holds boxes, not attributes; a table of boxes is read by import_predictions.")
        is_extra_list = len(table.columns) == 1 and len(files) > 1
        for place, cells in table.records(source.log):
            with source.log.record(place):
                name = cells.pop(table.key_column)
                name = source.padded_stems.get(id_text(name), name) if not source.image_index.find(name) else name
                if is_extra_list and not source.find_image(name, path):
                    source.log.counts["images that are listed without labels are absent, and were left out."] += 1
                    continue
                frame = Frame(source.require_image(name, path), place, split=source.split_of(path, by_name=True))
                _fill_in(frame, cells)
                yield frame


def _fill_in(frame: Frame, cells: dict[str, str]) -> None:
    for column, cell in cells.items():
        if column in SPLIT_COLUMNS:
            if not is_gap(cell):
                frame.split = SPLIT_WORDS.get(snake_case(cell), plain_text(cell))
        elif column in GROUP_COLUMNS and GROUP_COLUMNS[column] not in frame.attributes:
            if not is_gap(cell) and id_text(cell) != "-1":
                frame.attributes[GROUP_COLUMNS[column]] = id_text(plain_text(cell))
        elif cell:
            frame.original_labels[column] = cell


def read_pearl(source: Source, files: list[Path]) -> Iterator[Frame]:
    for frame in read(source, files):
        from_name = parse_pearl_name(frame.path.name)
        source.log.counts["file names do not hold a weather, a country and a place."] += not from_name
        frame.attributes |= from_name
        yield frame


def parse_pearl_name(name: str) -> dict[str, Scalar]:
    """``Sample_2_sunny_IND_market_pedestrian96.jpg``. The sample number appears to name the source video."""
    if not (match := PEARL_NAME.match(name)):
        return {}
    return {
        "video": str(int(match[1])),
        "weather": match[2].lower(),
        "country": match[3].upper(),
        "place": match[4].lower(),
    }


UPAR_FORMAT = Format("upar", find_upar, read, order=60, has_boxes=False)
PEARL_FORMAT = Format("pearl", find_pearl, read_pearl, order=180, has_boxes=False, has_any_columns=True)
TABLE_FORMAT = Format("table", find, read, order=190, aliases=("csv",), has_boxes=False, has_any_columns=True)
