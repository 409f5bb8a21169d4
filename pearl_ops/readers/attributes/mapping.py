"""Tables that translate a dataset's labels into the ontology's terms."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from pearl_ops.errors import PearlOpsError, some
from pearl_ops.files import snake_case
from pearl_ops.readers.records import Frame, ReadLog
from pearl_ops.readers.tables import read_table

BUILT_IN = Path(__file__).parent / "mappings"
COLUMNS = ("column", "value", "dimension", "label")
MAX_VALUES = 50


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
    table, log, rules = read_table(path, ["dimension"]), ReadLog(), []
    if missing := [name for name in COLUMNS if name not in table.columns]:
        raise PearlOpsError(f"{path} has no column {missing[0]!r}; a mapping needs {', '.join(COLUMNS)}.")
    for place, cells in table.records(log):
        column, value, dimension, label = (cells[name] for name in COLUMNS)
        if not (snake_case(column) and value and snake_case(dimension) and label):
            raise PearlOpsError(f"{place}: a cell is empty; fill all four or delete the row.")
        rules.append(Rule(snake_case(column), value.casefold(), snake_case(dimension), label))
    return rules


def apply_mapping(frames: list[Frame], rules: list[Rule], log: ReadLog, *, keep_other_columns: bool) -> None:
    """Fill in ``labels``. A dimension for which the rules give two labels, such as two colours, gets none."""
    if keep_other_columns:
        rules = rules + _rules_for_other_columns(frames, rules, log)
    by_column: dict[str, dict[str, list[Rule]]] = defaultdict(lambda: defaultdict(list))
    for rule in rules:
        by_column[rule.column][rule.value].append(rule)
    for frame in frames:
        found = defaultdict(set)
        for column in frame.original_labels.keys() & by_column.keys():
            for rule, value in _matching(by_column[column], frame.original_labels[column]):
                found[rule.dimension].add(value if rule.label == "*" else rule.label)
        for dimension, labels in sorted(found.items()):
            if len(labels) == 1:
                frame.labels[dimension] = labels.pop()
            else:
                log.counts[f"images have several values for {dimension}, and so no label for it."] += 1


def _matching(rules: dict[str, list[Rule]], held: str | list[str]) -> list[tuple[Rule, str]]:
    if isinstance(held, str):
        value = held.casefold()
        own = rules.get(value, [])
        fallback = [rule for rule in rules.get("*", []) if rule.dimension not in {rule.dimension for rule in own}]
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
            values[column].add(str(value).casefold())
    used = {name for rule in rules if rule.column in values for name in (rule.column, rule.dimension)}
    others = [column for column in values if column not in used]
    if free_text := [column for column in others if len(values[column]) > MAX_VALUES]:
        log.notes.append(f"Kept only as original labels, having over {MAX_VALUES} values: {some(free_text)}.")
    kept = [column for column in others if column not in free_text]
    return [Rule(column, "*", column, "*") for column in kept] + [
        Rule(column, value, column, label)
        for column in kept
        for no, yes in (("0", "1"), ("false", "true"), ("n", "y"))
        if values[column] <= {no, yes}
        for value, label in ((no, "no"), (yes, "yes"))
    ]
