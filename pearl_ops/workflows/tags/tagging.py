"""Tag the people of a dataset."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import compress
from typing import Annotated, Any, Unpack

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError, some, warn
from pearl_ops.core.options import Option, declared_with
from pearl_ops.matching.roles import Kind
from pearl_ops.objects import held_out, measuring, view_records
from pearl_ops.objects.field_choice import choose_field
from pearl_ops.objects.table import Objects, shows_nothing
from pearl_ops.objects.tag_storage import check_kinds, store_tags, tag_paths
from pearl_ops.objects.taggings import STEP, choose_ontology
from pearl_ops.objects.tracks import choose_views, each_box, visibility_of
from pearl_ops.ontology.model import Ontology
from pearl_ops.store.fields import check_free, check_writable
from pearl_ops.store.locking import locked
from pearl_ops.store.paths import attribute_path
from pearl_ops.store.scope import Scope
from pearl_ops.tagging.batches import Tagged, tag_sources
from pearl_ops.tagging.decisions import Tags
from pearl_ops.tagging.distributed import tag_on_ray
from pearl_ops.tagging.options import Device, OntologyChoice, TaggingModel
from pearl_ops.tagging.pooling import Views
from pearl_ops.tagging.tagger import Tagger, TaggerOptions
from pearl_ops.workflows.options import FieldOrImages, ObjectClass, ObjectLabels, Prefix, Samples, ShowProgress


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
    encoded: int = 0
    """How many crops the model needed, cached ones included. In videos, a track's few views speak for all its boxes."""

    @property
    def is_partial(self) -> bool:
        return bool(self.untagged)

    @property
    def caveat(self) -> str:
        reasons = some(dict.fromkeys(self.untagged.values()))
        return f"Tagging is partial: {len(self.untagged):,} left untagged, or with their earlier tags. {reasons}"

    def __str__(self) -> str:
        lines = [f"Tagged {self.tagged:,} crops with {some(self.fields, 12)} (run {self.key!r})."]
        if 0 < self.encoded < self.tagged:
            lines.append(f"Encoded {self.encoded:,} of them, as views of their tracks.")
        if hidden := [f"{name} {count:,}" for name, count in self.not_observable.items() if count]:
            lines.append(f"Too small, dark, foggy or hidden to judge: {some(hidden, 12)}.")
        if self.is_partial:
            lines.append(self.caveat)
        if self.model_caveat:
            lines.append(self.model_caveat)
        return "\n".join(lines)


@declared_with(TaggerOptions)
def tag(
    samples: Samples,
    field: FieldOrImages = None,
    ontology: OntologyChoice = None,
    model: TaggingModel = defaults.TAGGER,
    *,
    objects: ObjectClass = defaults.OBJECTS,
    abstain: Annotated[
        bool, Option("Instead of guessing.", "Say “not observable” for crops that are too small, dark, foggy or hidden")
    ] = True,
    pool_tracks: Annotated[
        bool, Option("Instead of each box on its own.", "In videos, tag each track once, from its best views")
    ] = True,
    person_labels: ObjectLabels = None,
    prefix: Prefix = defaults.TAG_PREFIX,
    overwrite: Annotated[
        bool, Option("Their values are lost.", "Replace fields of the same names that tagging did not make")
    ] = False,
    device: Device = None,
    ray_address: Annotated[
        str | None, Option("Tag on this Ray cluster. auto finds one that runs on this machine.")
    ] = None,
    progress: ShowProgress = True,
    **options: Unpack[TaggerOptions],
) -> TaggingResult:
    """Give each object a ``tag_DIMENSION`` with its confidence, and the ``measured_*`` properties."""
    scope = Scope.of(samples)
    kind = Kind.of(objects, person_labels)
    ontology = choose_ontology(ontology, model, kind)
    if (dimensions := options.pop("dimensions", None)) is not None:
        ontology = ontology.select(dimensions)
    is_scene = ontology.subject == "frame"
    chosen = Objects.of(scope, None if is_scene else choose_field(scope, field, kind), kind)
    _check_fields(chosen, ontology, prefix, overwrite)
    if ray_address and device:
        raise PearlOpsError("On Ray each worker uses its own GPU; leave the device out.")

    tagger = Tagger(ontology, model, "cpu" if ray_address else device, **options)
    run: Callable = partial(tag_on_ray, address=ray_address) if ray_address else tag_sources
    views = choose_views(chosen, ontology, progress) if pool_tracks else each_box(chosen)
    shown = chosen.subset(views.rows)
    tagged = run(tagger, shown.sources(), visibility_of(shown), views, abstain=abstain, progress=progress)
    if len(tagged.failures) == len(chosen):
        raise PearlOpsError(f"No crop could be made: {tagged.failures[0]}")

    if not is_scene:
        _store_measurements(chosen, tagged)
    result = _store(chosen, tagger, tagged, views, {"prefix": prefix, "abstain": abstain, "pool_tracks": pool_tracks})
    if result.is_partial:
        warn(result.caveat)
    return result


