"""Operators that bring in datasets and predictions, and patch out people."""

from collections.abc import Iterator
from typing import Any, ClassVar

import fiftyone as fo
from fiftyone.operators import types

import pearl_ops as po
from pearl_ops.core import defaults
from pearl_ops.core.progress import Progress
from pearl_ops.readers.formats import FORMATS
from pearl_ops.readers.numbering import IMAGE_IDS
from pearl_ops.readers.predictions import FORMATS as PREDICTION_FORMATS
from pearl_ops.store.prediction_field import check_field
from pearl_ops.vision.model_names import check_detector_name
from pearl_ops.workflows.ingest.importing import import_settings

from .. import targets
from . import checks, forms
from .base import Made, Step

RECOGNISE = "(recognise the layout)"
MESSAGE_LINES = 40


class ImportDataset(Step):
    step_name = "import_dataset"
    title = "import a dataset"
    summary = "Import a driving or pedestrian-attribute dataset as it was downloaded"
    elsewhere: ClassVar = dict.fromkeys(("class_id", "min_pixels"), "an input of the Format “masks”")

    def form(self, ctx: Any, inputs: types.Object) -> None:
        forms.path(inputs, "path", "Folder or annotation file", "On the machine that runs the App", required=True)
        inputs.str("name", label="Name", description="By default the folder's")
        forms.dropdown(inputs, "format", "Format", [RECOGNISE, *FORMATS], RECOGNISE)
        forms.path(inputs, "images", "Folder of images", "Only if they are not with the annotations")
        if ctx.params.get("format") in ("masks", "carla"):
            _mask_values(ctx, inputs, "class_id", "The values that mark people")
            _mask_values(ctx, inputs, "ignore_id", "Values to ignore, such as riders")
            inputs.int("min_pixels", default=50, label="The smallest area of a person, in pixels")
        inputs.str("class_names", label="Class names", description="For ids from 0, if no file lists them")
        forms.path(inputs, "mapping", "Label mapping", "Only to replace the built-in table of an attribute dataset")
        inputs.int("max_samples", label="At most this many images", min=1)
        forms.skip_bad(inputs)
        if _is_name_taken(ctx):
            forms.flag(inputs, "overwrite", "Replace the dataset of that name")

    def run(self, ctx: Any, progress: Progress) -> Made:
        arguments = forms.arguments_of(ctx, po.import_dataset)
        if arguments.get("format") == RECOGNISE:
            del arguments["format"]
        dataset = po.import_dataset(**arguments, progress=progress)
        return Made(
            dataset.name, "\n".join([*import_settings(dataset)["summary"], f"Dataset {dataset.name!r} is ready."])
        )

    def show(self, ctx: Any, result: Any) -> Iterator[Any]:
        yield ctx.ops.notify(" ".join(str(result).splitlines()[:MESSAGE_LINES]), "success")
        yield ctx.ops.open_dataset(result.target)


class ImportPredictions(Step):
    step_name = "import_predictions"
    title = "import predictions"
    summary = "Import COCO results, YOLO, KITTI or MOT text, BDD JSON or a CSV of boxes"

    def form(self, ctx: Any, inputs: types.Object) -> None:
        targets.add_input(ctx, inputs)
        forms.path(inputs, "path", "File or folder", "On the machine that runs the App", required=True)
        _new_field(ctx, inputs)
        inputs.str("class_names", label="Class names", description="For ids from 0, if they are not the dataset's")
        inputs.enum("image_ids", IMAGE_IDS, label="Numbers that name images are", description="Only if asked")
        inputs.int("first_frame", min=0, max=1, label="The number of a first frame", description="Only if asked")
        formats = types.AutocompleteView(choices=[types.Choice(name, label=name) for name in PREDICTION_FORMATS])
        inputs.str("format", label="Format", description="By default it is recognised", view=formats)
        forms.partial(inputs)
        forms.skip_bad(inputs)
        _check_new_field(ctx)

    def run(self, ctx: Any, progress: Progress) -> object:
        return po.import_predictions(targets.samples(ctx), **forms.arguments_of(ctx, po.import_predictions))


class Detect(Step):
    step_name = "detect"
    title = "run a detector"
    summary = "Run a Hugging Face object detector"
    own_checks: ClassVar[checks.Checks] = {"model": check_detector_name}

    def form(self, ctx: Any, inputs: types.Object) -> None:
        targets.add_input(ctx, inputs)
        inputs.str("model", default=defaults.DETECTOR, label="Detector", description="A hub name or a folder")
        _new_field(ctx, inputs)
        _check_new_field(ctx)

    def run(self, ctx: Any, progress: Progress) -> object:
        return po.detect(targets.samples(ctx), **forms.arguments_of(ctx, po.detect), progress=progress)


class Pedestrians(Step):
    step_name = "pedestrians"
    title = "patch out pedestrians"
    summary = "Show each person as a patch, and optionally export the crops"
    can_delegate = False
    own_checks: ClassVar[checks.Checks] = {"out_dir": checks.empty_folder}

    def form(self, ctx: Any, inputs: types.Object) -> None:
        targets.add_input(ctx, inputs)
        forms.gt_field(ctx, inputs, "field")
        inputs.float("min_area", default=0, min=0, label="Least area, in square pixels")
        inputs.float("min_height", default=0, min=0, label="Least height, in pixels")
        forms.flag(inputs, "single_person", "Only one person in the crop")
        forms.person_labels(inputs)
        forms.path(inputs, "out_dir", "Export the crops to", "A new folder. Leave it empty to only show them")

    def run(self, ctx: Any, progress: Progress) -> Made:
        patches = po.pedestrians(targets.samples(ctx), **forms.arguments_of(ctx, po.pedestrians))
        message = f"{len(patches):,} people."
        if ctx.params.get("out_dir") and len(patches):
            saved = po.export_crops(patches, **forms.arguments_of(ctx, po.export_crops), progress=progress)
            message += f" Saved {len(saved):,} of their crops in {saved[0].parent}."
        return Made(patches, message)

    def show(self, ctx: Any, result: Any) -> Iterator[Any]:
        yield targets.show_view(ctx, result.target)


def _mask_values(ctx: Any, inputs: types.Object, name: str, label: str) -> None:
    if not isinstance(ctx.params.get(name), int | list):  # as a call from Python gives them
        inputs.str(name, label=label, description="With commas between")


def _new_field(ctx: Any, inputs: types.Object) -> None:
    inputs.str("field", default=defaults.PRED_FIELD, label="Store the predictions in")
    if ctx.dataset.has_field(ctx.params.get("field") or defaults.PRED_FIELD):
        forms.flag(inputs, "overwrite", "Replace the predictions in that field")


def _check_new_field(ctx: Any) -> None:
    check_field(ctx.dataset, forms.arguments(ctx, "field").get("field", defaults.PRED_FIELD))
    targets.require_whole_images(ctx)


def _is_name_taken(ctx: Any) -> bool:
    name = forms.arguments(ctx, "name").get("name")
    return name is not None and fo.dataset_exists(name)


OPERATORS = [ImportDataset, ImportPredictions, Detect, Pedestrians]
