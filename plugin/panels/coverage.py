"""How many people have each pair of values. A click on a cell shows them."""

import json
from collections import Counter
from typing import Any

import fiftyone.operators as foo
from fiftyone.operators import types

import pearl_ops as po
from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.matching.roles import Kind
from pearl_ops.report.coverage import GAPS_SHOWN, Coverage
from pearl_ops.workflows.findings.coverage import combination_view

from ..targets import show_view
from ..text import markdown
from . import widgets

EMPTY = "#### Nothing to count\n\nTag the people, or open a dataset whose boxes or images have attributes."
STORE = "pearl_ops_coverage"
HINT = (
    "How many have each pair of values. Orange is too rare to judge, and + is how many more are needed. Click a cell."
)


def remember_count(ctx: Any, kind: Kind, min_size: int) -> None:
    ctx.store(STORE).set("asked", {"objects": kind.name, "min_size": min_size})


def _asked(ctx: Any) -> dict[str, Any]:
    return ctx.store(STORE).get("asked") or {"objects": defaults.OBJECTS}


class CoveragePanel(foo.Panel):
    @property
    def config(self) -> foo.PanelConfig:
        return foo.PanelConfig(name="coverage_map", label="Coverage", icon="grid_on", surfaces="grid")

    def on_load(self, ctx: Any) -> None:
        state = ctx.panel.state
        try:
            counted = po.coverage(ctx.dataset, **_asked(ctx))
        except PearlOpsError:
            state.counted = None
            return
        state.counted = counted.values and json.dumps(counted.to_dict())
        sizes = Counter(value.column for value in counted.values)
        varied = [name for name in counted.dimensions if sizes[name] > 1] or counted.dimensions
        if names := sorted(varied, key=lambda name: name not in counted.tagged):
            state.rows = names[0]
            state.columns = names[-1]
            self.on_axes(ctx)

    def on_change_dataset(self, ctx: Any) -> None:
        self.on_load(ctx)

    def on_axes(self, ctx: Any) -> None:
        ctx.panel.data.map = _plot(ctx)[0]

    def on_cell(self, ctx: Any) -> None:
        state = ctx.panel.state
        values = _counted(ctx).values
        sides = (state.rows, ctx.params["y"]), (state.columns, ctx.params["x"])
        terms = [[value for value in values if value.column == name][int(at)] for name, at in sides]
        show_view(ctx, combination_view(ctx.dataset, Kind.of(_asked(ctx)["objects"]), terms))

    def render(self, ctx: Any) -> types.Property:
        panel = types.Object()
        if not ctx.panel.state.counted:
            return widgets.empty(panel, EMPTY, {"tag": "Tag people"}, self.on_load)
        counted = _counted(ctx)
        (traces, layout) = _plot(ctx)
        for name in ("rows", "columns"):
            widgets.dropdown(panel, name, name.title(), {name: name for name in counted.dimensions}, self.on_axes, 6)
        panel.md(HINT, name="hint")
        widgets.plot(panel, "map", 90 + 40 * len(traces[0]["z"]), layout, self.on_cell)
        required = "".join(f"\n- {markdown(item)}" for item in counted.required)
        gaps = "".join(f"\n- {markdown(gap)}" for gap in counted.first_gaps(GAPS_SHOWN))
        if required:
            panel.md(f"**Required**\n{required}", name="required")
        panel.md(f"**{markdown(counted.headline)}**\n{gaps}", name="gaps")
        widgets.origin(panel, counted.about)
        widgets.operator_button(panel, "coverage", "State required combinations")
        return widgets.finish(panel)


def _counted(ctx: Any) -> Coverage:
    return Coverage.from_dict(json.loads(ctx.panel.state.counted))


def _plot(ctx: Any) -> widgets.Plot:
    counted = _counted(ctx)
    rows = ctx.panel.state.rows
    columns = ctx.panel.state.columns
    table = counted.table(rows, columns)
    counts = [[None if count != count else int(count) for count in row] for row in table.to_numpy().tolist()]
    needed = [[None if count is None else max(counted.min_size - count, 0) for count in row] for row in counts]
    text = [[_cell_text(count, counted.min_size) for count in row] for row in counts]
    layout = widgets.titles(columns, rows)
    return widgets.heatmap(
        needed, table.index, table.columns, "%{text}", layout, text=text, zmax=counted.min_size, hoverinfo="text"
    )


def _cell_text(count: int | None, min_size: int) -> str:
    if count is None:
        return ""
    return f"{count:,}<br>+{min_size - count}" if count < min_size else f"{count:,}"
