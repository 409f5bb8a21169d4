"""Operators that measure a detector's misses."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypedDict

from fiftyone.operators import types

import pearl_ops as po
from pearl_ops.core import defaults
from pearl_ops.core.options import Option, Picks
from pearl_ops.core.progress import Progress
from pearl_ops.core.saving import check_writable_file
from pearl_ops.report.export import check_report_path
from pearl_ops.report.wording import ERROR_WORDS, TRACK_ERRORS
from pearl_ops.slices.parsing import as_text
from pearl_ops.workflows.findings.coverage import required_combinations
from pearl_ops.workflows.findings.miss_rate import summarise_miss_rates

from .. import targets
from ..layout import ShowFindings, open_on_findings
from ..tabs.coverage import remember_count
from . import forms
from .base import Made, Step

RUN_DETECTOR = "(run a detector)"
READ_FILE = "(import a file)"


def _check_report_file(path: str) -> None:
    check_report_path(Path(path))
    check_writable_file(path)


class SavingReport(TypedDict):
    report: Annotated[
        str,
        Option("A .json, .csv or .html file.", "Also save the report as", picks=Picks.FILE, check=_check_report_file),
    ]
    crops: Annotated[bool, Option("In an HTML report.", "Show example crops", default=True)]


class FindWeaknesses(Step):
    step_name = "find_weaknesses"
    title = "find weak slices"
    summary = "Search for the kinds of people, or other objects, that a detector misses"
    sources: tuple = (po.find_weaknesses, SavingReport)
    page = "findings"

    def hidden(self, ctx: Any) -> set[str]:
        error = self.value(ctx, "error") or "missed"
        if error not in ERROR_WORDS:
            return {"pred_field", "iou", "confidence", "fppi"} | (set() if forms.box_fields(ctx) else {"gt_field"})
        if error in TRACK_ERRORS:
            return {"error_below"}
        return {"error_above"} if error == "localization" else {"error_below", "error_above"}

    def run(self, ctx: Any, progress: Progress) -> object:
        return self._conclude(ctx, self.call(ctx, po.find_weaknesses, progress))

    def _conclude(self, ctx: Any, report: Any) -> str:
        said = f"{report.headline} {report.verdict}"
        if path := self.value(ctx, "report"):
            said += f" Saved {report.save(path, crops=ctx.params.get('crops', True))}."
        return f"{said}\n{report.about}"


class Audit(FindWeaknesses):
    step_name = "audit"
    title = "audit a detector"
    summary = "Run every step: import, detect, tag and find weak slices"
    sources = (po.audit, SavingReport)
    elsewhere: ClassVar = {
        **dict.fromkeys(("images", "class_id", "min_pixels"), "an input of “pearl-ops: import a dataset”"),
        **dict.fromkeys(("image_ids", "first_frame"), "an input of “pearl-ops: import predictions”"),
    }

    def hidden(self, ctx: Any) -> set[str]:
        hidden = {"format", "name", "max_samples"} if self._is_on_dataset(ctx) else {"gt_field"}
        origin = ctx.params.get("origin") or self._origins(ctx)[0]
        if origin != RUN_DETECTOR:
            hidden.add("detector")
        if origin != READ_FILE:
            hidden |= {"predictions", "partial", "class_names"}
        if origin not in (RUN_DETECTOR, READ_FILE):
            hidden.add("pred_field")
        return hidden

    def start_form(self, ctx: Any, inputs: types.Object) -> None:
        if self._is_on_dataset(ctx):
            targets.add_input(ctx, inputs)
        origins = self._origins(ctx)
        forms.dropdown(inputs, "origin", "Predictions", {origin: origin for origin in origins}, origins[0])

    def finish_form(self, ctx: Any, inputs: types.Object) -> None:
        if "source" in inputs.properties:
            inputs.properties["source"].required = not forms.box_fields(ctx)
            inputs.properties["source"].view.description = "Leave it empty to use the open dataset."
        origin = ctx.params.get("origin") or self._origins(ctx)[0]
        if origin == READ_FILE:
            inputs.properties["predictions"].required = True
        if self._is_on_dataset(ctx) and origin in (RUN_DETECTOR, READ_FILE):
            targets.require_whole_images(ctx)

    def run(self, ctx: Any, progress: Progress) -> object:
        chosen = {"source": self.value(ctx, "source") or targets.samples(ctx)}
        origin = ctx.params.get("origin")
        if origin == RUN_DETECTOR:
            chosen["detector"] = self.value(ctx, "detector") or defaults.DETECTOR
        elif origin not in (None, READ_FILE):
            chosen["pred_field"] = origin
        report = self.call(ctx, po.audit, progress, **chosen)
        return Made(report.dataset, self._conclude(ctx, report))

    def show(self, ctx: Any, result: Any) -> Iterator[Any]:
        if ctx.dataset is not None and result.target == ctx.dataset.name:
            yield from super().show(ctx, result)
        else:
            yield open_on_findings(ctx, result.target)

    def _is_on_dataset(self, ctx: Any) -> bool:
        return bool(forms.box_fields(ctx)) and not self.value(ctx, "source")

    def _origins(self, ctx: Any) -> list[str]:
        """Where the predictions can come from, the likeliest first."""
        fields = sorted(forms.box_fields(ctx), key=lambda name: name != defaults.GT_FIELD)
        if not self._is_on_dataset(ctx):
            return [RUN_DETECTOR, READ_FILE]
        stored = [name for name in fields if name != (ctx.params.get("gt_field") or fields[0])]
        return [*sorted(stored, key=lambda name: name != defaults.PRED_FIELD), RUN_DETECTOR, READ_FILE]


class Coverage(Step):
    step_name = "coverage"
    title = "check coverage"
    summary = "Count the combinations that you require, and list those too rare to judge"
    sources = (po.coverage,)
    page = "coverage"
    can_delegate = False

    def finish_form(self, ctx: Any, inputs: types.Object) -> None:
        field = ctx.params.get("field") or inputs.properties["field"].default
        stated = required_combinations(ctx.dataset, None if field == defaults.EACH_IMAGE else field, self.kind(ctx))
        if "required" in inputs.properties:
            inputs.properties["required"].default = " | ".join(map(as_text, stated))

    def run(self, ctx: Any, progress: Progress) -> object:
        emptied: dict[str, Any] = {"required": []} if ctx.params.get("required") == "" else {}
        counted = self.call(ctx, po.coverage, progress, **emptied)
        remember_count(ctx, self.kind(ctx), counted.min_size)
        return counted


class MissRate(Step):
    step_name = "miss_rate"
    title = "log-average miss rate"
    summary = "MR⁻² on the reasonable, small, heavy and all subsets"
    sources = (summarise_miss_rates,)
    can_delegate = False
    is_read_only = True


OPERATORS = [FindWeaknesses, Audit, Coverage, MissRate, ShowFindings]
