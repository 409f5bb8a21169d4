"""CSV files and spreadsheets that have a column of image names."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from pathlib import Path, PurePath

from pearl_ops.core.errors import PearlOpsError, one_line
from pearl_ops.core.files import check_file, read_text, snake_case
from pearl_ops.core.images import IMAGE_SUFFIXES
from pearl_ops.core.numbers import THOUSANDS_OR_DECIMALS, is_number, number
from pearl_ops.readers.records import ReadLog

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm")
FILE_COLUMNS = (
    *("filepath", "file_path", "image_path", "img_path", "path", "filename", "file_name", "file"),
    *("image", "image_name", "image_file", "img", "image_id"),
    *("img_name", "img_id", "img_file", "imagename", "imageid", "imagepath", "imagefile"),
)
HEADER_SEARCH_ROWS = 50
UNIT = re.compile(r"[(\[]?(-*|%|px|pixels?|[ck]?m|kg|years?|units?)[)\]]?", re.IGNORECASE)
TOTAL = re.compile(r"(grand )?totals?:?|sum|average|mean", re.IGNORECASE)
Rows = list[tuple[int, list[str]]]


@dataclass
class Table:
    path: Path
    columns: list[str]
    """Field-safe names, in the file's order."""
    key_column: str
    rows: Rows
    delimiter: str | None

    def records(self, log: ReadLog) -> Iterator[tuple[str, dict[str, str]]]:
        """(place, cells by column) for each row. An empty cell is ``""``; ``NA`` is a value."""
        for line, cells in self.rows:
            place = f"{self.path}, line {line}"
            if self._is_header(cells):  # again, where files were joined
                continue
            with log.record(place):
                pairs = list(zip_longest(self.columns, cells, fillvalue=""))
                if any(cell and not name for name, cell in pairs):
                    raise ValueError("a cell stands under no column name")
                record = {name: cell for name, cell in pairs if name}
                if self._is_about_the_rows(line, record):
                    log.notes.append(f"{place} was taken for units or totals, and left out.")
                else:
                    yield place, record

    def _is_header(self, cells: list[str]) -> bool:
        names = (snake_case(cell) for cell in cells)
        return all(name == column for name, column in zip(names, self.columns, strict=False))

    def _is_about_the_rows(self, line: int, record: dict[str, str]) -> bool:
        if line == self.rows[0][0] and all(UNIT.fullmatch(cell) for cell in record.values()):
            return True
        words = [cell for cell in record.values() if cell and not is_number(cell)]
        is_total = len(words) == 1 and bool(TOTAL.fullmatch(words[0]))
        return is_total and line == self.rows[-1][0] and record[self.key_column] in ("", words[0])

    @cached_property
    def _unclear_marks(self) -> str:
        """The marks that may set off thousands: any but those in the numbers that can be read in only one way."""
        cells = (cell for _, row in self.rows for cell in row)
        clear = (cell for cell in cells if is_number(cell) and not THOUSANDS_OR_DECIMALS.fullmatch(cell))
        marks = {mark for cell in clear for mark in ".," if mark in cell}
        if not marks:
            return "," if self.delimiter == "," else ""
        return "".join({".", ","} - marks)

    def number(self, cell: str, units: Iterable[str] = ()) -> float:
        return number(cell, units=units, unclear=self._unclear_marks)


def read_table(path: Path, key_columns: Iterable[str] = FILE_COLUMNS) -> Table:
    """Find the header below any title, under whichever separator gives it the most columns."""
    keys = list(key_columns)
    found = []
    for delimiter, rows in _readings(path):
        rows = [(line, [cell.strip() for cell in cells]) for line, cells in rows if _holds_something(cells)]
        if header := _find_header(rows[:HEADER_SEARCH_ROWS], keys):
            position, key_index = header
            columns = [snake_case(cell) for cell in rows[position][1]]
            columns[key_index] = columns[key_index] or keys[0]
            found.append((rows[position][0], Table(path, columns, columns[key_index], rows[position + 1 :], delimiter)))
    if not found:
        raise PearlOpsError(f"{path} has no header row with a column named {keys[0]!r}; add one.")
    if len(found) > 1 and found[0][1].delimiter is None:
        raise PearlOpsError(f"{path} has {len(found)} sheets that list images; save the one to import on its own.")
    line, table = max(found, key=lambda candidate: len(candidate[1].columns))
    _drop_row_numbers(table)
    if repeated := [name for name, count in Counter(table.columns).items() if name and count > 1]:
        raise PearlOpsError(f"{path}, line {line}: two columns are named {repeated[0]!r}; rename one.")
    return table


def _holds_something(cells: list[str]) -> bool:
    text = "".join(cells).strip()
    return bool(text) and not text.startswith("```")


def _drop_row_numbers(table: Table) -> None:
    """pandas and R save their index as a first column without a name, and pandas names it when it saves it again."""
    while re.fullmatch(r"(unnamed_\d+(_\d+)?)?", table.columns[0]) and table.columns[0] != table.key_column:
        if not all(cells[0].isdecimal() or not cells[0] for _, cells in table.rows):
            return
        table.columns = table.columns[1:]
        table.rows = [(line, cells[1:]) for line, cells in table.rows]


def _find_header(rows: Rows, keys: list[str]) -> tuple[int, int] | None:
    """The header and its key column: the widest row that names a key, else the row above the first image name."""
    named: list[tuple] = []
    for position, (_, cells) in enumerate(rows):
        images = [index for index, cell in enumerate(cells) if PurePath(cell).suffix.lower() in IMAGE_SUFFIXES]
        names = [snake_case(cell) for cell in cells]
        if images and not named:
            has_header = position > 0 and len(rows[position - 1][1]) >= len(cells) > 1
            return (position - 1, images[0]) if has_header and keys[0] in FILE_COLUMNS else None
        if key := next((key for key in keys if key in names), None):
            named.append((sum(map(bool, names)), -position, names.index(key)))
    if not named:
        return None
    _, minus_position, key_index = max(named)
    return -minus_position, key_index


def _readings(path: Path) -> Iterator[tuple[str | None, Rows]]:
    """Each sheet of a workbook, or a text file under each separator that it holds."""
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        yield from ((None, rows) for rows in _sheets(path))
        return
    text = read_text(path)
    for delimiter in [mark for mark in ",;\t|" if mark in text[:100_000]] or [","]:
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        try:
            yield delimiter, [(reader.line_num, cells) for cells in reader]
        except csv.Error as error:
            raise PearlOpsError(f"{path}, line {reader.line_num}: {error}; close any open quote.") from None


def _sheets(path: Path) -> list[Rows]:
    import pandas as pd

    check_file(path)
    try:
        sheets = pd.read_excel(path, sheet_name=None, header=None, dtype=str, na_filter=False, engine="openpyxl")
    except Exception as error:
        raise PearlOpsError(f"{path} is not a readable workbook ({one_line(error)}); save it again.") from error
    return [list(enumerate(sheet.to_numpy().tolist(), 1)) for sheet in sheets.values()]
