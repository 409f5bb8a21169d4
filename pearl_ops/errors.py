"""The one error and the one warning that users are meant to see."""

from collections.abc import Iterable

from pearl_ops.remedies import for_python


class PearlOpsError(ValueError):
    """A problem with the input or the settings. The message names the cause and the remedy."""

    def __str__(self) -> str:
        return for_python(super().__str__())


class PearlOpsWarning(UserWarning):
    """The operation finished, but its result needs a caveat."""


def one_line(error: BaseException) -> str:
    """The first line of a library's error, to quote inside a sentence of ours."""
    lines = str(error).strip().splitlines()
    return lines[0].rstrip(".:") if lines else type(error).__name__


def some(items: Iterable[object], limit: int = 5) -> str:
    """List items for a message: ``a, b, c and 7 more``."""
    names = [str(item) for item in items]
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more if names else "none"
