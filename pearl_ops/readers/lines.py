"""Lines of numbers, as people and spreadsheets save them."""

import math
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from pearl_ops.files import read_text
from pearl_ops.readers.records import ReadLog

Parsed = TypeVar("Parsed")


def number(value: object) -> float:
    """A finite number, with a decimal point or a decimal comma."""
    text = str(value).strip().replace("−", "-")
    try:
        parsed = float(text.replace(",", "."))
    except ValueError:
        parsed = math.nan
    if not math.isfinite(parsed) or "_" in text:
        raise ValueError(f"{text!r} is not a number")
    return parsed


def whole_number(value: object) -> int:
    if not (parsed := number(value)).is_integer():
        raise ValueError(f"{value!r} is not a whole number")
    return int(parsed)


def numbers(values: list) -> tuple[float, ...]:
    return tuple(number(value) for value in values)


def is_number(text: str) -> bool:
    return re.fullmatch(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", text) is not None


def split_fields(line: str) -> list[str]:
    """Split at semicolons, else at blanks, else at commas. A comma inside a field is then a decimal comma."""
    words = line.split()
    if ";" in line:
        fields = line.split(";")
    elif len(words) > 1 and all(word.count(",") <= 1 and word.strip(",") == word for word in words):
        fields = words
    else:
        fields = line.split(",")
    fields = [field.strip().strip('"') for field in fields]
    while fields and not fields[-1]:
        fields.pop()
    return fields


def data_lines(text: str) -> tuple[list[tuple[int, list[str]]], int]:
    """(line number, fields) for each line of data, and the number of title lines above the first."""
    lines = [(index, split_fields(line)) for index, line in enumerate(text.splitlines(), 1)]
    lines = [(index, fields) for index, fields in lines if fields and not fields[0].startswith("#")]
    is_title = (not is_number(fields[0]) and sum(map(is_number, fields)) < 3 for _, fields in lines)
    # With no data below them, such lines are a damaged file and not a title.
    titles = next((position for position, title in enumerate(is_title) if not title), 0)
    return lines[titles:], titles


def parse_lines(path: Path, parse: Callable[[list[str]], Parsed], log: ReadLog) -> Iterator[Parsed]:
    lines, titles = data_lines(read_text(path))
    if titles:
        log.notes.append(f"{path}: the text above line {lines[0][0]} was taken for a title.")
    for index, fields in lines:
        with log.record(f"{path}, line {index}"):
            yield parse(fields)
