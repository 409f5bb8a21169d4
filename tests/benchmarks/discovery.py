"""Plant a weakness by a human label that the ontology lacks, and see whether discovery names it."""

from collections import Counter

import numpy as np
import pandas as pd

from pearl_ops import Tagger, find_slices
from pearl_ops.ontology.vocabulary import OF_PEOPLE
from pearl_ops.slices.clusters import Clusters
from pearl_ops.tagging.likeness import likeness
from pearl_ops.vision.encoder import encode_sources
from pearl_ops.workflows.findings.discovering import ALPHA_SHARE, Likenesses, search_phrases
from tests.benchmarks.labelled import vests, whole
from tests.benchmarks.market import few_crops_each

ALPHA = 0.05
RUNS = 10
SHUFFLES = 100
RATES = (0.6, 0.1)
BAGS = ("carrying a handbag", "carrying a shoulder bag", "carrying a shopping bag")


class Search:
    """The default tags' slices and then the phrases, as a report has them."""

    def __init__(self, crops):
        tagger = Tagger()
        sources = [crop.source for crop in crops]
        tags = tagger.decide(tagger.embed_files(sources).vectors)
        self.table = pd.DataFrame({name: item.values for name, item in tags.items()})
        self.clusters = Clusters.of(pd.DataFrame({"group": [crop.group for crop in crops]}))
        self.likenesses = Likenesses(OF_PEOPLE, likeness(tagger, sources, OF_PEOPLE, "a person", True))

    def run(self, errors):
        known = find_slices(self.table, errors, self.clusters, alpha=ALPHA * (1 - ALPHA_SHARE)).slices
        found = search_phrases(self.likenesses, errors, self.clusters, self.table, [], known, min_size=30, alpha=ALPHA)
        return known, [phrase.text for phrase in found.phrases]


def measure(crops, apt_by_label):
    crops = [crops[row] for row in encode_sources([crop.source for crop in crops]).rows]  # a few boxes are empty
    search = Search(crops)
    for label, apt in apt_by_label.items():
        is_weak = np.array([crop.labels.get(label) == "yes" for crop in crops])
        planted = [np.random.default_rng(seed).random(len(crops)) < np.where(is_weak, *RATES) for seed in range(RUNS)]
        firsts = [next(iter(search.run(errors)[1]), None) for errors in planted]
        named = sum(first in apt for first in firsts)
        print(f"{label}, {is_weak.sum()} of {len(crops)}: aptly named in {named} of {RUNS} runs; {Counter(firsts)}")
    runs = [search.run(np.random.default_rng(seed).permutation(planted[0])) for seed in range(SHUFFLES)]
    false = sum(any(run) for run in runs)
    print(f"Shuffled: a report in {false} of {SHUFFLES} runs, {sum(bool(run[1]) for run in runs)} with a discovery")


if __name__ == "__main__":
    measure(vests("even") + vests("odd"), {"high_visibility": ["wearing a safety vest"]})
    # The phrases' regions were chosen on the training identities.
    market = [
        whole(frame.path, frame.labels)._replace(group=frame.attributes["identity"]) for frame in few_crops_each("test")
    ]
    measure(market, {"handbag": BAGS, "shoulder_bag": BAGS})
