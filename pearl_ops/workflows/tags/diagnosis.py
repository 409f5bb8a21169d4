"""Diagnose stored tags, for the Tag quality panel and its figures."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from fiftyone.core.collections import SampleCollection

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.progress import Progress, track
from pearl_ops.objects import staleness
from pearl_ops.objects.held_out import stored_exposures
from pearl_ops.objects.labels import StoredTags, TruthFields, stored_tagger, truth_fields
from pearl_ops.objects.origin import describe_origin, describe_stored
from pearl_ops.objects.table import Subjects
from pearl_ops.report.data import describe_staleness
from pearl_ops.report.quality import Diagnosis, DimensionDiagnosis
from pearl_ops.store import runs
from pearl_ops.store.fields import attribute_path
from pearl_ops.store.transactions import finish_interrupted
from pearl_ops.tagging import diagnostics
from pearl_ops.tagging.comparison import label_positions
from pearl_ops.tagging.metrics import LEFT_OUT, Labelled, encode, score_tags
from pearl_ops.tagging.scores import class_means
from pearl_ops.tagging.seen import UNRECORDED
from pearl_ops.tagging.tagger import Tagger
from pearl_ops.vision.encoder import Encoded
from pearl_ops.workflows.tags.evaluation import count_excluded, gather_labelled

STEP = "diagnosis"
MAX_POINTS = 1500


def diagnose_tags(
    samples: SampleCollection,
    field: str | None = None,
    *,
    truth: TruthFields = None,
    prefix: str = defaults.TAG_PREFIX,
    assume_held_out: bool = False,
    device: str | None = None,
    progress: Progress = True,
) -> Diagnosis:
    """Compute and store what the Tag quality panel shows, for the single-choice dimensions.

    The scatter plots and the correlations need no labels. As in ``evaluate_tags``, the scores and the curves leave out
    the people who trained or calibrated the tagger.
    """
    tagged = StoredTags.of(samples, field, prefix)
    made_from = _made_from(tagged, truth)  # first, so that an edit made meanwhile is noticed
    labelled = gather_labelled(tagged, truth, assume_held_out)
    excluded = count_excluded(labelled)
    names = [name for name, dimension in tagged.dimensions.items() if not dimension.multi_label]
    groups = tagged.subjects.groups().to_numpy()
    has_tag = np.any([[tag is not None for tag in item.predicted] for item in labelled.values()], axis=0)
    if not (names and has_tag.any()):
        raise PearlOpsError("Nobody in this view has a single-choice tag; run tag on it first.")
    subjects = tagged.subjects.subset(has_tag)
    dimensions = {}
    plotted = np.empty(0, int)
    for name, tagger, encoded in track(_engines(tagged, subjects, names, device), "Diagnosing", len(names), progress):
        dimension = tagged.dimensions[name]
        rows = np.flatnonzero(has_tag)[encoded.rows]
        shown = np.sort(np.random.default_rng(0).permutation(len(rows))[:MAX_POINTS])
        plotted = rows[shown]
        labels = label_positions(dimension.values, labelled[name].truth)[rows]
        embeddings = encoded.vectors[tagger.region_of(dimension)]
        probabilities = tagger.score(encoded.vectors)[name]
        is_held_out = np.asarray(labelled[name].excluded)[rows] == ""
        held_out_labels = np.where(is_held_out, labels, LEFT_OUT)
        curves = diagnostics.probe_curves(embeddings, probabilities, held_out_labels, groups[rows])
        is_unmeasured = name in excluded and (held_out_labels == LEFT_OUT).all()
        is_labelled = bool((labels >= 0).any())
        classes = labels if is_labelled else label_positions(dimension.values, labelled[name].predicted)[rows]
        counts = Counter(classes.tolist())
        axes = sorted(range(len(dimension.values)), key=lambda at: -counts[at])[:2]
        dimensions[name] = DimensionDiagnosis(
            values=dimension.values,
            verdict=diagnostics.NOT_HELD_OUT if is_unmeasured else diagnostics.verdict(curves),
            curves=curves,
            axes=[dimension.values[at] for at in axes],
            cosines=(embeddings[shown] @ class_means(tagger.prompt_embeddings(dimension))[axes].T)
            .astype(float)
            .round(5)
            .tolist(),
            classes=[dimension.values[at] if at >= 0 else None for at in classes[shown]],
            is_labelled=is_labelled,
            excluded=excluded.get(name, {}),
        )
    scores = score_tags(labelled, groups.tolist())
    diagnosis = Diagnosis(
        field=subjects.field,
        prefix=prefix,
        ids=tagged.subjects.table.index[plotted].tolist(),
        dimensions=dimensions,
        correlations=diagnostics.correlations({name: labelled[name].predicted for name in names}).to_numpy().tolist(),
        scores=scores.to_dict() if scores else None,
        about=describe_origin(subjects, prefix=prefix),
    )
    dataset = subjects.scope.dataset
    key = runs.run_key("diagnosis", prefix + (subjects.field or "images"))
    if not subjects.scope.is_whole:
        key += "_view"  # so that the whole dataset's stays
    cells = {name: _cell_members(tagged.subjects.table.index, labelled[name]) for name in names}
    results = {"diagnosis": diagnosis.to_dict(), "cells": cells, "made_from": made_from}
    runs.save_run(dataset, key, STEP, [], {"field": subjects.field}, results)
    staleness.mark_current(dataset, key, subjects.field, made_from)
    return diagnosis


def _made_from(tagged: StoredTags, truth: TruthFields) -> dict[str, dict]:
    subjects = tagged.subjects
    labels = [name for dimension in tagged.dimensions for name in truth_fields(subjects, dimension, truth)]
    parts = {
        "boxes": staleness.box_paths(subjects.field) if subjects.field else [],
        "predicted tags": [attribute_path(subjects.field, tagged.prefix + name) for name in tagged.dimensions],
        "labels": [attribute_path(subjects.field, name) for name in labels],
    }
    return staleness.digests(subjects.scope.dataset, parts)


def _engines(
    tagged: StoredTags, subjects: Subjects, names: list[str], device: str | None
) -> Iterator[tuple[str, Tagger, Encoded]]:
    """For each dimension, a tagger with the settings that made its tags, and the crops' embeddings."""
    engines: dict[int, tuple[Tagger, Encoded]] = {}
    for name in names:
        settings = tagged.settings[name]
        if id(settings) not in engines:
            tagger = stored_tagger(settings, device)
            engines[id(settings)] = tagger, subjects.embed(tagger, False)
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
    dataset = samples._root_dataset
    finish_interrupted(dataset)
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
