"""The workers that run FiftyOne's scheduled operations."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

from pearl_ops.core.errors import PearlOpsError

ALLOW_SCHEDULING = "FIFTYONE_ALLOW_LEGACY_ORCHESTRATORS"
START_WORKER = f"{ALLOW_SCHEDULING}=true fiftyone delegated launch"


@contextmanager
def running_worker() -> Iterator[None]:
    """By this Python, since the ``fiftyone`` on PATH may be another environment's."""
    command = [sys.executable, "-c", "from fiftyone.core.cli import main; main()", "delegated", "launch"]
    with subprocess.Popen(command, env=os.environ | {ALLOW_SCHEDULING: "true"}, stdout=subprocess.DEVNULL) as worker:
        try:
            yield
        finally:
            worker.terminate()


def is_worker_running() -> bool:
    """On this machine. Open-source FiftyOne keeps no register of its workers."""
    commands = (process.info["cmdline"] or [] for process in psutil.process_iter(["cmdline"]))
    return any("delegated" in words and "launch" in words for words in commands)


def check_worker() -> str:
    if not is_worker_running():
        raise PearlOpsError(f"Only scheduled operations need one; start it with `{START_WORKER}`.")
    return "One is running on this machine."
