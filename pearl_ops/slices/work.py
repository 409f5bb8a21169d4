"""Count a search's work before it starts."""

import math
from collections.abc import Sequence

from pearl_ops.core.errors import PearlOpsError, warn
from pearl_ops.slices.blocks import pack
from pearl_ops.slices.conditions import Column

# A step is the work of testing one slice, up to a microsecond. A pass over the rows is counted in the same unit.
ANNOUNCED_STEPS = 20_000_000
MAX_STEPS = 100_000_000
ROWS_A_STEP = 25
STEPS_TO_START_A_PASS = 200
DEEPEST_UNLIMITED = 3
REMEDY = "lower the depth (depth=), or search fewer columns (exclude=)"


def check_work(columns: Sequence[Column], depth: int) -> None:
    """Refuse a deep search that would take many minutes. The default depth is never refused."""
    if depth > DEEPEST_UNLIMITED and (steps := count_steps(columns, depth)) > MAX_STEPS:
        raise PearlOpsError(f"{_describe(columns, depth, steps)}, over the limit of {MAX_STEPS:,}; {REMEDY}.")


def announce_work(columns: Sequence[Column], depth: int) -> None:
    if (steps := count_steps(columns, depth)) > ANNOUNCED_STEPS:
        duration = "hours" if steps > 30 * MAX_STEPS else "minutes"
        message = f"{_describe(columns, depth, steps)}, and may run for {duration}. To shorten it, {REMEDY}."
        warn(message)


def count_steps(columns: Sequence[Column], depth: int) -> int:
    """Of one scan. A search scans once more for each slice that it finds."""
    columns = [column for column in columns if column.conditions]
    slices = count_slices(columns, depth)
    if not columns or slices > MAX_STEPS:  # packing thousands of columns is itself slow
        return slices
    blocks = len(pack(columns, depth))
    passes = sum(math.comb(blocks, length) for length in range(1, depth + 1))
    return slices + passes * (STEPS_TO_START_A_PASS + len(columns[0].codes) // ROWS_A_STEP)


def count_slices(columns: Sequence[Column], depth: int) -> int:
    return sum(slices_by_length(columns, depth)[1:])


def slices_by_length(columns: Sequence[Column], depth: int) -> list[int]:
    """At each position up to ``depth``, the conjunctions of so many conditions, each from another column.

    Columns of 2, 3 and 4 conditions give ``[1, 9, 26]`` to depth 2, as 26 = 2·3 + 2·4 + 3·4.
    """
    by_length = [1] + [0] * depth
    for column in columns:
        for length in range(depth, 0, -1):
            by_length[length] += by_length[length - 1] * len(column.conditions)
    return by_length


def _describe(columns: Sequence[Column], depth: int, steps: int) -> str:
    return f"A search of {len(columns):,} columns to depth {depth} takes {steps:,} steps a scan"
