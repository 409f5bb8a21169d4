"""Pieces that the panels share."""

from collections.abc import Callable, Mapping
from typing import Any

from fiftyone.operators import types

from ..text import URI

ORANGE, BLUE, GRAY = "#ff6d04", "#499cef", "#999999"


def finish(panel: types.Object) -> types.Property:
    return types.Property(
        panel, view=types.GridView(gap=2, px=2, py=2, componentsProps={"container": {"sx": {"width": "100%"}}})
    )


def dropdown(parent: types.Object, name: str, label: str, choices: Mapping[str, str], on_change: Callable) -> None:
    view = types.DropdownView(choices=[types.Choice(value, label=text) for value, text in choices.items()])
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
