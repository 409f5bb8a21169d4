"""The log-average miss rate of a dataset's predictions."""

from collections.abc import Collection
from dataclasses import replace
from typing import Annotated, Any

import numpy as np

from pearl_ops.core import defaults
from pearl_ops.core.arguments import absolute, as_names, check_choice
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.options import Offered, Option, declared, declared_with
from pearl_ops.matching.miss_rate import SUBSETS, EmptySubsetError, ImageBoxes, MissRateCurve, Subset, compute_curve
from pearl_ops.matching.roles import Kind
from pearl_ops.matching.visibility import ATTRIBUTES, visible_shares
from pearl_ops.objects.pairs import Pairs
from pearl_ops.objects.table import in_pixels
from pearl_ops.store.boxes import read_attributes
from pearl_ops.store.scope import Scope
from pearl_ops.workflows.options import Figure, Iou, ObjectClass, ObjectLabels, PredictionField, Samples, TruthField

SubsetChoice = Annotated[
    str | Subset, Option("reasonable, small, heavy, all, or a Subset of your own.", offered=Offered.PYTHON)
]


@declared
def miss_rate_curve(
    samples: Samples,
    pred_field: PredictionField = defaults.PRED_FIELD,
    gt_field: TruthField = defaults.GT_FIELD,
    *,
    objects: ObjectClass = defaults.OBJECTS,
    subset: SubsetChoice = "reasonable",
    iou: Iou = defaults.IOU,
    person_labels: ObjectLabels = None,
) -> MissRateCurve:
    """Miss rate against false positives per image. Occlusion levels and flags stand in for ``visibility``."""
    if not isinstance(subset, Subset):
        check_choice("subset", str(subset).lower(), SUBSETS)
        subset = SUBSETS[subset.lower()]
    scope = Scope.of(samples)
    kind = Kind.of(objects, person_labels)
    pairs = Pairs.of(scope, pred_field, gt_field, kind)
    return replace(curve_of(scope, pairs, gt_field, subset, iou), noun=kind.noun)


def curve_of(scope: Scope, pairs: Pairs, gt_field: str, subset: Subset, iou: float) -> MissRateCurve:
    truth, predictions = (in_pixels(boxes, pairs.images) for boxes in (pairs.truth, pairs.predictions))
    if len(unknown := pairs.images[pairs.images["height"].isna()]):
        raise PearlOpsError(f"The size of {unknown['path'].iloc[0]} is unknown; restore that image, or exclude it.")
    visibility = visible_shares(read_attributes(scope.frames, gt_field, ATTRIBUTES).loc[pairs.truth.index])
    visibility = np.where(pairs.truth["is_chosen"], visibility, np.nan)  # outside every subset
    scores = pairs.predictions["confidence"].to_numpy()
    images = (
        ImageBoxes(truth[people], visibility[people], truth[ignored], predictions[predicted], scores[predicted])
        for people, ignored, predicted in pairs.by_image()
    )
    return compute_curve(images, subset, iou)


@declared
def log_average_miss_rate(
    samples: Samples,
    pred_field: PredictionField = defaults.PRED_FIELD,
    gt_field: TruthField = defaults.GT_FIELD,
    *,
    objects: ObjectClass = defaults.OBJECTS,
    subset: SubsetChoice = "reasonable",
    iou: Iou = defaults.IOU,
    person_labels: ObjectLabels = None,
) -> float:
    """The log-average miss rate MR⁻², as a fraction."""
    return miss_rate_curve(
        samples, pred_field, gt_field, objects=objects, subset=subset, iou=iou, person_labels=person_labels
    ).log_average


@declared_with(miss_rate_curve)
def summarise_miss_rates(
    samples: Samples,
    *,
    subset: Annotated[Collection[str], Option("reasonable, small, heavy or all. By default each.", "Subsets")] = (),
    figure: Figure = None,
    **settings: Any,
) -> str:
    """A line for each subset, for the command and the operator."""
    curves = {}
    lines = []
    for name in as_names(subset) or SUBSETS:
        try:
            curves[name] = miss_rate_curve(samples, subset=name, **settings)
            lines.append(f"{name}: {curves[name]}")
        except EmptySubsetError:
            lines.append(f"{name}: nobody has {SUBSETS[name.lower()]}")
    if figure and curves:
        from pearl_ops.report.figures import save_curves

        save_curves(curves, absolute(figure))
    return "\n".join(lines)
