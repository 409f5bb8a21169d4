"""The operator that picks training images for a weak slice."""

from collections.abc import Iterator
from typing import Any

import fiftyone as fo
from fiftyone.operators import types

import pearl_ops as po
from pearl_ops.core.progress import Progress
from pearl_ops.store.scope import load_samples
from pearl_ops.workflows.fixing.command import mine_stored

from .. import targets
from .base import Made, Step


class Mine(Step):
    step_name = "mine"
    title = "mine examples"
    summary = "Pick varied training images that hold a weak slice, and export them"
    sources = (mine_stored,)

    def hidden(self, ctx: Any) -> set[str]:
        return set() if self.value(ctx, "out_dir") else {"format", "training_set", "share", "classes"}

    def finish_form(self, ctx: Any, inputs: types.Object) -> None:
        """Offer the datasets and the report's slices by name."""
        datasets = {name: name for name in fo.list_datasets()}
        for name in ("pool", "report_dataset", "training_set"):
            _suggest(inputs, name, datasets)
        owner = self.value(ctx, "report_dataset")
        report = po.load_report(load_samples(owner) if owner else ctx.dataset, self.value(ctx, "key"))
        slices = enumerate(report.findings, 1)
        _suggest(inputs, "which", {str(rank): f"{rank}. {item.description}" for rank, item in slices})

    def run(self, ctx: Any, progress: Progress) -> Made:
        mined = self.call(ctx, mine_stored, progress)
        return Made(mined.picked.view() if mined.dataset == ctx.dataset.name else None, str(mined))

    def show(self, ctx: Any, result: Any) -> Iterator[Any]:
        if result.target is not None:
            yield targets.show_view(ctx, result.target)


def _suggest(inputs: types.Object, name: str, labels: dict[str, str]) -> None:
    if (shown := inputs.properties.get(name)) is not None:
        choices = [types.Choice(value, label=label) for value, label in labels.items()]
        shown.view = types.AutocompleteView(choices=choices, label=shown.view.label, description=shown.view.description)


OPERATORS = [Mine]
