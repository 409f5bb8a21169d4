"""Make each command name its own flags, in errors and in what the library prints."""

import sys
from contextlib import redirect_stdout
from functools import partial
from typing import Any, TextIO

import click

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.remedies import Namer, Option, reword

# These commands import, but have only some of the importers' flags.
RUNS_IMPORTERS = ("audit", "demo")
IMPORTERS = ("import", "import-predictions")


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        name = partial(self._name, ctx)
        try:
            with redirect_stdout(_Rewording(sys.stdout, name)):
                return super().invoke(ctx)
        except PearlOpsError as error:
            raise PearlOpsError(reword(str(error), name)) from error

    def _name(self, ctx: click.Context, option: Option) -> str | None:
        command = str(ctx.invoked_subcommand)
        if flag := _flag(self.commands[command], option):
            return flag
        # An importer's --overwrite would replace something other than what the message is about.
        if command in RUNS_IMPORTERS and option.keyword != "overwrite":
            for importer in IMPORTERS:
                if flag := _flag(self.commands[importer], option):
                    return f"pearl-ops {importer} {flag}"
        return None


def _flag(command: click.Command, option: Option) -> str | None:
    parameter = next((item for item in command.params if item.name == option.keyword), None)
    if not isinstance(parameter, click.Option):
        return None
    if option.value is True:
        return parameter.opts[0]
    if option.value is False:
        return next(iter(parameter.secondary_opts), None)
    return f"{parameter.opts[0]} {' or '.join(option.value)}".strip()


class _Rewording:
    """A text stream that rewords what is written to it."""

    def __init__(self, stream: TextIO, name: Namer) -> None:
        self._stream = stream
        self._name = name

    def write(self, text: str) -> int:
        self._stream.write(reword(text, self._name))
        return len(text)

    def flush(self) -> None:
        self._stream.flush()

    def __getattr__(self, attribute: str) -> Any:
        return getattr(self._stream, attribute)
