"""Offer for labelling the crops that teach a head most, and store the answers where ``train`` finds them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

import fiftyone as fo
import numpy as np
import pandas as pd

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError, some, warn
from pearl_ops.core.files import snake_case
from pearl_ops.core.options import Offered, Option, declared
from pearl_ops.matching.roles import Kind
from pearl_ops.objects.answers import CANNOT_TELL, REVIEW_STEP, Asked, check_answer, store_answers
from pearl_ops.objects.field_choice import choose_field
from pearl_ops.objects.labels import best_of_each, example_numbers, read_labels, tagged_ontologies
from pearl_ops.objects.table import Objects
from pearl_ops.objects.taggings import default_ontology
from pearl_ops.objects.tracks import in_decoding_order, sure_tracks, visibility_of, whole_videos
from pearl_ops.ontology.loading import OntologyLike, load_ontology
from pearl_ops.ontology.model import Dimension, Ontology
from pearl_ops.store.fields import check_free
from pearl_ops.store.paths import attribute_path
from pearl_ops.store.scope import Scope
from pearl_ops.store.transactions import transaction
from pearl_ops.store.views import crops_view
from pearl_ops.tagging.comparison import label_positions
from pearl_ops.tagging.options import Device, OntologyChoice, TaggingModel
from pearl_ops.tagging.tagger import Tagger
from pearl_ops.training.picking import can_be_judged, pick_to_label
from pearl_ops.training.settings import refuse_checkpoint
from pearl_ops.vision.encoder import PIXELS
from pearl_ops.workflows.options import FieldOrImages, ObjectClass, Samples, ShowProgress
from pearl_ops.workflows.tags.crops import Crop, at_most, crops_at

LEGIBLE_PX = 32
"""A head is least sure of specks, but nobody could label those."""

DimensionToLabel = Annotated[str, Option("A dimension that is tagged here, or in the ontology.", offered=Offered.FORM)]


@dataclass(frozen=True)
class LabelBatch:
    crops: list[Crop]
    """The most useful first, and none where nobody is left. They come without the model's guess, which would sway."""
    dimension: Dimension
    labelled: dict[str, int]
    """Each value's labels so far. In a video, a track counts once."""
    objects: Objects

    @property
    def choices(self) -> list[str]:
        inapplicable = [defaults.NOT_APPLICABLE] if self.dimension.requires else []
        return [*self.dimension.values, CANNOT_TELL, *inapplicable]

    def view(self) -> fo.DatasetView:
        return crops_view(self.objects.scope.dataset, self.objects.box_field, [crop.id for crop in self.crops])

    def answer(self, answers: Mapping[str, str | None]) -> int:
        """Store ``{crop.id: value}`` for any of the crops, and return how many. ``None`` takes an answer back."""
        return _store(self.objects, self.dimension, answers)

    def __str__(self) -> str:
        counts = ", ".join(f"{value} {count:,}" for value, count in self.labelled.items())
        offer = f"{len(self.crops):,} crops to label, with {some(self.choices, 20)}." if self.crops else "None is left."
        return f"Labels of {self.dimension.name} so far: {counts}. {offer}"


@declared
def next_to_label(
    samples: Samples,
    dimension: DimensionToLabel,
    field: FieldOrImages = None,
    ontology: OntologyChoice = None,
    model: TaggingModel = defaults.TAGGER,
    *,
    objects: ObjectClass = defaults.OBJECTS,
    count: Annotated[int, Option("The crops to offer.", offered=Offered.FORM, least=1)] = 20,
    pool_size: Annotated[int, Option("Choose among a seeded random sample of so many crops.", least=1)] = 5000,
    device: Device = None,
    progress: ShowProgress = True,
) -> LabelBatch:
    """The unlabelled crops that would teach a head most, given the labels so far. ``train`` uses their answers."""
    refuse_checkpoint(str(model))
    everyone, ontology, wanted = _question(Scope.of(samples), dimension, field, ontology, Kind.of(objects))
    answers = read_labels(everyone, wanted.name, None)
    labels = label_positions(wanted.values, answers)
    numbers = example_numbers(everyone, wanted)
    learned = best_of_each(everyone, numbers, labels)
    counts = np.bincount(labels[learned], minlength=len(wanted.values))
    labelled = dict(zip(wanted.values, counts.tolist(), strict=True))

    # The pool is drawn from everyone, so that it stays the same as answers come in.
    views = best_of_each(everyone, numbers)
    is_open = ~np.isin(numbers, numbers[[answer is not None for answer in answers]])
    pool = at_most(views, pool_size)
    pool = pool[is_open[pool]]
    if len(pool) < count:
        pool = at_most(views[is_open[views]], max(pool_size, count))
    if not len(pool):
        return LabelBatch([], wanted, labelled, everyone)

    tagger = Tagger(ontology, model, device)
    rows = in_decoding_order(everyone, np.union1d(pool, at_most(learned, pool_size)))
    encoded = everyone.subset(rows).embed(tagger, progress)
    if encoded.failures:
        warn(f"{len(encoded.failures):,} crops were left out. {some(set(encoded.failures.values()))}")
    rows = rows[encoded.rows]
    can_ask = is_open[rows] & can_be_judged(tagger, wanted, encoded.vectors, visibility_of(everyone)[rows])
    *_, width, height = encoded.vectors[PIXELS].T
    is_legible = np.maximum(width, height) >= LEGIBLE_PX
    if (can_ask & is_legible).any():
        can_ask &= is_legible
    groups = everyone.groups.to_numpy()[rows]
    picked = pick_to_label(tagger, wanted, encoded.vectors, labels[rows], groups, can_ask, count)
    return LabelBatch(crops_at(everyone, rows[picked]), wanted, labelled, everyone)


