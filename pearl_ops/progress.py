"""Progress of a long step: a bar in a terminal, or a callback for the App."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from tqdm.auto import tqdm

Item = TypeVar("Item")
Progress = bool | Callable[[str, int, int], None]
"""``True`` for a bar, ``False`` for silence, or a function of (step, done, total)."""


def track(items: Iterable[Item], step: str, total: int, progress: Progress) -> Iterator[Item]:
    if not callable(progress):
        yield from tqdm(items, desc=step, total=total, disable=None if progress else True, leave=False)
        return
    for done, item in enumerate(items):
        progress(step, done, total)
        yield item
    progress(step, total, total)
