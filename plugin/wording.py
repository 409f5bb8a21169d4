"""Make a message's remedies name what the App offers."""

from collections.abc import Mapping

from pearl_ops.core.options import Offered, Parameter
from pearl_ops.core.remedies import Option, reword

ANYWHERE = {"split": "a view that is filtered to it"}


def in_form(message: str, parameters: Mapping[str, Parameter], elsewhere: Mapping[str, str]) -> str:
    """Name an option by its input's label, or else by where ``elsewhere`` says that it is."""

    def name(option: Option) -> str | None:
        item = parameters.get(option.keyword)
        if item is None or item.option.offered not in (Offered.FORM, Offered.MORE):
            return elsewhere.get(option.keyword) or ANYWHERE.get(option.keyword)
        words = f"“{item.label}”"
        if isinstance(option.value, bool):
            words += " ticked" if option.value else " not ticked"
        elif option.value:
            words += f": {' or '.join(option.value)}"
        return f"{words}, under “More options”" if item.option.offered is Offered.MORE else words

    return reword(message, name)


def in_panel(message: str, elsewhere: Mapping[str, str] | None = None) -> str:
    return in_form(message, {}, elsewhere or {})
