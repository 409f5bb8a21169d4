"""A form's inputs, and a call's arguments, from the declared parameters of a function."""

from collections.abc import Iterable, Mapping
from typing import Any

from fiftyone.operators import types

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.options import REQUIRED, Offered, Parameter, Picks
from pearl_ops.setup.app import starting_folder
from pearl_ops.store.paths import frame_field
from pearl_ops.store.scope import Scope

from ..paths import PICKED, PICKERS
from ..text import split_list

MORE = "more_options"
Parameters = Mapping[str, Parameter]


def add_inputs(ctx: Any, inputs: types.Object, parameters: Parameters) -> None:
    """The required and the main ones, then the others if they are asked for. One that has been changed always shows."""
    fields = _field_choices(ctx, parameters)
    for item in sorted(parameters.values(), key=lambda item: item.default is not REQUIRED):
        if item.option.offered is Offered.FORM:
            _add(ctx, inputs, item, fields)
    others = [item for item in parameters.values() if item.option.offered is Offered.MORE]
    if others:
        inputs.bool(MORE, default=False, label="More options", view=types.SwitchView())
    for item in others:
        if ctx.params.get(MORE) or value_of(ctx, item) not in (None, item.default):
            _add(ctx, inputs, item, fields)


def value_of(ctx: Any, item: Parameter) -> Any:
    """As the function takes it, or ``None`` if it is not filled in."""
    value = ctx.params.get(item.name)
    if item.option.picks in PICKERS and isinstance(value, dict) and PICKED in value:
        value = value[PICKED]
    if not isinstance(value, str):
        return value
    if item.type is list and (value or item.default is not None):
        return split_list(value, item.option.separator)
    return value.strip() or None


def box_fields(ctx: Any) -> list[str]:
    return [] if ctx.dataset is None else Scope.whole(ctx.dataset).box_fields()


def dropdown(
    inputs: types.Object, name: str, label: str, choices: Mapping[str, str], default: Any, **more: Any
) -> None:
    view = types.DropdownView(choices=[types.Choice(value, label=text) for value, text in choices.items()])
    inputs.enum(name, list(choices), default=default, label=label, view=view, **more)


def _add(ctx: Any, inputs: types.Object, item: Parameter, fields: Mapping[str, list[str]]) -> None:
    option = item.option
    if item.name in fields:
        choices = {name: "(each image is one)" if name == defaults.EACH_IMAGE else name for name in fields[item.name]}
        if (given := ctx.params.get(item.name)) and frame_field(given) in choices:
            choices[given] = choices[frame_field(given)]
        dropdown(inputs, item.name, item.label, choices, fields[item.name][0])
        return
    default = item.default if isinstance(item.default, str | int | float) else None
    shown: dict[str, Any] = {
        "label": item.label,
        "description": option.help,
        "default": default,
        "required": item.default is REQUIRED,
    }
    given = ctx.params.get(item.name)
    if option.choices:
        dropdown(inputs, item.name, choices=_named(option.choices), **shown)
    elif item.type is bool:
        inputs.bool(item.name, view=types.CheckboxView(), **shown)
    elif item.type in (int, float):
        add_number = inputs.int if item.type is int else inputs.float
        add_number(item.name, min=option.least, max=option.most, **shown)
    elif option.picks in PICKERS and (given is None or (isinstance(given, dict) and PICKED in given)):
        picker = types.FileExplorerView(choose_dir=option.picks is Picks.FOLDER, default_path=str(starting_folder()))
        inputs.file(item.name, view=picker, **shown)
    elif given is not None and not isinstance(given, str):
        return  # a call from Python gives lists and objects, which no text box would let through
    elif option.suggestions:
        suggestions = [types.Choice(name, label=name) for name in option.suggestions]
        inputs.str(item.name, view=types.AutocompleteView(choices=suggestions), **shown)
    elif item.type is list:
        inputs.str(item.name, **shown | {"description": f"{option.help} Put “{option.separator}” between them."})
    else:
        inputs.str(item.name, **shown)


def _field_choices(ctx: Any, parameters: Parameters) -> dict[str, list[str]]:
    """For each input that picks a field, those that no other has taken, with its default first."""
    free = box_fields(ctx)
    choices = {}
    for picks in (Picks.FIELD_OR_IMAGES, Picks.LABEL_FIELD, Picks.PREDICTION_FIELD):
        pickers = [item for item in parameters.values() if item.option.picks is picks]
        for item in sorted(pickers, key=lambda item: item.default is REQUIRED):
            names = sorted(free, key=lambda name: name != (item.default or defaults.GT_FIELD))
            if picks is Picks.FIELD_OR_IMAGES:
                names.append(defaults.EACH_IMAGE)
            if not names:
                raise PearlOpsError(_lacking(item))
            choices[item.name] = names
            free = [name for name in free if name != frame_field(ctx.params.get(item.name) or names[0])]
    return choices


def _lacking(item: Parameter) -> str:
    if item.option.picks is Picks.LABEL_FIELD:
        return "This dataset has no boxes; import one that has."
    if item.default is REQUIRED:
        return "A comparison needs two fields of predictions; import another, or run a detector."
    return "This dataset has no predictions yet; import them, or run a detector."


def _named(values: Iterable[str]) -> dict[str, str]:
    return {value: value for value in values}
