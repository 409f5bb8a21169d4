"""Operators that tag objects, check the tags and train a tagger."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypedDict

import fiftyone.operators as foo
import pandas as pd
from fiftyone.operators import types

import pearl_ops as po
from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import snake_case
from pearl_ops.core.options import REQUIRED, Offered, Option, Picks
from pearl_ops.core.progress import Progress
from pearl_ops.core.saving import check_writable_file
from pearl_ops.objects.field_choice import choose_field
from pearl_ops.objects.taggings import all_taggings
from pearl_ops.ontology.model import Ontology
from pearl_ops.report.tiles import as_data_uri
from pearl_ops.store.paths import attribute_path, has_field
from pearl_ops.store.scope import Scope
from pearl_ops.tagging.seen import describe_excluded, remedy_for
from pearl_ops.training.trainer import check_out_dir
from pearl_ops.workflows.tags.crops import side_by_side
from pearl_ops.workflows.tags.previewing import YES_OR_NO, Preview, own_ontology

from ..text import markdown, markdown_table
from .base import Step

FINE_TUNING = {"captions", "attribute_loss", "epochs", "batch_size", "learning_rate"}
COUNTED_AFTER_TAGGING = 2000
"""Their embeddings are then in the cache."""


class Tag(Step):
    step_name = "tag"
    title = "tag people"
    summary = "Describe each person, or other object, with an image-text model"
    sources = (po.tag,)


class NewDimension(TypedDict):
    preview_only: Annotated[
        bool, Option("On a sample, without storing any tag.", "Only try it", offered=Offered.FORM, default=False)
    ]
    overwrite: Annotated[
        bool, Option("Their reviews stay.", "Replace the tags of that name", offered=Offered.FORM, default=False)
    ]


@dataclass
class Added:
    preview: Preview
    outcome: str

    def __str__(self) -> str:
        return "\n".join([self.outcome, self.preview.headline, *self.preview.warnings])


class AddDimension(Step):
    step_name = "add_dimension"
    title = "add a dimension"
    summary = "Tag along a dimension of your own"
    sources = (po.preview_dimension, NewDimension, po.tag)

    def hidden(self, ctx: Any) -> set[str]:
        hidden = {"ontology", "dimensions", "calibration"}
        if not ctx.params.get("preview_only"):
            hidden.add("sample_size")
        return hidden if self._taken_field(ctx) else hidden | {"overwrite"}

    def finish_form(self, ctx: Any, inputs: types.Object) -> None:
        if self.value(ctx, "name"):
            (dimension,) = self._ontology(ctx).dimensions.values()
            rows = [(value, " | ".join(prompts), dimension.region) for value, prompts in dimension.prompts.items()]
            inputs.md(markdown_table(pd.DataFrame(rows, columns=["value", "prompts", "region"])), name="made_prompts")
        self._check_name(ctx)

    def run(self, ctx: Any, progress: Progress) -> Added:
        if ctx.params.get("preview_only"):
            return Added(self._preview(ctx, progress), "Nothing is stored yet.")
        self._check_name(ctx)
        tagged = self.call(ctx, po.tag, progress, ontology=self._ontology(ctx))
        return Added(self._preview(ctx, progress, sample_size=COUNTED_AFTER_TAGGING), str(tagged))

    def output(self, ctx: Any, result: Any, message: str) -> Any:
        outputs = types.Object()
        outputs.str("message", view=types.MarkdownView())
        shown = {"message": message}
        for number, (value, crops) in enumerate(result.preview.likeliest.items()):
            outputs.str(f"prompts_{number}", view=types.MarkdownView())
            prompts = markdown(" | ".join(result.preview.prompts[value]))
            shown[f"prompts_{number}"] = f"**{markdown(value)}**, with its likeliest crops: {prompts}"
            if crops:
                outputs.str(f"crops_{number}", view=types.ImageView())
                shown[f"crops_{number}"] = as_data_uri(side_by_side(crops), quality=85)
        return ctx.ops.show_output(types.Property(outputs).to_json(), shown)

    def _preview(self, ctx: Any, progress: Progress, **chosen: Any) -> Preview:
        return self.call(ctx, po.preview_dimension, progress, values=self._values(ctx), **chosen)

    def _values(self, ctx: Any) -> Any:
        """As typed, since an ontology also takes semicolons between them."""
        return ctx.params.get("values") or YES_OR_NO

    def _check_name(self, ctx: Any) -> None:
        if (path := self._taken_field(ctx)) and not ctx.params.get("overwrite"):
            raise PearlOpsError(f"{path} already holds tags; choose another name, or replace them (overwrite=True).")

    def _taken_field(self, ctx: Any) -> str | None:
        if ctx.params.get("preview_only") or not (name := snake_case(ctx.params.get("name") or "")):
            return None
        field = choose_field(Scope.whole(ctx.dataset), ctx.params.get("field"), self.kind(ctx))
        path = attribute_path(field, ctx.params.get("prefix", defaults.TAG_PREFIX) + name)
        return path if has_field(ctx.dataset, path) else None

    def _ontology(self, ctx: Any) -> Ontology:
        settings = {key: value for key in ("prompts", "region", "multi_label") if (value := self.value(ctx, key))}
        return own_ontology(self.value(ctx, "name"), self._values(ctx), self.kind(ctx), **settings)


class EvaluateTags(Step):
    step_name = "evaluate_tags"
    title = "evaluate tags"
    summary = "Score tags against labels, and fill the panel's Tags tab"
    sources = (po.evaluate_tags, po.diagnose_tags)
    page = "quality"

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
        headline = f"Mean balanced accuracy: {scores.mean_balanced_accuracy}. The panel's Tags tab has the rest."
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
    page = "training"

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
