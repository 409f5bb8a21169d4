"""The operator that looks for wrong labels."""

from typing import Any

import pearl_ops as po
from pearl_ops.core.progress import Progress

from .base import Step


class SuspectLabels(Step):
    step_name = "suspect_labels"
    title = "find suspect labels"
    summary = "Rank empty, missing, doubled and badly drawn boxes"
    sources = (po.suspect_labels,)
    page = "suspects"

    def run(self, ctx: Any, progress: Progress) -> object:
        suspects = self.call(ctx, po.suspect_labels, progress)
        return "\n".join([suspects.headline, *suspects.notes])


OPERATORS = [SuspectLabels]
