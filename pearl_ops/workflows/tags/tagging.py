"""Tag the people of a dataset."""

import json
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np
from fiftyone.core.collections import SampleCollection

from pearl_ops.core import defaults
from pearl_ops.core.arguments import as_names
from pearl_ops.core.errors import PearlOpsError, some, warn
from pearl_ops.core.progress import Progress
from pearl_ops.objects import held_out, measuring
from pearl_ops.objects.field_choice import people_field
from pearl_ops.objects.table import Subjects
from pearl_ops.ontology.loading import OntologyLike
from pearl_ops.store.boxes import XYWH
from pearl_ops.store.fields import attribute_path, check_free, check_writable
from pearl_ops.store.locking import locked
from pearl_ops.store.scope import Scope
from pearl_ops.tagging.batches import Tagged, tag_sources
from pearl_ops.tagging.calibration import Calibration
from pearl_ops.tagging.checkpoint import ontology_for
from pearl_ops.tagging.decisions import Tags
from pearl_ops.tagging.distributed import tag_on_ray
from pearl_ops.tagging.tagger import Tagger
from pearl_ops.workflows.tags.tag_storage import STEP, check_kinds, store_tags, tag_paths


@dataclass(frozen=True)
class TaggingResult:
    key: str
    """The run's key. ``dataset.delete_run(key)`` removes its fields too."""
    tagged: int
    fields: dict[str, str]
    """The path of each dimension's field."""
    not_observable: dict[str, int]
    untagged: dict[str, str]
    """The reason, by box id or sample id."""
    model_caveat: str = ""
    """What had to be assumed to load the model."""

    @property
    def is_partial(self) -> bool:
        return bool(self.untagged)

    @property
    def caveat(self) -> str:
        reasons = some(dict.fromkeys(self.untagged.values()))
        return f"Tagging is partial: {len(self.untagged):,} left untagged, or with their earlier tags. {reasons}"

    def __str__(self) -> str:
        lines = [f"Tagged {self.tagged:,} crops with {some(self.fields, 12)} (run {self.key!r})."]
        if hidden := [f"{name} {count:,}" for name, count in self.not_observable.items() if count]:
            lines.append(f"Too small, dark or hidden to judge: {some(hidden, 12)}.")
        if self.is_partial:
            lines.append(self.caveat)
        if self.model_caveat:
            lines.append(self.model_caveat)
        return "\n".join(lines)


