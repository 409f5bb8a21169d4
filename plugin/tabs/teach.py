"""A dimension of the user's own: a look at it before anything is stored, and labels to train it on."""

from functools import partial
from typing import Any

import pearl_ops as po
from pearl_ops.core import defaults
from pearl_ops.matching.roles import Kind
from pearl_ops.objects.taggings import all_taggings, tagged_dimensions
from pearl_ops.store.work import Work
from pearl_ops.tagging.checkpoint import Checkpoint
from pearl_ops.workflows.tags.labelling import store_labels
from pearl_ops.workflows.tags.previewing import YES_OR_NO

from ..text import split_list

CARDS_DEALT = 20
LABELS_A_ROUND = 100
"""How many to ask for before it is worth training again."""


def preview(ctx: Any, name: str, values: str) -> dict[str, Any]:
    with Work(ctx.dataset, "preview a dimension") as work:
        tried = po.preview_dimension(ctx.dataset, name, split_list(values) or YES_OR_NO, progress=work.advance)
    return {
        "headline": tried.headline,
        "warnings": tried.warnings,
        "values": [
            {"value": value, "count": tried.counts[value], "crops": crops, "prompts": tried.prompts[value]}
            for value, crops in tried.likeliest.items()
        ],
        "params": {"name": name, "values": ", ".join(tried.likeliest), "region": tried.region},
    }


def teachable(ctx: Any) -> list[str]:
    """The tagged dimensions that a head can learn, those of the newest tagging first."""
    return list(_taggings_by_dimension(ctx))


def label_cards(ctx: Any, dimension: str, reviewer: str, changes: list[dict[str, Any]]) -> dict[str, Any]:
    """As ``review_cards``. The crops that teach most are the same for every reviewer."""
    settings = _taggings_by_dimension(ctx).get(dimension, {})
    who: dict[str, Any] = {"field": settings.get("field"), "objects": Kind.from_settings(settings).name}
    if answers := {change["id"]: None if change["is_undo"] else change["values"][dimension] for change in changes}:
        store_labels(ctx.dataset, dimension, answers, **who)
    model = settings.get("model")  # whose embeddings are in the cache
    if model is None or Checkpoint.find(model):
        model = defaults.TAGGER
    deal = partial(po.next_to_label, ctx.dataset, dimension, model=model, count=CARDS_DEALT, **who)
    if changes:  # quick by now, and a job that came and went would move the crop that is being looked at
        batch = deal(progress=False)
    else:
        with Work(ctx.dataset, "choose crops to label") as work:
            batch = deal(progress=work.advance)

    question = {
        "name": dimension,
        "prompt": dimension.replace("_", " "),
        "choices": batch.choices,
        "is_multiple": False,
    }
    done = sum(batch.labelled.values())
    return {
        "cards": [{"id": crop.id, "crops": [crop], "questions": [question]} for crop in batch.crops],
        "done": done,
        "goal": (done // LABELS_A_ROUND + 1) * LABELS_A_ROUND if batch.crops else done,
        "status": "Labels so far: " + ", ".join(f"{value} {count:,}" for value, count in batch.labelled.items()) + ".",
        "verdict": None,
        "warnings": [],
    }


def _taggings_by_dimension(ctx: Any) -> dict[str, dict[str, Any]]:
    taggings: dict[str, dict[str, Any]] = {}
    for settings in reversed(all_taggings(ctx.dataset).values()):
        for name, dimension in tagged_dimensions(settings).items():
            if not dimension.multi_label:
                taggings.setdefault(name, settings)
    return taggings


EVENTS = [preview, teachable, label_cards]
