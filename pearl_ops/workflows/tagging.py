"""Tag the people of a dataset."""

import json
import warnings
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import fiftyone as fo
from fiftyone.core.collections import SampleCollection

from pearl_ops import defaults
from pearl_ops.arguments import as_names
from pearl_ops.errors import PearlOpsError, PearlOpsWarning, some
from pearl_ops.ontology.loading import OntologyLike
from pearl_ops.ontology.model import Ontology
from pearl_ops.progress import Progress
from pearl_ops.tagging.batches import tag_sources
from pearl_ops.tagging.calibration import Calibration
from pearl_ops.tagging.checkpoint import ontology_for
from pearl_ops.tagging.decisions import Tags
from pearl_ops.tagging.distributed import tag_on_ray
from pearl_ops.tagging.tagger import Tagger
from pearl_ops.workflows import held_out, measuring, runs
from pearl_ops.workflows.fields import as_label, attribute_path, check_free, declare_values
from pearl_ops.workflows.locking import locked
from pearl_ops.workflows.scope import Scope
from pearl_ops.workflows.storage import write_attributes
from pearl_ops.workflows.subjects import Subjects, default_field

STEP = "tags"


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
        return f"Tagging is partial: {len(self.untagged):,} left untagged. {reasons}"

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
        field: the field of boxes. With ``None``, each image is one person.
        ontology: a preset, a YAML file or a dict. By default a checkpoint's own, or else ``pedestrian``.
        model: a hub name, a folder, or a checkpoint from ``train``.
        scoring: ``region``, or the paper's ``nonlinear``, ``linear`` or ``naive``.
        dimensions: tag only these.
        abstain: give "not observable" where a crop is under a dimension's limits.
        prefix: another prefix keeps a second model's tags beside the first's.
        overwrite: write over fields of the same name that tagging did not make.
        ray_address: tag on this Ray cluster; ``"auto"`` finds one that runs on this machine.
    """
    scope, ontology = Scope.of(samples), ontology_for(ontology, model)
    ontology = ontology if dimensions is None else ontology.select(dimensions)
    is_scene = ontology.subject == "frame"
    subjects = Subjects.of(scope, None if is_scene else default_field(scope, field), person_labels)
    field, dataset = subjects.field, scope.dataset
    if prefix and not (prefix.isidentifier() and prefix[0] != "_"):
        raise PearlOpsError(f"{prefix!r} cannot start a field's name; use letters, digits and underscores.")
    if prefix in (defaults.LABEL_PREFIX, defaults.REVIEW_PREFIX, defaults.ORIGINAL_PREFIX, defaults.MEASURED_PREFIX):
        raise PearlOpsError(f"The prefix {prefix!r} is kept for values that are not predicted; choose another.")
    key = runs.run_key(prefix.rstrip("_") or "tag", field or "images", ontology.name)
    paths = {name: attribute_path(field, prefix + name) for name in ontology.dimensions}
    owned = [*paths.values(), *(f"{path}_confidence" for path in paths.values() if field)]
    remedy = "choose another prefix (prefix=, --prefix), or replace it (overwrite=True, --overwrite)"
    check_free(scope.all_frames, STEP, [] if overwrite else owned, remedy)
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
    result = TaggingResult(
        key,
        len(subjects.table) - len(tagged.failures),
        paths,
        {name: item.values.count(defaults.NOT_OBSERVABLE) for name, item in tagged.tags.items()},
        {subjects.table.index[row]: reason for row, reason in tagged.failures.items()},
        tagger.backbone.caveat,
    )

    settings = _settings(dataset, key, tagger, tagged.precision) | {"asked_precision": precision}
    settings |= {"field": field, "prefix": prefix, "abstain": abstain, "person_labels": as_names(person_labels)}
    exposures = tagger.exposures()
    is_learned = bool(tagger.checkpoint or tagger.calibration.dimensions)
    held_out.add_exposures(subjects, prefix, exposures, is_learned=is_learned)
    runs.save_run(dataset, key, STEP, owned, settings | {"status": "unfinished"})
    _store(subjects, ontology, prefix, tagged.tags)
    held_out.drop_replaced_exposures(subjects, prefix, exposures, result.tagged)
    if not is_scene:
        measured = measuring.pixel_properties(subjects, tagged.pixels)
        if field:
            geometry = measuring.measure_geometry(subjects, person_labels)
            measured = geometry.join(measured)
        measuring.store_measurements(subjects, measured)
    status = "partial" if result.is_partial else "complete"
    runs.save_run(dataset, key, STEP, owned, settings | {"status": status}, {"untagged": result.untagged})
    scope.refresh()
    if result.is_partial:
        warnings.warn(result.caveat, PearlOpsWarning, stacklevel=2)
    return result


def _settings(dataset: fo.Dataset, key: str, tagger: Tagger, precision: str) -> dict[str, Any]:
    """What it takes to tag again. Dimensions that an earlier call tagged in the same way stay on record."""
    settings: dict[str, Any] = {
        "model": tagger.name,
        "revision": tagger.revision,
        "scoring": tagger.scoring,
        "precision": precision,
    }
    ontology = tagger.ontology.to_dict()
    earlier = runs.list_runs(dataset, STEP).get(key)
    if earlier and settings.items() <= earlier.settings.items():
        ontology["dimensions"] = json.loads(earlier.settings["ontology"])["dimensions"] | ontology["dimensions"]
    # As JSON text, because the database does not take every value as a key.
    calibration = tagger.calibration.without_record().to_dict()
    return settings | {"ontology": json.dumps(ontology), "calibration": json.dumps(calibration)}


def _store(subjects: Subjects, ontology: Ontology, prefix: str, tags: dict[str, Tags]) -> None:
    dataset, field, columns = subjects.scope.dataset, subjects.field, {}
    with locked(dataset):
        for name, dimension in ontology.dimensions.items():
            about = (
                dimension.multi_label,
                f"Predicted by a model: {some(dimension.values, 12)}",
                {"step": STEP, "dimension": name},
            )
            declare_values(dataset, field, prefix + name, *about)
            if field is None:
                columns[prefix + name] = list(map(as_label, *tags[name]))
            else:
                declare_values(dataset, field, f"{prefix}{name}_confidence", *about, fo.FloatField)
                columns[prefix + name], columns[f"{prefix}{name}_confidence"] = tags[name]
    write_attributes(dataset, field, subjects.sample_ids, list(subjects.table.index), columns)
