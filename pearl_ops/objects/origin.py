"""One sentence on what a result was made from: its detector, its tagger, its date and what it covers."""

import datetime
from collections.abc import Sequence

import fiftyone as fo

from pearl_ops.core.errors import some
from pearl_ops.objects.labels import tagged_dimensions
from pearl_ops.objects.table import Subjects
from pearl_ops.store import prediction_field, runs


def describe_origin(subjects: Subjects, pred_fields: Sequence[str] = (), prefix: str | None = None) -> str:
    dataset = subjects.scope.dataset
    parts = [f"{_made(datetime.datetime.now(datetime.UTC))} on {_covered(subjects)}"]
    parts += [f"detector {_detector(dataset, field)}" for field in dict.fromkeys(pred_fields)]
    taggers = [
        str(run.settings["model"])
        for run in runs.list_runs(dataset, "tags").values()
        if subjects.field is None or run.settings["field"] in (subjects.field, None)
        if prefix in (None, run.settings["prefix"]) and tagged_dimensions(run.settings)
    ]
    parts.append(f"tags by {some(dict.fromkeys(taggers))}" if taggers else "no tags")
    return "; ".join(parts) + "."


def describe_stored(dataset: fo.Dataset, key: str) -> str:
    """What is still known of a result that was stored without its origin."""
    run = dataset.get_run_info(key)
    fields = [run.config.settings.get(name) for name in ("baseline_field", "pred_field")]
    return "; ".join([_made(run.timestamp), *(f"detector {field!r}" for field in fields if field)]) + "."


def _made(time: datetime.datetime) -> str:
    return f"Made {time:%Y-%m-%d %H:%M} UTC"


def _covered(subjects: Subjects) -> str:
    scope = subjects.scope
    total = len(scope.all_frames)
    if scope.is_whole:
        return f"all {total:,} images of {scope.dataset.name!r}"
    images = subjects.table["sample_id"].nunique() if scope.samples._is_patches else len(subjects.frames)
    boxes = f"{len(subjects.table):,} boxes in " if subjects.field else ""
    return f"a view of {scope.dataset.name!r}: {boxes}{images:,} of its {total:,} images"


def _detector(dataset: fo.Dataset, field: str) -> str:
    sources = [origin.get("model") or origin["source"] for origin in prediction_field.origins_of(dataset, field)]
    return f"{field!r}, from {some(sources, 3)}" if sources else repr(field)
