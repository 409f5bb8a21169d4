"""Figures saved as files."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pearl_ops.core.defaults import NOT_APPLICABLE
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import replacing
from pearl_ops.core.saving import check_replaceable
from pearl_ops.matching.miss_rate import MissRateCurve
from pearl_ops.tagging.diagnostics import RECALLS

if TYPE_CHECKING:
    from pearl_ops.report.quality import Diagnosis, DimensionDiagnosis

SUFFIXES = (".png", ".svg", ".pdf")
# Without parse_math, a value with two dollar signs would be typeset as a formula.
STYLE: Any = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False, "font.size": 9}


@contextmanager
def _saving(path: Path, width: float, height: float) -> Iterator[Figure]:
    if path.suffix.lower() not in SUFFIXES:
        raise PearlOpsError(f"{path} cannot hold a figure; give a file name that ends in {', '.join(SUFFIXES)}.")
    check_replaceable(path, "figure")
    with matplotlib.rc_context(STYLE), replacing(path) as scratch:
        figure = Figure((width, height), dpi=120, layout="constrained")
        yield figure
        figure.savefig(scratch)


def save_curves(curves: Mapping[str, MissRateCurve], path: Path) -> None:
    with _saving(path, 7, 5) as figure:
        lowest = min(curve.miss_rate[curve.miss_rate > 0].min(initial=0.5) for curve in curves.values())
        axes = figure.add_subplot(xscale="log", yscale="log", xlim=(1e-3, 10), ylim=(0.8 * lowest, 1.05))
        for name, curve in curves.items():
            axes.step(
                curve.fppi, curve.miss_rate, where="post", label=f"{curve.log_average:.2%} {name}: {curve.subset}"
            )
        axes.set(xlabel="false positives per image", ylabel="miss rate")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter(lambda value, _: f"{value:g}" if f"{value:e}"[0] in "25" else "")
        axes.grid(which="both", alpha=0.2)
        axes.legend(title="log-average miss rate")


def save_bars(groups: Mapping[str, Mapping[str, float]], path: Path) -> None:
    """A small bar chart for each group, such as each category's counts."""
    columns = min(len(groups), 4)
    rows = math.ceil(len(groups) / columns)
    with _saving(path, 3.4 * columns, 2.6 * rows) as figure:
        for position, (name, counts) in enumerate(groups.items(), 1):
            axes = figure.add_subplot(rows, columns, position, title=name)
            axes.bar_label(axes.barh(range(len(counts)), list(counts.values()), tick_label=list(counts)), fmt="{:,g}")
            axes.invert_yaxis()
            axes.margins(x=0.2)


def save_inspection(tables: Mapping[str, pd.DataFrame], path: Path) -> None:
    """One crop's probabilities: a chart for each dimension, with a bar for each model."""
    columns = min(len(tables), 4)
    rows = math.ceil(len(tables) / columns)
    with _saving(path, 3.6 * columns, 2.8 * rows + 0.6) as figure:
        for position, (name, table) in enumerate(tables.items(), 1):
            axes = figure.add_subplot(rows, columns, position, title=name, xlim=(0, 1))
            table.plot.barh(ax=axes, legend=False).invert_yaxis()
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center")


def save_diagnosis(diagnosis: "Diagnosis", folder: Path) -> list[Path]:
    paths = []
    for name, item in diagnosis.dimensions.items():
        paths.append(folder / f"dimension_{name}.png")
        scores = (diagnosis.scores or {}).get("dimensions", {}).get(name)
        count = 1 + bool(item.curves) + bool(scores)
        with _saving(paths[-1], 4.8 * count, 4.5) as figure:
            figure.suptitle(f"{name}: {item.verdict}")
            _scatter(figure.add_subplot(1, count, 1), item)
            if item.curves:
                _precision_recall(figure.add_subplot(1, count, 2), item)
            if scores:
                axes = figure.add_subplot(1, count, count, xlabel="tag", ylabel="label")
                counts = np.array(scores["confusion"])
                counts = counts if counts[:, -1].any() else counts[:, :-1]
                _matrix(axes, counts, item.values, [*item.values, NOT_APPLICABLE][: counts.shape[1]], "{:d}")
    names = list(diagnosis.dimensions)
    with _saving(folder / "correlations.png", 3 + 0.45 * len(names), 2.5 + 0.45 * len(names)) as figure:
        axes = figure.add_subplot(title="Cramér's V between tags")
        _matrix(axes, np.array(diagnosis.correlations), names, names, "{:.2f}")
    return [*paths, folder / "correlations.png"]


def _scatter(axes: Axes, item: "DimensionDiagnosis") -> None:
    cosines = np.array(item.cosines)
    classes = np.array([value or "no label" for value in item.classes])
    (x, y) = cosines.T
    is_other = ~np.isin(classes, item.axes)
    axes.scatter(x[is_other], y[is_other], s=6, color="lightgray")
    for value in item.axes:
        axes.scatter(x[classes == value], y[classes == value], s=8, alpha=0.7, label=value)
    axes.axline((cosines.mean(), cosines.mean()), slope=1, color="gray", linewidth=0.5)
    axes.set(xlabel=f"cosine to “{item.axes[0]}”", ylabel=f"cosine to “{item.axes[1]}”")
    axes.legend(title="label" if item.is_labelled else "tag")


def _precision_recall(axes: Axes, item: "DimensionDiagnosis") -> None:
    for value, curve in item.curves.items():
        (line,) = axes.plot(RECALLS, curve.zero_shot, label=f"{value}: {curve.zero_shot_ap:.2f}, {curve.probe_ap:.2f}")
        axes.plot(RECALLS, curve.probe, color=line.get_color(), linestyle="--")
    axes.set(xlabel="recall", ylabel="precision", ylim=(0, 1.02))
    axes.legend(title="AP: zero-shot (solid), probe (dashed)", fontsize=7)


def _matrix(axes: Axes, cells: np.ndarray, rows: Sequence[str], columns: Sequence[str], template: str) -> None:
    axes.imshow(cells, cmap="Blues", vmin=0)
    axes.set_yticks(range(len(rows)), rows)
    axes.set_xticks(range(len(columns)), columns, rotation=45, ha="right")
    for (row, column), value in np.ndenumerate(cells):
        color = "white" if value > cells.max() / 2 else "black"
        axes.text(column, row, template.format(value), ha="center", va="center", color=color, fontsize=7)
