"""Open another dataset on its Weak slices panel.

The App drops its layout once the new dataset has loaded, and tells no plugin when that is. But each request names the
dataset that is open, so the panel is asked again and again until it is the new one.
"""

import time
from collections.abc import Iterator
from typing import Any

from pearl_ops.workflows.app import report_layout

from .text import URI

PAUSE_SECONDS = 0.5
MAX_TRIES = 120


def open_on_findings(ctx: Any, dataset_name: str) -> Iterator[Any]:
    yield ctx.ops.open_dataset(dataset_name)
    yield _ask(ctx, dataset_name, MAX_TRIES)


def show_once_open(ctx: Any) -> None:
    wanted = ctx.params["wanted"]
    if ctx.dataset_name == wanted:
        ctx.ops.set_spaces(report_layout())
    elif ctx.params["tries"] > 0:
        time.sleep(PAUSE_SECONDS)
        _ask(ctx, wanted, ctx.params["tries"] - 1)


def _ask(ctx: Any, wanted: str, tries: int) -> Any:
    return ctx.trigger(f"{URI}/weak_slices#on_audit", {"panel_id": "audit", "wanted": wanted, "tries": tries})
