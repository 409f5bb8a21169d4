"""The progress of training runs, kept with the dataset so that the panel can show and cancel them."""

import os
import socket
import time
from typing import Any

import fiftyone as fo
from tqdm.auto import tqdm

from pearl_ops.core.files import check_version
from pearl_ops.core.progress import Progress
from pearl_ops.store.jobs import records
from pearl_ops.store.work import CancelledError, has_died
from pearl_ops.training.results import TrainingRun
from pearl_ops.training.trainer import is_main_process

FORMAT_VERSION = 1
UPDATE_SECONDS = 1.0
STATES = "pearl_ops_training"
CANCELLED = "pearl_ops_cancelled"


def list_trainings(dataset: fo.Dataset) -> dict[str, dict[str, Any]]:
    """Each run's state by its folder, the newest last."""
    store = records(dataset, STATES)
    states = {key: store.get(key) for key in store.list_keys()}
    for key, state in states.items():
        check_version(state["format_version"], FORMAT_VERSION, f"The training run {key}")
        if state["status"] == "running" and has_died(state["host"], state["pid"]):
            state |= {"status": "interrupted", "message": "Train again in the same folder to resume it."}
    return dict(sorted(states.items(), key=lambda item: item[1]["started"]))


def cancel_training(dataset: fo.Dataset, out_dir: str) -> None:
    """The run stops at its next batch. Training again in the same folder resumes it."""
    records(dataset, CANCELLED).set(out_dir, True)


class Monitor:
    def __init__(self, dataset: fo.Dataset, out_dir: str, field: str | None, progress: Progress) -> None:
        self._states = records(dataset, STATES)
        self._cancelled = records(dataset, CANCELLED)
        self._key = out_dir
        self._progress = progress
        self._bar = tqdm(disable=None if progress is True and is_main_process() else True, leave=False)
        self._state: dict[str, Any] = {"format_version": FORMAT_VERSION, "started": time.time(), "field": field}
        self._earlier: dict[str, Any] | None = None

    def __enter__(self) -> "Monitor":
        self._earlier = self._states.get(self._key)
        self._cancelled.delete(self._key)
        self._state |= {"host": socket.gethostname(), "pid": os.getpid()}
        self._update(status="running", step="Starting", done=0, total=0, history=[])
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        self._bar.close()
        if error is None:
            return
        is_cancelled = isinstance(error, CancelledError | KeyboardInterrupt)
        is_refused = not is_cancelled and not self._state["history"]
        # Only a run that finishes replaces a checkpoint, and a refused one leaves the folder as it was.
        if self._earlier and (is_refused or self._earlier["status"] == "finished"):
            self._state = self._earlier
            self._update(message=f"A later training in this folder stopped. {error}".strip())
        else:
            self._update(status="cancelled" if is_cancelled else "failed", message=str(error))

    def on_progress(self, step: str, done: int, total: int) -> None:
        if callable(self._progress):
            self._progress(step, done, total)
        if done == 0:
            self._bar.set_description(step, refresh=False)
            self._bar.reset(total)
        self._bar.update(done - self._bar.n)
        if time.time() - self._state["updated"] > UPDATE_SECONDS:
            self._update(step=step, done=done, total=total)
            if self._cancelled.get(self._key):
                raise CancelledError("Training was cancelled; train again in the same folder to resume it.")

    def on_epoch(self, history: list[dict[str, Any]]) -> None:
        self._update(history=history)

    def finish(self, run: TrainingRun) -> None:
        self._update(status="finished", checkpoint=run.checkpoint, history=run.history)

    def _update(self, **changes: Any) -> None:
        self._state |= changes | {"updated": time.time()}
        if is_main_process():
            self._states.set(self._key, self._state)
