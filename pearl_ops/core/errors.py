"""The one error and the one warning that users are meant to see."""

import inspect
import warnings
from collections.abc import Iterable


class PearlOpsError(ValueError):
    """A problem with the input or the settings. The message names the cause and the remedy."""


class UnreadableImageError(PearlOpsError):
    """An image or a video is missing, damaged or too large."""


class PearlOpsWarning(UserWarning):
    """The operation finished, but its result needs a caveat."""


def warn(message: str) -> None:
    """At the line of the user's program that called us."""
    level = 1
    frame = inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("pearl_ops."):
        frame = frame.f_back
        level += 1
    warnings.warn(message, PearlOpsWarning, stacklevel=level)


def one_line(error: BaseException) -> str:
    """The first line of a library's error, to quote inside a sentence of ours."""
    lines = str(error).strip().splitlines()
    return lines[0].rstrip(".:") if lines else type(error).__name__


def some(items: Iterable[object], limit: int = 5) -> str:
    """List items for a message: ``a, b, c and 7 more``."""
    names = [str(item) for item in items]
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more if names else "none"
