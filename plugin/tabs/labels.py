"""How a dataset's attribute labels are spread."""

from typing import Any

import pearl_ops as po
from pearl_ops.workflows.tags.distribution import NO_LABEL, label_paths, label_view, with_unlabelled

from ..targets import show_view


def label_counts(ctx: Any) -> list[dict[str, Any]]:
    if not len(ctx.dataset) or not label_paths(ctx.dataset):
        return []
    distribution = with_unlabelled(ctx.dataset, po.label_distribution(ctx.dataset))
    return [
        {
            "name": name,
            "bars": [{"value": value, "count": n, "is_absent": value == NO_LABEL} for value, n in counts.items()],
        }
        for name, counts in distribution.items()
    ]


def show_label(ctx: Any, category: str, value: str) -> None:
    show_view(ctx, label_view(ctx.dataset, category, value))


EVENTS = [label_counts, show_label]
