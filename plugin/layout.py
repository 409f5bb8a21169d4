"""Put the panel beside the grid, in this dataset or in one that is about to open."""

from collections.abc import Iterator
from typing import Any

import fiftyone as fo
import fiftyone.operators as foo
from fiftyone.operators.store import ExecutionStore

from pearl_ops.setup.app import PANEL, report_layout

from .text import URI

WAIT_SECONDS = 300


def open_on_findings(ctx: Any, dataset_name: str) -> Any:
    _awaited().set(dataset_name, True, ttl=WAIT_SECONDS)
    return ctx.ops.open_dataset(dataset_name)


class ShowFindings(foo.Operator):
    """The App drops its layout as a dataset loads, so the layout is set afterwards."""

    @property
    def config(self) -> foo.OperatorConfig:
        return foo.OperatorConfig(name="show_findings", unlisted=True, on_dataset_open=True)

    def execute(self, ctx: Any) -> None:
        if ctx.dataset_name and _awaited().delete(ctx.dataset_name):
            ctx.ops.set_spaces(report_layout())


def _awaited() -> ExecutionStore:
    return ExecutionStore.create("pearl_ops_opening")


def show_page(ctx: Any, page: str) -> Iterator[Any]:
    """Show the panel beside the grid, on the page that has what was just stored."""
    yield ctx.trigger(f"{URI}/turn_to_page", {"page": page})  # an operator of the panel's script
    spaces = ctx.spaces
    if _bring_forward(spaces) or _add_tab(spaces):
        yield ctx.ops.set_spaces(spaces)
    else:
        yield ctx.ops.open_panel(PANEL, layout="horizontal")


def _bring_forward(space: fo.Space) -> bool:
    for child in space.children:
        if isinstance(child, fo.Space) and _bring_forward(child):
            return True
        if isinstance(child, fo.Panel) and child.type == PANEL:
            space.active_child = child.component_id
            return True
    return False


def _add_tab(space: fo.Space) -> bool:
    """Join the panels that are already beside the grid. A third column would be too narrow."""
    kinds = [child.type for child in space.children if isinstance(child, fo.Panel)]
    if kinds and "Samples" not in kinds:
        space.children.append(panel := fo.Panel(type=PANEL))
        space.active_child = panel.component_id
        return True
    return any(_add_tab(child) for child in space.children if isinstance(child, fo.Space))
