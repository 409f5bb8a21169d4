"""The Tag quality panel's plots, as Plotly traces and layouts."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from pearl_ops.core.defaults import NOT_APPLICABLE
from pearl_ops.report.quality import Diagnosis, DimensionDiagnosis
from pearl_ops.tagging.diagnostics import RECALLS

from ..text import plotly
from .widgets import BLUE, GRAY, ORANGE, Plot, heatmap, titles

COLORS = [ORANGE, BLUE, "#3fb950", "#d95fd0", "#e3b341", "#39c5cf", "#f85149", "#a371f7", "#a9825d", GRAY]
LEGEND = {"showlegend": True, "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom"}}


def confusion(scores: dict[str, Any]) -> Plot:
    width = len(scores["values"]) + any(row[-1] for row in scores["confusion"])
    cells = [row[:width] for row in scores["confusion"]]
    columns = [*scores["values"], NOT_APPLICABLE][:width]
    return heatmap(cells, scores["values"], columns, "%{z}", titles("tag", "label"))


def correlations(diagnosis: Diagnosis) -> Plot:
    names = list(diagnosis.dimensions)
    return heatmap(diagnosis.correlations, names, names, "%{z:.2f}", titles("", ""))


def scatter(item: DimensionDiagnosis, ids: list[str]) -> Plot:
    traces = []
    for value, color in ((None, GRAY), *zip(item.axes, COLORS, strict=False)):
        rows = [row for row, own in enumerate(item.classes) if (own if own in item.axes else None) == value]
        x, y = ([item.cosines[row][axis] for row in rows] for axis in (0, 1))
        trace = {"type": "scatter", "mode": "markers", "name": plotly(value or "other"), "x": x, "y": y}
        traces.append(
            trace | {"ids": [ids[row] for row in rows], "marker": {"color": color, "size": 6, "opacity": 0.8}}
        )
    return traces, titles(*(f"cosine to “{value}”" for value in item.axes)) | LEGEND


def precision_recall(item: DimensionDiagnosis) -> Plot:
    traces = []
    for position, (value, curve) in enumerate(item.curves.items()):
        line = {"type": "scatter", "mode": "lines", "x": RECALLS.tolist(), "legendgroup": position}
        color = COLORS[position % len(COLORS)]
        name = plotly(f"{value} ({curve.zero_shot_ap:.2f}, {curve.probe_ap:.2f})")
        traces.append(line | {"y": curve.zero_shot, "name": name, "line": {"color": color}})
        traces.append(
            line | {"y": curve.probe, "name": name, "showlegend": False, "line": {"color": color, "dash": "dot"}}
        )
    return traces, titles("recall", "precision") | LEGEND


def crop_bars(tables: Mapping[str, pd.DataFrame]) -> list[dict[str, Any]]:
    table = pd.concat(tables)
    labels = [plotly(value if name == "free-text captions" else f"{name}: {value}") for name, value in table.index]
    return [
        {"type": "bar", "orientation": "h", "name": plotly(model), "y": labels, "x": table[model].tolist()}
        | {"marker": {"color": COLORS[position % len(COLORS)]}}
        for position, model in enumerate(table)
    ]