def _check_fields(objects: Objects, ontology: Ontology, prefix: str, overwrite: bool) -> None:
    """Before the hours of work."""
    if prefix and not (prefix.isidentifier() and prefix[0] != "_"):
        raise PearlOpsError(f"{prefix!r} cannot start a field's name; use letters, digits and underscores.")
    if prefix in (defaults.LABEL_PREFIX, defaults.REVIEW_PREFIX, defaults.ORIGINAL_PREFIX, defaults.MEASURED_PREFIX):
        raise PearlOpsError(f"The prefix {prefix!r} is kept for values that are not predicted; choose another.")
    paths = tag_paths(objects.box_field, prefix, ontology.dimensions)
    remedy = "choose another prefix (prefix=), or replace it (overwrite=True)"
    check_free(objects.scope.all_frames, STEP, [] if overwrite else paths, remedy)
    check_writable(objects.scope.dataset, paths)
    check_kinds(objects, ontology, prefix)
    if ontology.subject != "frame":
        measuring.check_measurements_free(objects.scope, objects.box_field)


def _store_measurements(objects: Objects, tagged: Tagged) -> None:
    measured = measuring.pixel_properties(objects, tagged.pixels)
    if objects.box_field:
        measured = measuring.measure_geometry(objects).join(measured)
    measuring.store_measurements(objects, measured)


def _store(objects: Objects, tagger: Tagger, tagged: Tagged, views: Views, settings: dict[str, Any]) -> TaggingResult:
    prefix = settings["prefix"]
    untagged = {objects.ids[row]: reason for row, reason in tagged.failures.items()}
    done = len(objects) - len(untagged)
    settings = tagger.record | settings | objects.kind.settings
    settings |= {
        "precision": tagged.precision,
        "field": objects.box_field,
        "status": "partial" if untagged else "complete",
    }

    # Those whose image cannot be read now keep their tags. A box that no longer shows anything loses them.
    is_written = ~objects.ids.isin(untagged) | shows_nothing(objects.table)
    tags = {name: Tags(*(list(compress(column, is_written)) for column in item)) for name, item in tagged.tags.items()}
    exposures = tagger.exposures()
    with locked(objects.scope.dataset):
        is_learned = bool(tagger.checkpoint or tagger.calibration.dimensions)
        held_out.add_exposures(objects, prefix, exposures, is_learned=is_learned)
        results: dict[str, Any] = {"untagged": untagged}
        if records := view_records.updated_records(objects, prefix, tagger.ontology, views, is_written):
            results[view_records.RESULT] = records
        key = store_tags(objects.subset(is_written), tagger.ontology, tags, settings, results)
        held_out.drop_replaced_exposures(objects, prefix, exposures, done)
    objects.scope.refresh()

    paths = {name: attribute_path(objects.box_field, prefix + name) for name in tagged.tags}
    hidden = {name: item.values.count(defaults.NOT_OBSERVABLE) for name, item in tagged.tags.items()}
    return TaggingResult(key, done, paths, hidden, untagged, tagger.backbone.caveat, tagged.encoded)
