"""Commands whose arguments and flags come from the declared parameters of a function."""

import os
import pkgutil
import sys
from collections.abc import Callable, Collection
from functools import cached_property, partial
from typing import Any

import click
from click.core import ParameterSource

from pearl_ops.core import defaults
from pearl_ops.core.options import REQUIRED, Offered, Parameter, Picks, parameters_of

COLLECTIONS = ("samples", "training")


class Step(click.Command):
    """Its callback gets the options that were given, with the dataset loaded, and those declared on it by click."""

    def __init__(self, name: str, function: str, without: Collection[str] = (), **settings: Any) -> None:
        super().__init__(name, **settings)
        self._function = function
        self._without = without
        self._own = self.__dict__.pop("params")

    @cached_property
    def declared(self) -> dict[str, Parameter]:
        """Only on use, because a step's module imports FiftyOne."""
        if "--help" in sys.argv:
            os.environ["FIFTYONE_DISABLE_SERVICES"] = "1"  # help needs no database
        parameters = parameters_of(pkgutil.resolve_name(f"pearl_ops.{self._function}"))
        return {name: item for name, item in parameters.items() if name not in self._without}

    @cached_property
    def params(self) -> list[click.Parameter]:  # type: ignore[override]
        params: list[click.Parameter] = []
        for name, item in self.declared.items():
            if name in COLLECTIONS:
                params.append(click.Argument(["dataset"]))
                params.append(click.Option(["--split"], help="Use only the images with this tag."))
                params.append(click.Option(["--view"], help="Use only this saved view."))
            elif item.option.offered is not Offered.PYTHON:
                params.append(_as_click(item))
        return params + self._own

    def invoke(self, ctx: click.Context) -> Any:
        from pearl_ops.store import connect
        from pearl_ops.store.scope import load_samples

        connect()
        options = {
            name: value
            for name, value in ctx.params.items()
            if name not in self.declared or ctx.get_parameter_source(name) is not ParameterSource.DEFAULT
        }
        for name in self.declared.keys() & COLLECTIONS:
            options[name] = samples = load_samples(options.pop("dataset"), options.pop("split"), options.pop("view"))
            field = self.declared.get("field")
            if field and field.option.picks is Picks.FIELD_OR_IMAGES and samples.has_field(defaults.GT_FIELD):
                options.setdefault("field", defaults.GT_FIELD)
        return ctx.invoke(self.callback, **options)  # type: ignore[arg-type]


def step(name: str, function: str = "", without: Collection[str] = ()) -> Callable[[Callable], click.Command]:
    """``function`` is a name within ``pearl_ops``: by default the command's own."""
    return click.command(name, Step, function=function or name.replace("-", "_"), without=without)


def _as_click(item: Parameter) -> click.Parameter:
    option = item.option
    flag = option.flag or "--" + item.name.replace("_", "-")
    if item.default is REQUIRED and item.is_positional:
        return click.Argument([item.name], nargs=-1 if item.type is list else 1, required=True)

    settings: dict[str, Any] = {"help": item.help}
    if item.default is REQUIRED:
        settings["required"] = True
    elif item.type not in (list, dict):
        settings["default"] = item.default

    if item.type is bool:
        settings["is_flag"] = True
        flag = f"{flag}/--no-{flag[2:]}"
    elif item.type is dict:
        settings |= {"multiple": True, "callback": _as_mapping, "metavar": "NAME=VALUE"}
    elif option.is_joined:
        settings |= {"callback": partial(_split, item), "metavar": f"A{option.separator}B"}
    elif item.type is list:
        settings |= {"multiple": True, "help": f"{option.help} Repeatable."}
    else:
        settings["type"] = click.Choice(option.choices) if option.choices else item.type
    return click.Option([flag, item.name], **settings)


def _split(item: Parameter, _context: object, _parameter: object, text: str | None) -> list[str] | None:
    return [part.strip() for part in text.split(item.option.separator)] if text else None


def _as_mapping(_context: object, _parameter: object, values: tuple[str, ...]) -> dict[str, str]:
    if wrong := [value for value in values if "=" not in value]:
        raise click.BadParameter(f"{wrong[0]!r} is not NAME=VALUE")
    return dict(value.split("=", 1) for value in values)
