"""Today's prompts and regions beside the earlier ones, on other cameras and on spoiled crops. Mostly model-labelled."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from pearl_ops import Tagger, load_ontology
from pearl_ops.core.defaults import NOT_OBSERVABLE
from pearl_ops.ontology.loading import EARLIER
from pearl_ops.vision.encoder import CLARITY, CropSource, encode_sources
from tests.benchmarks import labelled
from tests.benchmarks.market import MARKET_8


def accuracies(tagger, crops):
    scores = labelled.scores(tagger, crops, MARKET_8, min_class_size=5)
    column = pd.Series({name: item.balanced_accuracy.value for name, item in scores.dimensions.items()})
    return pd.concat([column, pd.Series({"mean": column.mean()})])


def colors(tagger, crops):
    """The shares of colour tags that are right, and that are "not observable"."""
    tags = tagger.decide(tagger.embed_files([crop.source for crop in crops], progress=False).vectors)
    shares = {}
    for name in ("upper_color", "lower_color"):
        values = np.array(tags[name].values)
        shares[f"{name} right"] = np.mean(values == [crop.labels[name] for crop in crops])
        shares[f"{name} unseen"] = np.mean(values == NOT_OBSERVABLE)
    return shares


def silhouettes():
    """Of crops of the hazy set's test split, model-labelled as silhouette or clear: the share that is refused."""
    table = pd.read_csv(Path(__file__).with_name("silhouettes.csv"))
    boxes = table[["x", "y", "width", "height"]].itertuples(index=False, name=None)
    sources = [
        CropSource(str(labelled.data("hazy", image)), box) for image, box in zip(table["image"], boxes, strict=True)
    ]
    clarity = encode_sources(sources, progress=False).vectors[CLARITY][:, 0]
    table["refused"] = clarity < load_ontology("pedestrian").dimensions["upper_color"].min_clarity
    return table.groupby("label")["refused"].agg(["sum", "size"])


def main():
    print(silhouettes())
    current = Tagger(dimensions=MARKET_8)
    earlier = current.ontology.dimensions | load_ontology(EARLIER / "pedestrian.yaml").dimensions
    taggers = {"earlier": Tagger(replace(current.ontology, dimensions=earlier)), "current": current}
    sets = {"streets": labelled.streets("pennfudan", "mot", "hazy"), "fashion": labelled.streets("fashion")}
    columns = {(name, which): accuracies(taggers[which], crops) for name, crops in sets.items() for which in taggers}
    print(pd.DataFrame(columns).round(3).to_string())
    spoiled = labelled.spoiled()
    rows = {(name, which): colors(taggers[which], crops) for name, crops in spoiled.items() for which in taggers}
    print(pd.DataFrame(rows).T.round(2).to_string())


if __name__ == "__main__":
    main()
