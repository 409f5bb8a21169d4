"""Open the App on a dataset's findings, and find where it was started."""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import fiftyone as fo
import psutil
from fiftyone.constants import SERVER_DIR

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.setup.installation import ensure_plugin
from pearl_ops.setup.workers import ALLOW_SCHEDULING, running_worker
from pearl_ops.store import connect
from pearl_ops.store.scope import load_samples

PANEL = "weak_slices"
"""Saved workspaces hold this name."""


def starting_folder() -> Path:
    """The working folder. The App's server runs inside FiftyOne's installation, so there it is its launcher's."""
    server_folder = Path(SERVER_DIR).resolve()
    if Path.cwd() != server_folder:
        return Path.cwd()
    with suppress(psutil.Error):
        for process in psutil.Process().parents():
            if (folder := Path(process.cwd())) != server_folder:
                return folder
    return Path.home()


def report_layout() -> fo.Space:
    """The grid beside the panel. A space without an active child stays blank."""
    panels = [fo.Panel(type="Samples", pinned=True), fo.Panel(type=PANEL)]
    halves = [fo.Space(children=[panel], active_child=panel.component_id) for panel in panels]
    return fo.Space(children=halves, orientation="horizontal")


def show_report(dataset_name: str | None = None, port: int | None = None) -> None:
    """Serve the App with the panel showing and a worker running, until interrupted."""
    connect()
    dataset = load_samples(dataset_name or _newest_dataset())
    ensure_plugin()
    os.environ[ALLOW_SCHEDULING] = "true"
    os.environ.setdefault("FIFTYONE_PLUGINS_CACHE_ENABLED", "true")  # else each request loads every plugin again
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))  # so that the worker is stopped too
    with running_worker():
        # Given no address, FiftyOne in a container ignores its setting and listens on every interface.
        session = fo.launch_app(dataset, spaces=report_layout(), address=fo.config.default_app_address, port=port)
        print(f"The App is at {session.url}", flush=True)
        try:
            session.wait(-1)
        finally:
            fo.close_app()


def _newest_dataset() -> str:
    if not (datasets := fo.list_datasets(info=True)):
        raise PearlOpsError("There is no dataset yet; make one with `pearl-ops import` or `pearl-ops demo`.")
    return max(datasets, key=lambda info: info["created_at"])["name"]
