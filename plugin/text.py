"""Users' text stays text in Markdown, and progress is put into words."""

import math
import re

import pandas as pd

from pearl_ops.store.work import State

URI = "@pearl-ops/pearl-ops"


def markdown(text: object) -> str:
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", str(text))
    return escaped.replace("\n", "  \n")


def describe_progress(state: State) -> str:
    """Such as “Encoding: 40 of 900, about 3 min left”."""
    if not state.total:
        return state.step
    counted = f"{state.step}: {state.done:,} of {state.total:,}"
    if state.seconds_left is None:
        return counted
    return f"{counted}, about {_duration(state.seconds_left)} left"


def _duration(seconds: float) -> str:
    if seconds < 55:
        return f"{5 * math.ceil(seconds / 5)} s"
    if seconds < 90 * 60:
        return f"{round(seconds / 60)} min"
    return f"{seconds / 3600:.1f} h"


def markdown_table(table: pd.DataFrame) -> str:
    rows = [list(table), *table.astype(object).fillna("").itertuples(index=False)]
    lines = ["| " + " | ".join(markdown(" ".join(str(cell).split())) for cell in row) + " |" for row in rows]
    return "\n".join([lines[0], "|---" * table.shape[1] + "|", *lines[1:]])


def split_list(text: str, separator: str = ",") -> list[str]:
    return [part.strip() for part in re.split(f"{re.escape(separator)}|\n", text) if part.strip()]
