"""Open the App on a dataset's findings."""

import fiftyone as fo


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
