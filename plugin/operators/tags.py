"""Operators that tag objects, check the tags and train a tagger."""

from pathlib import Path
from typing import Annotated, Any, TypedDict

import fiftyone.operators as foo
from fiftyone.operators import types

import pearl_ops as po
from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import snake_case
from pearl_ops.core.options import REQUIRED, Offered, Option, Picks
from pearl_ops.core.progress import Progress
from pearl_ops.core.regions import BODY_REGIONS
from pearl_ops.core.saving import check_writable_file
from pearl_ops.objects.field_choice import choose_field
from pearl_ops.objects.taggings import all_taggings
from pearl_ops.ontology.model import Ontology
from pearl_ops.store.paths import attribute_path, has_field
from pearl_ops.store.scope import Scope
from pearl_ops.tagging.seen import describe_excluded, remedy_for
from pearl_ops.training.trainer import check_out_dir

from ..text import markdown_table, split_list
from .base import Step

FINE_TUNING = {"captions", "attribute_loss", "epochs", "batch_size", "learning_rate"}


class Tag(Step):
    step_name = "tag"
    title = "tag people"
    summary = "Describe each person, or other object, with an image-text model"
    sources = (po.tag,)


class NewDimension(TypedDict):
    name: Annotated[str, Option("Such as: posture", offered=Offered.FORM, default=REQUIRED)]
    values: Annotated[str, Option("With commas between: standing, sitting", offered=Offered.FORM, default=REQUIRED)]
    prompts: Annotated[
        str,
        Option("With semicolons between and {} for the value: a photo of a person {}", offered=Offered.FORM),
    ]
    region: Annotated[
        str,
        Option("Where to look.", "Part of the body", offered=Offered.FORM, choices=list(BODY_REGIONS), default="whole"),
    ]
    multi_label: Annotated[
        bool,
        Option("Each is then a yes or a no.", "Several values can hold at once", offered=Offered.FORM, default=False),
    ]
    overwrite: Annotated[
        bool, Option("Their reviews stay.", "Replace the tags of that name", offered=Offered.FORM, default=False)
    ]


class AddDimension(Step):
    step_name = "add_dimension"
    title = "add a dimension"
    summary = "Tag along a dimension of your own"
    sources = (NewDimension, po.tag)

    def hidden(self, ctx: Any) -> set[str]:
        return {"ontology", "dimensions", "calibration"} | (set() if self._taken_field(ctx) else {"overwrite"})

    def finish_form(self, ctx: Any, inputs: types.Object) -> None:
        self._check_name(ctx)
        if ctx.params.get("name") and ctx.params.get("values"):
            self._ontology(ctx)

    def run(self, ctx: Any, progress: Progress) -> object:
        self._check_name(ctx)
        return self.call(ctx, po.tag, progress, ontology=self._ontology(ctx))

    def _check_name(self, ctx: Any) -> None:
        if (path := self._taken_field(ctx)) and not ctx.params.get("overwrite"):
            raise PearlOpsError(f"{path} already holds tags; choose another name, or replace them (overwrite=True).")

    def _taken_field(self, ctx: Any) -> str | None:
        if not (name := snake_case(ctx.params.get("name") or "")):
            return None
        field = choose_field(Scope.whole(ctx.dataset), ctx.params.get("field"), self.kind(ctx))
        path = attribute_path(field, ctx.params.get("prefix", defaults.TAG_PREFIX) + name)
        return path if has_field(ctx.dataset, path) else None

    def _ontology(self, ctx: Any) -> Ontology:
        name = self.value(ctx, "name")
        settings = {key: value for key in ("values", "region", "multi_label") if (value := self.value(ctx, key))}
        settings["prompts"] = split_list(self.value(ctx, "prompts") or "", ";")
        return po.load_ontology({"name": f"custom_{snake_case(name)}", "dimensions": {name: settings}})


class EvaluateTags(Step):
    step_name = "evaluate_tags"
    title = "evaluate tags"
    summary = "Score tags against labels, and fill the Tag quality panel"
    sources = (po.evaluate_tags, po.diagnose_tags)
    panel = "tag_quality"

    def finish_form(self, ctx: Any, inputs: types.Object) -> None:
        if not all_taggings(ctx.dataset):
            raise PearlOpsError("Nobody is tagged yet; run “pearl-ops: tag people” first.")

    def run(self, ctx: Any, progress: Progress) -> object:
        diagnosis = self.call(ctx, po.diagnose_tags, progress)
        left_out = describe_excluded(diagnosis.excluded)
        if diagnosis.scores is None and diagnosis.excluded:
            return f"No crop is left to measure on. {left_out} {remedy_for(diagnosis.excluded)}"
        if diagnosis.scores is None:
            return "There are no labels to score against, so the panel shows only the scatter plots and correlations."
        scores = self.call(ctx, po.evaluate_tags, progress)
        headline = f"Mean balanced accuracy: {scores.mean_balanced_accuracy}. The Tag quality panel has the rest."
        return "\n".join(filter(None, [headline, left_out, diagnosis.about]))


class SavingCalibration(TypedDict):
    out: Annotated[
        str,
        Option(
            "A JSON file, to name when you tag.",
            "Save the calibration as",
            offered=Offered.FORM,
            picks=Picks.FILE,
            check=check_writable_file,
            default=REQUIRED,
        ),
    ]


class Calibrate(Step):
    step_name = "calibrate"
    title = "calibrate tags"
    summary = "Make the confidences true to labelled crops"
    sources = (SavingCalibration, po.calibrate)
    is_read_only = True

    def run(self, ctx: Any, progress: Progress) -> object:
        calibration = self.call(ctx, po.calibrate, progress)
        calibration.save(self.value(ctx, "out"))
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


class Train(Step):
    step_name = "train"
    title = "train a tagger"
    summary = "Learn from imported labels and reviewed values, with class balancing"
    sources = (po.train,)
    panel = "training"

    def hidden(self, ctx: Any) -> set[str]:
        is_fine_tuning = ctx.params.get("preset") or ctx.params.get("depth", "head") != "head"
        hidden = set() if is_fine_tuning else set(FINE_TUNING)
        out_dir = self.value(ctx, "out_dir")
        if not (out_dir and any(Path(out_dir, name).exists() for name in ("checkpoint", "resume.safetensors"))):
            hidden.add("overwrite")
        return hidden

    def finish_form(self, ctx: Any, inputs: types.Object) -> None:
        counts = self.call(ctx, po.class_counts, False)
        inputs.md(markdown_table(counts.round(2).reset_index()), name="counts")
        if out_dir := self.value(ctx, "out_dir"):
            check_out_dir(Path(out_dir), bool(ctx.params.get("overwrite")))

    def resolve_execution_options(self, ctx: Any) -> Any:
        return foo.ExecutionOptions(True, True, default_choice_to_delegated=True)

    def run(self, ctx: Any, progress: Progress) -> object:
        run = self.call(ctx, po.train, progress)
        return "\n".join([run.headline, *run.record["notes"], f"The checkpoint is {run.checkpoint}."])


OPERATORS = [Tag, AddDimension, EvaluateTags, Calibrate, Train]
