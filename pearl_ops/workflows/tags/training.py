"""Train a tagger on a collection's labels."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from fiftyone.core.collections import SampleCollection

from pearl_ops.core import defaults
from pearl_ops.core.arguments import absolute
from pearl_ops.core.progress import Progress
from pearl_ops.objects.identities import person_names
from pearl_ops.objects.labels import TruthFields, labelled_people
from pearl_ops.ontology.loading import OntologyLike, load_ontology
from pearl_ops.ontology.model import Ontology
from pearl_ops.store.scope import Scope
from pearl_ops.training.examples import Examples, class_table
from pearl_ops.training.results import TrainingRun
from pearl_ops.training.settings import CAPTIONS, Settings
from pearl_ops.training.trainer import check_out_dir, train_tagger
from pearl_ops.workflows.tags.monitor import Monitor
from pearl_ops.workflows.tags.quality import compare_models


def train(
    samples: SampleCollection,
    field: str | None = None,
    ontology: OntologyLike | None = None,
    *,
    out_dir: str | Path,
    preset: str | None = None,
    truth: TruthFields = None,
    device: str | None = None,
    overwrite: bool = False,
    progress: Progress = True,
    **settings: Any,
) -> TrainingRun:
    """Learn from the ``reviewed_*`` and ``label_*`` values. The result's ``checkpoint`` is a ``model=`` for ``tag``.

    Args:
        out_dir: the run's folder. An unfinished run in it is resumed.
        preset: ``paper-rn50`` or ``paper-vit-b32``.
        overwrite: replace a checkpoint or an unfinished run that is there.
        settings: such as ``model``, ``depth`` (``head``, ``adapters`` or ``full``), ``balance``, ``epochs`` and
            ``seed``. ``docs/training.md`` lists them.
    """
    chosen = Settings.of(preset, **settings)
    out_dir = absolute(out_dir)
    check_out_dir(out_dir, overwrite)
    examples, field, ontology = _examples(samples, field, ontology, truth)
    with Monitor(Scope.of(samples).dataset, str(out_dir), field, progress) as monitor:
        run = train_tagger(
            examples,
            ontology,
            chosen,
            out_dir,
            device=device,
            overwrite=overwrite,
            progress=monitor.on_progress,
            on_epoch=monitor.on_epoch,
        )
        monitor.finish(run)
    return run


def class_counts(
    samples: SampleCollection, field: str | None = None, ontology: OntologyLike | None = None, truth: TruthFields = None
) -> pd.DataFrame:
    """The ``count`` and ``weight`` of each value that ``train`` would learn."""
    examples, _, ontology = _examples(samples, field, ontology, truth)
    return class_table(examples.trainable(), ontology).query("count > 0")


def compare_captions(
    training: SampleCollection,
    test: SampleCollection,
    field: str | None = None,
    ontology: OntologyLike | None = None,
    *,
    out_dir: str | Path,
    truth: TruthFields = None,
    assume_held_out: bool = False,
    device: str | None = None,
    progress: Progress = True,
    **settings: Any,
) -> pd.DataFrame:
    """The table of Vijay et al.: test mA for FP, RP and CP captions, without and with L_ar, and zero-shot.

    Each of the six runs has a folder in ``out_dir``. Finished ones are not trained again. As in ``compare_models``,
    people of ``test`` who are also in ``training`` are left out.
    """
    settings = {name: value for name, value in settings.items() if value is not None}
    settings = ({} if settings.get("preset") else {"depth": "adapters"}) | settings | {"keep_zero_shot": False}
    shared: dict[str, Any] = {"truth": truth, "device": device, "progress": progress}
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
    samples: SampleCollection, field: str | None, ontology: OntologyLike | None, truth: TruthFields
) -> tuple[Examples, str | None, Ontology]:
    ontology = load_ontology(defaults.ONTOLOGY if ontology is None else ontology)
    subjects, labels = labelled_people(samples, field, ontology, truth)
    people = np.array(person_names(subjects), dtype=object)
    return Examples(subjects.sources(), labels, subjects.groups().to_numpy(), people), subjects.field, ontology
