"""Open the App on a dataset's findings."""

import fiftyone as fo


def show_report(dataset_name: str) -> None:
    """Show the grid beside the Weak slices panel, until interrupted."""
    panels = [fo.Panel(type="Samples", pinned=True), fo.Panel(type="weak_slices")]
    spaces = fo.Space(children=[fo.Space(children=[panel]) for panel in panels], orientation="horizontal")
    session = fo.launch_app(fo.load_dataset(dataset_name), spaces=spaces)
    print(f"The App is at {session.url}", flush=True)
    session.wait(-1)
