"""Each category's long tail. A click on a bar shows those images."""

from typing import Any

import fiftyone.operators as foo
from fiftyone.operators import types

import pearl_ops as po
from pearl_ops.workflows.tags.distribution import label_paths, label_view

from ..targets import show_view
from ..text import plotly
from . import widgets

EMPTY = "#### No attribute labels\n\nImport an attribute dataset, such as PEARL, Market-1501 or a CSV of your own."
BAR_PX = 24


class LabelDistribution(foo.Panel):
    @property
    def config(self) -> foo.PanelConfig:
        return foo.PanelConfig(name="label_distribution", label="Label distribution", icon="bar_chart", surfaces="grid")

    def on_load(self, ctx: Any) -> None:
        distribution = po.label_distribution(ctx.dataset) if label_paths(ctx.dataset) else {}
        bars = [(name, value, count) for name, counts in distribution.items() for value, count in counts.items()]
        ctx.panel.state.cells = [[name, value] for name, value, _ in bars]
        ctx.panel.data.bars = [
            {
                "type": "bar",
                "orientation": "h",
                "y": [plotly(f"{name}: {value}") for name, value, _ in bars],
                "x": [count for _, _, count in bars],
                "text": [f"{count:,}" for _, _, count in bars],
                "hoverinfo": "y+text",
                "marker": {
                    "color": [(widgets.ORANGE, widgets.BLUE)[list(distribution).index(bar[0]) % 2] for bar in bars]
                },
            }
        ]

    def on_change_dataset(self, ctx: Any) -> None:
        self.on_load(ctx)

    def on_bar(self, ctx: Any) -> None:
        show_view(ctx, label_view(ctx.dataset, *ctx.panel.state.cells[int(ctx.params["idx"])]))

    def render(self, ctx: Any) -> types.Property:
        panel = types.Object()
        if cells := ctx.panel.state.cells:
            panel.md("Images with each label. Click a bar to see them.", name="intro")
            widgets.plot(panel, "bars", 60 + BAR_PX * len(cells), {"yaxis": {"autorange": "reversed"}}, self.on_bar)
        else:
            panel.md(EMPTY, name="empty")
            widgets.operator_button(panel, "import_dataset", "Import a dataset")
        return widgets.finish(panel)
