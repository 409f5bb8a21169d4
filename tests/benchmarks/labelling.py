"""The learning curve of a head on attributes typed by a user: crops offered by ``next_to_label`` against random ones.

The pool is one crop of each of Market's training identities, and the score is on its test identities.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from pearl_ops import PearlOpsError, Tagger
from pearl_ops.tagging.comparison import balanced_accuracy
from pearl_ops.training.examples import Examples
from pearl_ops.training.picking import pick_to_label
from pearl_ops.training.settings import Settings
from pearl_ops.training.trainer import train_tagger
from tests.benchmarks.market import one_crop_each, sources
from tests.benchmarks.typed import labels_of, typed

ATTRIBUTES = [
    *("hat", "has_backpack", "carrying a handbag", "shoulder bag", "long hair", "long sleeves"),
    *("wearing shorts", "wears a skirt", "is_female", "shirt color"),
]
BATCH = 20
SIZES = {"offered": (40, 80, 120, 240), "random": (40, 80, 120, 240, 360)}
DRAWS = 3


class Task:
    def __init__(self, name, pool, test):
        self.tagger = Tagger(typed(name))
        (self.dimension,) = self.tagger.ontology.dimensions.values()
        self.sources = sources(pool)
        self.labels = labels_of(name, pool)
        self.vectors = self.tagger.embed_files(self.sources, progress=False).vectors
        self.test_labels = labels_of(name, test)
        self.test_vectors = self.tagger.embed_files(sources(test), progress=False).vectors

    def offered(self, count):
        """A crop that Market has no label for costs an answer too, as "can't tell" would."""
        rows = np.arange(len(self.labels))
        asked = []
        while len(asked) < count:
            is_asked = np.isin(rows, asked)
            known = np.where(is_asked, self.labels, -1)
            asked += pick_to_label(self.tagger, self.dimension, self.vectors, known, rows, ~is_asked, BATCH).tolist()
        return np.array(asked)

    def trained(self, rows, is_offered=False):
        name = self.dimension.name
        examples = Examples(self.sources, {name: self.labels}, np.arange(len(self.labels))).subset(np.sort(rows))
        picked_from = {name: self.sources} if is_offered else None
        with tempfile.TemporaryDirectory() as folder:
            try:
                run = train_tagger(
                    examples, self.tagger.ontology, Settings.of(), Path(folder), picked_from=picked_from, progress=False
                )
            except PearlOpsError:  # the labels hold only one value
                return self.score(self.tagger)
            return self.score(Tagger(model=run.checkpoint))

    def score(self, tagger):
        tags = tagger.score(self.test_vectors)[self.dimension.name].to_numpy().argmax(axis=1)
        return balanced_accuracy(self.test_labels, tags, 10)

    def curve(self):
        everyone = np.arange(len(self.labels))
        scores = {("zero-shot", 0): self.score(self.tagger)}
        order = self.offered(max(SIZES["offered"]))
        for size in SIZES["offered"]:
            scores["offered", size] = self.trained(order[:size], is_offered=True)
        orders = [np.random.default_rng(seed).permutation(everyone) for seed in range(DRAWS)]
        for size in SIZES["random"]:
            scores["random", size] = np.mean([self.trained(order[:size]) for order in orders])
        return scores | {("all", len(everyone)): self.trained(everyone)}


def main():
    pool = one_crop_each("train")
    test = one_crop_each("test")
    table = pd.DataFrame({name: Task(name, pool, test).curve() for name in ATTRIBUTES}).T
    print(table.round(3).to_string())
    print(table.mean().round(3).to_string())
    for size in (40, 80, 120):
        gaps = table["offered", size] - table["random", 3 * size]
        print(f"{size} offered less {3 * size} random: {gaps.mean():+.3f}, with a standard error of {gaps.sem():.3f}")


if __name__ == "__main__":
    main()
