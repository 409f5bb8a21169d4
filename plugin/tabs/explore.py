"""A report's rate along one dimension or two, or in a slice that the user types."""

from typing import Any

import pearl_ops as po
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.store.work import Work
from pearl_ops.workflows.findings.exploring import EXPLORATORY, Cell, Exploration

from ..targets import show_view


def rates(ctx: Any, **asked: Any) -> dict[str, Any]:
    found = _explore(ctx, asked)
    return {
        "by": found.by,
        "headline": found.headline,
        "overall": _describe(found.overall),
        "cells": list(map(_describe, found.cells)),
        "caveat": EXPLORATORY,
    }


def show_rate(ctx: Any, labels: list[str], **asked: Any) -> None:
    """The cell with these labels. With none, it is everyone that was asked for."""
    found = _explore(ctx, asked)
    cell = next((cell for cell in (found.overall, *found.cells) if list(cell.labels) == labels), None)
    if cell is None:
        raise PearlOpsError("The dataset has changed, and nobody has that value now; choose another.")
    show_view(ctx, found.view(cell))


def _explore(ctx: Any, asked: dict[str, Any]) -> Exploration:
    """``asked`` is what ``po.explore`` takes. Only a phrase needs the model, and may take long."""
    if "phrase" not in asked:
        return po.explore(ctx.dataset, **asked)
    with Work(ctx.dataset, "match a phrase") as work:
        return po.explore(ctx.dataset, **asked, progress=work.advance)


def _describe(cell: Cell) -> dict[str, Any]:
    return {
        "labels": cell.labels,
        "size": cell.size,
        "misses": cell.misses,
        "interval": cell.interval,
        "crops": cell.examples,
    }


EVENTS = [rates, show_rate]
