"""Train a tagger on a collection's labels."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
from fiftyone.core.collections import SampleCollection

from pearl_ops.core import defaults
from pearl_ops.core.arguments import absolute
from pearl_ops.core.options import Offered, Option, Picks, declared, declared_with
from pearl_ops.matching.roles import Kind
from pearl_ops.objects.field_choice import choose_field
from pearl_ops.objects.identities import person_names
from pearl_ops.objects.labels import (
    TruthFields,
    best_of_each,
    example_numbers,
    labelled_objects,
    one_box_each,
    read_labels,
    tagged_ontologies,
    truth_fields,
)
from pearl_ops.objects.table import Objects
from pearl_ops.objects.taggings import choose_ontology, default_ontology
from pearl_ops.objects.tracks import in_decoding_order
from pearl_ops.ontology.loading import OntologyLike, load_ontology
from pearl_ops.ontology.model import Ontology
from pearl_ops.store.scope import Scope
from pearl_ops.tagging.options import Device, OntologyChoice
from pearl_ops.training.examples import Examples, class_table
from pearl_ops.training.results import TrainingRun
from pearl_ops.training.settings import CAPTIONS, PRESETS, Settings
from pearl_ops.training.trainer import check_out_dir, train_tagger
from pearl_ops.vision.encoder import CropSource
from pearl_ops.workflows.options import AssumeHeldOut, FieldOrImages, ObjectClass, Samples, ShowProgress, Truth
from pearl_ops.workflows.tags.crops import at_most
from pearl_ops.workflows.tags.monitor import Monitor
from pearl_ops.workflows.tags.quality import compare_models

RunFolder = Annotated[
    str | Path,
    Option("An unfinished run in it is resumed.", "The run's folder", offered=Offered.FORM, picks=Picks.FOLDER),
]
POPULATION_SAMPLE = 2000
Preset = Annotated[str | None, Option("The settings of a paper.", offered=Offered.SHELL, choices=list(PRESETS))]


@declared_with(Settings)
def train(
    samples: Samples,
    field: FieldOrImages = None,
    ontology: OntologyChoice = None,
    *,
    out_dir: RunFolder,
    objects: ObjectClass = defaults.OBJECTS,
    preset: Preset = None,
    truth: Truth = None,
    device: Device = None,
    overwrite: Annotated[
        bool, Option("A checkpoint, or an unfinished run.", "Replace what is in that folder", offered=Offered.FORM)
    ] = False,
    progress: ShowProgress = True,
    **settings: Any,
) -> TrainingRun:
    """Train a tagger on the ``reviewed_*`` and ``label_*`` values. Its ``checkpoint`` is a ``model=`` for ``tag``.

    Without an ontology, it learns the preset's dimensions and those of your own that are tagged here.
    """
    chosen = Settings.of(preset, **settings)
    out_dir = absolute(out_dir)
    check_out_dir(out_dir, overwrite)
    examples, field, ontology = _examples(samples, field, Kind.of(objects), ontology, truth)
    with Monitor(Scope.of(samples).dataset, str(out_dir), field, progress) as monitor:
        run = train_tagger(
            examples,
            ontology,
            chosen,
            out_dir,
            picked_from=_picked_from(samples, field, Kind.of(objects), ontology, examples.labels, truth),
            device=device,
            overwrite=overwrite,
            progress=monitor.on_progress,
            on_epoch=monitor.on_epoch,
        )
        monitor.finish(run)
    return run


@declared
def class_counts(
    samples: Samples,
    field: FieldOrImages = None,
    ontology: OntologyChoice = None,
    truth: Truth = None,
    *,
    objects: ObjectClass = defaults.OBJECTS,
) -> pd.DataFrame:
    """The ``count`` and ``weight`` of each value that ``train`` would learn."""
    examples, _, ontology = _examples(samples, field, Kind.of(objects), ontology, truth)
    return class_table(examples.trainable(), ontology).query("count > 0")


@declared_with(Settings)
def compare_captions(
    training: Samples,
    test: Samples,
    field: FieldOrImages = None,
    ontology: OntologyChoice = None,
    *,
    out_dir: RunFolder,
    objects: ObjectClass = defaults.OBJECTS,
    preset: Preset = None,
    truth: Truth = None,
    assume_held_out: AssumeHeldOut = False,
    device: Device = None,
    progress: ShowProgress = True,
    **settings: Any,
) -> pd.DataFrame:
    """The table of Vijay et al.: test mA for FP, RP and CP captions, without and with L_ar, and zero-shot.

    Each of the six runs has a folder in ``out_dir``. Finished ones are not trained again. The depth is ``adapters``
    unless you or a preset give one. As in ``compare_models``, people of ``test`` who are in ``training`` are left out.
    """
    settings = {name: value for name, value in settings.items() if value is not None}
    settings = ({"preset": preset} if preset else {"depth": "adapters"}) | settings | {"keep_zero_shot": False}
    shared: dict[str, Any] = {"objects": objects, "truth": truth, "device": device, "progress": progress}
    models = {"zero-shot": Settings.of(**settings).model}
    for captions in CAPTIONS:
        for has_term, words in {False: "without", True: "with"}.items():
            folder = Path(out_dir).expanduser() / f"{captions}-{words}"
            run: dict[str, Any] = settings | {"captions": captions, "attribute_loss": has_term}
            if not TrainingRun.is_finished(folder, Settings.of(**run)):
                train(training, field, ontology, out_dir=folder, **shared, **run)
            models[f"{captions} {words} L_ar"] = str(folder)
    table = compare_models(test, list(models.values()), field, ontology, assume_held_out=assume_held_out, **shared)
    table.columns = pd.Index(list(models))
    result = table.loc[["mA", "mean"]].T.rename(columns={"mean": "balanced accuracy"})
    result.attrs = table.attrs
    return result


def _examples(
    samples: SampleCollection, field: str | None, kind: Kind, ontology: OntologyLike | None, truth: TruthFields
) -> tuple[Examples, str | None, Ontology]:
    ontology = _usual_ontology(Scope.of(samples), field, kind, truth) if ontology is None else load_ontology(ontology)
    objects, labels = one_box_each(*labelled_objects(samples, field, kind, ontology, truth), ontology)
    people = np.array(person_names(objects), dtype=object)
    return Examples(objects.sources(), labels, objects.groups.to_numpy(), people), objects.box_field, ontology


def _picked_from(
    samples: SampleCollection,
    field: str | None,
    kind: Kind,
    ontology: Ontology,
    names: Iterable[str],
    truth: TruthFields,
) -> dict[str, list[CropSource]]:
    """A random sample of the view, for each dimension whose labels are mostly answers about a chosen part of it."""
    everyone = Objects.of(Scope.of(samples), field, kind)
    populations = {}
    for name in set(names) - set(truth or {}):
        is_answered, is_imported = everyone.read(truth_fields(everyone, name, None)).notna().to_numpy().T
        if is_answered.sum() > is_imported.sum() and not (is_answered | is_imported).all():
            views = best_of_each(everyone, example_numbers(everyone, ontology.dimensions[name]))
            drawn = in_decoding_order(everyone, at_most(views, POPULATION_SAMPLE))
            populations[name] = everyone.subset(drawn).sources()
    return dict(sorted(populations.items()))


def _usual_ontology(scope: Scope, field: str | None, kind: Kind, truth: TruthFields) -> Ontology:
    """The preset of such objects, with each labelled dimension as it was last tagged here."""
    box_field = choose_field(scope, field, kind)
    tagged = tagged_ontologies(scope.dataset, box_field, kind)
    tagged = [item for item in tagged if box_field is None or item.subject != "frame"]
    if tagged and default_ontology(kind) is None:
        usual = replace(tagged[0], dimensions={})
    else:
        usual = choose_ontology(None, defaults.TAGGER, kind)
    own: dict[str, Any] = {}
    objects = Objects.of(scope, box_field, kind)
    for ontology in reversed(tagged):
        labelled = [name for name in ontology.dimensions if any(read_labels(objects, name, truth))]
        own |= ontology.select(labelled).to_dict()["dimensions"]
    return usual.extended(own, "The tagged dimensions")
