"""FiftyOne custom runs that remember their settings and the fields that they made."""

import datetime
import json
import re
from collections.abc import Iterable
from typing import Any

import fiftyone as fo
from bson import json_util
from fiftyone.core.collections import SampleCollection
from fiftyone.core.odm import get_db_conn
from fiftyone.core.runs import RunConfig, RunResults
from gridfs import GridFS

from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.core.files import check_version
from pearl_ops.store.fields import delete_fields, own_fields
from pearl_ops.store.locking import locked

FORMAT_VERSION = 1
METHOD_PREFIX = "pearl_ops."
CONFIG_CLASS = "pearl_ops.workflows.runs.StepRunConfig"


def run_key(*parts: str) -> str:
    return re.sub(r"\W", "_", "_".join(parts))


def list_runs(dataset: fo.Dataset, step: str | None = None) -> dict[str, RunConfig]:
    """Our runs of one step or of all, the oldest first."""
    infos = sorted((dataset.get_run_info(key) for key in dataset.list_runs()), key=lambda info: info.timestamp)
    ours = {info.key: info.config for info in infos if str(info.config.method).startswith(METHOD_PREFIX)}
    for key, config in ours.items():
        check_version(config.format_version, FORMAT_VERSION, f"Run {key!r}")
    return {key: config for key, config in ours.items() if step is None or config.method == METHOD_PREFIX + step}


def save_run(
    dataset: fo.Dataset, key: str, step: str, fields: Iterable[str], settings: dict, results: dict | None = None
) -> None:
    """Create or update a run. It keeps the fields that it owned before."""
    with locked(dataset):
        put_run(dataset, prepare_run(dataset, key, step, fields, settings, results))


def prepare_run(
    dataset: fo.Dataset, key: str, step: str, fields: Iterable[str], settings: dict, results: dict | None
) -> dict[str, Any]:
    """Store the results aside, and give what ``put_run`` takes."""
    if dataset.has_run(key) and key not in list_runs(dataset, step):
        raise PearlOpsError(f"Dataset {dataset.name!r} has a run {key!r} of another kind; rename it with rename_run.")
    earlier = dataset.get_run_info(key).config.fields if dataset.has_run(key) else []
    config = RunConfig(
        method=METHOD_PREFIX + step,
        format_version=FORMAT_VERSION,
        fields=sorted({*earlier, *fields}),
        settings=json.loads(json.dumps(settings)),
    )
    file_id = None
    if results is not None:
        text = json_util.dumps(RunResults(dataset, config, key, content=results).serialize())
        file_id = GridFS(get_db_conn()).put(text.encode(), content_type="application/json")
    return {"key": key, "config": config.serialize() | {"cls": CONFIG_CLASS}, "results": file_id}


def put_run(dataset: fo.Dataset, run: dict[str, Any]) -> None:
    """One write switches from the old run to the new. FiftyOne's own way deletes the old one first."""
    database = get_db_conn()
    key = run["key"]
    document = run | {"version": fo.__version__, "timestamp": datetime.datetime.now(datetime.UTC)}
    if dataset.has_run(key):
        query = {"_id": dataset._doc.runs[key].id}
        replaced = database.runs.find_one(query).get("results")
        database.runs.update_one(query, {"$set": document})
        if replaced not in (None, run["results"]):
            GridFS(database).delete(replaced)
    else:
        run_id = database.runs.insert_one(document | {"_dataset_id": dataset._doc.id}).inserted_id
        database.datasets.update_one({"_id": dataset._doc.id}, {"$set": {f"runs.{key}": run_id}})
    dataset._run_cache.pop(key, None)
    dataset._reload(hard=True)


def load_results(dataset: fo.Dataset, key: str) -> dict[str, Any] | None:
    results = dataset.load_run_results(key, cache=False, load_view=False)
    return results.content if results is not None else None


def list_complete(dataset: fo.Dataset, step: str) -> list[str]:
    return [key for key, run in list_runs(dataset, step).items() if run.settings["is_complete"]]


def load_complete(dataset: fo.Dataset, step: str, key: str | None, maker: str) -> tuple[str, dict[str, Any]]:
    """The key and results of a finished run, by default the newest. ``maker`` is the function that makes one."""
    if not (keys := list_complete(dataset, step)):
        raise PearlOpsError(f"Dataset {dataset.name!r} has no {step} yet; make one with {maker}.")
    if key is not None and key not in keys:
        raise PearlOpsError(f"Dataset {dataset.name!r} has no {step} {key!r}; choose from {some(keys, 10)}.")
    key = key or keys[-1]
    if (content := load_results(dataset, key)) is None:
        raise PearlOpsError(f"The {step} {key!r} was interrupted while it was saved; run {maker} again.")
    return key, content


def update_settings(dataset: fo.Dataset, key: str, **changes: Any) -> None:
    config = dataset.get_run_info(key).config
    config.settings |= json.loads(json.dumps(changes))
    dataset.update_run_config(key, config)


def delete_run_fields(samples: SampleCollection, key: str, fields: Iterable[str]) -> None:
    """For ``dataset.delete_run(key)``. A field that another run also fills stays."""
    dataset = samples._root_dataset
    shared = {path for other, config in list_runs(dataset).items() if other != key for path in config.fields}
    if paths := sorted(set(fields) & own_fields(dataset).keys() - shared):
        delete_fields(dataset, paths)
