"""The log-average miss rate of a dataset's predictions."""

from collections.abc import Collection
from typing import Any

import numpy as np
from fiftyone.core.collections import SampleCollection

from pearl_ops.core import defaults
from pearl_ops.core.arguments import absolute, check_choice, check_fraction
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.matching.miss_rate import SUBSETS, EmptySubsetError, ImageBoxes, MissRateCurve, Subset, compute_curve
from pearl_ops.matching.visibility import ATTRIBUTES, visible_shares
from pearl_ops.objects.pairs import Pairs
from pearl_ops.store.boxes import in_pixels, read_attributes
from pearl_ops.store.scope import Scope


def miss_rate_curve(
    samples: SampleCollection,
    pred_field: str = defaults.PRED_FIELD,
    gt_field: str = defaults.GT_FIELD,
    *,
    subset: str | Subset = "reasonable",
    iou: float = defaults.IOU,
    person_labels: Collection[str] | None = None,
) -> MissRateCurve:
    """Miss rate against false positives per image. Occlusion levels and flags stand in for ``visibility``.

    Args:
        subset: ``reasonable``, ``small``, ``heavy``, ``all``, or your own ``Subset``.
    """
    if not isinstance(subset, Subset):
        check_choice("subset", str(subset).lower(), SUBSETS)
        subset = SUBSETS[subset.lower()]
    check_fraction("iou", iou)
    scope = Scope.of(samples)
    pairs = Pairs.of(scope, pred_field, gt_field, person_labels)
    truth, predictions = (in_pixels(boxes, pairs.frames) for boxes in (pairs.truth, pairs.predictions))
    if len(unknown := pairs.frames[pairs.frames["height"].isna()]):
        raise PearlOpsError(f"The size of {unknown['path'].iloc[0]} is unknown; restore that image, or exclude it.")
    visibility = visible_shares(read_attributes(scope.frames, gt_field, ATTRIBUTES).loc[pairs.truth.index])
    visibility = np.where(pairs.truth["is_subject"], visibility, np.nan)  # outside every subset
    scores = pairs.predictions["confidence"].to_numpy()
    images = (
        ImageBoxes(truth[people], visibility[people], truth[ignored], predictions[predicted], scores[predicted])
        for people, ignored, predicted in pairs.by_image()
    )
    return compute_curve(images, subset, iou)


def log_average_miss_rate(
    samples: SampleCollection,
    pred_field: str = defaults.PRED_FIELD,
    gt_field: str = defaults.GT_FIELD,
    *,
    subset: str | Subset = "reasonable",
    iou: float = defaults.IOU,
    person_labels: Collection[str] | None = None,
) -> float:
    """MR⁻², as a fraction. The arguments are those of ``miss_rate_curve``."""
    return miss_rate_curve(
        samples, pred_field, gt_field, subset=subset, iou=iou, person_labels=person_labels
    ).log_average


def summarise_miss_rates(
    samples: SampleCollection, *, subsets: Collection[str] = (), figure: str | None = None, **settings: Any
) -> str:
    """A line for each subset, by default each standard one, and optionally a figure of their curves."""
    curves = {}
    lines = []
    for name in subsets or SUBSETS:
        try:
            curves[name] = miss_rate_curve(samples, subset=name, **settings)
            lines.append(f"{name}: {curves[name]}")
        except EmptySubsetError:
            lines.append(f"{name}: nobody has {SUBSETS[name.lower()]}")
    if figure and curves:
        from pearl_ops.report.figures import save_curves

        save_curves(curves, absolute(figure))
    return "\n".join(lines)
