"""Whether FiftyOne's delegated operations will be run."""

import psutil

from pearl_ops.core.errors import PearlOpsError

START_WORKER = "FIFTYONE_ALLOW_LEGACY_ORCHESTRATORS=true fiftyone delegated launch"


def is_worker_running() -> bool:
    """On this machine. Open-source FiftyOne keeps no register of its workers."""
    commands = (process.info["cmdline"] or [] for process in psutil.process_iter(["cmdline"]))
    return any("delegated" in words and "launch" in words for words in commands)


def check_worker() -> str:
    if not is_worker_running():
        raise PearlOpsError(f"Only scheduled operations need one; start it with `{START_WORKER}`.")
    return "One is running on this machine."
