"""Pieces that the panels share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from fiftyone.operators import types

from ..text import URI, markdown, plotly

ORANGE = "#ff6d04"
BLUE = "#499cef"
GRAY = "#999999"

Plot = tuple[list[dict[str, Any]], dict[str, Any]]
"""Plotly's traces and layout."""


def finish(panel: types.Object) -> types.Property:
    return types.Property(
        panel, view=types.GridView(gap=2, px=2, py=2, componentsProps={"container": {"sx": {"width": "100%"}}})
    )


def staleness(panel: types.Object, text: str | None) -> None:
    if text:
        panel.view("stale", types.Warning(label=text))


def origin(panel: types.Object, about: str | None) -> None:
    if about:
        panel.md(f"*{markdown(about)}*", name="origin")


def dropdown(
    parent: types.Object, name: str, label: str, choices: Mapping[str, str], on_change: Callable, twelfths: int = 12
) -> None:
    view = types.DropdownView(
        choices=[types.Choice(value, label=text) for value, text in choices.items()], space=twelfths
    )
    parent.enum(name, list(choices), label=label, view=view, on_change=on_change)


def switch(parent: types.Object, name: str, choices: Mapping[str, str], on_change: Callable) -> None:
    options = [types.Choice(value, label=text) for value, text in choices.items()]
    parent.enum(
        name, list(choices), view=types.RadioView(choices=options, orientation="horizontal"), on_change=on_change
    )


def plot(
    parent: types.Object, name: str, height_px: int, layout: dict[str, Any], on_click: Callable | None = None
) -> None:
    base = {
        "margin": {"l": 10, "r": 10, "t": 10, "b": 45},
        "dragmode": False,
        "showlegend": False,
        "hovermode": "closest",
    }
    axes = {axis: {"automargin": True, "fixedrange": True} | layout.get(axis, {}) for axis in ("xaxis", "yaxis")}
    handlers = {"on_click": on_click} if on_click else {}
    parent.plot(
        name,
        layout=base | layout | axes,
        config={"displayModeBar": False},
        height=f"{height_px}px",
        width="100%",
        **handlers,
    )


def operator_button(parent: types.Object, operator: str, label: str, params: dict | None = None) -> None:
    target = f"{URI}/{operator}"
    parent.btn(f"run_{operator}", label=label, variant="contained", on_click=target, prompt=True, params=params)


def empty(panel: types.Object, text: str, operators: Mapping[str, str], on_refresh: Callable) -> types.Property:
    """Say what to do next."""
    panel.md(text, name="empty")
    actions = panel.h_stack("start", gap=2)
    for operator, label in operators.items():
        operator_button(actions, operator, label)
    actions.btn("refresh", label="Refresh", on_click=on_refresh)
    return finish(panel)


def titles(x: str, y: str) -> dict[str, Any]:
    return {"xaxis": {"title": {"text": plotly(x)}}, "yaxis": {"title": {"text": plotly(y)}}}


def heatmap(
    cells: list[list], rows: Sequence, columns: Sequence, template: str, layout: dict[str, Any], **more: Any
) -> Plot:
    trace = {"type": "heatmap", "z": cells, "zmin": 0, "texttemplate": template, "showscale": False, "hoverinfo": "z"}
    trace |= {"colorscale": [[0, "#fff4ec"], [1, ORANGE]], "xgap": 1, "ygap": 1} | more
    # Positions stand on the axes, so that a click reports the cell whatever the values are called.
    for axis, names in (("xaxis", columns), ("yaxis", rows)):
        layout[axis] |= {"tickvals": list(range(len(names))), "ticktext": list(map(plotly, names))}
        layout[axis] |= {"showgrid": False, "zeroline": False}
    layout["yaxis"]["autorange"] = "reversed"
    return [trace], layout


def interval_bars(
    values: Sequence[float], intervals: Sequence[tuple[float, float]], positions: Sequence
) -> dict[str, Any]:
    below, above = ([abs(ends[side] - value) for value, ends in zip(values, intervals, strict=True)] for side in (0, 1))
    error = {"array": above, "arrayminus": below, "color": GRAY}
    return {
        "type": "bar",
        "orientation": "h",
        "x": values,
        "y": positions,
        "error_x": error,
        "hoverinfo": "none",
        "marker": {"color": ORANGE},
    }
