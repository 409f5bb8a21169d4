"""Every dimension that has human labels here, under both models. It writes the figures that the ontology keeps."""

import json
from dataclasses import asdict

import pandas as pd

from pearl_ops import Tagger, load_ontology
from pearl_ops.core.defaults import TAGGER
from pearl_ops.ontology.accuracy import FORMAT_VERSION, MEASURED, MeasuredAccuracy
from pearl_ops.ontology.loading import EARLIER
from tests.benchmarks import labelled
from tests.benchmarks.market import MARKET_8

PAPERS_MODEL = "ViT-B-32:openai"
MIN_CLASS_SIZE = 10
MARKET = "Market-1501's test identities"


def trials(model):
    """An ontology, its dimensions to measure, the data's name and its crops."""
    market = labelled.market("test")
    # Without a pooling head each region costs a pass, so the papers' model gets every third person.
    vests = labelled.vests("odd")[:: 1 if model == TAGGER else 3]
    return [
        ("odd", [*MARKET_8, "lower_type", "handbag", "shoulder_bag"], MARKET, market),
        ("odd", ["age"], "Market-1501's identities", labelled.market_ages()),
        ("odd", ["high_visibility", "helmet"], "the safety-vest set's people", vests),
        ("scene", ["time_of_day"], "AMOS's webcam images", labelled.day_and_night()),
        (EARLIER / "pedestrian.yaml", list(load_ontology(EARLIER / "pedestrian.yaml").dimensions), MARKET, market),
    ]


def measure(model, ontology, names, data, crops):
    tagger = Tagger(ontology, model, dimensions=names)
    for name, scores in labelled.scores(tagger, crops, names, MIN_CLASS_SIZE).dimensions.items():
        counted = [
            value for value, row in zip(scores.values, scores.confusion, strict=True) if sum(row) >= MIN_CLASS_SIZE
        ]
        precision = scores.precision_of_yes
        yield MeasuredAccuracy(
            name,
            tagger.ontology.dimensions[name].wording,
            model,
            tagger.revision,
            tagger.scoring,
            data,
            scores.scored,
            counted,
            *(round(figure, 3) for figure in scores.balanced_accuracy),
            round(precision.value, 3) if precision else None,
        )


def main(models=(TAGGER, PAPERS_MODEL)):
    found = [asdict(item) for model in models for trial in trials(model) for item in measure(model, *trial)]
    rows = ",\n".join(json.dumps(item) for item in found)
    MEASURED.write_text(f'{{"format_version": {FORMAT_VERSION}, "accuracies": [\n{rows}\n]}}\n')
    print(pd.DataFrame(found).drop(columns=["revision", "scoring", "values"]).to_string())


if __name__ == "__main__":
    main()
