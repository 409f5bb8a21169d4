"""Users' text stays text in Markdown and in Plotly, which reads HTML tags."""

import html
import re

URI = "@pearl-ops/pearl-ops"


def markdown(text: object) -> str:
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", str(text))
    return escaped.replace("\n", "  \n")


def plotly(text: object) -> str:
    return html.escape(str(text), quote=False)
