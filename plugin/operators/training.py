"""The operator that trains a tagger."""

from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any, ClassVar

import fiftyone.operators as foo
from fiftyone.operators import types

import pearl_ops as po
from pearl_ops.core.progress import Progress
from pearl_ops.training.settings import CAPTIONS, DEPTHS, Settings
from pearl_ops.training.trainer import check_out_dir

from .. import targets
from ..text import markdown_table
from . import checks, forms
from .base import Step, reopen_panel

FINE_TUNING = ("captions", "attribute_loss", "epochs", "batch_size", "learning_rate")


class Train(Step):
    step_name = "train"
    title = "train a tagger"
    summary = "Learn from imported labels and reviewed values, with class balancing"
    own_checks: ClassVar[checks.Checks] = {"model": checks.base_model}

    def form(self, ctx: Any, inputs: types.Object) -> None:
        targets.add_input(ctx, inputs)
        forms.path(inputs, "out_dir", "The run's folder", "An unfinished run in it is resumed", required=True)
        forms.tagger(inputs)
        forms.people_field(ctx, inputs)
        forms.dropdown(inputs, "depth", "What to train", DEPTHS, Settings.depth)
        forms.flag(inputs, "balance", "Weight each class by its inverse frequency", True)
        if _is_fine_tuning(ctx):
            forms.dropdown(inputs, "captions", "Captions", CAPTIONS, Settings.captions)
            forms.flag(inputs, "attribute_loss", "Add the attribute loss, L_ar", True)
            inputs.int("epochs", default=Settings.epochs, min=1, label="At most this many epochs")
            inputs.int("batch_size", default=Settings.batch_size, min=2, label="Batch size")
            inputs.float("learning_rate", label="Learning rate", description="By default one that suits the depth")
        out_dir = Path(ctx.params["out_dir"]) if ctx.params.get("out_dir") else None
        if out_dir and (out_dir / "checkpoint").exists():
            forms.flag(inputs, "overwrite", "Replace the checkpoint in that folder")
        elif out_dir and (out_dir / "resume.safetensors").exists():
            forms.flag(inputs, "overwrite", "Start afresh, in place of the unfinished run")
        labels = forms.arguments(ctx, "ontology", "truth")
        counts = po.class_counts(targets.samples(ctx), forms.people_of(ctx), **labels)
        inputs.md(markdown_table(counts.round(2).reset_index()), name="counts")
        if out_dir:
            check_out_dir(out_dir, bool(ctx.params.get("overwrite")))

    def resolve_execution_options(self, ctx: Any) -> Any:
        return foo.ExecutionOptions(True, True, default_choice_to_delegated=_is_fine_tuning(ctx))

    def run(self, ctx: Any, progress: Progress) -> object:
        settings = {item.name for item in fields(Settings)} - set(() if _is_fine_tuning(ctx) else FINE_TUNING)
        arguments = forms.arguments_of(ctx, po.train, "field", "settings") | forms.arguments(ctx, *settings)
        run = po.train(targets.samples(ctx), forms.people_of(ctx), **arguments, progress=progress)
        return "\n".join([run.headline, *run.record["notes"], f"The checkpoint is {run.checkpoint}."])

    def show(self, ctx: Any, result: object) -> Iterator[Any]:
        yield from reopen_panel(ctx, "training")


def _is_fine_tuning(ctx: Any) -> bool:
    return ctx.params.get("depth") not in (None, "head") or bool(ctx.params.get("preset"))


OPERATORS = [Train]
