"""Tables that translate a dataset's labels into the ontology's terms."""

import re
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.core.files import plain_text, snake_case
from pearl_ops.core.numbers import THOUSANDS_OR_DECIMALS, is_number, number
from pearl_ops.readers.lines import id_text, is_gap
from pearl_ops.readers.records import Frame, ReadLog
from pearl_ops.readers.tables import read_table

BUILT_IN = Path(__file__).parent / "mappings"
COLUMNS = ("column", "value", "dimension", "label")
MAX_VALUES = 50
# A spreadsheet writes its flags in its own language.
YES = ("yes", "y", "true", "wahr", "vrai", "verdadero", "vero", "waar")
NO = ("no", "n", "false", "falsch", "faux", "falso", "onwaar")
DIGIT_OF = dict.fromkeys(YES, "1") | dict.fromkeys(NO, "0")
SPREADSHEET_ERROR = re.compile(r"#[a-z]+(/0)?!")
UNSURE = ("unknown", "unsure", "uncertain")


class Rule(NamedTuple):
    """Where ``column`` holds ``value``, ``dimension`` is ``label``.

    The value ``*`` stands for any that has no rule of its own, and as a label it keeps that value.
    In a column that lists attributes, ``not X`` applies where X is absent.
    """

    column: str
    value: str
    dimension: str
    label: str


def read_mapping(path: Path) -> list[Rule]:
    table = read_table(path, ["dimension"])
    rules = []
    if missing := [name for name in COLUMNS if name not in table.columns]:
        raise PearlOpsError(f"{path} has no column {missing[0]!r}; a mapping needs {', '.join(COLUMNS)}.")
    for place, cells in table.records(ReadLog()):
        column, value, dimension, label = (cells[name] for name in COLUMNS)
        if not (snake_case(column) and value and snake_case(dimension) and label):
            raise PearlOpsError(f"{place}: a cell is empty; fill all four or delete the row.")
        rules.append(Rule(snake_case(column), _spelled_alike(value), snake_case(dimension), plain_text(label)))
    if not rules:
        raise PearlOpsError(f"{path} has no rows below its header; add a row for each value to translate.")
    return rules


def apply_mapping(frames: list[Frame], rules: list[Rule], log: ReadLog, *, keep_other_columns: bool) -> None:
    """Fill in ``labels``. A dimension for which the rules give two labels, such as two colours, gets none."""
    if keep_other_columns:
        rules = rules + _rules_for_other_columns(frames, rules, log)
    by_column: dict[str, dict[str, list[Rule]]] = defaultdict(lambda: defaultdict(list))
    for rule in rules:
        by_column[_column_key(rule.column)][rule.value].append(rule)

    @lru_cache(maxsize=4096)
    def translate(column: str, held: str | tuple[str, ...]) -> list[tuple[str, str]]:
        matching = _matching(by_column[_column_key(column)], held)
        return [(rule.dimension, value if rule.label == "*" else rule.label) for rule, value in matching]

    for frame in frames:
        found = defaultdict(set)
        for column, held in frame.original_labels.items():
            for dimension, label in translate(column, held if isinstance(held, str) else tuple(held)):
                found[dimension].add(label)
        for dimension, labels in sorted(found.items()):
            if len(labels) == 1:
                frame.labels[dimension] = labels.pop()
            else:
                log.counts[f"images have several values for {dimension}, and so no label for it."] += 1


@lru_cache(maxsize=4096)
def _spelled_alike(cell: str) -> str:
    """``1.0`` is ``1``, ``1,5`` is ``1.5``, and ``Male.`` is ``male``."""
    value = plain_text(cell).casefold()
    if is_number(value) and re.search(r"[,e]", value) and not THOUSANDS_OR_DECIMALS.fullmatch(value):
        with suppress(ValueError):  # a code such as 1e999 stays text
            value = str(number(value))
    if value.removesuffix(".").isalpha():
        return value.removesuffix(".")
    return id_text(value)


def _column_key(name: str) -> str:
    """``UPPERBODY-COLOR`` and ``UpperBody Color`` are one column."""
    return name.replace("_", "")


def _is_no_label(value: str) -> bool:
    """``NA`` and ``none`` are often values, as for a bag's type. ``male?`` is a labeller's doubt."""
    if value in ("na", "none"):
        return False
    return is_gap(value) or value.endswith("?") or bool(SPREADSHEET_ERROR.fullmatch(value))


def _matching(rules: dict[str, list[Rule]], held: str | tuple[str, ...]) -> list[tuple[Rule, str]]:
    if isinstance(held, str):
        value = _spelled_alike(held)
        own = rules.get(value) or rules.get(DIGIT_OF.get(value, ""), [])
        taken = {rule.dimension for rule in own}
        fallback = [] if _is_no_label(value) else [rule for rule in rules.get("*", []) if rule.dimension not in taken]
        return [(rule, value) for rule in own + fallback]
    present = {value.casefold() for value in held}
    return [
        (rule, value)
        for value, same_value in rules.items()
        if value in present or (value.startswith("not ") and value[4:] not in present)
        for rule in same_value
    ]


def _rules_for_other_columns(frames: list[Frame], rules: list[Rule], log: ReadLog) -> list[Rule]:
    values = defaultdict(set)
    for frame in frames:
        for column, value in frame.original_labels.items():
            values[column].add(_spelled_alike(str(value)))
    present = set(map(_column_key, values))
    applied = [rule for rule in rules if _column_key(rule.column) in present]
    used = {_column_key(name) for rule in applied for name in (rule.column, rule.dimension)}
    others = [column for column in values if _column_key(column) not in used]
    if free_text := [column for column in others if len(values[column]) > MAX_VALUES]:
        log.notes.append(f"Kept only as original labels, having over {MAX_VALUES} values: {some(free_text)}.")
    added = []
    for column in others:
        if answers := _yes_or_no(values[column]):
            added += [Rule(column, value, column, answer) for value, answer in answers.items()]
        elif column not in free_text:
            added.append(Rule(column, "*", column, "*"))
    return added


def _yes_or_no(values: set[str]) -> dict[str, str]:
    """The answer that each value gives, if the column holds nothing but answers and gaps."""
    given = {value for value in values if not is_gap(value) and not _is_no_label(value) and value not in UNSURE}
    if given <= {"yes", "no"} and values & {"na", "none"}:
        return {}  # among words, these are a third answer
    digits = {value: DIGIT_OF.get(value, value) for value in given}
    if not set(digits.values()) <= {"-1", "0", "1"}:
        return {}
    # Beside 0, −1 means unknown. Otherwise it means no.
    answers = {"1": "yes", "0": "no"} if "0" in digits.values() else {"1": "yes", "-1": "no"}
    return {value: answers[digit] for value, digit in digits.items() if digit in answers}
