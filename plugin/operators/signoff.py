"""Operators that compare detectors and check requirements."""

from typing import Any

from fiftyone.operators import types

import pearl_ops as po
from pearl_ops.core.progress import Progress
from pearl_ops.workflows.fixing.verifying import verify_stored

from .base import Step


class CompareDetectors(Step):
    step_name = "compare_detectors"
    title = "compare detectors"
    summary = "Find the slices that got worse, and better, since a baseline"
    sources = (po.compare_detectors,)
    page = "compare"

    def run(self, ctx: Any, progress: Progress) -> object:
        comparison = self.call(ctx, po.compare_detectors, progress)
        return f"{comparison.headline}\n{comparison.about}"


class Check(Step):
    step_name = "check"
    title = "check requirements"
    summary = "Judge a detector by a file of requirements"
    sources = (po.check,)
    is_read_only = True


class VerifyFix(Step):
    step_name = "verify_fix"
    title = "verify a fix"
    summary = "See whether a retrained detector mends a report's weak slices"
    sources = (verify_stored,)
    page = "fix"
    is_read_only = True

    def finish_form(self, ctx: Any, inputs: types.Object) -> None:
        """The report's own fields are no likely choice."""
        used = po.load_report(ctx.dataset, self.value(ctx, "key")).settings
        fields = inputs.properties["pred_field"]
        others = [name for name in fields.type.values if name not in (used["gt_field"], used["pred_field"])]
        fields.default = others[-1] if others else used["pred_field"]


OPERATORS = [CompareDetectors, Check, VerifyFix]
