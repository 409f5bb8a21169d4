"""Whether FiftyOne's delegated operations will be run."""

import re
from collections.abc import Sequence

import fiftyone as fo
import psutil
from bson import ObjectId
from fiftyone.operators.delegated import DelegatedOperationService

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


def queued_operations(
    dataset: fo.Dataset, operator: str, states: Sequence[str] = ("queued", "scheduled")
) -> list[ObjectId]:
    service = DelegatedOperationService()
    return [
        job.id
        for state in states
        for job in service.list_operations(operator=operator, dataset_id=dataset._doc.id, run_state=state)
    ]


def cancel_queued(dataset: fo.Dataset, operator: str) -> None:
    for job_id in queued_operations(dataset, operator):
        DelegatedOperationService().delete_operation(job_id)


def last_failure(dataset: fo.Dataset, operator: str) -> str | None:
    """Why the newest scheduled run of an operator failed, if it did. Only the worker's log says so otherwise."""
    jobs = DelegatedOperationService().list_operations(operator=operator, dataset_id=dataset._doc.id)
    newest = max(jobs, key=lambda job: job.queued_at, default=None)
    if newest is None or newest.run_state != "failed":
        return None
    traceback = (newest.result and newest.result.error) or "no reason was recorded"
    return re.sub(r"^[\w.]*PearlOpsError: ", "", traceback.strip().splitlines()[-1])
