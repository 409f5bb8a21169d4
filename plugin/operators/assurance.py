"""Operators that compare detectors, check requirements and count coverage."""

import re
from collections.abc import Iterator
from typing import Any

from fiftyone.operators import types

import pearl_ops as po
from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.progress import Progress
from pearl_ops.slices.parsing import as_text
from pearl_ops.workflows.findings.coverage import required_combinations

from .. import targets
from . import forms
from .base import Step, reopen_panel


class CompareDetectors(Step):
    step_name = "compare_detectors"
    title = "compare detectors"
    summary = "Find the slices that got worse, and better, since a baseline"

    def form(self, ctx: Any, inputs: types.Object) -> None:
        targets.add_input(ctx, inputs)
        if not (others := [field for field in forms.box_fields(ctx) if field not in forms.both_fields_of(ctx)]):
            raise PearlOpsError("A comparison needs two fields of predictions; import another, or run a detector.")
        forms.both_fields(ctx, inputs)
        forms.dropdown(inputs, "baseline_field", "The baseline's boxes", others, None)
        forms.thresholds(inputs)
        inputs.float("baseline_confidence", min=0, max=1, label="The baseline's confidence, if it differs")
        forms.person_labels(inputs)

    def run(self, ctx: Any, progress: Progress) -> object:
        arguments = forms.arguments_of(ctx, po.compare_detectors)
        comparison = po.compare_detectors(targets.samples(ctx), **arguments, progress=progress)
        return f"{comparison.headline}\n{comparison.about}"

    def show(self, ctx: Any, result: object) -> Iterator[Any]:
        yield from reopen_panel(ctx, "compare")


class Check(Step):
    step_name = "check"
    title = "check requirements"
    summary = "Judge a detector by a file of requirements"

    def form(self, ctx: Any, inputs: types.Object) -> None:
        targets.add_input(ctx, inputs)
        forms.path(inputs, "requirements", "Requirements", "A YAML file of slices and their limits", required=True)
        forms.both_fields(ctx, inputs)
        forms.thresholds(inputs)
        forms.person_labels(inputs)

    def run(self, ctx: Any, progress: Progress) -> object:
        return po.check(targets.samples(ctx), **forms.arguments_of(ctx, po.check), progress=progress)

    def show(self, ctx: Any, result: object) -> Iterator[Any]:
        return iter(())


class Coverage(Step):
    step_name = "coverage"
    title = "check coverage"
    summary = "Count the combinations that you require, and list those too rare to judge"
    can_delegate = False

    def form(self, ctx: Any, inputs: types.Object) -> None:
        targets.add_input(ctx, inputs)
        field = defaults.GT_FIELD if defaults.GT_FIELD in forms.box_fields(ctx) else None
        stated = " | ".join(map(as_text, required_combinations(ctx.dataset, field)))
        description = "With | between: age = child and timeofday = night | height < 50"
        inputs.str("required", default=stated, label="Required combinations", description=description)
        inputs.int("min_size", default=defaults.MIN_SIZE, min=1, label="Fewest people to judge by")

    def run(self, ctx: Any, progress: Progress) -> object:
        required = ctx.params.get("required")
        if isinstance(required, str):
            required = [part.strip() for part in re.split(r"[|\n]", required) if part.strip()]
        return po.coverage(targets.samples(ctx), required=required, **forms.arguments(ctx, "field", "min_size"))

    def show(self, ctx: Any, result: object) -> Iterator[Any]:
        yield from reopen_panel(ctx, "coverage_map")


OPERATORS = [CompareDetectors, Check, Coverage]
