"""Form inputs, filled from the dataset's schema."""

import re
from collections.abc import Callable, Iterable
from inspect import signature
from typing import Any

import fiftyone as fo
from fiftyone.operators import types

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.ontology.loading import PRESETS

EACH_IMAGE = "(each image is one person)"
LISTS = {"person_labels", "class_names", "exclude", "adjust_for", "dimensions"}


def dropdown(inputs: types.Object, name: str, label: str, choices: Iterable[str], default: str | None) -> None:
    choices = list(choices)
    view = types.DropdownView(choices=[types.Choice(choice, label=choice) for choice in choices])
    inputs.enum(name, choices, default=default if default in choices else choices[0], label=label, view=view)


def box_fields(ctx: Any) -> list[str]:
    return list(ctx.dataset.get_field_schema(embedded_doc_type=fo.Detections))


def gt_field(ctx: Any, inputs: types.Object, name: str = "gt_field") -> str:
    if not (fields := box_fields(ctx)):
        raise PearlOpsError("This dataset has no boxes; import one that has.")
    default = defaults.GT_FIELD if defaults.GT_FIELD in fields else fields[0]
    dropdown(inputs, name, "People's boxes", fields, default)
    return ctx.params.get(name) or default


def both_fields(ctx: Any, inputs: types.Object) -> None:
    truth = gt_field(ctx, inputs)
    if not (others := [field for field in box_fields(ctx) if field != truth]):
        raise PearlOpsError("This dataset has no predictions yet; import them, or run a detector.")
    dropdown(inputs, "pred_field", "The detector's boxes", others, defaults.PRED_FIELD)


def both_fields_of(ctx: Any) -> tuple[str, str | None]:
    """The choices of ``both_fields``, or their defaults."""
    fields = sorted(box_fields(ctx), key=lambda field: field not in (defaults.GT_FIELD, defaults.PRED_FIELD))
    truth = ctx.params.get("gt_field") or (defaults.GT_FIELD if defaults.GT_FIELD in fields else next(iter(fields), ""))
    return truth, ctx.params.get("pred_field") or next((field for field in fields if field != truth), None)


def people_field(ctx: Any, inputs: types.Object) -> None:
    dropdown(inputs, "field", "People", [*box_fields(ctx), EACH_IMAGE], defaults.GT_FIELD)


def thresholds(inputs: types.Object) -> None:
    inputs.float("iou", default=defaults.IOU, min=0, max=1, label="Overlap (IoU) that a hit needs")
    inputs.float("confidence", default=defaults.CONFIDENCE, min=0, max=1, label="Confidence that a hit needs")


def tagger(inputs: types.Object) -> None:
    presets = types.AutocompleteView(choices=[types.Choice(name, label=name) for name in PRESETS])
    description = f"A preset or a YAML file. By default a checkpoint's own, or {defaults.ONTOLOGY}"
    inputs.str("ontology", label="Ontology", description=description, view=presets)
    model(inputs)


def model(inputs: types.Object) -> None:
    inputs.str("model", default=defaults.TAGGER, label="Tagging model", description="A hub name, folder or checkpoint")


def person_labels(inputs: types.Object) -> None:
    description = "With commas between. By default person, pedestrian and the like"
    inputs.str("person_labels", label="Labels that mean a person", description=description)


def partial(inputs: types.Object) -> None:
    flag(inputs, "partial", "The detector saw only the videos and splits that its results mention")


def skip_bad(inputs: types.Object) -> None:
    flag(inputs, "skip_bad", "Skip and list bad records")


def path(inputs: types.Object, name: str, label: str, description: str, *, required: bool = False) -> None:
    inputs.str(name, label=label, description=description, required=required)


def flag(inputs: types.Object, name: str, label: str, default: bool = False) -> None:
    inputs.bool(name, default=default, label=label, view=types.CheckboxView())


def split_list(text: str) -> list[str]:
    return [part.strip() for part in re.split(r"[,\n]", text) if part.strip()]


def arguments(ctx: Any, *names: str) -> dict[str, Any]:
    """The named inputs that were filled in, as a function's keyword arguments."""
    given = {name: ctx.params[name] for name in names if ctx.params.get(name) not in (None, "")}
    given = {name: value.strip() if isinstance(value, str) else value for name, value in given.items()}
    for name in given.keys() & LISTS:
        given[name] = split_list(given[name]) if isinstance(given[name], str) else given[name]
    return given


def arguments_of(ctx: Any, function: Callable, *without: str) -> dict[str, Any]:
    """Whatever ``function`` takes, so that a call from Python can also give what the form does not show."""
    return arguments(ctx, *(signature(function).parameters.keys() - {"samples", "progress", *without}))


def people_of(ctx: Any) -> str:
    """The choice of ``people_field``, as a step takes it."""
    return boxes_of(ctx) or defaults.EACH_IMAGE


def boxes_of(ctx: Any) -> str | None:
    """The chosen field of boxes, or its default. ``None`` where each image is one person."""
    fields = box_fields(ctx)
    chosen = ctx.params.get("field", defaults.GT_FIELD if defaults.GT_FIELD in fields else next(iter(fields), None))
    return None if chosen == EACH_IMAGE else chosen
