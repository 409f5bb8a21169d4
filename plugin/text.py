"""Users' text stays text in Markdown and in Plotly, which reads HTML tags."""

import html
import re

import pandas as pd

URI = "@pearl-ops/pearl-ops"


def markdown(text: object) -> str:
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", str(text))
    return escaped.replace("\n", "  \n")


def plotly(text: object) -> str:
    return html.escape(str(text), quote=False)


def progress_label(step: str, done: int, total: int) -> str:
    return f"{step}: {done:,} of {total:,}" if total else step


def markdown_table(table: pd.DataFrame) -> str:
    rows = [list(table), *table.astype(object).fillna("").itertuples(index=False)]
    lines = ["| " + " | ".join(markdown(" ".join(str(cell).split())) for cell in row) + " |" for row in rows]
    return "\n".join([lines[0], "|---" * table.shape[1] + "|", *lines[1:]])


def split_list(text: str, separator: str = ",") -> list[str]:
    return [part.strip() for part in re.split(f"{re.escape(separator)}|\n", text) if part.strip()]