def tag(
    samples: SampleCollection,
    field: str | None = None,
    ontology: OntologyLike | None = None,
    model: str | Path = defaults.TAGGER,
    *,
    scoring: str = defaults.SCORING,
    dimensions: Iterable[str] | None = None,
    calibration: Calibration | str | Path | None = None,
    abstain: bool = True,
    person_labels: Collection[str] | None = None,
    prefix: str = defaults.TAG_PREFIX,
    overwrite: bool = False,
    device: str | None = None,
    precision: str = "auto",
    batch_size: int = 32,
    ray_address: str | None = None,
    progress: Progress = True,
) -> TaggingResult:
    """Give each person a ``tag_DIMENSION`` with its confidence, and the ``measured_*`` properties.

    Args:
        field: the field of boxes, or ``"images"`` where each image is one person. By default ``ground_truth``, else
            the one field of labels that holds people, else the images.
        ontology: a preset, a YAML file or a dict. By default a checkpoint's own, or else ``pedestrian``.
        model: a hub name, a folder, or a checkpoint from ``train``.
        scoring: ``region``, or the paper's ``nonlinear``, ``linear`` or ``naive``.
        dimensions: tag only these.
        abstain: give "not observable" where a crop is under a dimension's limits.
        prefix: another prefix keeps a second model's tags beside the first's.
        overwrite: write over fields of the same name that tagging did not make.
        ray_address: tag on this Ray cluster; ``"auto"`` finds one that runs on this machine.
    """
    scope = Scope.of(samples)
    ontology = ontology_for(ontology, model)
    ontology = ontology if dimensions is None else ontology.select(dimensions)
    is_scene = ontology.subject == "frame"
    subjects = Subjects.of(
        scope, None if is_scene else people_field(scope, field, person_labels=person_labels), person_labels
    )
    field = subjects.field
    dataset = scope.dataset
    if prefix and not (prefix.isidentifier() and prefix[0] != "_"):
        raise PearlOpsError(f"{prefix!r} cannot start a field's name; use letters, digits and underscores.")
    if prefix in (defaults.LABEL_PREFIX, defaults.REVIEW_PREFIX, defaults.ORIGINAL_PREFIX, defaults.MEASURED_PREFIX):
        raise PearlOpsError(f"The prefix {prefix!r} is kept for values that are not predicted; choose another.")
    owned = tag_paths(field, prefix, ontology.dimensions)
    remedy = "choose another prefix (prefix=, --prefix), or replace it (overwrite=True, --overwrite)"
    check_free(scope.all_frames, STEP, [] if overwrite else owned, remedy)
    check_writable(dataset, owned)
    check_kinds(subjects, ontology, prefix)
    if not is_scene:
        measuring.check_measurements_free(scope, field)

    if ray_address and device:
        raise PearlOpsError("On Ray each worker uses its own GPU; leave the device out.")
    tagger = Tagger(
        ontology,
        model,
        "cpu" if ray_address else device,
        scoring=scoring,
        calibration=calibration,
        precision=precision,
        batch_size=batch_size,
    )
    run: Callable = partial(tag_on_ray, address=ray_address, precision=precision) if ray_address else tag_sources
    tagged = run(tagger, subjects.sources(), subjects.visibility(), abstain=abstain, progress=progress)
    if len(tagged.failures) == len(subjects.table):
        raise PearlOpsError(f"No crop could be made: {tagged.failures[0]}")

    if not is_scene:
        measured = measuring.pixel_properties(subjects, tagged.pixels)
        if field:
            measured = measuring.measure_geometry(subjects, person_labels).join(measured)
        measuring.store_measurements(subjects, measured)
    untagged = {subjects.table.index[row]: reason for row, reason in tagged.failures.items()}
    done = len(subjects.table) - len(untagged)
    settings = {
        "model": tagger.name,
        "revision": tagger.revision,
        "scoring": tagger.scoring,
        "precision": tagged.precision,
        "asked_precision": precision,
        "calibration": json.dumps(tagger.calibration.without_record().to_dict()),
        "field": field,
        "prefix": prefix,
        "abstain": abstain,
        "person_labels": as_names(person_labels),
        "status": "partial" if untagged else "complete",
    }
    exposures = tagger.exposures()
    is_learned = bool(tagger.checkpoint or tagger.calibration.dimensions)
    written, tags = _without_unread(subjects, tagged)
    with locked(dataset):
        held_out.add_exposures(subjects, prefix, exposures, is_learned=is_learned)
        key = store_tags(written, ontology, tags, settings, {"untagged": untagged})
        held_out.drop_replaced_exposures(subjects, prefix, exposures, done)
    scope.refresh()

    paths = {name: attribute_path(field, prefix + name) for name in ontology.dimensions}
    hidden = {name: item.values.count(defaults.NOT_OBSERVABLE) for name, item in tagged.tags.items()}
    result = TaggingResult(key, done, paths, hidden, untagged, tagger.backbone.caveat)
    if result.is_partial:
        warn(result.caveat)
    return result


def _without_unread(subjects: Subjects, tagged: Tagged) -> tuple[Subjects, dict[str, Tags]]:
    """Those whose image cannot be read now keep their tags. A box that no longer shows anything loses them."""
    is_written = np.ones(len(subjects.table), bool)
    is_written[list(tagged.failures)] = False
    if subjects.field:
        corners, sizes = np.hsplit(subjects.table[XYWH].to_numpy(), 2)
        is_written |= (np.minimum(corners + sizes, 1) <= np.maximum(corners, 0)).any(axis=1)
    tags = {name: Tags(*(list(compress(column, is_written)) for column in item)) for name, item in tagged.tags.items()}
    return subjects.subset(is_written), tags
