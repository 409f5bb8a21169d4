"""Diagnose stored tags, for the panel's Tags tab and its figures."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from fiftyone.core.collections import SampleCollection

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.options import declared
from pearl_ops.core.progress import Progress, track
from pearl_ops.objects import staleness
from pearl_ops.objects.held_out import stored_exposures
from pearl_ops.objects.labels import TruthFields, truth_fields
from pearl_ops.objects.origin import describe_origin, describe_stored
from pearl_ops.objects.table import Objects
from pearl_ops.objects.taggings import StoredTags
from pearl_ops.objects.tracks import best_views, in_decoding_order, sure_tracks
from pearl_ops.ontology.model import Dimension
from pearl_ops.report.data import describe_staleness
from pearl_ops.report.quality import Diagnosis, DimensionDiagnosis
from pearl_ops.store import runs
from pearl_ops.store.paths import attribute_path, box_paths
from pearl_ops.store.scope import Scope, dataset_of
from pearl_ops.tagging import diagnostics
from pearl_ops.tagging.comparison import label_positions
from pearl_ops.tagging.metrics import LEFT_OUT, Labelled, encode, score_tags
from pearl_ops.tagging.options import Device
from pearl_ops.tagging.scores import class_means
from pearl_ops.tagging.seen import UNRECORDED, only_excluded
from pearl_ops.tagging.tagger import Tagger
from pearl_ops.vision.encoder import Encoded
from pearl_ops.workflows.options import AssumeHeldOut, FieldOrImages, ObjectClass, Prefix, Samples, ShowProgress, Truth
from pearl_ops.workflows.tags.evaluation import gather_labelled

STEP = "diagnosis"
MAX_POINTS = 1500


@declared
def diagnose_tags(
    samples: Samples,
    field: FieldOrImages = None,
    *,
    objects: ObjectClass = defaults.OBJECTS,
    truth: Truth = None,
    prefix: Prefix = defaults.TAG_PREFIX,
    assume_held_out: AssumeHeldOut = False,
    device: Device = None,
    progress: ShowProgress = True,
) -> Diagnosis:
    """Tell poor prompts from what the model cannot see, and store what the panel's Tags tab shows.

    It covers the single-choice dimensions. The scatter plots and the correlations need no labels. As in
    ``evaluate_tags``, the scores and the curves leave out those who trained or calibrated the tagger. In videos,
    the curves and the scatter plots are of each track's best views.
    """
    tagged = StoredTags.of(samples, field, prefix, objects)
    made_from = _made_from(tagged, truth)  # first, so that an edit made meanwhile is noticed
    labelled = gather_labelled(tagged, truth, assume_held_out)
    names = [name for name, dimension in tagged.dimensions.items() if not dimension.multi_label]
    groups = tagged.objects.groups.to_numpy()
    has_tag = np.any([[tag is not None for tag in item.predicted] for item in labelled.values()], axis=0)
    if not (names and has_tag.any()):
        raise PearlOpsError("Nobody in this view has a single-choice tag; run tag on it first.")
    shown = _shown(tagged.objects, np.flatnonzero(has_tag), [labelled[name] for name in names], progress)
    chosen = tagged.objects.subset(shown)

    dimensions = {}
    for name, tagger, encoded in track(_engines(tagged, chosen, names, device), "Diagnosing", len(names), progress):
        rows = shown[encoded.rows]
        dimensions[name] = _diagnose(tagged.dimensions[name], labelled[name], tagger, encoded, rows, groups)
    scores = score_tags(labelled, groups.tolist())
    diagnosis = Diagnosis(
        field=chosen.box_field,
        prefix=prefix,
        ids=tagged.objects.ids[rows[_plotted(len(rows))]].tolist(),
        dimensions=dimensions,
        correlations=diagnostics.correlations({name: labelled[name].predicted for name in names}).to_numpy().tolist(),
        scores=scores.to_dict() if scores else None,
        about=describe_origin(tagged.objects.subset(has_tag), prefix=prefix),
        objects=chosen.kind.name,
    )
    cells = {name: _cell_members(tagged.objects.ids, labelled[name]) for name in names}
    _store(chosen.scope, diagnosis, cells, made_from)
    return diagnosis


def _shown(objects: Objects, rows: np.ndarray, labelled: list[Labelled], progress: Progress) -> np.ndarray:
    """Those of ``rows`` to encode: of a track, its best views, and a box for each label that those lack."""
    tagged = objects.subset(rows)
    if tagged.table["video"].isna().all():
        return rows
    tracks = sure_tracks(tagged)
    is_shown = np.isin(np.arange(len(rows)), best_views(tagged, tracks, progress))
    for item in labelled:
        boxes = pd.DataFrame({"track": tracks, "label": label_positions(item.values, item.truth)[rows]})
        shown_first = boxes.iloc[np.argsort(~is_shown, kind="stable")]
        is_shown[shown_first[shown_first["label"] != LEFT_OUT].drop_duplicates().index] = True
    return in_decoding_order(objects, rows[is_shown])


def _diagnose(
    dimension: Dimension, labelled: Labelled, tagger: Tagger, encoded: Encoded, rows: np.ndarray, groups: np.ndarray
) -> DimensionDiagnosis:
    """``rows`` are the positions in ``labelled`` and ``groups`` of the crops that were encoded."""
    labels = label_positions(dimension.values, labelled.truth)[rows]
    held_out_labels = np.where(np.asarray(labelled.excluded)[rows] == "", labels, LEFT_OUT)
    embeddings = encoded.vectors[tagger.region_of(dimension)]
    probabilities = tagger.score(encoded.vectors)[dimension.name]
    curves = diagnostics.probe_curves(embeddings, probabilities, held_out_labels, groups[rows])
    excluded = only_excluded(encode(labelled)[2])
    is_unmeasured = bool(excluded) and (held_out_labels == LEFT_OUT).all()

    # The scatter plot has the two commonest values for its axes.
    is_labelled = bool((labels >= 0).any())
    classes = labels if is_labelled else label_positions(dimension.values, labelled.predicted)[rows]
    counts = Counter(classes.tolist())
    axes = sorted(range(len(dimension.values)), key=lambda position: -counts[position])[:2]
    shown = _plotted(len(rows))
    cosines = embeddings[shown] @ class_means(tagger.prompt_embeddings(dimension))[axes].T
    return DimensionDiagnosis(
        values=dimension.values,
        verdict=diagnostics.NOT_HELD_OUT if is_unmeasured else diagnostics.verdict(curves),
        curves=curves,
        axes=[dimension.values[position] for position in axes],
        cosines=cosines.astype(float).round(5).tolist(),
        classes=[dimension.values[position] if position >= 0 else None for position in classes[shown]],
        is_labelled=is_labelled,
        excluded=excluded,
    )


def _plotted(count: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).permutation(count)[:MAX_POINTS])


def _store(scope: Scope, diagnosis: Diagnosis, cells: dict, made_from: dict[str, dict]) -> None:
    key = runs.run_key(STEP, diagnosis.prefix + (diagnosis.field or "images"))
    if diagnosis.objects != defaults.OBJECTS:
        key = runs.run_key(key, diagnosis.objects)
    if not scope.is_whole:
        key += "_view"  # so that the whole dataset's stays
    results = {"diagnosis": diagnosis.to_dict(), "cells": cells, "made_from": made_from}
    runs.save_run(scope.dataset, key, STEP, [], {"field": diagnosis.field}, results)
    staleness.mark_current(scope.dataset, key, made_from)


def _made_from(tagged: StoredTags, truth: TruthFields) -> dict[str, dict]:
    objects = tagged.objects
    labels = [name for dimension in tagged.dimensions for name in truth_fields(objects, dimension, truth)]
    parts = {
        "boxes": box_paths(objects.box_field) if objects.box_field else [],
        "predicted tags": [attribute_path(objects.box_field, tagged.prefix + name) for name in tagged.dimensions],
        "labels": [attribute_path(objects.box_field, name) for name in labels],
    }
    return staleness.digests(objects.scope.dataset, parts)


def _engines(
    tagged: StoredTags, objects: Objects, names: list[str], device: str | None
) -> Iterator[tuple[str, Tagger, Encoded]]:
    """For each dimension, a tagger with the settings that made its tags, and the crops' embeddings."""
    engines: dict[int, tuple[Tagger, Encoded]] = {}
    for name in names:
        settings = tagged.settings[name]
        if id(settings) not in engines:
            tagger = Tagger.from_record(settings, device)
            engines[id(settings)] = tagger, objects.embed(tagger, False)
        yield name, *engines[id(settings)]


