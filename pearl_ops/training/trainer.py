"""Train a tagger at one of three depths, judge it against zero-shot, and write its checkpoint."""

import os
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pearl_ops.core.arguments import absolute
from pearl_ops.core.errors import PearlOpsError, some, warn
from pearl_ops.core.progress import Progress, track
from pearl_ops.ontology.model import Ontology
from pearl_ops.tagging.checkpoint import Checkpoint, Head
from pearl_ops.tagging.scores import class_means
from pearl_ops.tagging.seen import SeenCrops
from pearl_ops.tagging.tagger import Tagger
from pearl_ops.training.examples import Examples
from pearl_ops.training.head import Basis, fit_head
from pearl_ops.training.picking import can_be_judged, rebalanced
from pearl_ops.training.results import TrainingRun, judge, standard_error
from pearl_ops.training.settings import Settings, refuse_checkpoint
from pearl_ops.vision.encoder import CropSource, encode_sources

ENOUGH_HELD_OUT = 3000


def is_main_process() -> bool:
    return os.environ.get("RANK", "0") == "0"


def check_out_dir(out_dir: Path, overwrite: bool) -> None:
    if (out_dir / "checkpoint").exists() and not (overwrite and Checkpoint.find(out_dir)):
        remedy = "" if overwrite else ", or replace it (overwrite=True)"
        raise PearlOpsError(f"{out_dir} already holds a 'checkpoint'; choose another out_dir{remedy}.")
    existing = next(folder for folder in (out_dir, *out_dir.parents) if folder.exists())
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        raise PearlOpsError(f"{existing} is not a folder that can be written; choose another out_dir.")


def train_tagger(
    examples: Examples,
    ontology: Ontology,
    settings: Settings,
    out_dir: Path,
    *,
    picked_from: Mapping[str, Sequence[CropSource]] | None = None,
    device: str | None = None,
    overwrite: bool = False,
    progress: Progress = True,
    on_epoch: Callable[[list[dict[str, Any]]], None] = lambda history: None,
) -> TrainingRun:
    """The engine behind ``train``, which needs no FiftyOne.

    Args:
        picked_from: for each dimension whose labelled crops are no random sample, a random sample of crops.
    """
    out_dir = absolute(out_dir)
    check_out_dir(out_dir, overwrite)
    refuse_checkpoint(settings.model)
    if settings.batch_size % (processes := int(os.environ.get("WORLD_SIZE", 1))):
        raise PearlOpsError(f"batch_size must be a multiple of the {processes} processes; change one of them.")
    if processes > 1 and settings.depth == "head":
        raise PearlOpsError("A head trains in one process; run it without torchrun.")
    examples, notes = _usable(examples, progress)
    job = _Job(examples, ontology, settings, device, progress if is_main_process() else False)
    with _explaining_memory(settings):
        if settings.depth == "head":
            job.fit_heads()
            if picked_from and settings.balance:
                job.rebalance(picked_from)
        else:
            job.fine_tune(out_dir, overwrite, on_epoch)
    if picked := [name for name in picked_from or {} if name in job.scores]:
        notes.append(
            f"The labels of {some(picked, 12)} are mostly answers about crops that were chosen for review or "
            "labelling. Those tend to be hard ones, so expect better tags than these figures say."
        )
    for name, scores in job.scores.items():
        # Crops that were picked for being the head's hardest count against it, so only a clear loss decides.
        allowance = 2 * standard_error(scores) if name in picked and settings.depth == "head" else 0
        is_better = scores["trained"] is not None and scores["trained"] >= scores["zero_shot"] - allowance
        is_kept = name in job.heads and (is_better or not settings.keep_zero_shot)
        scores["kept"] = "trained" if is_kept else "zero-shot"
    heads = {name: head for name, head in job.heads.items() if job.scores[name]["kept"] == "trained"}
    record = {"settings": asdict(settings), "scores": job.scores, "history": job.history, "notes": notes}
    if is_main_process():
        seen = SeenCrops.of(examples.crops(ontology))
        checkpoint = replace(job.checkpoint(), heads=heads, record=record, seen=seen)
        checkpoint.save(out_dir / "checkpoint", job.tower if heads else None)
        (out_dir / "resume.safetensors").unlink(missing_ok=True)
    return TrainingRun(str(out_dir / "checkpoint"), record)


def _usable(examples: Examples, progress: Progress) -> tuple[Examples, list[str]]:
    given = examples.labels.keys()
    examples = examples.trainable()
    notes = []
    readable = encode_sources(examples.sources, progress=progress)
    if readable.failures:
        reasons = some(dict.fromkeys(readable.failures.values()))
        if not readable.rows:
            raise PearlOpsError(f"No labelled crop could be made: {reasons}")
        notes.append(f"{len(readable.failures):,} labelled crops were left out. {reasons}")
        warn(notes[-1])
        examples = examples.subset(readable.rows).trainable()
    if untrained := [name for name in given if name not in examples.labels]:
        notes.append(f"Too few labels to train: {some(untrained, 12)}.")
    return examples, notes


