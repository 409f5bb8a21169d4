"""How many people have each pair of values."""

from collections import Counter
from typing import Any

import pearl_ops as po
from pearl_ops.core import defaults
from pearl_ops.matching.roles import Kind
from pearl_ops.report.coverage import GAPS_SHOWN, Coverage
from pearl_ops.slices.conditions import Condition
from pearl_ops.workflows.findings.coverage import combination_view

from ..targets import show_view

STORE = "pearl_ops_coverage"


def remember_count(ctx: Any, kind: Kind, min_size: int) -> None:
    """The operator's form and the panel share these."""
    ctx.store(STORE).set("asked", {"objects": kind.name, "min_size": min_size})


def coverage(ctx: Any, rows: str | None, columns: str | None) -> dict[str, Any] | None:
    if not len(ctx.dataset) or not (counted := po.coverage(ctx.dataset, **_asked(ctx))).values:
        return None
    likeliest = _likeliest_axes(counted)
    rows = rows if rows in counted.dimensions else likeliest[0]
    columns = columns if columns in counted.dimensions else likeliest[-1]
    table = counted.table(rows, columns)
    return {
        "dimensions": counted.dimensions,
        "rows": {"name": rows, "values": table.index.tolist()},
        "columns": {"name": columns, "values": table.columns.tolist()},
        "counts": table.to_numpy().tolist(),
        "min_size": counted.min_size,
        "noun": counted.noun,
        "headline": counted.headline,
        "required": list(map(str, counted.required)),
        "gaps": list(map(str, counted.first_gaps(GAPS_SHOWN))),
        "about": counted.about,
    }


def set_fewest(ctx: Any, min_size: int) -> None:
    remember_count(ctx, Kind.of(_asked(ctx)["objects"]), max(int(min_size), 1))


def show_combination(ctx: Any, values: list[list]) -> None:
    """Each of ``values`` is a dimension and its value."""
    terms = [Condition(name, "==", value) for name, value in values]
    show_view(ctx, combination_view(ctx.dataset, Kind.of(_asked(ctx)["objects"]), terms))


def _asked(ctx: Any) -> dict[str, Any]:
    return ctx.store(STORE).get("asked") or {"objects": defaults.OBJECTS}


def _likeliest_axes(counted: Coverage) -> list[str]:
    """Those that vary, with the tags first."""
    sizes = Counter(value.column for value in counted.values)
    varied = [name for name in counted.dimensions if sizes[name] > 1] or counted.dimensions
    return sorted(varied, key=lambda name: name not in counted.tagged)


EVENTS = [coverage, set_fewest, show_combination]
