"""The newest report's rate along one dimension or two, or in a slice that the user types."""

import json
from typing import Any

import fiftyone.operators as foo
from fiftyone.operators import types

import pearl_ops as po
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.workflows.findings.exploring import EXPLORATORY, Cell, Exploration

from ..targets import show_view
from ..text import markdown, plotly
from ..wording import in_panel
from . import widgets

EMPTY = "#### No report yet\n\nFind weak slices first. Then you can look at its people along any dimension."
NOTHING = "(nothing)"


class Explore(foo.Panel):
    @property
    def config(self) -> foo.PanelConfig:
        return foo.PanelConfig(name="explore", label="Explore", icon="explore", surfaces="grid")

    def on_load(self, ctx: Any) -> None:
        state = ctx.panel.state
        state.names = None
        if po.list_reports(ctx.dataset):
            report = po.load_report(ctx.dataset)
            state.report = report.key
            places = [] if report.tracks.empty else ["video", "track"]
            state.names = list(dict.fromkeys([*report.columns, *places, NOTHING]))
            state.where = ""
            state.first = state.names[0]
            state.second = NOTHING
            state.iou = report.settings["iou"]
            state.confidence = report.settings["confidence"]
            self.on_draw(ctx)

    def on_change_dataset(self, ctx: Any) -> None:
        self.on_load(ctx)

    def on_draw(self, ctx: Any) -> None:
        _draw(ctx)

    def on_cell(self, ctx: Any) -> None:
        found = _explore(ctx)
        columns = json.loads(ctx.panel.state.layout)[2]
        position = ctx.params["y"] * columns + ctx.params["x"] if columns else ctx.params["idx"]
        show_view(ctx, found.view(found.cells[int(position)]))

    def on_show(self, ctx: Any) -> None:
        if found := _draw(ctx):
            show_view(ctx, found.view())

    def render(self, ctx: Any) -> types.Property:
        panel = types.Object()
        state = ctx.panel.state
        if not state.names:
            return widgets.empty(panel, EMPTY, {"find_weaknesses": "Find weak slices"}, self.on_load)
        for name, label in {"first": "Along", "second": "And along"}.items():
            widgets.dropdown(panel, name, label, {name: name for name in state.names}, self.on_draw, 6)
        panel.str("where", label="Only where", view=types.View(placeholder="age = child and height < 50", space=6))
        panel.float("iou", label="IoU", view=types.View(space=3))
        panel.float("confidence", label="Confidence", view=types.View(space=3))
        panel.btn("show", label="Apply, and show these people", variant="contained", on_click=self.on_show)
        panel.md(f"**{markdown(state.headline)}**", name="summary")
        if state.layout:
            layout, rows, _ = json.loads(state.layout)
            widgets.plot(panel, "rates", 80 + 38 * rows, layout, self.on_cell)
        panel.md(EXPLORATORY, name="caveat")
        return widgets.finish(panel)


def _draw(ctx: Any) -> Exploration | None:
    state = ctx.panel.state
    state.layout = None
    by = [name for name in (state.first, state.second) if name != NOTHING]
    state.asked = json.dumps({"by": by, "where": state.where, "iou": state.iou, "confidence": state.confidence})
    try:
        found = _explore(ctx)
    except PearlOpsError as error:
        state.headline = in_panel(str(error))
        return None
    state.headline = f"{found.report.staleness} {found.headline}".strip()
    if found.cells:
        traces, layout = _bars(found) if len(found.by) == 1 else _map(found)
        rows = len({cell.labels[0] for cell in found.cells})
        state.layout = json.dumps([layout, rows, len(found.cells) // rows if len(found.by) == 2 else None])
        ctx.panel.data.rates = traces
    return found


def _explore(ctx: Any) -> Exploration:
    return po.explore(ctx.dataset, **json.loads(ctx.panel.state.asked), key=ctx.panel.state.report)


def _bars(found: Exploration) -> widgets.Plot:
    labels = [plotly(f"{cell.labels[0]} ({cell.size:,})") for cell in found.cells]
    rates = [cell.miss_rate if cell.size else 0 for cell in found.cells]
    trace = widgets.interval_bars(rates, [cell.interval for cell in found.cells], labels)
    layout = widgets.titles(f"share {found.report.words.bad}", found.by[0])
    layout["xaxis"] |= {"range": [0, 1.01], "tickformat": ".0%"}
    layout["yaxis"] |= {"autorange": "reversed", "type": "category"}
    return [trace], layout


def _map(found: Exploration) -> widgets.Plot:
    rows, columns = (list(dict.fromkeys(cell.labels[side] for cell in found.cells)) for side in (0, 1))
    grid: list[list[Cell]] = [found.cells[at : at + len(columns)] for at in range(0, len(found.cells), len(columns))]
    rates = [[cell.miss_rate if cell.size else None for cell in row] for row in grid]
    text = [[f"{cell.miss_rate:.0%}<br>of {cell.size:,}" if cell.size else "" for cell in row] for row in grid]
    layout = widgets.titles(*reversed(found.by))
    return widgets.heatmap(rates, rows, columns, "%{text}", layout, text=text, zmax=1, hoverinfo="text")
