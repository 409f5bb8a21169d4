"""Lines of numbers, as people and spreadsheets save them."""

import csv
import math
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from pearl_ops.core.files import plain_text, read_text
from pearl_ops.readers.records import ReadLog

Parsed = TypeVar("Parsed")
GAPS = frozenset({"", "-", "–", "—", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "none", "null"})
# Numbers whose groups of thousands cannot be decimals: 1,200.5 and 1.200,5 and 1 200.
GROUPED = re.compile(r"-?[1-9]\d{0,2}(?:([,.])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+|([ '’])\d{3}(?:\2\d{3})*(?:[.,]\d+)?)")
THOUSANDS_OR_DECIMALS = re.compile(r"-?[1-9]\d{0,2}([,.])\d{3}")


def number(value: object) -> float:
    """A finite number, with a decimal point or a decimal comma."""
    if isinstance(value, float) and math.isfinite(value):
        return float(value)
    text = plain_text(str(value)).replace("−", "-")
    grouped = GROUPED.fullmatch(text)
    digits = text.replace(grouped[1] or grouped[2], "") if grouped else text
    try:
        parsed = float(digits.replace(",", "."))
    except ValueError:
        parsed = math.nan
    if not math.isfinite(parsed) or "_" in text:
        raise ValueError(f"{text!r} is not a number")
    return parsed


def whole_number(value: object) -> int:
    if not (parsed := number(value)).is_integer():
        raise ValueError(f"{value!r} is not a whole number")
    return int(parsed)


def optional_number(value: object) -> float | None:
    return None if is_gap(value) else number(value)


def is_gap(value: object) -> bool:
    """Whether a value is one of the ways in which people and programs write that there is none."""
    return str(value).strip().casefold() in GAPS


def id_text(value: object) -> str:
    """An id as text. An array of floats, or a table's column with a gap, saves 7 as 7.0."""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", str(value).strip())


def numbers(values: list) -> tuple[float, ...]:
    return tuple(number(value) for value in values)


def is_number(text: str) -> bool:
    return re.fullmatch(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", plain_text(text)) is not None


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


def data_lines(text: str) -> tuple[list[tuple[int, list[str]]], int]:
    """(line number, fields) for each line of data, and the number of title lines above the first."""
    lines = [(index, split_fields(line)) for index, line in enumerate(text.splitlines(), 1)]
    lines = [(index, fields) for index, fields in lines if fields and not fields[0].startswith(("#", "```"))]
    is_title = (not is_number(fields[0]) and sum(map(is_number, fields)) < 3 for _, fields in lines)
    # With no data below them, such lines are a damaged file and not a title.
    titles = next((position for position, title in enumerate(is_title) if not title), 0)
    return lines[titles:], titles


def numbered_lines(path: Path, log: ReadLog) -> list[tuple[str, list[str]]]:
    """(place, fields) for each line of data in a file."""
    lines, titles = data_lines(read_text(path))
    if titles:
        log.notes.append(f"{path}: the text above line {lines[0][0]} was taken for a title.")
    return [(f"{path}, line {index}", fields) for index, fields in lines]


def parse_lines(path: Path, parse: Callable[[list[str]], Parsed], log: ReadLog) -> Iterator[Parsed]:
    for place, fields in numbered_lines(path, log):
        with log.record(place):
            yield parse(fields)
