"""Operators that compare detectors and check requirements."""

from typing import Any

import pearl_ops as po
from pearl_ops.core.progress import Progress

from .base import Step


class CompareDetectors(Step):
    step_name = "compare_detectors"
    title = "compare detectors"
    summary = "Find the slices that got worse, and better, since a baseline"
    sources = (po.compare_detectors,)
    panel = "compare"

    def run(self, ctx: Any, progress: Progress) -> object:
        comparison = self.call(ctx, po.compare_detectors, progress)
        return f"{comparison.headline}\n{comparison.about}"


class Check(Step):
    step_name = "check"
    title = "check requirements"
    summary = "Judge a detector by a file of requirements"
    sources = (po.check,)
    is_read_only = True


OPERATORS = [CompareDetectors, Check]
