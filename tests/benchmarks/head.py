"""The trained head on Market-8's test identities: by number of labels, unweighted, on other cameras and worse crops."""

import random
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import ImageFilter

from pearl_ops import Tagger
from pearl_ops.core.images import load_rgb
from pearl_ops.tagging.comparison import accuracies
from pearl_ops.training.examples import Examples
from pearl_ops.training.settings import Settings
from pearl_ops.training.trainer import train_tagger
from tests.benchmarks import labelled, streets
from tests.benchmarks.limits import shrunk
from tests.benchmarks.market import MARKET_8, few_crops_each, one_crop_each, positions, sources

SEEDS = 3
CHANGES = {
    "blurred": lambda crop: crop.filter(ImageFilter.GaussianBlur(2)),
    "darkened": lambda crop: crop.point(lambda value: value // 4),
    "shrunken": shrunk(48),
}


def trained(frames, folder, **settings):
    base, started = Tagger(dimensions=MARKET_8), time.monotonic()
    groups = np.array([frame.attributes["identity"] for frame in frames])
    examples, out_dir = Examples(sources(frames), positions(base, frames), groups), Path(tempfile.mkdtemp(dir=folder))
    run = train_tagger(examples, base.ontology, Settings.of(**settings), out_dir)
    print(f"{len(frames):,} labels, {settings}: {time.monotonic() - started:.0f} s. {run.headline}", flush=True)
    return Tagger(model=run.checkpoint)


def scores(tagger, frames, vectors=None):
    vectors = vectors or tagger.embed_files(sources(frames)).vectors
    return accuracies(tagger.score(vectors), positions(tagger, frames))


def on_other_cameras(folder):
    """Zero-shot, and trained on one crop of each training identity."""
    taggers = {"zero-shot": Tagger(dimensions=MARKET_8), "head": trained(one_crop_each("train"), folder)}
    test = one_crop_each("test")
    print(pd.DataFrame({name: scores(tagger, test) for name, tagger in taggers.items()}).round(3).to_string())
    for sets in (("pennfudan", "mot", "hazy"), ("fashion",)):
        crops = labelled.streets(*sets)
        print(sets, {name: round(streets.accuracies(tagger, crops)["mean"], 3) for name, tagger in taggers.items()})


def main(folder):
    on_other_cameras(folder)
    training, test, zero_shot = few_crops_each("train"), one_crop_each("test"), Tagger(dimensions=MARKET_8)
    zero_shot.embed_files(sources(training))
    columns = {"zero-shot": scores(zero_shot, test)}
    for size in (100, 300, 1000):
        draws = [trained(random.Random(seed).sample(training, size), folder) for seed in range(SEEDS)]
        runs = pd.DataFrame([scores(tagger, test) for tagger in draws])
        columns[size] = runs.mean()
        print(f"{size}: means of {runs['mean'].round(3).tolist()}")
    columns["all"] = scores(trained(training, folder), test)
    columns["unweighted"] = scores(trained(training, folder, balance=False), test)
    print(pd.DataFrame(columns).round(3).to_string())

    head = trained([frame for frame in training if _camera(frame) <= 3], folder)
    others = [frame for frame in test if _camera(frame) > 3]
    print(f"On {len(others)} crops of cameras 4 to 6, zero-shot and trained on cameras 1 to 3:")
    for name, change in ({"as they are": None} | CHANGES).items():
        vectors = change and zero_shot.embed([change(load_rgb(frame.path)) for frame in others])
        print(name, *(f"{scores(tagger, others, vectors)['mean']:.3f}" for tagger in (zero_shot, head)), flush=True)


def _camera(frame):
    return int(frame.path.name.split("_c")[1][0])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
