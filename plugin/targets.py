"""What an operator acts on. A view that one of our clicks left in the grid is for looking, and narrows no step."""

from typing import Any

import fiftyone as fo
from fiftyone.operators import types

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.store.scope import is_patches
from pearl_ops.store.views import mark_view, playable

INPUT = "act_on"
DATASET = "DATASET"
VIEW = "CURRENT_VIEW"
SELECTION = "SELECTED_SAMPLES"
CLICK_MARK = "pearl-ops-"


def is_from_app(ctx: Any) -> bool:
    """Only the App sends its layout. A job that it scheduled keeps it."""
    return bool(ctx.request_params.get("spaces"))


def show_view(ctx: Any, view: fo.DatasetView) -> Any:
    """Put a view in the grid, marked as ours."""
    return ctx.ops.set_view(view=mark_view(playable(view), CLICK_MARK))


def add_input(ctx: Any, inputs: types.Object) -> None:
    """Say what the step will act on, and offer the choice where there is one."""
    if ctx.dataset is None:
        raise PearlOpsError("No dataset is open; run “pearl-ops: import a dataset” first.")
    labels = {DATASET: f"The whole dataset ({_count(ctx.dataset)})"}
    if ctx.has_custom_view:
        labels[VIEW] = f"Only the current view ({_count(ctx.view)})"
    if ctx.selected:
        labels[SELECTION] = f"Only the selection ({len(ctx.selected):,})"
    if len(labels) == 1:
        inputs.view("target", types.Notice(label=f"Acts on the whole dataset ({_count(ctx.dataset)})."))
        return
    choices = [types.Choice(value, label=label) for value, label in labels.items()]
    view = types.RadioView(choices=choices, label="Act on")
    inputs.enum(INPUT, list(labels), default=_default(ctx), view=view)


def samples(ctx: Any) -> Any:
    """The dataset or view to act on. A call from Python acts on the view that it gives."""
    if is_from_app(ctx) and not ctx.params.get(INPUT):
        ctx.params[INPUT] = _default(ctx)
    return ctx.target_view(INPUT) if ctx.params.get(INPUT) else ctx.target_view()


def require_whole_images(ctx: Any) -> None:
    """Predictions belong to whole images. On patches, only some images of the field would get the new ones."""
    if not is_patches(samples(ctx)):
        return
    if is_from_app(ctx):
        raise PearlOpsError("Predictions are made for whole images, not for patches; act on the whole dataset.")
    if ctx.params.get("overwrite"):
        raise PearlOpsError("On patches, only a part of the field would be replaced; give the dataset, or its images.")


def _default(ctx: Any) -> str:
    if _is_left_by_click(ctx):
        return DATASET
    if ctx.selected:
        return SELECTION
    return VIEW if ctx.has_custom_view else DATASET


def _is_left_by_click(ctx: Any) -> bool:
    if ctx.request_params.get("view_name"):  # saving a view makes it the user's own
        return False
    stages = ctx.request_params.get("view") or []
    return any(str(stage.get("_uuid")).startswith(CLICK_MARK) for stage in stages)


def _count(collection: Any) -> str:
    count = len(collection)
    one, many = ("patch", "patches") if is_patches(collection) else ("image", "images")
    if collection.media_type == "video":
        one, many = ("video or clip", "videos or clips")
    return f"{count:,} {one if count == 1 else many}"