@dataclass
class _Job:
    examples: Examples
    ontology: Ontology
    settings: Settings
    device: str | None
    progress: Progress
    heads: dict[str, Head] = field(default_factory=dict)
    scores: dict[str, dict[str, Any]] = field(default_factory=dict)
    history: list[dict[str, Any]] = field(default_factory=list)
    tower: dict[str, np.ndarray] = field(default_factory=dict)

    def tagger(self, model: str | Path | None = None) -> Tagger:
        model = model or self.settings.model
        labelled = self.examples.labels
        return Tagger(self.ontology, model, self.device, scoring=self.settings.scoring, dimensions=labelled)

    def checkpoint(self) -> Checkpoint:
        base = self.tagger()
        architecture, colon, path = base.name.rpartition(":")
        model = architecture + colon + str(Path(path).resolve()) if Path(path).exists() else base.name
        return Checkpoint(self.ontology, model, base.revision, self.heads)

    def fit_heads(self) -> None:
        tagger = self.tagger()
        examples = self.examples
        vectors = tagger.embed_files(examples.sources, progress=self.progress).vectors
        zero_shot = tagger.score(vectors)
        counts = examples.counts(self.ontology)
        folds = examples.folds(self.settings.validation, self.settings.seed)
        folds = folds[: max(round(ENOUGH_HELD_OUT / len(folds[0][1])), 2)]
        held_out = np.concatenate([validation for _, validation in folds])
        bases = {}
        for name, labels in track(examples.labels.items(), "Fitting heads", len(counts), self.progress):
            dimension = self.ontology.dimensions[name]
            trained = zero_shot[name]
            if len(seen := examples.learnable_classes(name)) > 1:
                region = tagger.region_of(dimension)
                features = np.hstack([vectors[region], vectors["whole"]])
                if region not in bases:
                    bases[region] = Basis.of(features)
                start = tagger.backbone.logit_scale * class_means(tagger.prompt_embeddings(dimension))[seen].T
                positions = pd.Index(seen).get_indexer(labels)
                fit = fit_head(
                    features,
                    bases[region],
                    np.vstack([start, 0 * start]),
                    positions,
                    folds,
                    balance=self.settings.balance,
                )
                self.heads[name] = head = Head([dimension.values[at] for at in seen], region, fit.weights, fit.bias)
                trained = head.share_out(zero_shot[name], fit.held_out_logits)
            before = zero_shot[name].iloc[held_out]
            after = trained.iloc[held_out]
            self.scores[name] = judge(before, after, labels[held_out], counts[name])

    def rebalance(self, populations: Mapping[str, Sequence[CropSource]]) -> None:
        tagger = self.tagger()
        tagger.heads = dict(self.heads)
        counts = self.examples.counts(self.ontology)
        for name in populations.keys() & self.heads.keys():
            head = self.heads[name]
            dimension = self.ontology.dimensions[name]
            encoded = tagger.embed_files(populations[name], progress=self.progress)
            if encoded.rows:
                table = tagger.score(encoded.vectors)[name][can_be_judged(tagger, dimension, encoded.vectors)]
                own_counts = pd.Series(counts[name], dimension.values)[head.values].to_numpy()
                if len(table):
                    self.heads[name] = rebalanced(head, own_counts, table[head.values].to_numpy())

    def fine_tune(self, out_dir: Path, afresh: bool, on_epoch: Callable[[list[dict[str, Any]]], None]) -> None:
        from accelerate import Accelerator, DistributedDataParallelKwargs

        from pearl_ops.training import resuming
        from pearl_ops.training.loop import FineTuning
        from pearl_ops.vision.loading import choose_device

        accelerator = Accelerator(
            cpu=choose_device(self.device).type == "cpu",
            kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
        )
        if accelerator.num_processes > 1:
            self.device = str(accelerator.device)
        if afresh and accelerator.is_main_process:
            (out_dir / resuming.FILE_NAME).unlink(missing_ok=True)
        accelerator.wait_for_everyone()
        training, validation = map(
            self.examples.subset, self.examples.folds(self.settings.validation, self.settings.seed)[0]
        )
        tuning = FineTuning(self.tagger(), training, validation, self.settings, accelerator, self.progress)
        self.heads, self.tower, self.history = tuning.run(out_dir, on_epoch)
        # Judged as it will be used: loaded from disk, and at the tagger's precision.
        with tempfile.TemporaryDirectory(dir=out_dir if accelerator.is_main_process else None, prefix=".") as scratch:
            self.checkpoint().save(Path(scratch, "checkpoint"), self.tower)
            zero_shot, trained = (
                tagger.score(tagger.embed_files(validation.sources, progress=self.progress).vectors)
                for tagger in (self.tagger(), self.tagger(scratch))
            )
        for name, counts in self.examples.counts(self.ontology).items():
            self.scores[name] = judge(zero_shot[name], trained[name], validation.labels[name], counts)


@contextmanager
def _explaining_memory(settings: Settings) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        # torch has a class for this on a GPU, but only a message on a CPU.
        if isinstance(error, RuntimeError) and not any(words in str(error) for words in ("of memory", "ate memory")):
            raise
        smaller = f"a batch_size under {settings.batch_size} with a larger accumulate, or a shallower depth"
        remedy = "fewer crops" if settings.depth == "head" else smaller
        raise PearlOpsError(f"Training ran out of memory; train again with {remedy}.") from error
