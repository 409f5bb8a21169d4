"""Check the arguments that users pass, and bring them into one form."""

from collections.abc import Iterable, Iterator
from itertools import count
from numbers import Real
from pathlib import Path

from pearl_ops.core.errors import PearlOpsError


def check_choice(what: str, value: object, choices: Iterable[str]) -> None:
    options = list(choices)
    if value not in options:
        raise PearlOpsError(f"Unknown {what} {value!r}; choose from {', '.join(options)}.")


def check_range(what: str, value: object, least: float | None, most: float | None) -> None:
    if isinstance(value, Real) and (least is None or least <= float(value)) and (most is None or float(value) <= most):
        return
    if (least, most) == (0, 1) and isinstance(least, float):
        wanted = "a fraction from 0 to 1"
    elif most is None:
        wanted = f"at least {least}"
    else:
        wanted = f"from {least} to {most}"
    raise PearlOpsError(f"{what} is {value!r}, but it must be {wanted}.")


def as_names(given: Iterable[str | Path] | str | Path | None) -> list[str] | None:
    """One name is a list of one, not of its letters."""
    return None if given is None else [str(given)] if isinstance(given, str | Path) else list(map(str, given))


def absolute(path: str | Path) -> Path:
    return Path(path).expanduser().resolve()


def numbered(name: str, pattern: str = "{}_{}") -> Iterator[str]:
    """The name itself, then name_2, name_3 and so on, for finding one that is free."""
    yield name
    yield from (pattern.format(name, number) for number in count(2))
