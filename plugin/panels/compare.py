"""The newest comparison of two detectors. A click on a bar shows the people whose outcome changed."""

import textwrap
from typing import Any

import fiftyone.operators as foo
from fiftyone.operators import types

import pearl_ops as po
from pearl_ops.report.comparison import ChangedSlice, Comparison
from pearl_ops.store.runs import list_complete
from pearl_ops.workflows.signoff.comparing import STEP

from ..targets import show_view
from ..text import markdown, plotly
from . import widgets

EMPTY = "#### No comparison yet\n\nPut two detectors' predictions in two fields, then compare them."
HINT = "The change in miss rate, with its 95% interval. Orange is worse. Click a bar to see who changed."
LAYOUT = {
    "xaxis": {"tickformat": "+.0%", "title": {"text": "change in miss rate"}},
    "yaxis": {"autorange": "reversed", "type": "category"},
}


class Compare(foo.Panel):
    @property
    def config(self) -> foo.PanelConfig:
        return foo.PanelConfig(name="compare", label="Compare detectors", icon="compare_arrows", surfaces="grid")

    def on_load(self, ctx: Any) -> None:
        state = ctx.panel.state
        state.comparison = next(reversed(list_complete(ctx.dataset, STEP)), None)
        if not state.comparison:
            return
        comparison = po.load_comparison(ctx.dataset, state.comparison)
        slices = _slices(comparison)
        labels = ["<br>".join(map(plotly, textwrap.wrap(item.description, 32))) for item in slices]
        bars = widgets.interval_bars([item.difference for item in slices], [item.interval for item in slices], labels)
        colors = [widgets.ORANGE if item.difference > 0 else widgets.BLUE for item in slices]
        ctx.panel.data.changes = [bars | {"marker": {"color": colors}, "hoverinfo": "x"}]
        state.headline = comparison.headline
        state.about = comparison.about
        state.staleness = comparison.staleness
        notes = [note for note in comparison.notes if note != comparison.staleness]
        state.lines = [*comparison.findings, comparison.sensitivity, *notes]
        state.bars = len(slices)

    def on_change_dataset(self, ctx: Any) -> None:
        self.on_load(ctx)

    def on_bar(self, ctx: Any) -> None:
        item = _slices(po.load_comparison(ctx.dataset, ctx.panel.state.comparison))[int(ctx.params["idx"])]
        show_view(ctx, item.view("newly missed" if item.difference > 0 else "newly found"))

    def render(self, ctx: Any) -> types.Property:
        panel = types.Object()
        state = ctx.panel.state
        if not state.comparison:
            return widgets.empty(panel, EMPTY, {"compare_detectors": "Compare detectors"}, self.on_load)
        widgets.staleness(panel, state.staleness)
        panel.md(f"**{markdown(state.headline)}**\n\n{HINT}", name="summary")
        widgets.origin(panel, state.about)
        widgets.plot(panel, "changes", 70 + 56 * state.bars, LAYOUT, self.on_bar)
        panel.md("\n\n".join(map(markdown, state.lines)), name="details")
        widgets.operator_button(panel, "check", "Check requirements")
        return widgets.finish(panel)


def _slices(comparison: Comparison) -> list[ChangedSlice]:
    return [comparison.overall, *comparison.worse, *comparison.suspected, *comparison.better]
