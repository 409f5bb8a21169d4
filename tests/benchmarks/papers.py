"""The scoring rules and the diagnostics of Gannamaneni et al., on their model and Market-8."""

import numpy as np
import pandas as pd

from pearl_ops import Tagger
from pearl_ops.core.defaults import SCORINGS
from pearl_ops.tagging import diagnostics
from pearl_ops.tagging.comparison import best_labelled_value, compare_rules
from pearl_ops.tagging.metrics import Labelled, score_tags
from pearl_ops.tagging.scores import class_means
from tests.benchmarks.market import MARKET_8, one_crop_each, positions, sources

MODEL = "ViT-B-32:openai"
COLORS = ["upper_color", "lower_color"]


def as_values(table, at):
    return [table.columns[position] if position >= 0 else None for position in at]


def agreement(tags):
    same = np.mean(np.equal(*(tags[name] for name in COLORS)))
    strength = diagnostics.correlations({name: tags[name] for name in COLORS}).iloc[0, 1]
    return f"same colour on {same:.0%}, Cramér's V {strength:.2f}"


def diagnose(tagger, vectors, labels):
    """Under the paper's rule: zero-shot against a linear probe, and how far apart the scatter plot's axes are."""
    rows = {}
    for name, table in tagger.score(vectors).items():
        curves = diagnostics.probe_curves(vectors["whole"], table, labels[name], np.arange(len(table)))
        commonest = np.bincount(labels[name][labels[name] >= 0]).argsort()[-2:]
        means = class_means(tagger.prompt_embeddings(tagger.ontology.dimensions[name]))
        cosines = vectors["whole"] @ means[commonest].T
        rows[name] = {
            "guessing AP": np.mean([curve.prevalence for curve in curves.values()]),
            "zero-shot AP": np.mean([curve.zero_shot_ap for curve in curves.values()]),
            "probe AP": np.mean([curve.probe_ap for curve in curves.values()]),
            "r of the two cosines": np.corrcoef(cosines.T)[0, 1],
            "verdict": diagnostics.verdict(curves),
        }
    return pd.DataFrame.from_dict(rows, "index")


def main():
    frames = one_crop_each("test")
    tagger = Tagger(model=MODEL, dimensions=MARKET_8, precision="float32")
    vectors = tagger.embed_files(sources(frames)).vectors
    labels = positions(tagger, frames)
    print("Balanced accuracy", compare_rules(tagger, vectors, labels).round(3).to_string(), sep="\n")

    plain = {}
    for rule in reversed(SCORINGS):
        tagger.scoring = rule
        tables = tagger.score(vectors)
        best = {name: best_labelled_value(tables[name], labels[name]) for name in MARKET_8}
        plain[rule] = {name: np.mean((best[name] == labels[name])[labels[name] >= 0]) for name in MARKET_8}
        truth = {name: as_values(tables[name], labels[name]) for name in MARKET_8}
        labelled = {
            name: Labelled(list(tables[name]), truth[name], as_values(tables[name], best[name])) for name in MARKET_8
        }
        scores = score_tags(labelled, range(len(frames)), min_class_size=10)
        unrestricted = {name: tables[name].idxmax(axis=1).tolist() for name in COLORS}
        print(f"{rule}: {scores.mean_balanced_accuracy}; {agreement(unrestricted)}")
    print("Labels:", agreement(pd.DataFrame(truth)[COLORS].dropna().to_dict("list")))
    print("Plain accuracy", pd.DataFrame(plain).round(3).to_string(), sep="\n")

    tagger.scoring = "nonlinear"
    print(diagnose(tagger, vectors, labels).round(3).to_string())


if __name__ == "__main__":
    main()
