"""Numbers as people, spreadsheets and programs write them."""

import math
import re
from collections.abc import Iterable

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import plain_text

# Numbers whose groups of thousands cannot be decimals: 1,200.5 and 1.200,5 and 1 200.
GROUPED = re.compile(r"-?[1-9]\d{0,2}(?:([,.])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+|([ '’])\d{3}(?:\2\d{3})*(?:[.,]\d+)?)")
THOUSANDS_OR_DECIMALS = re.compile(r"-?[1-9]\d{0,2}([,.])\d{3}")
UNGROUPED = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
DIVISORS = {"%": 100, "px": 1}


def number(value: object, *, units: Iterable[str] = (), unclear: str = "") -> float:
    """A finite number, with a decimal point or a decimal comma. Anything else raises ``ValueError``.

    Args:
        value: text, or a number.
        units: those of ``%`` and ``px`` that may follow it. ``20%`` is 0.2.
        unclear: those of ``,`` and ``.`` that the writer may have used for thousands, so that ``1,200`` is refused.
    """
    if isinstance(value, float) and math.isfinite(value):
        return float(value)
    written = plain_text(str(value)).replace("−", "-")
    digits = written
    divisor = 1
    for unit in units:
        if written.lower().endswith(unit):
            digits = written[: -len(unit)].rstrip()
            divisor = DIVISORS[unit]
    if unclear and (match := THOUSANDS_OR_DECIMALS.fullmatch(digits)) and match[1] in unclear:
        raise ValueError(f"the {match[1]!r} in {written!r} could mark thousands or decimals")
    if grouped := GROUPED.fullmatch(digits):
        digits = digits.replace(grouped[1] or grouped[2], "")
    try:
        parsed = float(digits.replace(",", "."))
    except ValueError:
        parsed = math.nan
    if not math.isfinite(parsed) or "_" in digits:
        raise ValueError(f"{written!r} is not a number")
    return parsed / divisor


def number_at(place: str, value: object, *, units: Iterable[str] = (), unclear: str = ",") -> float:
    """As ``number``, for a setting that a user typed. The error starts with ``place``, and gives the remedy."""
    try:
        return number(value, units=units, unclear=unclear)
    except ValueError as error:
        raise PearlOpsError(f"{place} {error}; write a number such as 0.2 or 1200.") from None


def numbers(values: Iterable[object]) -> tuple[float, ...]:
    return tuple(map(number, values))


def whole_number(value: object) -> int:
    if not (parsed := number(value)).is_integer():
        raise ValueError(f"{value!r} is not a whole number")
    return int(parsed)


def is_number(text: str) -> bool:
    """Whether text is a number without a unit or groups of thousands, and so cannot be a name."""
    return UNGROUPED.fullmatch(plain_text(text)) is not None