def store_labels(
    samples: Samples,
    dimension: str,
    answers: Mapping[str, str | None],
    field: str | None = None,
    ontology: OntologyLike | None = None,
    *,
    objects: str = defaults.OBJECTS,
) -> int:
    """As ``LabelBatch.answer``, for a caller that has not kept the batch."""
    everyone, _, wanted = _question(Scope.of(samples), dimension, field, ontology, Kind.of(objects))
    return _store(everyone, wanted, answers)


def _question(
    scope: Scope, name: str, field: str | None, ontology: OntologyLike | None, kind: Kind
) -> tuple[Objects, Ontology, Dimension]:
    """Whom to ask about, and the dimension: of the ontology given, else as it was tagged, else of the preset."""
    name = snake_case(name)
    if ontology is not None:
        ontologies = [load_ontology(ontology)]
    else:
        ontologies = tagged_ontologies(scope.dataset, choose_field(scope, field, kind), kind)
        if preset := default_ontology(kind):
            ontologies.append(load_ontology(preset))
    holder = next((item for item in ontologies if name in item.dimensions), None)
    if holder is None:
        known = dict.fromkeys(other for item in ontologies for other in item.dimensions)
        raise PearlOpsError(
            f"There is no dimension {name!r}; tag with it first, give its ontology (ontology=), "
            f"or choose from {some(known, 30)}."
        )
    dimension = holder.dimensions[name]
    if dimension.multi_label:
        raise PearlOpsError(f"A head cannot learn {name!r}, which holds several values at once; make each a yes or no.")

    is_scene = holder.subject == "frame"
    everyone = Objects.of(scope, None if is_scene else choose_field(scope, field, kind), kind)
    path = attribute_path(everyone.box_field, defaults.REVIEW_PREFIX + name)
    check_free(scope.all_frames, REVIEW_STEP, [path], "rename it, since answers are stored under that name")
    return everyone, holder.select([name]), dimension


def _store(objects: Objects, dimension: Dimension, answers: Mapping[str, str | None]) -> int:
    """As a review does: an answer holds for its whole track, also outside the view, unless the dimension changes."""
    asked = Asked(dimension.name, dimension.values, False, objects.box_field, [])
    checked = {crop_id: None if given is None else check_answer(asked, given) for crop_id, given in answers.items()}
    everyone = Objects.of(Scope.whole(objects.scope.dataset), objects.box_field, objects.kind)
    if unknown := [crop_id for crop_id in checked if crop_id not in everyone.ids]:
        raise PearlOpsError(f"Nobody here has the id {unknown[0]!r}; answer for the crops that were offered.")
    if not checked:
        return 0

    values = dict(checked)
    if objects.box_field and not dimension.changes:
        in_videos = whole_videos(everyone.subset(everyone.ids.isin(list(checked))))
        tracks = pd.Series(sure_tracks(in_videos), in_videos.ids)
        by_track = {tracks[crop_id]: value for crop_id, value in checked.items()}
        values = {box: by_track[track] for box, track in tracks.items() if track in by_track} | checked
    sample_ids = everyone.table["sample_id"]
    with transaction(objects.scope.dataset) as pending:
        store_answers(pending, asked, {crop_id: (sample_ids[crop_id], value) for crop_id, value in values.items()})
    objects.scope.refresh()
    return len(checked)