def _cell_members(ids: pd.Index, item: Labelled) -> dict[str, list[str]]:
    """The crops in each cell of the confusion matrix, under ``"row,column"``."""
    labels, tags, _ = encode(item)
    members: dict[str, list[str]] = {}
    for crop_id, label, tag in zip(ids, labels, tags, strict=True):
        if label != LEFT_OUT:
            members.setdefault(f"{label},{tag}", []).append(crop_id)
    return members


def load_diagnosis(samples: SampleCollection) -> tuple[Diagnosis, dict[str, dict[str, list[str]]]] | None:
    """The newest diagnosis, and the crops in each dimension's confusion cells."""
    dataset = dataset_of(samples)
    keys = list(runs.list_runs(dataset, STEP))
    content = runs.load_results(dataset, keys[-1]) if keys else None
    if not content:
        return None
    diagnosis = Diagnosis.from_dict(content["diagnosis"])
    if content["diagnosis"]["format_version"] == 1:
        exposures = stored_exposures(dataset, diagnosis.field, diagnosis.prefix)
        diagnosis = _without_scores(diagnosis, {name for name, own in exposures.items() if own})
    if "made_from" in content:
        changed = staleness.changed_parts(dataset, keys[-1], diagnosis.field, content)
    else:
        order = list(runs.list_runs(dataset))
        is_tagged_since = runs.list_runs(dataset, "tags").keys() & order[order.index(keys[-1]) :]
        changed = ["predicted tags"] if is_tagged_since else []
    about = diagnosis.about or describe_stored(dataset, keys[-1])
    return replace(diagnosis, about=about, staleness=describe_staleness("evaluation", changed)), content["cells"]


def _without_scores(diagnosis: Diagnosis, learned: set[str]) -> Diagnosis:
    """Format 1 scored a trained or calibrated dimension on every crop, so its figures cannot be shown."""
    if not (learned and diagnosis.scores):
        return diagnosis
    dimensions = dict(diagnosis.dimensions)
    scores = dict(diagnosis.scores["dimensions"])
    for name in learned & dimensions.keys() & scores.keys():
        excluded = {UNRECORDED: int(np.sum(scores.pop(name)["confusion"]))}
        dimensions[name] = replace(dimensions[name], verdict=diagnostics.NOT_HELD_OUT, curves={}, excluded=excluded)
    return replace(diagnosis, dimensions=dimensions, scores={"dimensions": scores})
