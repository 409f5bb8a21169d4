"""Fine-tune with adapters or in full, on a CPU, a GPU, or several under torchrun."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from accelerate import Accelerator
from accelerate.utils import gather_object
from PIL import Image

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.progress import Progress, track
from pearl_ops.tagging.checkpoint import Head
from pearl_ops.tagging.comparison import balanced_accuracy, best_labelled_value
from pearl_ops.tagging.tagger import Tagger
from pearl_ops.training import resuming
from pearl_ops.training.captions import draw_caption
from pearl_ops.training.examples import MIN_CLASS_SIZE, Examples
from pearl_ops.training.learner import Learner
from pearl_ops.training.settings import Settings
from pearl_ops.vision.cache import make_key
from pearl_ops.vision.encoder import load_crops

WARMUP_UPDATES = 10
History = list[dict[str, Any]]
"""Each epoch's mean ``loss`` and validation ``balanced_accuracy``."""


@dataclass
class FineTuning:
    zero_shot: Tagger
    training: Examples
    validation: Examples
    settings: Settings
    accelerator: Accelerator
    progress: Progress

    def run(
        self, out_dir: Path, on_epoch: Callable[[History], None]
    ) -> tuple[dict[str, Head], dict[str, np.ndarray], History]:
        """The classifiers and the tower's weights of the best epoch, and every epoch's figures."""
        settings = self.settings
        accelerator = self.accelerator
        torch.manual_seed(settings.seed)
        learner = Learner(self.zero_shot, self.training.counts(self.zero_shot.ontology), settings, accelerator)
        weights = learner.trainable()
        # As in CLIP, biases and gains do not decay.
        groups: list[dict[str, Any]] = [
            {"params": [values for values in weights.values() if values.ndim > 1]},
            {"params": [values for values in weights.values() if values.ndim <= 1], "weight_decay": 0.0},
        ]
        optimizer = torch.optim.AdamW(groups, settings.rate, settings.betas, settings.epsilon, settings.weight_decay)
        state = resuming.State(out_dir / resuming.FILE_NAME, self._identity(), weights, optimizer)
        if state.path.exists():
            state.restore()
        model = accelerator.prepare_model(learner, device_placement=False)
        while len(state.history) < settings.epochs and len(state.history) - _best(state.history) < settings.patience:
            loss = self._train_epoch(model, learner, optimizer, len(state.history))
            accuracy = self._validate(learner)
            state.history.append({"epoch": len(state.history) + 1, "loss": loss, "balanced_accuracy": accuracy})
            if _best(state.history) == len(state.history):
                state.best = {name: values.detach().cpu().contiguous().clone() for name, values in weights.items()}
            if accelerator.is_main_process:
                state.save()
            on_epoch(state.history)
        learner.model.load_state_dict(state.best, strict=False)
        return self._heads(learner), learner.tower_weights(), state.history

    def _identity(self) -> str:
        sets = [
            (list(part.sources), {name: labels.tolist() for name, labels in part.labels.items()})
            for part in (self.training, self.validation)
        ]
        return make_key(self.settings, self.zero_shot.revision, self.zero_shot.ontology.to_dict(), sets).hex()

    def _train_epoch(self, model: Any, learner: Learner, optimizer: torch.optim.Optimizer, epoch: int) -> float:
        """Its order and captions depend on the seed and the epoch alone, so a resumed run repeats them."""
        settings = self.settings
        accelerator = self.accelerator
        examples = self.training
        rng = np.random.default_rng([settings.seed, epoch])
        processes = accelerator.num_processes
        share = min(settings.batch_size, len(examples)) // processes
        batches = rng.permutation(len(examples))[: len(examples) // (share * processes) * share * processes]
        batches = batches.reshape(-1, processes, share)
        crops = _crops(examples, batches[:, accelerator.process_index].ravel())
        losses = []
        step = f"Epoch {epoch + 1} of {settings.epochs}"
        for number, batch in enumerate(track(batches, step, len(batches), self.progress)):
            rows = batch.ravel()
            update = number // settings.accumulate
            together = min(settings.accumulate, len(batches) - update * settings.accumulate)
            is_last = number + 1 == update * settings.accumulate + together
            captions = [self._caption(learner, row, rng) for row in rows.tolist()]
            labels = {name: positions[rows] for name, positions in examples.labels.items()}
            with nullcontext() if is_last else accelerator.no_sync(model):
                loss = model(list(islice(crops, share)), captions, labels)
                accelerator.backward(loss / together)
            losses.append(loss.item())
            if is_last:
                done = epoch * math.ceil(len(batches) / settings.accumulate) + update + 1
                for group in optimizer.param_groups:
                    group["lr"] = settings.rate * min(done / WARMUP_UPDATES, 1)
                torch.nn.utils.clip_grad_norm_(learner.trainable().values(), 1.0)
                optimizer.step()
                optimizer.zero_grad()
        return float(np.mean(losses))

    def _caption(self, learner: Learner, row: int, rng: np.random.Generator) -> str:
        labels = [(learner.dimensions[name], positions[row]) for name, positions in self.training.labels.items()]
        attributes = [(dimension, dimension.values[at]) for dimension, at in labels if at >= 0]
        return draw_caption(
            attributes, self.settings.captions, learner.backbone.fits, rng, self.zero_shot.ontology.subject
        )

    def _validate(self, learner: Learner) -> float:
        accelerator = self.accelerator
        examples = self.validation
        size = self.settings.batch_size
        rows = np.array_split(np.arange(len(examples)), accelerator.num_processes)[accelerator.process_index]
        crops = _crops(examples, rows)
        starts = range(0, len(rows), size)
        own = [
            learner.embed(list(islice(crops, size))) for _ in track(starts, "Validating", len(starts), self.progress)
        ]
        batches = gather_object(own)
        scores = []
        for name, means in learner.classes().items():
            if ((labels := examples.labels[name]) >= 0).any():
                features = np.concatenate([batch[learner.regions[name]] for batch in batches])
                predicted = best_labelled_value(pd.DataFrame(features @ means.detach().cpu().numpy().T), labels)
                scores.append(balanced_accuracy(labels, predicted, MIN_CLASS_SIZE))
        return float(np.mean(scores))

    @torch.no_grad()
    def _heads(self, learner: Learner) -> dict[str, Head]:
        """The text side is kept as its class embeddings, for the values that had examples."""
        heads = {}
        counts = self.training.counts(self.zero_shot.ontology)
        for name, means in learner.classes().items():
            seen = np.flatnonzero(counts[name])
            weights = learner.backbone.logit_scale * means.cpu().numpy()[seen].T
            values = [learner.dimensions[name].values[at] for at in seen]
            heads[name] = Head(values, learner.regions[name], np.vstack([weights, 0 * weights]), np.zeros(len(seen)))
        return heads


def _best(history: History) -> int:
    """The first epoch with the highest balanced accuracy."""
    return max(history, key=lambda epoch: epoch["balanced_accuracy"])["epoch"] if history else 0


def _crops(examples: Examples, rows: Sequence[int] | np.ndarray) -> Iterator[Image.Image]:
    for crop in load_crops([examples.sources[row] for row in rows]):
        if isinstance(crop, str):
            raise PearlOpsError(f"{crop} Restore it and train again, which resumes the run.")
        yield crop
