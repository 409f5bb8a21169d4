"""How far each dimension's tags can be trusted. A click on a cell or a point shows those crops."""

from typing import Any

import fiftyone.operators as foo
from fiftyone.operators import types

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.report.quality import Diagnosis
from pearl_ops.store.views import crops_view
from pearl_ops.tagging.metrics import Estimate
from pearl_ops.tagging.seen import describe_excluded, remedy_for
from pearl_ops.workflows.tags.diagnosis import load_diagnosis
from pearl_ops.workflows.tags.explaining import explain_stored_tag

from ..paths import name_or_path
from ..targets import show_view
from ..text import markdown, split_list
from ..wording import in_panel
from . import quality_plots, widgets

EMPTY = """#### No evaluation yet

Tag the people, then run **Evaluate tags**. With labels it measures accuracy. Without them it still shows how the
crops spread and which dimensions move together."""
PAGES = {
    "confusion": "Confusion",
    "scatter": "Cosines",
    "curves": "Precision-recall",
    "correlations": "Correlation",
    "crop": "One crop",
}
HINTS = {
    "confusion": "Click a cell to see its crops.",
    "scatter": "Each crop's cosine to two values' prompts. Click a point to see its crop.",
    "curves": "Solid: zero-shot. Dotted: a linear probe, cross-validated. In brackets, the average precision of each.",
    "correlations": "Cramér's V between tags. A high value can mean that the model mixes two dimensions up.",
    "crop": "Select one crop in the grid, or click a point under Cosines.",
}
IN_THE_FORM = {"assume_held_out": "a box in “pearl-ops: evaluate tags”"}


class TagQuality(foo.Panel):
    @property
    def config(self) -> foo.PanelConfig:
        return foo.PanelConfig(name="tag_quality", label="Tag quality", icon="fact_check", surfaces="grid")

    def on_load(self, ctx: Any) -> None:
        if stored := load_diagnosis(ctx.dataset):
            diagnosis = stored[0]
            state = ctx.panel.state
            scored = [name for name in diagnosis.dimensions if _scores(diagnosis, name)]
            state.dimension, state.page = (
                (scored[0], "confusion") if scored else (next(iter(diagnosis.dimensions)), "scatter")
            )
            state.crop_id = None
            state.crop_rows = 0
            self.on_page(ctx)

    def on_change_dataset(self, ctx: Any) -> None:
        self.on_load(ctx)

    def on_page(self, ctx: Any) -> None:
        if (stored := load_diagnosis(ctx.dataset)) and (plot := _plot(ctx, stored[0])):
            ctx.panel.set_data(f"{ctx.panel.state.page}_plot", plot[0])

    def on_plot(self, ctx: Any) -> None:
        if not (stored := load_diagnosis(ctx.dataset)):
            return
        (diagnosis, cells) = stored
        state = ctx.panel.state
        if state.page == "scatter":
            state.crop_id = ctx.params["id"]
            ids = [ctx.params["id"]]
        else:
            ids = cells[state.dimension].get(f"{ctx.params['y']},{ctx.params['x']}", [])
        show_view(ctx, crops_view(ctx.dataset, diagnosis.field, ids))

    def on_score(self, ctx: Any) -> None:
        stored = load_diagnosis(ctx.dataset)
        state = ctx.panel.state
        crop_id = ctx.selected[0] if ctx.selected else state.crop_id
        if not (stored and crop_id):
            ctx.ops.notify(HINTS["crop"], "warning")
            return
        try:
            tables = explain_stored_tag(
                ctx.dataset,
                crop_id,
                stored[0],
                state.dimension,
                other_models=[name_or_path(model) for model in split_list(state.models or "")],
                captions=split_list(state.captions or "", ";"),
            )
        except PearlOpsError as error:
            ctx.ops.notify(in_panel(str(error)), "error")
            return
        ctx.panel.data.crop_plot = quality_plots.crop_bars(tables)
        state.crop_rows = sum(table.size for table in tables.values())

    def render(self, ctx: Any) -> types.Property:
        panel = types.Object()
        stored = load_diagnosis(ctx.dataset)
        state = ctx.panel.state
        if not stored or state.dimension not in stored[0].dimensions:
            return widgets.empty(panel, EMPTY, {"evaluate_tags": "Evaluate tags"}, self.on_load)
        diagnosis = stored[0]
        widgets.staleness(panel, diagnosis.staleness)
        widgets.dropdown(panel, "dimension", "Dimension", {name: name for name in diagnosis.dimensions}, self.on_page)
        panel.md(_summary(diagnosis, state.dimension), name="summary")
        widgets.origin(panel, diagnosis.about)
        widgets.switch(panel, "page", PAGES, self.on_page)
        if state.page == "crop":
            panel.md(HINTS["crop"], name="hint")
            panel.str("models", label="Models to compare with the tags' own, with commas between")
            panel.str("captions", label="Captions to score, with semicolons between")
            panel.btn("score", label="Score the crop", variant="contained", on_click=self.on_score)
            if state.crop_rows:
                layout = {"xaxis": {"range": [0, 1]}, "yaxis": {"autorange": "reversed"}} | quality_plots.LEGEND
                widgets.plot(panel, "crop_plot", 110 + 24 * state.crop_rows, layout)
        elif plot := _plot(ctx, diagnosis):
            panel.md(HINTS[state.page], name="hint")
            on_click = self.on_plot if state.page in ("confusion", "scatter") else None
            widgets.plot(panel, f"{state.page}_plot", 420, plot[1], on_click)
        else:
            panel.md("This needs more labels for this dimension.", name="hint")
        return widgets.finish(panel)


def _scores(diagnosis: Diagnosis, dimension: str) -> dict[str, Any] | None:
    return (diagnosis.scores or {}).get("dimensions", {}).get(dimension)


def _summary(diagnosis: Diagnosis, dimension: str) -> str:
    scores = _scores(diagnosis, dimension)
    if not scores and dimension in diagnosis.excluded:
        excluded = {dimension: diagnosis.excluded[dimension]}
        reason = f"{describe_excluded(excluded)} {remedy_for(excluded)}"
        return "**No measured accuracy.** " + markdown(in_panel(reason, IN_THE_FORM))
    if not scores:
        return "**No measured accuracy:** this dimension has no labels here."
    left_out = "".join(f"; {count:,} {reason}" for reason, count in scores["left_out"].items())
    return (
        f"Balanced accuracy **{Estimate(*scores['balanced_accuracy'])}**, accuracy {Estimate(*scores['accuracy'])}, "
        f"on {sum(map(sum, scores['confusion'])):,} crops{left_out}.\n\n"
        f"Verdict: **{markdown(diagnosis.dimensions[dimension].verdict)}**."
    )


def _plot(ctx: Any, diagnosis: Diagnosis) -> widgets.Plot | None:
    page = ctx.panel.state.page
    dimension = ctx.panel.state.dimension
    item = diagnosis.dimensions[dimension]
    scores = _scores(diagnosis, dimension)
    if page == "confusion" and scores:
        return quality_plots.confusion(scores)
    if page == "curves" and item.curves:
        return quality_plots.precision_recall(item)
    if page == "scatter":
        return quality_plots.scatter(item, diagnosis.ids)
    return quality_plots.correlations(diagnosis) if page == "correlations" else None
