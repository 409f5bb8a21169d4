"""The ranked slices as bars. A click shows a slice's people in the grid."""

import textwrap
from typing import Any

import fiftyone.operators as foo
from fiftyone.operators import types

import pearl_ops as po
from pearl_ops.report.data import Report, ReportSlice
from pearl_ops.workflows.signoff.review_queue import is_reviewable

from ..targets import show_view
from ..text import markdown, plotly
from . import widgets
from .review import open_review

EMPTY = """#### No report yet

1. Open a dataset with boxes around its people.
2. **Audit a detector** gets predictions, tags each person and searches for weak slices.
3. If you have predictions and want no tags, **Find weak slices** is enough."""
START = {"audit": "Audit a detector", "find_weaknesses": "Find weak slices"}
LEGEND = "Bar: the rate, with its 95% interval. Diamond: the rate to be expected. Click a bar to see its people."
TRACKS_SHOWN = 50
LINE_CHARACTERS = 68
LINE_PX = 17
BAR_PX = 40


class WeakSlices(foo.Panel):
    @property
    def config(self) -> foo.PanelConfig:
        return foo.PanelConfig(name="weak_slices", label="Weak slices", icon="person_search", surfaces="grid")

    def on_load(self, ctx: Any) -> None:
        keys = po.list_reports(ctx.dataset)
        ctx.panel.state.report = keys[-1] if keys else None
        ctx.panel.state.outcome = "all"
        self.on_report(ctx)

    def on_change_dataset(self, ctx: Any) -> None:
        self.on_load(ctx)

    def on_report(self, ctx: Any) -> None:
        ctx.panel.state.rank = None
        ctx.panel.state.track = None
        ctx.panel.state.staleness = (report := _report(ctx)) and report.staleness
        self._draw(ctx)

    def on_bar(self, ctx: Any) -> None:
        ctx.panel.state.rank = int(ctx.params["idx"]) + 1
        self._draw(ctx)
        self.on_outcome(ctx)

    def on_outcome(self, ctx: Any) -> None:
        if item := _chosen(ctx, _report(ctx)):
            show_view(ctx, item.view(ctx.panel.state.outcome))

    def on_track(self, ctx: Any) -> None:
        if report := _report(ctx):
            show_view(ctx, report.track_view(int(ctx.panel.state.track)))

    def on_save(self, ctx: Any) -> None:
        if item := _chosen(ctx, _report(ctx)):
            name = po.save_slice_view(ctx.dataset, item, ctx.panel.state.outcome)
            ctx.ops.notify(f"Saved the view “{name}”.", "success")
            ctx.ops.reload_dataset()

    def on_review(self, ctx: Any) -> None:
        open_review(ctx, ctx.panel.state.report, ctx.panel.state.rank)

    def on_clear(self, ctx: Any) -> None:
        self.on_report(ctx)
        ctx.ops.clear_view()

    def render(self, ctx: Any) -> types.Property:
        panel = types.Object()
        report = _report(ctx)
        if report is None:
            return widgets.empty(panel, EMPTY, START, self.on_load)
        widgets.staleness(panel, ctx.panel.state.staleness)
        if len(keys := po.list_reports(ctx.dataset)) > 1:
            widgets.dropdown(panel, "report", "Report", {key: key for key in reversed(keys)}, self.on_report)
        panel.md(
            f"{markdown(report.headline)} {markdown(report.why)}\n\n**{markdown(report.verdict)}**", name="summary"
        )
        widgets.origin(panel, report.about)
        if tracks := _worst_tracks(report):
            widgets.dropdown(panel, "track", "Watch one of the tracks that are missed longest", tracks, self.on_track)
        if item := _chosen(ctx, report):
            lines = filter(None, [item.details, item.why, item.reviewed])
            panel.md("\n\n".join([f"**{markdown(item.headline)}**", *map(markdown, lines)]), name="chosen")
            outcomes = {"all": f"All {item.size:,}", "missed": f"{item.words.bad.capitalize()} {item.misses:,}"}
            widgets.switch(
                panel,
                "outcome",
                outcomes | {"found": f"{item.words.good.capitalize()} {item.size - item.misses:,}"},
                self.on_outcome,
            )
            actions = panel.h_stack("actions", gap=2)
            actions.btn("save", label="Save as a view", variant="outlined", on_click=self.on_save)
            actions.btn("clear", label="Show all images", variant="outlined", on_click=self.on_clear)
            if is_reviewable(report, item):
                actions.btn("review", label="Confirm by review", variant="contained", on_click=self.on_review)
        if report.slices:
            positions, height = _positions(report)
            widgets.plot(panel, "bars", height + 55, _layout(report, positions, height), self.on_bar)
            panel.md(markdown(LEGEND), name="legend")
        notes = [*report.descriptive, report.sensitivity, *report.caveats]
        panel.md("\n\n".join(map(markdown, notes)), name="notes")
        return widgets.finish(panel)

    def _draw(self, ctx: Any) -> None:
        if (report := _report(ctx)) is None or not report.slices:
            return
        slices = report.slices
        chosen = _chosen(ctx, report)
        (positions, _) = _positions(report)
        bars = widgets.interval_bars([item.miss_rate for item in slices], [item.interval for item in slices], positions)
        bars |= {
            "width": 20,
            "marker": {"color": widgets.ORANGE, "opacity": [1 if chosen in (None, item) else 0.45 for item in slices]},
            "hovertext": [plotly(item.details).replace("; ", "<br>") for item in slices],
            "hoverinfo": "text",
        }
        marker = {"symbol": "diamond", "size": 11, "color": widgets.BLUE}
        expected = {"type": "scatter", "mode": "markers", "marker": marker, "hoverinfo": "skip"}
        ctx.panel.data.bars = [bars, expected | {"x": [item.expected_rate for item in slices], "y": positions}]


