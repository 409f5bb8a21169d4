"""Operators that tag people and check the tags."""

from collections.abc import Iterator
from typing import Any

from fiftyone.operators import types

import pearl_ops as po
from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import snake_case
from pearl_ops.core.progress import Progress
from pearl_ops.core.regions import BODY_REGIONS
from pearl_ops.objects.held_out import stored_exposures
from pearl_ops.ontology.model import Ontology
from pearl_ops.store.fields import attribute_path
from pearl_ops.store.runs import list_runs
from pearl_ops.tagging.seen import describe_excluded, remedy_for

from .. import targets
from . import forms
from .base import Step, reopen_panel


class Tag(Step):
    step_name = "tag"
    title = "tag people"
    summary = "Describe each person with a zero-shot image-text model"

    def form(self, ctx: Any, inputs: types.Object) -> None:
        targets.add_input(ctx, inputs)
        forms.people_field(ctx, inputs)
        forms.tagger(inputs)
        forms.dropdown(inputs, "scoring", "Scoring rule", defaults.SCORINGS, defaults.SCORING)
        forms.path(inputs, "calibration", "Calibration", "Optional: a file from “calibrate tags”")
        forms.person_labels(inputs)
        inputs.str("prefix", default=defaults.TAG_PREFIX, label="Start the tags' field names with")
        inputs.str("ray_address", label="Ray cluster", description="Optional: its address, to tag there")
        forms.flag(inputs, "abstain", "Say “not observable” for crops that are too small, dark or hidden", True)
        forms.flag(inputs, "overwrite", "Replace fields of the same names that tagging did not make")

    def run(self, ctx: Any, progress: Progress) -> object:
        arguments = forms.arguments_of(ctx, po.tag, "field")
        return po.tag(targets.samples(ctx), forms.people_of(ctx), **arguments, progress=progress)


class AddDimension(Step):
    step_name = "add_dimension"
    title = "add a dimension"
    summary = "Tag people along a dimension of your own"

    def form(self, ctx: Any, inputs: types.Object) -> None:
        targets.add_input(ctx, inputs)
        inputs.str("name", required=True, label="Name", description="Such as: posture")
        inputs.str("values", required=True, label="Values", description="With commas between: standing, sitting")
        description = "Optional, with semicolons between and {} for the value: a photo of a person {}"
        inputs.str("prompts", label="Prompts", description=description)
        forms.dropdown(inputs, "region", "Body region", BODY_REGIONS, "whole")
        forms.flag(inputs, "multi_label", "Several values can hold at once")
        forms.people_field(ctx, inputs)
        forms.model(inputs)
        if self._taken_field(ctx):
            forms.flag(inputs, "overwrite", "Replace the tags of that name")
        self._check_name(ctx)
        if ctx.params.get("name") and ctx.params.get("values"):
            self._ontology(ctx)

    def run(self, ctx: Any, progress: Progress) -> object:
        self._check_name(ctx)
        arguments = forms.arguments_of(ctx, po.tag, "field", "ontology")
        return po.tag(targets.samples(ctx), forms.people_of(ctx), self._ontology(ctx), **arguments, progress=progress)

    def _check_name(self, ctx: Any) -> None:
        if (path := self._taken_field(ctx)) and not ctx.params.get("overwrite"):
            raise PearlOpsError(f"{path} already holds tags; choose another name, or replace them (overwrite=True).")

    @staticmethod
    def _taken_field(ctx: Any) -> str | None:
        if not (name := snake_case(ctx.params.get("name") or "")):
            return None
        path = attribute_path(forms.boxes_of(ctx), ctx.params.get("prefix", defaults.TAG_PREFIX) + name)
        return path if ctx.dataset.has_field(path) else None

    @staticmethod
    def _ontology(ctx: Any) -> Ontology:
        name = ctx.params["name"]
        settings = forms.arguments(ctx, "values", "region", "multi_label")
        settings["prompts"] = [prompt for prompt in (ctx.params.get("prompts") or "").split(";") if prompt.strip()]
        return po.load_ontology({"name": f"custom_{snake_case(name)}", "dimensions": {name: settings}})


class EvaluateTags(Step):
    step_name = "evaluate_tags"
    title = "evaluate tags"
    summary = "Score tags against labels, and fill the Tag quality panel"

    def form(self, ctx: Any, inputs: types.Object) -> None:
        targets.add_input(ctx, inputs)
        if not (taggings := list_runs(ctx.dataset, "tags")):
            raise PearlOpsError("Nobody is tagged yet; run “pearl-ops: tag people” first.")
        forms.people_field(ctx, inputs)
        prefixes = sorted({run.settings["prefix"] for run in taggings.values()})
        forms.dropdown(inputs, "prefix", "The tags that start with", prefixes, defaults.TAG_PREFIX)
        exposures = stored_exposures(ctx.dataset, forms.boxes_of(ctx), ctx.params.get("prefix", defaults.TAG_PREFIX))
        if any(exposure.seen is None for own in exposures.values() for exposure in own):
            label = "The tagger kept no record of its crops, but it learned from none of these people"
            forms.flag(inputs, "assume_held_out", label)

    def run(self, ctx: Any, progress: Progress) -> object:
        samples = targets.samples(ctx)
        field = forms.people_of(ctx)
        arguments = forms.arguments_of(ctx, po.diagnose_tags, "field")
        diagnosis = po.diagnose_tags(samples, field, **arguments, progress=progress)
        left_out = describe_excluded(diagnosis.excluded)
        if diagnosis.scores is None and diagnosis.excluded:
            return f"No crop is left to measure on. {left_out} {remedy_for(diagnosis.excluded)}"
        if diagnosis.scores is None:
            return "There are no labels to score against, so the panel shows only the scatter plots and correlations."
        scores = po.evaluate_tags(samples, field, **forms.arguments_of(ctx, po.evaluate_tags, "field"))
        headline = f"Mean balanced accuracy: {scores.mean_balanced_accuracy}. The Tag quality panel has the rest."
        return f"{headline} {left_out}".strip() + f"\n{diagnosis.about}"

    def show(self, ctx: Any, result: object) -> Iterator[Any]:
        yield from reopen_panel(ctx, "tag_quality")


class Calibrate(Step):
    step_name = "calibrate"
    title = "calibrate tags"
    summary = "Make the confidences true to labelled crops"

    def form(self, ctx: Any, inputs: types.Object) -> None:
        targets.add_input(ctx, inputs)
        forms.path(inputs, "out", "Save the calibration as", "A JSON file, to name when you tag", required=True)
        forms.people_field(ctx, inputs)
        forms.tagger(inputs)

    def run(self, ctx: Any, progress: Progress) -> object:
        arguments = forms.arguments_of(ctx, po.calibrate, "field")
        calibration = po.calibrate(targets.samples(ctx), forms.people_of(ctx), **arguments, progress=progress)
        calibration.save(ctx.params["out"])
        lines = []
        for name, item in calibration.dimensions.items():
            line = (
                f"{name}: calibration error {item.error_before:.3f} before, {item.error_after:.3f} after; "
                f"balanced accuracy {item.balanced_before:.3f} before, {item.balanced_after:.3f} after; "
                f"it changes {item.changes}."
            )
            if item.left_out:
                line += f" {item.left_out:,} crops of people who trained the tagger were left out."
            lines.append(line)
        if calibration.skipped:
            lines.append(f"Too few usable labels to calibrate: {', '.join(calibration.skipped)}.")
        return "\n".join(lines)


OPERATORS = [Tag, AddDimension, EvaluateTags, Calibrate]
