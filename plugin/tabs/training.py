"""The progress, curves and result of a dataset's training runs."""

from typing import Any

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.store.work import State
from pearl_ops.tagging.checkpoint import Checkpoint
from pearl_ops.training.results import TrainingRun
from pearl_ops.workflows.tags import monitor

from ..text import describe_progress
from ..wording import in_panel
from .work import as_loaded


def training(ctx: Any, folder: str | None = None) -> dict[str, Any] | None:
    """By default the newest."""
    if not (runs := monitor.list_trainings(as_loaded(ctx))):
        return None
    folders = list(reversed(runs))
    folder = folder if folder in folders else folders[0]
    state = runs[str(folder)]
    run = {
        "folders": folders,
        "folder": folder,
        "status": state["status"],
        "text": in_panel(state.get("message", "")),
        "history": state["history"],
        "result": None,
    }
    if state["status"] == "running":
        run["text"] = describe_progress(State("", step=state["step"], done=state["done"], total=state["total"]))
    if state["status"] == "finished":
        try:
            run["result"] = _result(state)
        except PearlOpsError as error:
            run["text"] = str(error)
    return run


def cancel_training(ctx: Any, folder: str) -> None:
    monitor.cancel_training(as_loaded(ctx), folder)


def _result(state: dict[str, Any]) -> dict[str, Any]:
    if (checkpoint := Checkpoint.find(state["checkpoint"])) is None:
        raise PearlOpsError(f"The checkpoint is no longer at {state['checkpoint']}.")
    run = TrainingRun(state["checkpoint"], checkpoint.record)
    return {
        "headline": run.headline,
        "tag": {"model": run.checkpoint, "field": state["field"] or defaults.EACH_IMAGE},
        "dimensions": run.comparison.reset_index(names="dimension").to_dict("records"),
        "classes": run.classes.reset_index().to_dict("records"),
    }


EVENTS = [training, cancel_training]
