"""Why one crop got its tag: its probabilities under each value and caption."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import pandas as pd
from fiftyone.core.collections import SampleCollection

from pearl_ops.core import defaults
from pearl_ops.core.arguments import as_names
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.objects.field_choice import people_field
from pearl_ops.objects.labels import StoredTags, stored_ontology, stored_tagger
from pearl_ops.objects.table import Subjects
from pearl_ops.ontology.loading import OntologyLike
from pearl_ops.store.scope import Scope
from pearl_ops.tagging.tagger import Tagger

CAPTIONS = "free-text captions"


def inspect_crop(
    samples: SampleCollection,
    crop_id: str,
    field: str | None = None,
    ontology: OntologyLike | None = None,
    models: Sequence[str | Path] | None = None,
    *,
    captions: Collection[str] = (),
    device: str | None = None,
) -> dict[str, pd.DataFrame]:
    """One crop's probabilities: a table for each dimension and one for ``captions``, with a column for each model.

    Args:
        crop_id: a box's id or, where each image is one person, a sample's.
        ontology, models: without either, a tagged crop is scored as it was tagged, with its checkpoint and calibration.
    """
    scope = Scope.of(samples)
    is_image = field is None and not samples._is_patches and crop_id in scope.frames.values("id")
    field = None if is_image else people_field(scope, field)
    if ontology is None and models is None and StoredTags.exist(scope, field, defaults.TAG_PREFIX):
        tagged = StoredTags.of(samples, field or defaults.EACH_IMAGE, defaults.TAG_PREFIX)
        crop = _one(tagged.subjects, crop_id)
        tables: dict[str, pd.DataFrame] = {}
        for name, settings in tagged.settings.items():
            scored = _score(crop, {settings["model"]: stored_tagger(settings, device)}, captions)
            tables |= {title: table for title, table in scored.items() if title in (name, CAPTIONS)}
        return tables
    names = [defaults.TAGGER] if models is None else as_names(models) or []
    crop = _one(Subjects.of(scope, field), crop_id)
    return _score(crop, {model: Tagger(ontology, model, device) for model in names}, captions)


def explain_stored_tag(
    samples: SampleCollection,
    crop_id: str,
    field: str | None,
    prefix: str,
    dimension: str,
    other_models: Sequence[str] = (),
    captions: Collection[str] = (),
) -> dict[str, pd.DataFrame]:
    """As ``inspect_crop``, for one dimension: by the tagger that made the tag, and beside it by ``other_models``."""
    tagged = StoredTags.of(samples, field or defaults.EACH_IMAGE, prefix)
    settings = tagged.settings[dimension]
    taggers = {settings["model"]: stored_tagger(settings, None)}
    ontology = stored_ontology(settings).select([dimension])
    taggers |= {model: Tagger(ontology, model) for model in other_models if model not in taggers}
    tables = _score(_one(tagged.subjects, crop_id), taggers, captions)
    return {title: table for title, table in tables.items() if title in (dimension, CAPTIONS)}


def _one(subjects: Subjects, crop_id: str) -> Subjects:
    if crop_id not in subjects.table.index:
        raise PearlOpsError(f"No person in this view has the id {crop_id!r}; give a box's id with its field.")
    return subjects.subset(subjects.table.index == crop_id)


def _score(crop: Subjects, taggers: Mapping[str, Tagger], captions: Collection[str]) -> dict[str, pd.DataFrame]:
    columns: dict[str, dict[str, pd.Series]] = {}
    for model, tagger in taggers.items():
        vectors = crop.embed(tagger, False).vectors
        tables = tagger.score(vectors)
        if captions:
            tables[CAPTIONS] = tagger.score_captions(vectors, list(dict.fromkeys(as_names(captions) or [])))
        for name, table in tables.items():
            columns.setdefault(name, {})[model] = table.iloc[0]
    return {name: pd.DataFrame(by_model) for name, by_model in columns.items()}
