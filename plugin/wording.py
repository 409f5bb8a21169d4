"""Make a message's remedies name what the App offers."""

from collections.abc import Mapping

from fiftyone.operators import types

from pearl_ops.core.remedies import Option, reword

ANYWHERE = {"split": "a view that is filtered to it"}


def in_form(message: str, inputs: types.Object, elsewhere: Mapping[str, str]) -> str:
    """Name an option by its input's label, or else by where ``elsewhere`` says that it is."""

    def name(option: Option) -> str | None:
        if option.keyword not in inputs.properties:
            return elsewhere.get(option.keyword) or ANYWHERE.get(option.keyword)
        label = f"“{inputs.properties[option.keyword].view.label}”"
        if isinstance(option.value, bool):
            return f"{label} ticked" if option.value else f"{label} not ticked"
        return f"{label}: {' or '.join(option.value)}" if option.value else label

    return reword(message, name)


def in_panel(message: str, elsewhere: Mapping[str, str] | None = None) -> str:
    return in_form(message, types.Object(), elsewhere or {})
