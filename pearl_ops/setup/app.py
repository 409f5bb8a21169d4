"""Open the App on a dataset's findings, and find where it was started."""

from contextlib import suppress
from pathlib import Path

import fiftyone as fo
import psutil
from fiftyone.constants import SERVER_DIR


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
    """The grid beside the Weak slices panel. A space without an active child stays blank."""
    panels = [fo.Panel(type="Samples", pinned=True), fo.Panel(type="weak_slices")]
    halves = [fo.Space(children=[panel], active_child=panel.component_id) for panel in panels]
    return fo.Space(children=halves, orientation="horizontal")


def show_report(dataset_name: str) -> None:
    """Serve the App until interrupted."""
    # Given no address, FiftyOne in a container ignores its setting and listens on every interface.
    session = fo.launch_app(
        fo.load_dataset(dataset_name), spaces=report_layout(), address=fo.config.default_app_address
    )
    print(f"The App is at {session.url}", flush=True)
    session.wait(-1)
