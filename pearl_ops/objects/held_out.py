"""Which of a dataset's people may measure its tags: those whom the tagger did not learn from.

What a tagger saw is copied into the dataset when it tags, so moving or replacing its checkpoint changes nothing.
"""

import json
from collections.abc import Collection, Mapping

import fiftyone as fo
import numpy as np

from pearl_ops.core import defaults
from pearl_ops.objects.identities import crops_of
from pearl_ops.objects.labels import TruthFields, read_labels
from pearl_ops.objects.table import Objects
from pearl_ops.objects.taggings import stored_ontology, taggings_at
from pearl_ops.ontology.model import Dimension
from pearl_ops.store import runs
from pearl_ops.store.locking import locked
from pearl_ops.store.paths import attribute_path
from pearl_ops.tagging.comparison import label_positions
from pearl_ops.tagging.seen import UNRECORDED, Exposure, SeenCrops, reasons_to_leave_out

STEP = "seen_crops"
Exposures = Mapping[str, list[Exposure]]


def held_out(objects: Objects, dimension: str, prefix: str = defaults.TAG_PREFIX) -> np.ndarray:
    """Whether each person may measure the stored tags ``prefix + dimension``."""
    return exclusions(objects, [dimension], prefix)[dimension] == ""


def exclusions(
    objects: Objects,
    dimensions: Collection[str],
    prefix: str = defaults.TAG_PREFIX,
    *,
    truth: TruthFields = None,
    assume_held_out: bool = False,
) -> dict[str, np.ndarray]:
    """For each dimension, each person's reason why they may not measure its stored tags, or "" where they may."""
    dataset = objects.scope.dataset
    stored = stored_exposures(dataset, objects.box_field, prefix)
    exposures = {name: stored.get(name, []) for name in dimensions}
    if not any(exposures.values()):
        return {name: np.full(len(objects), "", dtype=object) for name in dimensions}

    # Every trained dimension's labels help to tell people from their namesakes, whichever is asked about.
    tagged: dict[str, Dimension] = {}
    for settings in taggings_at(dataset, objects.box_field, prefix).values():
        tagged.update(stored_ontology(settings).dimensions)
    labels = {
        name: label_positions(dimension.values, read_labels(objects, name, truth))
        for name, dimension in tagged.items()
        if stored.get(name) and not dimension.multi_label
    }
    crops = crops_of(objects, labels, tagged)
    return reasons_to_leave_out(crops, exposures, assume_held_out=assume_held_out)


def stored_exposures(dataset: fo.Dataset, field: str | None, prefix: str) -> dict[str, list[Exposure]]:
    """For each dimension, the crops that shaped any of its stored tags."""
    key = _run_key(field, prefix)
    content = runs.load_results(dataset, key) if key in runs.list_runs(dataset, STEP) else None
    if content is None:
        return _unrecorded_exposures(dataset, field, prefix)
    records = [SeenCrops.from_dict(record) for record in content["records"]]
    return {
        name: [Exposure(reason, None if at is None else records[at]) for reason, at in exposures]
        for name, exposures in content["dimensions"].items()
    }


def add_exposures(objects: Objects, prefix: str, exposures: Exposures, *, is_learned: bool) -> None:
    """Before tags are written, so that an interruption leaves no tag without its record.

    Args:
        is_learned: a checkpoint or a calibration is tagging. It is put on record even if it saw nothing that matters.
    """
    dataset = objects.scope.dataset
    with locked(dataset):
        stored = stored_exposures(dataset, objects.box_field, prefix)
        for name, added in exposures.items():
            earlier = stored.get(name, [])
            stored[name] = earlier + [exposure for exposure in added if exposure not in earlier]
        if is_learned or any(stored.values()):
            _save(dataset, objects.box_field, prefix, stored)


def drop_replaced_exposures(objects: Objects, prefix: str, exposures: Exposures, written: int) -> None:
    """After ``written`` crops were tagged. An earlier tagger's record stays while any of its tags may remain."""
    dataset = objects.scope.dataset
    with locked(dataset):
        stored = stored_exposures(dataset, objects.box_field, prefix)
        replaced = {
            name: own
            for name, own in exposures.items()
            if stored.get(name, []) != own
            and objects.scope.all_frames.count(attribute_path(objects.box_field, prefix + name)) == written
        }
        if replaced:
            _save(dataset, objects.box_field, prefix, stored | replaced)


def _save(dataset: fo.Dataset, field: str | None, prefix: str, exposures: Exposures) -> None:
    records: list[SeenCrops] = []
    dimensions: dict[str, list[tuple[str, int | None]]] = {}
    for name, own in exposures.items():
        dimensions[name] = []
        for reason, seen in own:
            if seen is not None and seen not in records:
                records.append(seen)
            dimensions[name].append((reason, None if seen is None else records.index(seen)))
    content = {"dimensions": dimensions, "records": [record.to_dict() for record in records]}
    runs.save_run(dataset, _run_key(field, prefix), STEP, [], {"field": field, "prefix": prefix}, content)


def _unrecorded_exposures(dataset: fo.Dataset, field: str | None, prefix: str) -> dict[str, list[Exposure]]:
    """Taggings from before the record was kept show only whether a checkpoint or a calibration made them."""
    result = {}
    for settings in taggings_at(dataset, field, prefix).values():
        is_checkpoint = "+" in (settings["revision"] or "")  # the base model's revision, plus the checkpoint's digest
        calibrated = json.loads(settings.get("calibration", "{}")).get("dimensions", {})
        ontology = stored_ontology(settings)
        for name in ontology.dimensions:
            if is_checkpoint or ontology.select([name]).dimensions.keys() & calibrated.keys():
                result[name] = [Exposure(UNRECORDED, None)]
    return result


def _run_key(field: str | None, prefix: str) -> str:
    return runs.run_key("seen_by", prefix, field or "images")
