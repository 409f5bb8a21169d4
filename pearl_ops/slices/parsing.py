"""Read a slice as a user types it: ``age = child and height < 50``."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.core.numbers import number_at
from pearl_ops.slices.conditions import Condition, JustAbove

SliceLike = str | Mapping[str, Any] | None
"""Text, or conditions such as ``{"age": "child", "height": "< 50"}``. Nothing at all is everyone."""
OPERATOR = r"<=|>=|==|≤|≥|[<>=:]"
TRUTH_WORDS = {True: ("true", "yes", "1"), False: ("false", "no", "0")}


def parse_slice(given: SliceLike, table: pd.DataFrame, choices: Mapping[str, Sequence[str]]) -> tuple[Condition, ...]:
    """``choices`` has the only values that some columns can take. In others, a value that nobody has is no mistake."""
    if isinstance(given, Mapping):
        typed = []
        for name, value in given.items():
            comparison = re.fullmatch(r"\s*(<=|>=|[<>≤≥])\s*([-+\d.,e%]+)\s*(?:px\s*)?", str(value))
            typed.append((name, *(comparison.groups() if comparison else ("=", str(value)))))
    else:
        typed = [_split(part) for part in _parts(given or "")]
    return tuple(_condition(name, operator, value, table, choices) for name, operator, value in typed)


def as_text(given: SliceLike) -> str:
    if not isinstance(given, Mapping):
        return given or "everyone"
    parts = []
    for name, value in given.items():
        has_operator = str(value)[:1] in "<>≤≥"
        parts.append(f"{name} {value}" if has_operator else f"{name} = {value}")
    return " and ".join(parts)


def column_named(name: str, table: pd.DataFrame) -> str:
    if name in table:
        return name
    by_spelling = {_spelling(column): column for column in table}
    for spelling in (_spelling(name), re.sub("^(tag|measured) ", "", _spelling(name))):
        if spelling in by_spelling:
            return by_spelling[spelling]
    raise PearlOpsError(f"There is no column {name.strip()!r}; choose from {some(table, 40)}.")


def _spelling(name: object) -> str:
    return " ".join(str(name).replace("_", " ").casefold().split())


def _parts(text: str) -> list[str]:
    if text.strip().lower() in ("", "all", "everyone"):
        return []
    parts: list[str] = []
    # "black and white" and "0,5" are single values: a separator counts only before a new comparison.
    pending = ""
    for piece in re.split(r"(\s+and\s+|\s*[,;&]\s*)", text.strip(" ,;"), flags=re.I):
        if re.match(rf"[^<>=:≤≥]+({OPERATOR})", piece) and not (parts and piece[0].isdigit()):
            parts.append(piece)
            pending = ""
        elif not parts:
            return [text]
        elif pending:
            parts[-1] = parts[-1] + pending + piece
            pending = ""
        else:
            pending = piece
    return parts


def _split(part: str) -> tuple[str, ...]:
    if (found := re.fullmatch(rf"([^<>=:≤≥!]+)({OPERATOR})(.*\S.*)", part, flags=re.S)) is None:
        raise PearlOpsError(f"{part.strip()!r} is not a condition; write it like: age = child and height < 50.")
    return found.groups()


def _condition(
    name: str, operator: str, text: str, table: pd.DataFrame, choices: Mapping[str, Sequence[str]]
) -> Condition:
    name = column_named(name, table)
    text = text.strip().strip("\"'“”")
    values = table[name].dropna().infer_objects()
    is_number = pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values)
    if is_number:
        return _comparison(name, operator, text)
    if operator not in ("=", "==", ":"):
        raise PearlOpsError(f"{name!r} does not hold numbers; write {name} = a value.")
    if pd.api.types.is_bool_dtype(values):
        spelled: dict[str, Any] = {word: truth for truth, words in TRUTH_WORDS.items() for word in words}
        if text.lower() not in spelled:
            raise PearlOpsError(f"{name!r} is yes or no, not {text!r}.")
        return Condition(name, "==", spelled[text.lower()])
    known = list(choices.get(name) or values.unique())
    value = text if text in known else {_spelling(value): value for value in known}.get(_spelling(text))
    if value is None and name in choices:
        raise PearlOpsError(f"{name!r} has no value {text!r}; choose from {some(known, 20)}.")
    return Condition(name, "==", text if value is None else value)


def _comparison(name: str, operator: str, text: str) -> Condition:
    number = number_at(f"{name!r} holds numbers, but", text, units=["%", "px"])
    if operator in ("=", "==", ":"):
        return Condition(name, "==", number)
    if operator in (">", "<=", "≤"):
        return JustAbove.of(name, ">" if operator == ">" else "<=", number)
    return Condition(name, "<" if operator == "<" else ">=", number)
