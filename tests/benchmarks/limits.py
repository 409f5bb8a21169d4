"""Accuracy against crop height and darkness, on Market-1501's training split. The presets' limits come from this."""

import random

import pandas as pd
from PIL import Image

from pearl_ops import Tagger
from pearl_ops.core.images import load_rgb
from pearl_ops.tagging.comparison import compare_rules
from pearl_ops.vision.encoder import PIXELS
from tests.benchmarks.market import MARKET_8, one_crop_each, positions


def shrunk(height):
    return lambda crop: crop.resize((height // 2, height), Image.Resampling.BOX)


CHANGES = {
    "20 px": shrunk(20),
    "32 px": shrunk(32),
    "48 px": shrunk(48),
    "dark": lambda crop: crop.point(lambda value: value // 10),
    "128 px": lambda crop: crop,
}


def main():
    frames = one_crop_each("train")
    random.Random(0).shuffle(frames)
    # Hats and long sleeves are rare, so they are taken first.
    hats = [frame for frame in frames if frame.labels["hat"] == "yes"]
    sleeves = [frame for frame in frames if frame.labels["sleeves"] == "long"][:20]
    frames = list({frame.path: frame for frame in hats + sleeves + frames}.values())[:100]
    tagger, columns = Tagger(dimensions=MARKET_8), {}
    for name, change in CHANGES.items():
        vectors = tagger.embed([change(load_rgb(frame.path)) for frame in frames])
        columns[name] = compare_rules(tagger, vectors, positions(tagger, frames), min_class_size=5)["region"]
        columns[name]["brightness"] = vectors[PIXELS][:, 0].mean()
        print(pd.DataFrame(columns).round(2), flush=True)


if __name__ == "__main__":
    main()
