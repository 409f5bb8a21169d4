"""Lines of numbers, as people and spreadsheets save them."""

import csv
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from pearl_ops.core.files import read_text
from pearl_ops.core.numbers import THOUSANDS_OR_DECIMALS, is_number, number
from pearl_ops.readers.records import ReadLog

Parsed = TypeVar("Parsed")
GAPS = frozenset({"", "-", "–", "—", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "none", "null"})


def optional_number(value: object) -> float | None:
    return None if is_gap(value) else number(value)


def is_gap(value: object) -> bool:
    """Whether a value is one of the ways in which people and programs write that there is none."""
    return str(value).strip().casefold() in GAPS


def id_text(value: object) -> str:
    """An id as text. An array of floats, or a table's column with a gap, saves 7 as 7.0."""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", str(value).strip())


def split_fields(line: str) -> list[str]:
    """Split at semicolons, else at blanks, else at commas. A comma inside a field is then a decimal comma."""
    words = line.split()
    if ";" in line:
        fields = line.split(";")
    elif len(words) > 1 and all(word.count(",") <= 1 and word.strip(",") == word for word in words):
        fields = words
    elif '"' in line:
        fields = _split_quoted(line)
    else:
        fields = line.split(",")
    fields = [field.strip().strip('"') for field in fields]
    while fields and not fields[-1]:
        fields.pop()
    return fields


def _split_quoted(line: str) -> list[str]:
    fields = []
    for field in next(csv.reader([line[: csv.field_size_limit()]], skipinitialspace=True)):
        # Between commas, "1,200" could be either of two numbers, so it is left as no number.
        is_unclear = "," in field and THOUSANDS_OR_DECIMALS.fullmatch(field)
        fields.append(f"'{field}'" if is_unclear else field)
    return fields


def first_row(text: str) -> list[str]:
    """The fields of the first line of data. With no data below them, titles are a damaged file and count as data."""
    data = (fields for _, fields in _rows(text) if not _is_title(fields))
    return next(data, None) or next((fields for _, fields in _rows(text)), [])


def numbered_lines(path: Path, log: ReadLog) -> list[tuple[str, list[str]]]:
    """(place, fields) for each line of data in a file."""
    rows = list(_rows(read_text(path)))
    titles = next((position for position, (_, fields) in enumerate(rows) if not _is_title(fields)), 0)
    if titles:
        log.notes.append(f"{path}: the text above line {rows[titles][0]} was taken for a title.")
    return [(f"{path}, line {line}", fields) for line, fields in rows[titles:]]


def _rows(text: str) -> Iterator[tuple[int, list[str]]]:
    for line, written in enumerate(text.splitlines(), 1):
        fields = split_fields(written)
        if fields and not fields[0].startswith(("#", "```")):
            yield line, fields


def _is_title(fields: list[str]) -> bool:
    return not is_number(fields[0]) and sum(map(is_number, fields)) < 3


def parse_lines(path: Path, parse: Callable[[list[str]], Parsed], log: ReadLog) -> Iterator[Parsed]:
    for place, fields in numbered_lines(path, log):
        with log.record(place):
            yield parse(fields)
