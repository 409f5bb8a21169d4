"""Progress of a long step: a bar in a terminal, or a callback for the App."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from tqdm.auto import tqdm

Item = TypeVar("Item")
Progress = bool | Callable[[str, int, int], None]
"""``True`` for a bar, ``False`` for silence, or a function of (step, done, total)."""


def track(items: Iterable[Item], step: str, total: int, progress: Progress) -> Iterator[Item]:
    if total == 0:  # as when everything is cached
        progress = False
    if not callable(progress):
        yield from tqdm(items, desc=step, total=total, disable=None if progress else True, leave=False)
        return
    for done, item in enumerate(items):
        progress(step, done, total)
        yield item
    progress(step, total, total)


@contextmanager
def counting(step: str, total: int, progress: Progress) -> Iterator[Callable[[slice], Progress]]:
    """One count for a step that is done in parts. Gives the ``progress`` of a part."""
    if total == 0:
        progress = False
    with tqdm(desc=step, total=total, disable=None if progress is True else True, leave=False) as bar:

        def part_of(rows: slice) -> Progress:
            def report(_step: str, done: int, of: int) -> None:
                count = rows.start + (min(rows.stop, total) - rows.start) * done // max(of, 1)
                bar.update(count - bar.n)
                if callable(progress):
                    progress(step, count, total)

            return report

        yield part_of
