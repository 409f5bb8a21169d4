"""Part a column into its values, or into ranges of its numbers."""

from collections.abc import Sequence
from itertools import pairwise

import pandas as pd

from pearl_ops.slices.conditions import Condition, encode_column, is_continuous


def bins_of(name: str, values: pd.Series, cuts: Sequence[float] | None) -> dict[str, tuple[Condition, ...]]:
    """The conditions of each bin, by its label."""
    if cuts is None and not is_continuous(values):
        known = values.dropna().unique().tolist()
        if len(known) == 1 and known[0] is True and values.isna().any():
            known.append(False)  # a flag that is set only where it holds
        if values.dtype == float:
            return {f"{value:g}": (Condition(name, "==", value),) for value in sorted(known)}
        return {str(value): (Condition(name, "==", value),) for value in sorted(known, key=str)}

    edges = sorted({condition.value for condition in encode_column(name, values, 1, cuts).conditions})
    if not edges:
        return {"all": ()}
    bins: dict[str, tuple[Condition, ...]] = {f"under {edges[0]:g}": (Condition(name, "<", edges[0]),)}
    for low, high in pairwise(edges):
        bins[f"{low:g} to {high:g}"] = Condition(name, ">=", low), Condition(name, "<", high)
    bins[f"{edges[-1]:g} or more"] = (Condition(name, ">=", edges[-1]),)
    return bins
