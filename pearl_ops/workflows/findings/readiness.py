"""What a dataset already has on the way to a report."""

from dataclasses import dataclass

import fiftyone as fo

from pearl_ops.core import defaults
from pearl_ops.objects.taggings import all_taggings, tagged_dimensions
from pearl_ops.store.boxes import names_in_use
from pearl_ops.store.scope import Scope
from pearl_ops.workflows.tags.distribution import label_paths


@dataclass(frozen=True)
class Readiness:
    samples: int
    is_video: bool = False
    gt_field: str | None = None
    pred_field: str | None = None
    dimensions: tuple[str, ...] = ()
    """Those that are tagged."""
    has_attribute_labels: bool = False

    @classmethod
    def of(cls, dataset: fo.Dataset) -> "Readiness":
        if not (samples := len(dataset)):
            return cls(samples)
        scope = Scope.whole(dataset)
        in_use = {field: names_in_use(scope.frames, field, ["label", "confidence"]) for field in scope.box_fields()}

        # A field of boxes with confidences is a detector's, unless its name says otherwise.
        predicted = [field for field, names in in_use.items() if "confidence" in names or field == defaults.PRED_FIELD]
        predicted = [field for field in predicted if in_use[field] and field != defaults.GT_FIELD]
        labelled = [field for field, names in in_use.items() if names and field not in predicted]
        if not labelled and len(predicted) > 1:  # some labels have confidences too
            labelled = [next(field for field in predicted if field != defaults.PRED_FIELD)]
            predicted.remove(labelled[0])
        dimensions = [name for settings in all_taggings(dataset).values() for name in tagged_dimensions(settings)]
        return cls(
            samples=samples,
            is_video=scope.is_video,
            gt_field=_preferring(defaults.GT_FIELD, labelled),
            pred_field=_preferring(defaults.PRED_FIELD, predicted),
            dimensions=tuple(dict.fromkeys(dimensions)),
            has_attribute_labels=any(path.startswith(defaults.LABEL_PREFIX) for path in label_paths(dataset).values()),
        )


def _preferring(usual: str, fields: list[str]) -> str | None:
    return usual if usual in fields else next(iter(fields), None)
