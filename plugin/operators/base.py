"""What every operator shares: its configuration, progress, and showing its result or its error."""

import logging
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import fiftyone as fo
import fiftyone.operators as foo
from fiftyone.operators import types

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError, one_line
from pearl_ops.core.options import Parameter, parameters_of
from pearl_ops.core.progress import Progress
from pearl_ops.matching.roles import Kind
from pearl_ops.setup import workers
from pearl_ops.setup.app import PANEL
from pearl_ops.store import jobs
from pearl_ops.store.work import CancelledError, Work

from .. import paths, targets
from ..layout import show_page
from ..text import URI, describe_progress, markdown
from ..wording import in_form
from . import forms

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
    sources: tuple
    """The functions, and the ``TypedDict``s, whose declared parameters make the form. The first function is run."""
    page: str | None = None
    """The page of the panel that is shown afterwards."""
    can_delegate = True
    is_read_only = False
    elsewhere: ClassVar[Mapping[str, str]] = {}
    """Where to find an option that a message may name, and that this form does not have."""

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

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        parameters: dict[str, Parameter] = {}
        for source in self.sources:
            parameters |= {name: item for name, item in parameters_of(source).items() if name not in parameters}
        return parameters

    def hidden(self, ctx: Any) -> set[str]:
        """The inputs that do not apply just now. A form remembers what it has hidden, so they are not passed on."""
        return set()

    def start_form(self, ctx: Any, inputs: types.Object) -> None:
        if "samples" in self.parameters:
            targets.add_input(ctx, inputs)

    def finish_form(self, ctx: Any, inputs: types.Object) -> None:
        """A ``PearlOpsError`` becomes the form's reason why it cannot run."""

    def run(self, ctx: Any, progress: Progress) -> object:
        """Do the work, and return what to tell the user."""
        return self.call(ctx, self.sources[0], progress)

    def show(self, ctx: Any, result: object) -> Iterator[Any]:
        """Update the App afterwards."""
        if self.page:
            yield from show_page(ctx, self.page)
        if not self.is_read_only:
            yield ctx.ops.reload_dataset()

    def value(self, ctx: Any, name: str) -> Any:
        return forms.value_of(ctx, self.parameters[name])

    def kind(self, ctx: Any) -> Kind:
        return Kind.of(
            self.value(ctx, "objects") or defaults.OBJECTS,
            self.value(ctx, "person_labels") if "person_labels" in self.parameters else None,
        )

    def call(self, ctx: Any, function: Callable, progress: Progress, **chosen: Any) -> Any:
        """With whatever was given that it takes, so a call from Python can also give what the form does not show."""
        taken = parameters_of(function)
        hidden = self.hidden(ctx) if targets.is_from_app(ctx) else set()
        given = {name: forms.value_of(ctx, item) for name, item in taken.items() if name not in hidden}
        if "samples" in taken:
            given["samples"] = targets.samples(ctx)
        if "progress" in taken:
            given["progress"] = progress
        return function(**{name: value for name, value in given.items() if value is not None} | chosen)

    def resolve_input(self, ctx: Any) -> types.Property:
        paths.settle(ctx, self.parameters)
        inputs, obstacle = self._inputs(ctx)
        problems = self._check(ctx, inputs)
        for name, problem in problems.items():
            inputs.properties[name].invalid = True
            inputs.properties[name].error_message = self._in_form(problem)
        if obstacle and obstacle not in problems.values():
            reason = self._in_form(obstacle)
            inputs.view("cannot_run", types.Warning(label=reason), invalid=True, error_message=reason)
        if self.can_delegate and fo.config.allow_legacy_orchestrators and targets.is_from_app(ctx):
            self._describe_scheduling(ctx, inputs)
        return types.Property(inputs, view=types.View(label=self.title.capitalize()))

    def _inputs(self, ctx: Any) -> tuple[types.Object, str | None]:
        """The form, and why it cannot run."""
        inputs = types.Object()
        try:
            self.start_form(ctx, inputs)
            hidden = self.hidden(ctx)
            forms.add_inputs(ctx, inputs, {name: item for name, item in self.parameters.items() if name not in hidden})
            self.finish_form(ctx, inputs)
        except PearlOpsError as error:
            return inputs, str(error)
        except UNUSABLE_PATH as error:
            return inputs, _describe_path_error(error)
        return inputs, None

    def _check(self, ctx: Any, inputs: types.Object) -> dict[str, str]:
        """What is wrong with each input that is shown and filled in."""
        problems = {}
        for name, item in self.parameters.items():
            text = self.value(ctx, name)
            if name not in inputs.properties or item.option.check is None or not isinstance(text, str):
                continue
            try:
                item.option.check(text)
            except PearlOpsError as error:
                problems[name] = str(error)
            except UNUSABLE_PATH as error:
                problems[name] = _describe_path_error(error)
        return problems

    def _describe_scheduling(self, ctx: Any, inputs: types.Object) -> None:
        """FiftyOne says “successfully scheduled” whatever becomes of the job."""
        if ctx.dataset is not None and (failure := jobs.last_failure(ctx.dataset, self.uri)):
            said = f"The last scheduled run failed: {self._in_form(failure)}"
            inputs.view("last_failure", types.Warning(label=said))
        if not workers.is_worker_running():
            inputs.view("no_worker", types.Notice(label=NO_WORKER))

    def _in_form(self, message: str) -> str:
        return in_form(message, self.parameters, self.elsewhere)

    def execute(self, ctx: Any) -> Any:
        if targets.is_from_app(ctx) and not ctx.delegated:
            return self._stream(ctx)

        def report(work: Work) -> None:
            if ctx.delegated:
                ctx.set_progress(work.state.share, describe_progress(work.state))

        with Work(ctx.dataset, self.title, is_kept=ctx.delegated, on_update=report) as work:
            try:
                message = str(self.run(ctx, work.advance))
            except PearlOpsError as error:
                work.message = self._in_form(str(error))
                raise
            work.message = self._in_form(message)
        return {"message": message}

    def output(self, ctx: Any, result: object, message: str) -> Any:
        """What the App shows at the end."""
        return _output(ctx, "message", types.MarkdownView(), message)

    def _stream(self, ctx: Any) -> Iterator[Any]:
        work = Work(ctx.dataset, self.title)

        def run() -> object:
            with work:
                return self.run(ctx, work.advance)

        with ThreadPoolExecutor(1) as pool:
            running = pool.submit(run)
            while wait([running], PROGRESS_SECONDS).not_done:
                yield _show_progress(ctx, work)
        if error := running.exception():
            if not isinstance(error, PearlOpsError):
                logger.error("%s failed", self.step_name, exc_info=error)
            reason = self._in_form(str(error) or repr(error))
            kind = types.Notice if isinstance(error, CancelledError) else types.Error
            yield _output(ctx, "failed", kind(label=reason), None)
            return
        result = running.result()
        target = result.target if isinstance(result, Made) else None
        made = Made(target, self._in_form(str(result)))
        yield from self.show(ctx, made)
        yield self.output(ctx, result, markdown(made))


def _describe_path_error(error: Exception) -> str:
    return f"That path cannot be used ({one_line(error)}); check it."


def _show_progress(ctx: Any, work: Work) -> Any:
    """As ``ctx.ops.set_progress``, but with Cancel, because this dialog covers the panel's."""
    outputs = types.Object()
    outputs.float("share", view=types.ProgressView(label=describe_progress(work.state), variant="linear"))
    if ctx.dataset_name:
        cancel = {"event": "cancel_job", "arguments": {"job": work.id}}
        outputs.btn("cancel", label="Cancel", variant="outlined", on_click=f"{URI}/{PANEL}", params=cancel)
    return ctx.ops.show_output(types.Property(outputs).to_json(), {"share": work.state.share})


def _output(ctx: Any, name: str, view: types.View, value: str | None) -> Any:
    outputs = types.Object()
    outputs.str(name, view=view)
    return ctx.ops.show_output(types.Property(outputs).to_json(), {name: value})
