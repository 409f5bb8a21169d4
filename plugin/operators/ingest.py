"""Operators that bring in datasets and predictions, and patch out objects."""

from collections.abc import Iterator
from typing import Any

import fiftyone as fo
from fiftyone.operators import types

import pearl_ops as po
from pearl_ops.core import defaults
from pearl_ops.core.progress import Progress
from pearl_ops.store.paths import frame_field, has_field
from pearl_ops.store.prediction_field import check_field
from pearl_ops.workflows.ingest.importing import import_settings
from pearl_ops.workflows.ingest.patches import patch_out

from .. import targets
from .base import Made, Step

MESSAGE_LINES = 40


class ImportDataset(Step):
    step_name = "import_dataset"
    title = "import a dataset"
    summary = "Import a driving or pedestrian-attribute dataset as it was downloaded"
    sources = (po.import_dataset,)

    def hidden(self, ctx: Any) -> set[str]:
        name = self.value(ctx, "name")
        return set() if name and fo.dataset_exists(name) else {"overwrite"}

    def run(self, ctx: Any, progress: Progress) -> Made:
        dataset = self.call(ctx, po.import_dataset, progress)
        lines = [*import_settings(dataset)["summary"], f"Dataset {dataset.name!r} is ready."]
        return Made(dataset.name, "\n".join(lines))

    def show(self, ctx: Any, result: Any) -> Iterator[Any]:
        yield ctx.ops.notify(" ".join(str(result).splitlines()[:MESSAGE_LINES]), "success")
        yield ctx.ops.open_dataset(result.target)


class ImportPredictions(Step):
    step_name = "import_predictions"
    title = "import predictions"
    summary = "Import COCO results, YOLO, KITTI or MOT text, BDD JSON or a CSV of boxes"
    sources: tuple = (po.import_predictions,)

    def hidden(self, ctx: Any) -> set[str]:
        return set() if has_field(ctx.dataset, self._field(ctx)) else {"overwrite"}

    def finish_form(self, ctx: Any, inputs: types.Object) -> None:
        check_field(ctx.dataset, self._field(ctx))
        targets.require_whole_images(ctx)

    def _field(self, ctx: Any) -> str:
        return frame_field(self.value(ctx, "field") or defaults.PRED_FIELD)


class Detect(ImportPredictions):
    step_name = "detect"
    title = "run a detector"
    summary = "Run a detector from Hugging Face or FiftyOne's zoo"
    sources = (po.detect,)


class Pedestrians(Step):
    step_name = "pedestrians"
    title = "patch out pedestrians"
    summary = "Show each person, or other object, as a patch, and optionally export the crops"
    sources = (patch_out,)
    can_delegate = False

    def run(self, ctx: Any, progress: Progress) -> Made:
        patches = self.call(ctx, patch_out, progress)
        return Made(patches.view, str(patches))

    def show(self, ctx: Any, result: Any) -> Iterator[Any]:
        yield targets.show_view(ctx, result.target)


OPERATORS = [ImportDataset, ImportPredictions, Detect, Pedestrians]
