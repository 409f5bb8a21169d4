"""Put a panel beside the grid, in this dataset or in one that is about to open."""

from collections.abc import Iterator
from typing import Any

import fiftyone as fo
import fiftyone.operators as foo
from fiftyone.operators.store import ExecutionStore

from pearl_ops.setup.app import report_layout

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


def reopen_panel(ctx: Any, name: str) -> Iterator[Any]:
    """Show a panel beside the grid, with what was just stored."""
    spaces = ctx.spaces
    if _renew(spaces, name) or _add_tab(spaces, name):
        yield ctx.ops.set_spaces(spaces)
    else:
        yield ctx.ops.open_panel(name, layout="horizontal")
    yield ctx.ops.reload_dataset()


def _renew(space: fo.Space, name: str) -> bool:
    """Put a new panel in the place of an open one. Closing and opening it in one go would keep its old state."""
    for position, child in enumerate(space.children):
        if isinstance(child, fo.Space) and _renew(child, name):
            return True
        if isinstance(child, fo.Panel) and child.type == name:
            space.children[position] = panel = fo.Panel(type=name)
            space.active_child = panel.component_id
            return True
    return False


def _add_tab(space: fo.Space, name: str) -> bool:
    """Join the panels that are already beside the grid. A third column would be too narrow."""
    kinds = [child.type for child in space.children if isinstance(child, fo.Panel)]
    if kinds and "Samples" not in kinds:
        space.children.append(panel := fo.Panel(type=name))
        space.active_child = panel.component_id
        return True
    return any(_add_tab(child, name) for child in space.children if isinstance(child, fo.Space))
