"""What a result was made from: its detector, its tagger, its date and what it covers."""

import datetime
from collections.abc import Sequence
from importlib.metadata import version
from textwrap import shorten
from typing import Any

import fiftyone as fo

import pearl_ops
from pearl_ops.core.errors import some
from pearl_ops.objects.table import Objects
from pearl_ops.objects.taggings import Taggings, tagged_dimensions, taggings_of
from pearl_ops.store.prediction_field import origins_of

LIBRARIES = ("fiftyone", "numpy", "scipy", "scikit-learn", "torch", "transformers")
TAGGING_SETTINGS = ("model", "revision", "scoring", "precision", "abstain", "status")


def describe_origin(objects: Objects, pred_fields: Sequence[str] = (), prefix: str | None = None) -> str:
    parts = [f"{_made(datetime.datetime.now(datetime.UTC))} on {_covered(objects)}"]
    parts += [f"detector {_detector(objects.scope.dataset, field)}" for field in dict.fromkeys(pred_fields)]
    taggers = [str(own["model"]) for own in _taggings(objects).values() if prefix in (None, own["prefix"])]
    parts.append(f"tags by {some(dict.fromkeys(taggers))}" if taggers else "no tags")
    return "; ".join(parts) + "."


def describe_stored(dataset: fo.Dataset, key: str) -> str:
    """What is still known of a result that was stored without its origin."""
    run = dataset.get_run_info(key)
    fields = [run.config.settings.get(name) for name in ("baseline_field", "pred_field")]
    return "; ".join([_made(run.timestamp), *(f"detector {field!r}" for field in fields if field)]) + "."


def provenance(objects: Objects, pred_field: str) -> dict[str, Any]:
    return {
        "pearl_ops": pearl_ops.__version__,
        **{name: version(name) for name in LIBRARIES},
        "view": [shorten(stage, 300) for stage in objects.scope.stages],
        "predictions": origins_of(objects.scope.dataset, pred_field) or None,
        "tags": {
            key: {name: settings[name] for name in TAGGING_SETTINGS} | {"dimensions": list(tagged_dimensions(settings))}
            for key, settings in _taggings(objects).items()
        },
    }


def tagging_notes(objects: Objects) -> list[str]:
    """Whose looks a search cannot rely on."""
    if not objects.tagged:
        return [f"Nobody in {objects.box_field or 'the images'} is tagged, so their looks were not searched."]
    notes = []
    single = [name for name in objects.tagged if not objects.stored[name].member]
    if untagged := int(objects.attributes[single].isna().any(axis=1).sum()):
        notes.append(f"{untagged:,} {objects.kind.noun} lack some or all tags, and cannot be in a slice of those tags.")
    for key, settings in _taggings(objects).items():
        if settings["status"] == "unfinished":
            notes.append(f"Tagging {key!r} was interrupted, so its tags may be a mix of old and new; run it again.")
    return notes


def _taggings(objects: Objects) -> Taggings:
    taggings = taggings_of(objects.scope.dataset, objects.box_field, objects.kind)
    return {key: settings for key, settings in taggings.items() if tagged_dimensions(settings)}


def _made(time: datetime.datetime) -> str:
    return f"Made {time:%Y-%m-%d %H:%M} UTC"


def _covered(objects: Objects) -> str:
    scope = objects.scope
    total = len(scope.all_frames)
    noun = "frames" if scope.is_video else "images"
    if scope.is_whole:
        return f"all {total:,} {noun} of {scope.dataset.name!r}"
    images = objects.table["sample_id"].nunique() if scope.patches_field else len(objects.images)
    boxes = f"{len(objects):,} boxes in " if objects.box_field else ""
    return f"a view of {scope.dataset.name!r}: {boxes}{images:,} of its {total:,} {noun}"


def _detector(dataset: fo.Dataset, field: str) -> str:
    sources = [origin.get("model") or origin["source"] for origin in origins_of(dataset, field)]
    return f"{field!r}, from {some(dict.fromkeys(sources), 3)}" if sources else repr(field)