def _report(ctx: Any) -> Report | None:
    key = ctx.panel.state.report
    return po.load_report(ctx.dataset, key) if key in po.list_reports(ctx.dataset) else None


def _chosen(ctx: Any, report: Report | None) -> ReportSlice | None:
    rank = ctx.panel.state.rank
    return report.slices[rank - 1] if report and rank and rank <= len(report.slices) else None


def _worst_tracks(report: Report) -> dict[str, str]:
    """Words for each, by its row in the report's tracks."""
    missed = report.tracks[report.tracks["missed"] > 0]
    worst = missed.sort_values("longest_gap", ascending=False, kind="stable").head(TRACKS_SHOWN)
    return {
        str(row.Index): f"{row.video}, track {row.track}: missed in {row.missed:,} of {row.frames:,} frames"
        for row in worst.itertuples()
    }


def _positions(report: Report) -> tuple[list[int], int]:
    """Each bar's distance from the top in pixels, leaving room for its words above it, and the total height."""
    positions = []
    bottom = 0
    for item in report.slices:
        bottom += LINE_PX * len(textwrap.wrap(item.headline, LINE_CHARACTERS)) + BAR_PX
        positions.append(bottom - BAR_PX // 2)
    return positions, bottom


def _layout(report: Report, positions: list[int], height: int) -> dict[str, Any]:
    placement = {"x": 0, "xanchor": "left", "yanchor": "bottom", "align": "left", "showarrow": False, "yshift": 11}
    return {
        "xaxis": {
            "range": [0, 1.01],
            "tickformat": ".0%",
            "title": {"text": f"share {report.words.bad}"},
            "showgrid": False,
        },
        "yaxis": {"range": [height, 0], "visible": False},
        "annotations": [
            placement | {"y": y, "text": "<br>".join(map(plotly, textwrap.wrap(item.headline, LINE_CHARACTERS)))}
            for item, y in zip(report.slices, positions, strict=True)
        ],
    }
