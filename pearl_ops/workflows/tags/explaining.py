"""Why one crop got its tag: its probabilities under each value and caption."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
from fiftyone.core.collections import SampleCollection

from pearl_ops.core import defaults
from pearl_ops.core.arguments import as_names
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.options import Option, declared
from pearl_ops.matching.roles import Kind
from pearl_ops.objects.field_choice import choose_field
from pearl_ops.objects.table import Objects
from pearl_ops.objects.taggings import StoredTags, choose_ontology, stored_ontology, taggings_at
from pearl_ops.objects.tracks import in_decoding_order, visibility_of, whole_videos
from pearl_ops.objects.view_records import load_records, views_behind
from pearl_ops.report.quality import Diagnosis
from pearl_ops.store.scope import Scope
from pearl_ops.tagging.decisions import Conditions
from pearl_ops.tagging.options import Device, OntologyChoice
from pearl_ops.tagging.pooling import pool_views
from pearl_ops.tagging.tagger import Tagger
from pearl_ops.workflows.options import FieldOrImages, ObjectClass, Samples

CAPTIONS = "free-text captions"


@declared
def inspect_crop(
    samples: Samples,
    crop_id: Annotated[str, Option("A box's id or, where each image is one object, a sample's.")],
    field: FieldOrImages = None,
    ontology: OntologyChoice = None,
    models: Annotated[Sequence[str | Path] | None, Option("To set side by side.", flag="--model")] = None,
    *,
    objects: ObjectClass = defaults.OBJECTS,
    captions: Annotated[Collection[str], Option("Free text to score.", flag="--caption")] = (),
    device: Device = None,
) -> dict[str, pd.DataFrame]:
    """One crop's probabilities: a table for each dimension and one for ``captions``, with a column for each model.

    Without an ontology or models, a tagged crop is scored as it was tagged: with its checkpoint and calibration
    and, in a video, from the same views of its track.
    """
    scope = Scope.of(samples)
    kind = Kind.of(objects)
    is_image = field is None and not scope.patches_field and crop_id in scope.frames.values("id")
    field = None if is_image else choose_field(scope, field, kind)
    if ontology is None and models is None and taggings_at(scope.dataset, field, defaults.TAG_PREFIX):
        tagged = StoredTags.of(samples, field or defaults.EACH_IMAGE, defaults.TAG_PREFIX, objects)
        tables: dict[str, pd.DataFrame] = {}
        views = _views(tagged, crop_id)
        for name, settings in tagged.settings.items():
            taggers = {settings["model"]: Tagger.from_record(settings, device)}
            tables |= _explain(_one(tagged.objects, crop_id), views[name], name, taggers, captions)
        return tables
    names = [defaults.TAGGER] if models is None else as_names(models) or []
    crop = _one(Objects.of(scope, field, kind), crop_id)
    return _score(
        crop, {model: Tagger(choose_ontology(ontology, model, kind), model, device) for model in names}, captions
    )


def explain_stored_tag(
    samples: SampleCollection,
    crop_id: str,
    diagnosis: Diagnosis,
    dimension: str,
    other_models: Sequence[str] = (),
    captions: Collection[str] = (),
) -> dict[str, pd.DataFrame]:
    """As ``inspect_crop``, for one dimension: by the tagger that made the tag, and beside it by ``other_models``."""
    tagged = StoredTags.of(samples, diagnosis.field or defaults.EACH_IMAGE, diagnosis.prefix, diagnosis.objects)
    settings = tagged.settings[dimension]
    taggers = {settings["model"]: Tagger.from_record(settings)}
    ontology = stored_ontology(settings).select([dimension])
    taggers |= {model: Tagger(ontology, model) for model in other_models if model not in taggers}
    return _explain(_one(tagged.objects, crop_id), _views(tagged, crop_id)[dimension], dimension, taggers, captions)


def _views(tagged: StoredTags, crop_id: str) -> dict[str, Objects]:
    """For each dimension, the boxes that the crop's tag was pooled from, even if the view hides them."""
    crop = _one(tagged.objects, crop_id)
    records = load_records(crop, tagged.prefix)
    everyone = whole_videos(tagged.objects) if records else crop
    views = {}
    for name in tagged.dimensions:
        rows = np.flatnonzero(everyone.ids.isin(views_behind(records, name, crop_id)))
        views[name] = everyone.subset(in_decoding_order(everyone, rows)) if len(rows) else crop
    return views


def _explain(
    crop: Objects, views: Objects, name: str, taggers: Mapping[str, Tagger], captions: Collection[str]
) -> dict[str, pd.DataFrame]:
    """One dimension's table, from the views, and the captions' table, from the crop itself."""
    tables = {name: pd.DataFrame({model: _pooled(views, name, tagger) for model, tagger in taggers.items()})}
    if captions:
        tables[CAPTIONS] = _score(crop, taggers, captions)[CAPTIONS]
    return tables


def _pooled(views: Objects, name: str, tagger: Tagger) -> pd.Series:
    encoded = views.embed(tagger, False)
    tables = tagger.uncalibrated(encoded.vectors)
    conditions = Conditions.of(tagger.readings(encoded.vectors), visibility_of(views)[encoded.rows])
    one_pool = np.zeros(len(encoded.rows), int)
    pooled, _ = pool_views(tagger.ontology.dimensions[name], tables[name].to_numpy(), conditions, one_pool)
    tables[name] = pd.DataFrame(pooled, columns=tables[name].columns)
    return tagger.calibrated(tables)[name].iloc[0]


def _one(objects: Objects, crop_id: str) -> Objects:
    if crop_id not in objects.ids:
        raise PearlOpsError(f"Nobody in this view has the id {crop_id!r}; give a box's id with its field.")
    return objects.subset(objects.ids == crop_id)


def _score(crop: Objects, taggers: Mapping[str, Tagger], captions: Collection[str]) -> dict[str, pd.DataFrame]:
    columns: dict[str, dict[str, pd.Series]] = {}
    for model, tagger in taggers.items():
        vectors = crop.embed(tagger, False).vectors
        tables = tagger.score(vectors)
        if captions:
            tables[CAPTIONS] = tagger.score_captions(vectors, list(dict.fromkeys(as_names(captions) or [])))
        for name, table in tables.items():
            columns.setdefault(name, {})[model] = table.iloc[0]
    return {name: pd.DataFrame(by_model) for name, by_model in columns.items()}
