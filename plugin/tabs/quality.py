"""How far each dimension's tags can be trusted."""

from typing import Any

import pandas as pd

from pearl_ops.core.defaults import NOT_APPLICABLE
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.objects.taggings import all_taggings
from pearl_ops.report.quality import Diagnosis
from pearl_ops.store.views import crops_view
from pearl_ops.tagging.diagnostics import RECALLS
from pearl_ops.tagging.metrics import Estimate
from pearl_ops.tagging.seen import describe_excluded, remedy_for
from pearl_ops.workflows.tags.diagnosis import load_diagnosis
from pearl_ops.workflows.tags.explaining import explain_stored_tag

from ..paths import name_or_path
from ..targets import show_view
from ..text import split_list
from ..wording import in_panel

IN_THE_FORM = {"assume_held_out": "a box in “pearl-ops: evaluate tags”"}


def quality(ctx: Any, dimension: str | None = None) -> dict[str, Any]:
    if (stored := load_diagnosis(ctx.dataset)) is None:
        return {"is_tagged": bool(all_taggings(ctx.dataset)), "diagnosis": None}
    diagnosis, _ = stored
    accuracies = {name: (_scores(diagnosis, name) or {}).get("balanced_accuracy") for name in diagnosis.dimensions}
    if dimension not in diagnosis.dimensions:
        dimension = min(accuracies, key=lambda name: accuracies[name] is None)
    described = {
        "accuracies": list(accuracies.items()),
        "correlations": diagnosis.correlations,
        "staleness": diagnosis.staleness,
        "about": diagnosis.about,
    }
    return {"is_tagged": True, "diagnosis": described | _describe_dimension(diagnosis, str(dimension))}


def show_confused(ctx: Any, dimension: str, row: int, column: int) -> None:
    diagnosis, cells = _stored(ctx)
    show_view(ctx, crops_view(ctx.dataset, diagnosis.field, cells[dimension].get(f"{row},{column}", [])))


def show_crop(ctx: Any, crop: str) -> None:
    diagnosis, _ = _stored(ctx)
    show_view(ctx, crops_view(ctx.dataset, diagnosis.field, [crop]))


def score_crop(ctx: Any, crop: str | None, dimension: str, models: str, captions: str) -> list[dict[str, Any]]:
    """For each model, its probability of each value and caption. A crop that is selected in the grid comes first."""
    if (crop := next(iter(ctx.selected), crop)) is None:
        raise PearlOpsError("Select one crop in the grid, or choose a point under Cosines.")
    diagnosis, _ = _stored(ctx)
    other_models = list(map(name_or_path, split_list(models)))
    tables = explain_stored_tag(ctx.dataset, crop, diagnosis, dimension, other_models, split_list(captions, ";"))
    table = pd.concat(tables)
    labels = [value if name == "free-text captions" else f"{name}: {value}" for name, value in table.index]
    return [{"model": model, "scores": list(zip(labels, table[model], strict=True))} for model in table]


def describe_accuracy(diagnosis: Diagnosis, dimension: str) -> str:
    scores = _scores(diagnosis, dimension)
    if not scores and dimension in diagnosis.excluded:
        excluded = {dimension: diagnosis.excluded[dimension]}
        return in_panel(f"No measured accuracy. {describe_excluded(excluded)} {remedy_for(excluded)}", IN_THE_FORM)
    if not scores:
        return "No measured accuracy: this dimension has no labels here."
    left_out = "".join(f"; {count:,} {reason}" for reason, count in scores["left_out"].items())
    return (
        f"Balanced accuracy {Estimate(*scores['balanced_accuracy'])}, accuracy {Estimate(*scores['accuracy'])}, "
        f"on {sum(map(sum, scores['confusion'])):,} crops{left_out}. "
        f"Verdict: {diagnosis.dimensions[dimension].verdict}."
    )


def _stored(ctx: Any) -> tuple[Diagnosis, dict[str, dict[str, list[str]]]]:
    if (stored := load_diagnosis(ctx.dataset)) is None:
        raise PearlOpsError("The evaluation is no longer stored; evaluate the tags again.")
    return stored


def _scores(diagnosis: Diagnosis, dimension: str) -> dict[str, Any] | None:
    return (diagnosis.scores or {}).get("dimensions", {}).get(dimension)


def _describe_dimension(diagnosis: Diagnosis, dimension: str) -> dict[str, Any]:
    item = diagnosis.dimensions[dimension]
    scores = _scores(diagnosis, dimension)
    points = zip(diagnosis.ids, item.cosines, item.classes, strict=True)
    return {
        "dimension": dimension,
        "summary": describe_accuracy(diagnosis, dimension),
        "confusion": scores and _confusion(scores),
        "axes": item.axes,
        "points": [{"id": crop, "x": x, "y": y, "value": value} for crop, (x, y), value in points],
        "recalls": RECALLS,
        "curves": list(item.curves.items()),
    }


def _confusion(scores: dict[str, Any]) -> dict[str, Any]:
    """The last column, of “not applicable”, shows only if it is used."""
    width = len(scores["values"]) + any(row[-1] for row in scores["confusion"])
    return {
        "labels": scores["values"],
        "tags": [*scores["values"], NOT_APPLICABLE][:width],
        "counts": [row[:width] for row in scores["confusion"]],
    }


EVENTS = [quality, show_confused, show_crop, score_crop]
