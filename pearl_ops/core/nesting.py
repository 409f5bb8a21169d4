"""Limits on how deep a file's content goes, and on how much of it aliases repeat."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import yaml

from pearl_ops.core.errors import PearlOpsError

MAX_LEVELS = 100
"""Far more than any format needs, and far less than Python can print or compare."""
MAX_REPEATED_CHARACTERS = 1_000_000
MAX_ENTRIES = 1_000_000
NOT_JSON_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"\n'))


def too_deep(place: object) -> PearlOpsError:
    return PearlOpsError(f"{place}: nested deeper than the limit of {MAX_LEVELS} levels; flatten or remove that part.")


def check_json_depth(text: str, origin: object) -> None:
    """From the brackets outside strings, which takes a fraction of the time of a walk through the parsed content."""
    unescaped = text.encode().replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = np.frombuffer(unescaped.translate(None, NOT_JSON_STRUCTURE), np.uint8)
    is_quoted = np.logical_xor.accumulate(marks == ord('"'))
    steps = np.zeros(len(marks), np.int8)
    steps[(marks == ord("[")) | (marks == ord("{"))] = 1
    steps[(marks == ord("]")) | (marks == ord("}"))] = -1
    steps[is_quoted] = 0
    is_too_deep = steps.cumsum(dtype=np.int8) > MAX_LEVELS  # it passes the limit before it can overflow
    if is_too_deep.any():
        line = np.count_nonzero(marks[: is_too_deep.argmax()] == ord("\n")) + 1
        raise too_deep(f"{origin}, line {line}")


def check_content(content: object, place: str) -> None:
    """For dicts and lists that another reader made. One that is used twice counts twice."""
    level = [content]
    entries = 0
    for _ in range(MAX_LEVELS + 1):
        containers = [item for item in level if isinstance(item, Mapping | list | tuple)]
        if not containers:
            return
        entries += sum(map(len, containers))
        if entries > MAX_ENTRIES:
            raise PearlOpsError(f"{place}: over the limit of {MAX_ENTRIES:,} entries; remove some.")
        level = [inner for item in containers for inner in (item.values() if isinstance(item, Mapping) else item)]
    raise too_deep(place)


class _Extent(NamedTuple):
    """Of a YAML node, with its aliases written out."""

    levels: int
    characters: int


class BoundedLoader(yaml.BaseLoader):
    """Measures each node as it is read, so that a file is refused before anything is built from it."""

    def __init__(self, text: str, origin: object) -> None:
        super().__init__(text)
        self._origin = origin
        self._level = 0
        self._repeated = 0
        self._extents: dict[yaml.Node, _Extent] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()
        if self._level > MAX_LEVELS:
            raise too_deep(self._place(event))
        self._level += 1
        node: Any = super().compose_node(parent, index)
        self._level -= 1
        if isinstance(event, yaml.AliasEvent):
            self._count_alias(node, self._place(event))
        else:
            self._extents[node] = self._measure(node)
        return node

    def _measure(self, node: yaml.Node) -> _Extent:
        if isinstance(node, yaml.ScalarNode):
            return _Extent(0, len(node.value) + 1)
        children = [part for pair in node.value for part in pair] if isinstance(node, yaml.MappingNode) else node.value
        extents = [self._extents[child] for child in children]
        levels = max((extent.levels for extent in extents), default=0)
        return _Extent(levels + 1, sum(extent.characters for extent in extents) + 1)

    def _count_alias(self, node: yaml.Node, place: str) -> None:
        if node not in self._extents:
            raise PearlOpsError(f"{place}: this alias stands inside its own anchor; remove it.")
        if self._level + self._extents[node].levels > MAX_LEVELS:
            raise too_deep(place)
        self._repeated += self._extents[node].characters
        if self._repeated > MAX_REPEATED_CHARACTERS:
            raise PearlOpsError(
                f"{place}: aliases repeat more than the limit of {MAX_REPEATED_CHARACTERS:,} characters; use fewer."
            )

    def _place(self, event: Any) -> str:
        return f"{self._origin}, line {event.start_mark.line + 1}"
