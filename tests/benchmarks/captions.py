"""The table of Vijay et al. on their model, at a size that one core can bear: only the tower's last block trains.

The captions, the losses and the loop are those of ``train``. The frozen blocks' output is computed once and cached.
"""

import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import torch
from accelerate import Accelerator
from torch.nn.functional import normalize

import pearl_ops as po
from pearl_ops.tagging.comparison import accuracies
from pearl_ops.training import loop
from pearl_ops.training.examples import Examples
from pearl_ops.training.learner import Learner
from pearl_ops.training.settings import CAPTIONS, Settings
from pearl_ops.vision.cache import VectorCache, make_key
from pearl_ops.vision.encoder import load_crops
from tests.benchmarks.market import MARKET_8, one_crop_each, positions, sources

MODEL = "ViT-B-32:openai"
SEEDS = 2
SMALLER = {"train_text": False, "epochs": 4, "batch_size": 32}
"""The rest is the paper's preset."""


def before_last_block(backbone, crops):
    cache = VectorCache()
    keys = [make_key(backbone.revision, "before the last block", crop.size, crop.tobytes()) for crop in crops]
    states = cache.get(keys)
    if any(state is None for state in states):
        states = []
        block = backbone.tower.transformer.resblocks[-1]
        with block.register_forward_pre_hook(lambda _, given: states.extend(given[0].cpu().numpy())), torch.no_grad():
            backbone.image_features(crops)
        cache.put(dict(zip(keys, states, strict=True)))
    return torch.tensor(np.stack(states)).reshape(len(crops), -1, backbone.tower.transformer.width)


class LastBlock(Learner):
    def __init__(self, *given):
        super().__init__(*given)
        tower = self.backbone.tower.requires_grad_(False)
        for part in (tower.transformer.resblocks[-1], tower.ln_post, tower.proj):
            part.requires_grad_(True)

    def _image_features(self, crops):
        """Of the last block's output only the class token is used, so only it is computed."""
        tower = self.backbone.tower
        block = tower.transformer.resblocks[-1]
        states = before_last_block(self.backbone, crops).to(self.device)
        normed = block.ln_1(states)
        token = states[:, :1] + block.attention(normed[:, :1], normed, normed)
        token = token + block.mlp(block.ln_2(token))
        return {"whole": normalize(tower.ln_post(token[:, 0]) @ tower.proj, dim=-1)}


def examples_of(tagger, split):
    frames = one_crop_each(split)
    return Examples(sources(frames), positions(tagger, frames), np.arange(len(frames)))


def scores(tagger, learner, test):
    crops = list(load_crops(test.sources))
    batches = [learner.embed(crops[start : start + 50])["whole"] for start in range(0, len(crops), 50)]
    features = np.concatenate(batches)
    tables = {
        name: pd.DataFrame(features @ means.cpu().numpy().T, columns=tagger.ontology.dimensions[name].values)
        for name, means in learner.classes().items()
    }
    return accuracies(tables, test.labels)[["mA", "mean"]].to_dict()


def one_run(tagger, examples, test, **given):
    settings = Settings.of("paper-vit-b32", mixed_precision=False, **SMALLER, **given)
    training, validation = map(examples.subset, examples.folds(settings.validation, settings.seed)[0])
    tuning = loop.FineTuning(tagger, training, validation, settings, Accelerator(cpu=True), False)
    learner = LastBlock(tagger, training.counts(tagger.ontology), settings, tuning.accelerator)
    with patch.object(loop, "Learner", return_value=learner), tempfile.TemporaryDirectory() as folder:
        tuning.run(Path(folder), lambda history: None)
    return given | scores(tagger, learner, test)


def main():
    tagger = po.Tagger(model=MODEL, device="cpu", dimensions=MARKET_8, scoring="naive", precision="float32")
    examples = examples_of(tagger, "train")
    test = examples_of(tagger, "test")
    zero_shot = tagger.score(tagger.embed_files(test.sources).vectors)
    print("zero-shot:", accuracies(zero_shot, test.labels)[["mA", "mean"]].round(3).to_dict())
    runs = []
    for seed in range(SEEDS):
        for captions in CAPTIONS:
            for has_term in (False, True):
                runs.append(one_run(tagger, examples, test, captions=captions, attribute_loss=has_term, seed=seed))
                print(runs[-1], flush=True)
    table = pd.DataFrame(runs).groupby(["captions", "attribute_loss"])[["mA", "mean"]].agg(["mean", "min", "max"])
    print(table.round(3).to_string())


if __name__ == "__main__":
    main()
