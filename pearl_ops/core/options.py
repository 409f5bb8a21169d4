"""An option is declared once, on its parameter. Its checks, docs, flag and form input all come from there.

```
@declared
def step(depth: Annotated[int, Option("The most conditions in a slice.", least=1)] = 3) -> None: ...
```
"""

import inspect
import textwrap
import types
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import wraps
from typing import Annotated, Any, ParamSpec, TypeVar, Union, get_args, get_origin, get_type_hints

from pearl_ops.core.arguments import check_choice, check_range

Given = ParamSpec("Given")
Result = TypeVar("Result")
LISTS = (list, Sequence, Collection, Iterable)
REQUIRED = inspect.Parameter.empty
KEYWORD_ONLY = inspect.Parameter.KEYWORD_ONLY


class Offered(Enum):
    """Where an option can be given. Each place includes those below it."""

    FORM = auto()
    MORE = auto()
    """In the form, behind “More options”."""
    SHELL = auto()
    PYTHON = auto()


class Picks(Enum):
    """What a text names, so that a form can offer it."""

    FILE = auto()
    FOLDER = auto()
    FILE_OR_FOLDER = auto()
    NAME_OR_PATH = auto()
    LABEL_FIELD = auto()
    PREDICTION_FIELD = auto()
    FIELD_OR_IMAGES = auto()


@dataclass(frozen=True)
class Option:
    help: str
    label: str = ""
    """In a form. By default the parameter's name."""
    flag: str = ""
    """In a command. By default the parameter's name."""
    offered: Offered = Offered.MORE
    picks: Picks | None = None
    choices: Sequence[str] = ()
    suggestions: Sequence[str] = ()
    """Unlike ``choices``, these leave other values open."""
    least: float | None = None
    most: float | None = None
    separator: str = ","
    """Between the items of a list in a form."""
    is_joined: bool = False
    """A command takes the list as a form does, and not by repeating its flag."""
    check: Callable[[str], object] | None = None
    """Raises ``PearlOpsError`` for text that cannot be used. A form runs it at each keystroke, so it loads no model."""
    convert: Callable[[str], str] | None = None
    """Brings text into one spelling before the function gets it."""
    default: Any = None
    """Only for the key of a ``TypedDict``, which cannot have one of its own."""


@dataclass(frozen=True)
class Parameter:
    name: str
    annotation: Any
    default: Any
    option: Option
    is_positional: bool = False

    @property
    def label(self) -> str:
        return self.option.label or self.name.replace("_", " ").capitalize()

    @property
    def help(self) -> str:
        """Where there is no form to show the label: that of a switch is the start of its help."""
        return f"{self.label}. {self.option.help}" if self.type is bool and self.option.label else self.option.help

    @property
    def type(self) -> type:
        """What a user types: ``bool``, ``int``, ``float``, ``list``, ``dict`` or ``str``."""
        is_union = get_origin(self.annotation) in (Union, types.UnionType)
        members = get_args(self.annotation) if is_union else [self.annotation]
        kinds = [get_origin(member) or member for member in members]
        items = [get_args(member)[0] for member in members if get_origin(member) in LISTS]
        # Where text will do as well, as for a slice, it is a list only if the text could be one of its items.
        if items and (str not in kinds or items[0] in (str, int)):
            return list
        if str in kinds:
            return str
        return next((kind for kind in (bool, int, float) if kind in kinds), dict if Mapping in kinds else str)

    def check(self, value: Any) -> None:
        if value is None:
            return
        if self.option.choices:
            check_choice(self.name, value, self.option.choices)
        if self.option.least is not None or self.option.most is not None:
            check_range(self.name, value, self.option.least, self.option.most)


def parameters_of(source: Any) -> dict[str, Parameter]:
    """The declared parameters of a function, or the declared fields of a dataclass or a ``TypedDict``."""
    if isinstance(source, type):
        hints = get_type_hints(source, include_extras=True)
        found = [
            inspect.Parameter(name, KEYWORD_ONLY, default=getattr(source, name, None), annotation=hint)
            for name, hint in hints.items()
        ]
    else:
        found = list(inspect.signature(source).parameters.values())
    parameters = {}
    for item in found:
        if get_origin(item.annotation) is Annotated:
            annotation, *notes = get_args(item.annotation)
            option = next(note for note in reversed(notes) if isinstance(note, Option))
            default = option.default if item.default is None else item.default
            parameters[item.name] = Parameter(item.name, annotation, default, option, item.kind is not KEYWORD_ONLY)
    return parameters


def with_defaults(source: type, given: Mapping[str, Any]) -> dict[str, Any]:
    return {name: given.get(name, parameter.default) for name, parameter in parameters_of(source).items()}


def declared(function: Callable[Given, Result]) -> Callable[Given, Result]:
    """Check a function's arguments against their ``Option``s, and list those in its docstring."""
    return declared_with(None)(function)


def declared_with(more: Any) -> Callable[[Callable[Given, Result]], Callable[Given, Result]]:
    """As ``declared``, for a function whose ``**keywords`` are the declared fields or parameters of ``more``."""

    def decorate(function: Callable[Given, Result]) -> Callable[Given, Result]:
        signature = _spelled_out(inspect.signature(function), more)

        @wraps(function)
        def checked(*args: Given.args, **kwargs: Given.kwargs) -> Result:
            if more is not None:
                for name in kwargs:
                    check_choice("option", name, signature.parameters)
            given = signature.bind_partial(*args, **kwargs)
            for name in given.arguments.keys() & parameters.keys():
                value = given.arguments[name]
                parameters[name].check(value)
                if (convert := parameters[name].option.convert) and isinstance(value, str):
                    given.arguments[name] = convert(value)
            return function(*given.args, **given.kwargs)

        checked.__signature__ = signature  # type: ignore[attr-defined]
        parameters = parameters_of(checked)
        checked.__doc__ = f"{inspect.getdoc(function) or ''}\n\n{_describe(parameters.values())}".strip()
        return checked

    return decorate


def _spelled_out(signature: inspect.Signature, more: Any) -> inspect.Signature:
    if more is None:
        return signature
    own = [item for item in signature.parameters.values() if item.kind is not item.VAR_KEYWORD]
    for name, item in parameters_of(more).items():
        if name in signature.parameters:
            continue
        annotation = Annotated[item.annotation, item.option]  # type: ignore[name-defined]
        own.append(inspect.Parameter(name, KEYWORD_ONLY, default=item.default, annotation=annotation))
    return signature.replace(parameters=own)


def _describe(parameters: Iterable[Parameter]) -> str:
    lines = ["Args:"]
    for item in parameters:
        text = f"{item.name}: {item.help}"
        if item.option.choices:
            text += f" One of {', '.join(item.option.choices)}."
        lines.append(textwrap.fill(text, 100, initial_indent=" " * 4, subsequent_indent=" " * 8))
    return "\n".join(lines)
