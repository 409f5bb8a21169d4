"""What the panel asks every few seconds: whether the dataset has changed, and what work is under way."""

from typing import Any

import fiftyone as fo

from pearl_ops.setup import workers
from pearl_ops.store import jobs, work
from pearl_ops.store.changes import change_stamp

from ..text import URI, describe_progress

NO_WORKER = f"No worker is running. Open the App with `pearl-ops app`, or start one with `{workers.START_WORKER}`."


def as_loaded(ctx: Any) -> fo.Dataset:
    """``ctx.dataset`` reloads the one copy that the server has, which a step may be working on."""
    return fo.load_dataset(ctx.dataset_name)


def pulse(ctx: Any) -> dict[str, Any]:
    dataset = as_loaded(ctx)
    return {"stamp": change_stamp(dataset), "jobs": [*_begun(dataset), *_queued(dataset)]}


def cancel_job(ctx: Any, job: str) -> None:
    dataset = as_loaded(ctx)
    jobs.cancel_queued(dataset, job)
    work.cancel_work(dataset, job)


def dismiss_job(ctx: Any, job: str) -> None:
    work.forget_work(as_loaded(ctx), job)


def _begun(dataset: fo.Dataset) -> list[dict[str, Any]]:
    begun = []
    for job_id, state in work.list_work(dataset).items():
        job = {"id": job_id, "title": state.title, "status": state.status, "share": state.share}
        if state.status != "running":
            job["text"] = state.message
        elif work.is_cancelled(dataset, job_id):
            job["text"] = "Stopping"
        else:
            job["text"] = describe_progress(state)
        begun.append(job)
    return begun


def _queued(dataset: fo.Dataset) -> list[dict[str, Any]]:
    queued = {job_id: uri for job_id, uri in jobs.queued_operations(dataset).items() if uri.startswith(f"{URI}/")}
    text = NO_WORKER if queued and not workers.is_worker_running() else "Waiting for the worker"
    titles = {job_id: uri.removeprefix(f"{URI}/").replace("_", " ") for job_id, uri in queued.items()}
    return [
        {"id": job_id, "title": title, "status": "queued", "share": None, "text": text}
        for job_id, title in titles.items()
    ]


EVENTS = [pulse, cancel_job, dismiss_job]
