"""What every operator shares: its configuration, progress, and showing its result or its error."""

import logging
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, ClassVar

import fiftyone as fo
import fiftyone.operators as foo
from fiftyone.operators import types

from pearl_ops.core.errors import PearlOpsError, one_line
from pearl_ops.core.progress import Progress
from pearl_ops.setup import workers

from .. import paths, targets
from ..text import markdown, progress_label
from ..wording import in_form
from . import checks

PROGRESS_SECONDS = 0.5
NO_WORKER = f"No worker runs on this machine, so a scheduled run would wait. To start one: {workers.START_WORKER}"
UNUSABLE_PATH = (OSError, RuntimeError)  # too long, not readable, or after “~” no user's name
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
    own_checks: ClassVar[checks.Checks] = {}
    """In place of the usual check of an input of that name."""
    elsewhere: ClassVar[Mapping[str, str]] = {}
    """Where to find an option that a message may name, and that this form does not show."""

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
            view_target=False,  # FiftyOne's own choice does not offer the dataset while the grid shows patches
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
        paths.settle(ctx)
        inputs, obstacle = self._inputs(ctx)
        problems = self._check(ctx, inputs)
        for name, problem in problems.items():
            inputs.properties[name].invalid = True
            inputs.properties[name].error_message = in_form(problem, inputs, self.elsewhere)
        if obstacle and obstacle not in problems.values():
            reason = in_form(obstacle, inputs, self.elsewhere)
            inputs.view("cannot_run", types.Warning(label=reason), invalid=True, error_message=reason)
        if self.can_delegate and fo.config.allow_legacy_orchestrators and targets.is_from_app(ctx):
            self._describe_scheduling(ctx, inputs)
        return types.Property(inputs, view=types.View(label=self.title.capitalize()))

    def _inputs(self, ctx: Any) -> tuple[types.Object, str | None]:
        """The form, and why it cannot run."""
        inputs = types.Object()
        try:
            self.form(ctx, inputs)
        except PearlOpsError as error:
            return inputs, str(error)
        except UNUSABLE_PATH as error:
            return inputs, _describe_path_error(error)
        return inputs, None

    def _check(self, ctx: Any, inputs: types.Object) -> dict[str, str]:
        """What is wrong with each input that is shown and filled in."""
        problems = {}
        for name, check in {**checks.BY_INPUT, **self.own_checks}.items():
            text = ctx.params.get(name)
            if name not in inputs.properties or not text or not isinstance(text, str):
                continue
            try:
                check(text)
            except PearlOpsError as error:
                problems[name] = str(error)
            except UNUSABLE_PATH as error:
                problems[name] = _describe_path_error(error)
        return problems

    def _describe_scheduling(self, ctx: Any, inputs: types.Object) -> None:
        """FiftyOne says “successfully scheduled” whatever becomes of the job."""
        if ctx.dataset is not None and (failure := workers.last_failure(ctx.dataset, self.uri)):
            said = f"The last scheduled run failed: {in_form(failure, inputs, self.elsewhere)}"
            inputs.view("last_failure", types.Warning(label=said))
        if not workers.is_worker_running():
            inputs.view("no_worker", types.Notice(label=NO_WORKER))

    def execute(self, ctx: Any) -> Any:
        if targets.is_from_app(ctx):
            inputs, _ = self._inputs(ctx)
            if "overwrite" not in inputs.properties:  # a form remembers a tick that it has since hidden
                ctx.params.pop("overwrite", None)
            if not ctx.delegated:
                return self._stream(ctx, inputs)
        last_report = 0.0

        def report(step: str, done: int, total: int) -> None:
            nonlocal last_report
            if ctx.delegated and time.monotonic() - last_report > PROGRESS_SECONDS:
                last_report = time.monotonic()
                ctx.set_progress(**_progress(step, done, total))

        return {"message": str(self.run(ctx, report))}

    def _stream(self, ctx: Any, inputs: types.Object) -> Iterator[Any]:
        latest: dict[str, Any] = {"label": "Starting"}
        with ThreadPoolExecutor(1) as pool:
            work = pool.submit(self.run, ctx, lambda *state: latest.update(_progress(*state)))
            while wait([work], PROGRESS_SECONDS).not_done:
                yield ctx.ops.set_progress(**latest)
        if error := work.exception():
            if not isinstance(error, PearlOpsError):
                logger.error("%s failed", self.step_name, exc_info=error)
            reason = in_form(str(error) or repr(error), inputs, self.elsewhere)
            yield _output(ctx, "failed", types.Error(label=reason), None)
            return
        result = work.result()
        target = result.target if isinstance(result, Made) else None
        made = Made(target, in_form(str(result), inputs, self.elsewhere))
        yield from self.show(ctx, made)
        yield _output(ctx, "message", types.MarkdownView(), markdown(made))


def _describe_path_error(error: Exception) -> str:
    return f"That path cannot be used ({one_line(error)}); check it."


def _progress(step: str, done: int, total: int) -> dict[str, Any]:
    return {"label": progress_label(step, done, total), "progress": done / max(total, 1)}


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
