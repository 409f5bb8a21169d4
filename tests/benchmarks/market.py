"""Zero-shot accuracy on Market-8: one seeded crop of each test identity, against the labels of Lin et al."""

import os
import random
from pathlib import Path

import numpy as np

from pearl_ops import Tagger
from pearl_ops.readers.dataset import read_dataset
from pearl_ops.readers.source import Source
from pearl_ops.tagging.comparison import accuracies, best_labelled_value, compare_rules, label_positions
from pearl_ops.tagging.metrics import Labelled, score_tags
from pearl_ops.vision.crops import WHOLE_IMAGE
from pearl_ops.vision.encoder import CropSource

MARKET_8 = ["gender", "hair_length", "sleeves", "lower_length", "hat", "backpack", "upper_color", "lower_color"]


def all_crops(split):
    data = Path(os.environ["PEARL_OPS_DATA"])
    frames = read_dataset(Source(data / "market_attr/market_attribute.mat", images=data / "market")).frames
    return [frame for frame in frames if frame.split == split and frame.labels]


def by_identity(split):
    groups = {}
    for frame in all_crops(split):
        groups.setdefault(frame.attributes["identity"], []).append(frame)
    return list(groups.values())


def one_crop_each(split):
    rng = random.Random(0)
    return [rng.choice(frames) for frames in by_identity(split)]


def few_crops_each(split, count=4):
    """Labels belong to identities, so these hold all of a split's labels, in a quarter of its crops."""
    rng = random.Random(0)
    return [frame for frames in by_identity(split) for frame in rng.sample(frames, min(count, len(frames)))]


def sources(frames):
    return [CropSource(str(frame.path), WHOLE_IMAGE) for frame in frames]


def positions(tagger, frames):
    dimensions = tagger.ontology.dimensions
    return {name: label_positions(dimensions[name].values, [f.labels.get(name) for f in frames]) for name in MARKET_8}


def mean_accuracy(precision):
    frames, tagger = one_crop_each("test"), Tagger(dimensions=MARKET_8, precision=precision)
    vectors = tagger.embed_files(sources(frames)).vectors
    return accuracies(tagger.score(vectors), positions(tagger, frames), 10)["mean"]


def main():
    frames, tagger = one_crop_each("test"), Tagger(dimensions=MARKET_8)
    vectors = tagger.embed_files(sources(frames)).vectors
    labels, probabilities = positions(tagger, frames), tagger.score(vectors)
    print(compare_rules(tagger, vectors, labels).round(3))
    tags = {name: table.columns[best_labelled_value(table, labels[name])] for name, table in probabilities.items()}
    truth = {name: [frame.labels.get(name) for frame in frames] for name in MARKET_8}
    labelled = {name: Labelled(list(probabilities[name]), truth[name], list(tags[name])) for name in MARKET_8}
    print(score_tags(labelled, range(len(frames)), min_class_size=10))
    for scoring in ("region", "nonlinear"):
        tagger.scoring = scoring
        stored = tagger.decide(vectors, abstain=False)
        same = np.mean(np.equal(stored["upper_color"].values, stored["lower_color"].values))
        print(f"{scoring}: same colour on {same:.1%}")


if __name__ == "__main__":
    main()
