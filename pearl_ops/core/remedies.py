"""Put a message's remedies in the words of the surface that shows it.

A message names an option as Python spells it: ``replace it (overwrite=True)``, or ``give the names (class_names=)``.
The command line and the App's forms each call ``reword`` with their own way to name that option.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple


class Option(NamedTuple):
    keyword: str
    value: bool | Sequence[str]
    """A switch's position, or the values to choose from. Empty where the user supplies the value."""


Namer = Callable[[Option], str | None]
"""A surface's words for an option, or ``None`` if it does not offer it."""

# After a blank or an opening bracket of prose, so that a call such as to_frames(sample_frames=True) is left alone.
_OPTION = (
    r"(?:(?<= )|(?<= \())"
    r"(?P<keyword>[a-z][a-z_]*)=(?P<value>True|False|'\w+'(?: or '\w+')*)?"
    r"(?=[\s,.;)]|$)"
)
_SPLIT = r"dataset\.match_tags\('(?P<split>\w+)'\)"
OPTION = re.compile(f"{_OPTION}|{_SPLIT}")
ALTERNATIVE = re.compile(rf",? or [^,;.()]+ \({_OPTION}\)")


def reword(message: str, name: Namer) -> str:
    """Name each option as the surface does. Of those that it lacks, an alternative is left out."""

    def if_offered(found: re.Match[str]) -> str:
        return found[0] if name(_option(found)) else ""

    def named(found: re.Match[str]) -> str:
        return name(_option(found)) or f"{found[0]} in Python"

    return OPTION.sub(named, ALTERNATIVE.sub(if_offered, message))


def _option(found: re.Match[str]) -> Option:
    if found["keyword"] is None:
        return Option("split", [found["split"]])
    value = found["value"] or ""
    if value in ("True", "False"):
        return Option(found["keyword"], value == "True")
    return Option(found["keyword"], re.findall(r"'(\w+)'", value))
