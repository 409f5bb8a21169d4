"""Work under way, recorded with its dataset so that the panel can show its progress and cancel it."""

import os
import socket
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from uuid import uuid4

import fiftyone as fo
import psutil

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import check_version
from pearl_ops.store.jobs import records

FORMAT_VERSION = 1
STATES = "pearl_ops_work"
CANCELLED = "pearl_ops_work_cancelled"
UPDATE_SECONDS = 0.5
KEPT_SECONDS = 7 * 24 * 3600
SECONDS_TO_JUDGE_SPEED = 2


class CancelledError(PearlOpsError):
    pass


@dataclass(frozen=True)
class State:
    title: str
    status: str = "running"
    """Or ``finished``, ``failed`` or ``interrupted``."""
    step: str = "Starting"
    done: int = 0
    total: int = 0
    seconds_left: float | None = None
    """Of this step."""
    message: str = ""
    started: float = field(default_factory=time.time)
    host: str = field(default_factory=socket.gethostname)
    pid: int = field(default_factory=os.getpid)

    @property
    def share(self) -> float | None:
        return self.done / self.total if self.total else None


class Work:
    """A context whose ``advance`` is a step's ``progress``. That raises ``CancelledError`` once it is cancelled.

    Args:
        is_kept: whether its end stays on record, as for a scheduled job, which has no other way to tell of it.
    """

    def __init__(
        self,
        dataset: fo.Dataset | None,
        title: str,
        *,
        is_kept: bool = False,
        on_update: Callable[["Work"], None] = lambda work: None,
    ) -> None:
        self.state = State(title)
        self.message = ""
        """What to keep of its end, in place of an error's own words."""
        self.id = uuid4().hex
        self._states = None if dataset is None else records(dataset, STATES)
        self._cancelled = None if dataset is None else records(dataset, CANCELLED)
        self._is_kept = is_kept
        self._on_update = on_update
        self._saved_at = 0.0
        self._timed_from: tuple[float, int] | None = None

    def __enter__(self) -> "Work":
        self._save()
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if self._is_kept and not isinstance(error, CancelledError):
            status = "failed" if error else "finished"
            self.state = replace(self.state, status=status, message=self.message or str(error or ""))
            self._save()
        elif self._states is not None:
            self._states.delete(self.id)

    def advance(self, step: str, done: int, total: int) -> None:
        now = time.monotonic()
        if step != self.state.step or done < self.state.done:
            self._timed_from = None
        if self._timed_from is None and done:  # the first item also waits for a model to load
            self._timed_from = now, done
        seconds_left = self._seconds_left(now, done, total)
        self.state = replace(self.state, step=step, done=done, total=total, seconds_left=seconds_left)
        if now - self._saved_at < UPDATE_SECONDS:
            return
        self._saved_at = now
        self._save()
        self._on_update(self)
        if self._cancelled is not None and self._cancelled.get(self.id):
            raise CancelledError(f"“{self.state.title.capitalize()}” was cancelled; run it again to go on.")

    def _seconds_left(self, now: float, done: int, total: int) -> float | None:
        if self._timed_from is None:
            return None
        since, done_then = self._timed_from
        if now - since < SECONDS_TO_JUDGE_SPEED or not done_then < done < total:
            return None
        return (total - done) * (now - since) / (done - done_then)

    def _save(self) -> None:
        if self._states is not None:
            self._states.set(self.id, {"format_version": FORMAT_VERSION, **asdict(self.state)}, ttl=KEPT_SECONDS)


def list_work(dataset: fo.Dataset) -> dict[str, State]:
    """By id, the oldest first."""
    store = records(dataset, STATES)
    states = {}
    for key in store.list_keys():
        if (stored := store.get(key)) is None:  # it has just ended
            continue
        check_version(stored.pop("format_version"), FORMAT_VERSION, "The record of a job")
        state = State(**stored)
        if state.status == "running" and has_died(state.host, state.pid):
            state = replace(state, status="interrupted", message="Its process was stopped; run it again to go on.")
        states[key] = state
    return dict(sorted(states.items(), key=lambda item: item[1].started))


def cancel_work(dataset: fo.Dataset, work_id: str) -> None:
    """It stops when it next tells of its progress."""
    records(dataset, CANCELLED).set(work_id, True, ttl=KEPT_SECONDS)


def is_cancelled(dataset: fo.Dataset, work_id: str) -> bool:
    return bool(records(dataset, CANCELLED).get(work_id))


def forget_work(dataset: fo.Dataset, work_id: str) -> None:
    records(dataset, STATES).delete(work_id)


def has_died(host: str, pid: int) -> bool:
    """Of another machine's process nothing can be said."""
    return host == socket.gethostname() and not psutil.pid_exists(pid)
