"""The progress, curves and result of a dataset's training runs."""

from typing import Any

import fiftyone.operators as foo
from fiftyone.operators import types

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.setup import workers
from pearl_ops.store import jobs
from pearl_ops.tagging.checkpoint import Checkpoint
from pearl_ops.training.results import TrainingRun
from pearl_ops.workflows.tags.monitor import cancel_training, list_trainings

from ..text import URI, markdown, markdown_table, progress_label
from ..wording import in_panel
from . import widgets

EMPTY = """#### No training yet

A few hundred labelled or reviewed people are enough to train a head, which takes seconds on cached embeddings."""
REFRESH_MS = 3000
CURVES = {
    "xaxis": {"title": {"text": "epoch"}, "dtick": 1},
    "yaxis": {"title": {"text": "loss"}, "color": widgets.ORANGE},
    "yaxis2": {"title": {"text": "validation balanced accuracy"}, "color": widgets.BLUE}
    | {"overlaying": "y", "side": "right", "showgrid": False, "automargin": True},
}


class Training(foo.Panel):
    @property
    def config(self) -> foo.PanelConfig:
        return foo.PanelConfig(name="training", label="Training", icon="model_training", surfaces="grid")

    def on_load(self, ctx: Any) -> None:
        ctx.panel.state.run = next(reversed(list_trainings(ctx.dataset)), None)
        self.on_run(ctx)

    def on_change_dataset(self, ctx: Any) -> None:
        self.on_load(ctx)

    def on_run(self, ctx: Any) -> None:
        history = list_trainings(ctx.dataset).get(ctx.panel.state.run, {}).get("history", [])
        line = {"type": "scatter", "mode": "lines+markers", "x": [epoch["epoch"] for epoch in history]}
        ctx.panel.data.curves = [
            line | {"y": [epoch[name] for epoch in history], "name": name, "yaxis": axis, "line": {"color": color}}
            for name, axis, color in (("loss", "y", widgets.ORANGE), ("balanced_accuracy", "y2", widgets.BLUE))
        ]

    def on_cancel(self, ctx: Any) -> None:
        cancel_training(ctx.dataset, ctx.panel.state.run)
        ctx.ops.notify("The run stops after its current batch.")

    def on_unqueue(self, ctx: Any) -> None:
        jobs.cancel_queued(ctx.dataset, f"{URI}/train")

    def render(self, ctx: Any) -> types.Property:
        panel = types.Object()
        runs = list_trainings(ctx.dataset)
        if queued := jobs.queued_operations(ctx.dataset, f"{URI}/train"):
            advice = f" **No worker is running** on this machine. Start one with\n\n`{workers.START_WORKER}`"
            said = f"Runs in the queue: {len(queued)}."
            panel.md(said if workers.is_worker_running() else said + advice, name="queue")
            panel.btn("unqueue", label="Cancel the queued runs", variant="outlined", on_click=self.on_unqueue)
        if failure := jobs.last_failure(ctx.dataset, f"{URI}/train"):
            panel.view("failure", types.Warning(label=f"The last scheduled run failed: {in_panel(failure)}"))
        if len(runs) > 1:
            widgets.dropdown(panel, "run", "Run", {key: key for key in reversed(runs)}, self.on_run)
        if state := runs.get(ctx.panel.state.run):
            self._render_run(panel, ctx.panel.state.run, state)
        elif not queued:
            panel.md(EMPTY, name="empty")
        actions = panel.h_stack("actions", gap=2)
        widgets.operator_button(actions, "train", "Train a tagger")
        actions.btn("refresh", label="Refresh", on_click=self.on_load)
        is_starting = jobs.queued_operations(ctx.dataset, f"{URI}/train", ["running"])
        if queued or is_starting or any(run["status"] == "running" for run in runs.values()):
            panel.view("timer", types.TimerView(on_interval=self.on_load, interval=REFRESH_MS))
        return widgets.finish(panel)

    def _render_run(self, panel: types.Object, folder: str, state: dict[str, Any]) -> None:
        said = in_panel(state.get("message", ""))
        if state["status"] == "running":
            said = f"{progress_label(state['step'], state['done'], state['total'])}."
        panel.md(f"{markdown(folder)}: **{state['status']}**. {markdown(said)}", name="status")
        if state["status"] == "running":
            panel.btn("cancel", label="Cancel", variant="outlined", on_click=self.on_cancel)
        if state["history"]:
            widgets.plot(panel, "curves", 260, CURVES)
        if state["status"] != "finished":
            return
        try:
            if (checkpoint := Checkpoint.find(state["checkpoint"])) is None:
                raise PearlOpsError(f"The checkpoint is no longer at {state['checkpoint']}.")
        except PearlOpsError as error:
            panel.md(markdown(error), name="gone")
            return
        run = TrainingRun(state["checkpoint"], checkpoint.record)
        panel.md(f"**{markdown(run.headline)}**", name="headline")
        params = {"model": run.checkpoint, "field": state["field"] or defaults.EACH_IMAGE}
        widgets.operator_button(panel, "tag", "Tag with this model", params)
        panel.md(markdown_table(run.comparison.round(3).reset_index(names="dimension")), name="comparison")
        classes = markdown_table(run.classes.round(2).reset_index())
        panel.md(f"Each class's labels, and its recall on held-out people:\n\n{classes}", name="classes")
