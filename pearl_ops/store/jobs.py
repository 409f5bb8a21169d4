"""A dataset's scheduled operations, and the small records that work under way keeps with it."""

import re

import fiftyone as fo
from bson import ObjectId
from fiftyone.operators.delegated import DelegatedOperationService
from fiftyone.operators.store import ExecutionStore


def records(dataset: fo.Dataset, name: str) -> ExecutionStore:
    return ExecutionStore.create(name, dataset._doc.id)


def queued_operations(dataset: fo.Dataset) -> dict[str, str]:
    """The operator of each job that waits for a worker, by the job's id."""
    service = DelegatedOperationService()
    return {
        str(job.id): job.operator
        for state in ("queued", "scheduled")
        for job in service.list_operations(dataset_id=dataset._doc.id, run_state=state)
    }


def cancel_queued(dataset: fo.Dataset, job_id: str) -> None:
    if job_id in queued_operations(dataset):
        DelegatedOperationService().delete_operation(ObjectId(job_id))


def last_failure(dataset: fo.Dataset, operator: str) -> str | None:
    """Why the newest scheduled run of an operator failed, if it did. Only the worker's log says so otherwise."""
    jobs = DelegatedOperationService().list_operations(operator=operator, dataset_id=dataset._doc.id)
    newest = max(jobs, key=lambda job: job.queued_at, default=None)
    if newest is None or newest.run_state != "failed":
        return None
    traceback = (newest.result and newest.result.error) or "no reason was recorded"
    return re.sub(r"^[\w.]*PearlOpsError: ", "", traceback.strip().splitlines()[-1])
