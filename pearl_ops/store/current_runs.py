"""Read a run that other processes keep changing."""

from typing import Any

import fiftyone as fo
from bson import json_util
from fiftyone.core.odm import get_db_conn
from gridfs import GridFS

from pearl_ops.core.files import check_version
from pearl_ops.store.runs import FORMAT_VERSION, METHOD_PREFIX


def current_results(dataset: fo.Dataset, step: str, key: str) -> dict[str, Any] | None:
    """As the database has them now. A loaded dataset remembers its runs, and reloading it drops unsaved edits."""
    database = get_db_conn()
    run_id = database.datasets.find_one({"_id": dataset._doc.id}, ["runs"]).get("runs", {}).get(key)
    run = database.runs.find_one({"_id": run_id, "config.method": METHOD_PREFIX + step})
    if run is None or run.get("results") is None:
        return None
    check_version(run["config"]["format_version"], FORMAT_VERSION, f"Run {key!r}")
    return json_util.loads(GridFS(database).get(run["results"]).read())["content"]
