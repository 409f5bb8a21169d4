"""The panel. Its script, built from ``plugin/panel``, draws everything, and asks for data by sending events."""

import json
from collections.abc import Callable
from typing import Any

import fiftyone.operators as foo
from fiftyone.operators import types
from pydantic_core import to_json

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.setup.app import PANEL
from pearl_ops.setup.installation import check_bundle

from ..wording import in_panel
from . import (
    compare,
    coverage,
    explore,
    findings,
    fix,
    labels,
    pictures,
    quality,
    review,
    suspects,
    teach,
    training,
    work,
)

MODULES = findings, explore, coverage, review, compare, suspects, fix, labels, teach, quality, training, pictures, work
EVENTS: dict[str, Callable[..., Any]] = {event.__name__: event for module in MODULES for event in module.EVENTS}


class PearlOpsPanel(foo.Panel):
    @property
    def config(self) -> foo.PanelConfig:
        return foo.PanelConfig(name=PANEL, label="pearl-ops", icon="person_search", surfaces="grid")

    def render(self, ctx: Any) -> types.Property:
        panel = types.Object()
        try:
            check_bundle()
        except PearlOpsError as error:
            panel.view("outdated", types.Warning(label=f"{error} Then reload this page."))
            return types.Property(panel)
        opening = {"dataset": ctx.dataset_name} | _reply(ctx, "home", {})  # which spares the script a request
        return types.Property(panel, view=types.View(component="PearlOpsPanel", composite_view=True, opening=opening))

    def execute(self, ctx: Any) -> Any:
        """An event's answer is its result. As panel data, the App would merge it into the answer before."""
        if "event" not in ctx.params:
            return super().execute(ctx)
        return _reply(ctx, ctx.params["event"], ctx.params["arguments"])


def _reply(ctx: Any, event: str, arguments: dict[str, Any]) -> dict[str, Any]:
    try:
        answer = EVENTS[event](ctx, **arguments)
    except PearlOpsError as error:
        return {"problem": in_panel(str(error))}
    return {"answer": json.loads(to_json(answer, inf_nan_mode="null", fallback=lambda number: number.tolist()))}
