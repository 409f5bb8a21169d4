"""What every operator shares: its configuration, progress, and showing its result or its error."""

import logging
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any

import fiftyone as fo
import fiftyone.operators as foo
from fiftyone.operators import types

from pearl_ops.errors import PearlOpsError
from pearl_ops.progress import Progress

from ..text import markdown

PROGRESS_SECONDS = 0.5
logger = logging.getLogger(__name__)


@dataclass
class Made:
    """A view or the name of a dataset to show, and what to say of it."""

    target: Any
    message: str

    def __str__(self) -> str:
        return self.message


class Step(foo.Operator):
    step_name: str
    title: str
    summary: str
    can_delegate = True

    @property
    def config(self) -> foo.OperatorConfig:
        return foo.OperatorConfig(
            name=self.step_name,
            label=f"pearl-ops: {self.title}",
            description=self.summary,
            dynamic=True,
            execute_as_generator=True,
            allow_immediate_execution=True,
            allow_delegated_execution=self.can_delegate,
        )

    def form(self, ctx: Any, inputs: types.Object) -> None:
        """Add the inputs. A ``PearlOpsError`` becomes the form's reason why it cannot run."""
        raise NotImplementedError

    def run(self, ctx: Any, progress: Progress) -> object:
        """Do the work, and return what to tell the user."""
        raise NotImplementedError

    def show(self, ctx: Any, result: object) -> Iterator[Any]:
        """Update the App afterwards."""
        yield ctx.ops.reload_dataset()

    def resolve_input(self, ctx: Any) -> types.Property:
        inputs = types.Object()
        try:
            self.form(ctx, inputs)
        except PearlOpsError as error:
            inputs.view("cannot_run", types.Warning(label=str(error)), invalid=True, error_message=str(error))
        return types.Property(inputs, view=types.View(label=self.title.capitalize()))

    def execute(self, ctx: Any) -> Any:
        if ctx.request_params.get("spaces") and not ctx.delegated:  # only the App sends its layout
            return self._stream(ctx)
        last_report = 0.0

        def report(step: str, done: int, total: int) -> None:
            nonlocal last_report
            if ctx.delegated and time.monotonic() - last_report > PROGRESS_SECONDS:
                last_report = time.monotonic()
                ctx.set_progress(**_progress(step, done, total))

        return {"message": str(self.run(ctx, report))}

    def _stream(self, ctx: Any) -> Iterator[Any]:
        latest: dict[str, Any] = {"label": "Starting"}
        with ThreadPoolExecutor(1) as pool:
            work = pool.submit(self.run, ctx, lambda *state: latest.update(_progress(*state)))
            while wait([work], PROGRESS_SECONDS).not_done:
                yield ctx.ops.set_progress(**latest)
        if error := work.exception():
            if not isinstance(error, PearlOpsError):
                logger.error("%s failed", self.step_name, exc_info=error)
            yield _output(ctx, "failed", types.Error(label=str(error) or repr(error)), None)
            return
        yield from self.show(ctx, work.result())
        yield _output(ctx, "message", types.MarkdownView(), markdown(work.result()))


def _progress(step: str, done: int, total: int) -> dict[str, Any]:
    return {"label": f"{step}: {done:,} of {total:,}", "progress": done / max(total, 1)}


def _output(ctx: Any, name: str, view: types.View, value: str | None) -> Any:
    outputs = types.Object()
    outputs.str(name, view=view)
    return ctx.ops.show_output(types.Property(outputs).to_json(), {name: value})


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
