"""Operators that measure a detector's misses."""

from collections.abc import Iterator
from typing import Any, ClassVar

from fiftyone.operators import types

import pearl_ops as po
from pearl_ops.core import defaults
from pearl_ops.core.arguments import as_names
from pearl_ops.core.progress import Progress
from pearl_ops.report.wording import ERROR_WORDS
from pearl_ops.workflows.findings.miss_rate import summarise_miss_rates

from .. import targets
from ..opening import ShowFindings, open_on_findings
from . import forms
from .base import Made, Step, reopen_panel

RUN_DETECTOR = "(run a detector)"
READ_FILE = "(import a file)"


class FindWeaknesses(Step):
    step_name = "find_weaknesses"
    title = "find weak slices"
    summary = "Search for the kinds of people that a detector misses"

    def form(self, ctx: Any, inputs: types.Object) -> None:
        targets.add_input(ctx, inputs)
        errors = types.AutocompleteView(choices=[types.Choice(name, label=name) for name in ERROR_WORDS])
        inputs.str("error", default="missed", label="Error", description="Or type a column of your own", view=errors)
        if _error(ctx) in ERROR_WORDS:
            forms.both_fields(ctx, inputs)
            forms.thresholds(inputs)
        elif forms.box_fields(ctx):
            forms.gt_field(ctx, inputs)
        for name in _thresholds(ctx):
            inputs.float(name, label=f"An error where it is {name.removeprefix('error_')}", description="Optional")
        inputs.int("min_size", default=defaults.MIN_SIZE, min=1, label="Fewest people in a slice")
        forms.person_labels(inputs)
        inputs.str("exclude", label="Attributes to leave out", description="With commas between")
        _report_path(ctx, inputs)

    def run(self, ctx: Any, progress: Progress) -> object:
        hidden = {"error_below", "error_above"} - set(_thresholds(ctx))
        arguments = forms.arguments_of(ctx, po.find_weaknesses, *hidden)
        return _conclude(ctx, po.find_weaknesses(targets.samples(ctx), **arguments, progress=progress))

    def show(self, ctx: Any, result: object) -> Iterator[Any]:
        yield from reopen_panel(ctx, "weak_slices")


class Audit(Step):
    step_name = "audit"
    title = "audit a detector"
    summary = "Run every step: import, detect, tag and find weak slices"
    elsewhere: ClassVar = {
        **dict.fromkeys(("format", "images", "class_id", "min_pixels"), "an input of “pearl-ops: import a dataset”"),
        **dict.fromkeys(("image_ids", "first_frame"), "an input of “pearl-ops: import predictions”"),
        "class_names": "an input of “pearl-ops: import a dataset” and of “import predictions”",
    }

    def form(self, ctx: Any, inputs: types.Object) -> None:
        has_boxes = ctx.dataset is not None and bool(forms.box_fields(ctx))
        description = "Leave it empty to use the open dataset" if has_boxes else "On the machine that runs the App"
        forms.path(inputs, "source", "Folder to import", description, required=not has_boxes)
        stored = []
        if has_boxes and not ctx.params.get("source"):
            targets.add_input(ctx, inputs)
            truth = forms.gt_field(ctx, inputs)
            stored = [field for field in forms.box_fields(ctx) if field != truth]
        else:
            inputs.int("max_samples", label="At most this many images", min=1)
        choices = [*stored, RUN_DETECTOR, READ_FILE]
        forms.dropdown(inputs, "origin", "Predictions", choices, defaults.PRED_FIELD)
        origin = ctx.params.get("origin") or inputs.properties["origin"].default
        if origin == RUN_DETECTOR:
            inputs.str("detector", default=defaults.DETECTOR, label="Detector", description="A hub name or a folder")
        if origin == READ_FILE:
            forms.path(inputs, "predictions", "File or folder of predictions", "Such as COCO results", required=True)
            forms.partial(inputs)
        if origin == READ_FILE or ctx.params.get("source"):
            forms.skip_bad(inputs)
        if origin not in stored:
            inputs.str("pred_field", default=defaults.PRED_FIELD, label="Store the predictions in")
        forms.tagger(inputs)
        forms.thresholds(inputs)
        forms.person_labels(inputs)
        _report_path(ctx, inputs)
        if has_boxes and not ctx.params.get("source") and origin not in stored:
            targets.require_whole_images(ctx)

    def run(self, ctx: Any, progress: Progress) -> object:
        source = (ctx.params.get("source") or "").strip()
        origin = ctx.params.get("origin")
        # The form remembers inputs that it has since hidden.
        hidden_by = {None: [], RUN_DETECTOR: ["predictions"], READ_FILE: ["detector"]}
        hidden = "source", "gt_field" if source else "max_samples", *hidden_by.get(origin, ["detector", "predictions"])
        arguments = forms.arguments_of(ctx, po.audit, *hidden)
        if origin not in hidden_by:
            arguments["pred_field"] = origin
        report = po.audit(source or targets.samples(ctx), **arguments, progress=progress)
        return Made(report.dataset, _conclude(ctx, report))

    def show(self, ctx: Any, result: Any) -> Iterator[Any]:
        if ctx.dataset is not None and result.target == ctx.dataset.name:
            yield from reopen_panel(ctx, "weak_slices")
        else:
            yield open_on_findings(ctx, result.target)


class MissRate(Step):
    step_name = "miss_rate"
    title = "log-average miss rate"
    summary = "The benchmark figure, for each standard subset"
    can_delegate = False

    def form(self, ctx: Any, inputs: types.Object) -> None:
        targets.add_input(ctx, inputs)
        forms.both_fields(ctx, inputs)
        forms.path(inputs, "figure", "Draw the curves into", "Optional: a .png, .svg or .pdf file")

    def run(self, ctx: Any, progress: Progress) -> object:
        arguments = forms.arguments_of(ctx, po.miss_rate_curve, "subset") | forms.arguments(ctx, "figure")
        subsets = as_names(ctx.params.get("subset")) or ()
        return summarise_miss_rates(targets.samples(ctx), subsets=subsets, **arguments)

    def show(self, ctx: Any, result: object) -> Iterator[Any]:
        return iter(())


def _error(ctx: Any) -> str:
    return (ctx.params.get("error") or "missed").strip()


def _thresholds(ctx: Any) -> list[str]:
    built_in = {"missed": [], "false_positive": [], "localization": ["error_below"]}
    return built_in.get(_error(ctx), ["error_below", "error_above"])


def _report_path(ctx: Any, inputs: types.Object) -> None:
    forms.path(inputs, "report", "Also save the report as", "Optional: a .json, .csv or .html file")
    if ctx.params.get("report"):
        forms.flag(inputs, "crops", "Put example crops in an HTML report", True)


def _conclude(ctx: Any, report: Any) -> str:
    path = ctx.params.get("report")
    saved = f" Saved {report.save(path, crops=ctx.params.get('crops', True))}." if path else ""
    return f"{report.headline} {report.verdict}{saved}\n{report.about}"


OPERATORS = [FindWeaknesses, Audit, MissRate, ShowFindings]
