"""Open another dataset on its Weak slices panel. The App drops its layout as a dataset loads, so that comes after."""

from typing import Any

import fiftyone.operators as foo
from fiftyone.operators.store import ExecutionStore

from pearl_ops.setup.app import report_layout

WAIT_SECONDS = 300


def open_on_findings(ctx: Any, dataset_name: str) -> Any:
    _awaited().set(dataset_name, True, ttl=WAIT_SECONDS)
    return ctx.ops.open_dataset(dataset_name)


class ShowFindings(foo.Operator):
    @property
    def config(self) -> foo.OperatorConfig:
        return foo.OperatorConfig(name="show_findings", unlisted=True, on_dataset_open=True)

    def execute(self, ctx: Any) -> None:
        if ctx.dataset_name and _awaited().delete(ctx.dataset_name):
            ctx.ops.set_spaces(report_layout())


def _awaited() -> ExecutionStore:
    return ExecutionStore.create("pearl_ops_opening")
