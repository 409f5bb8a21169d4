"""A head and a calibration from 300 of Market's training identities, scored beside them and on the test identities."""

import os
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import pearl_ops as po
from tests.benchmarks.market import MARKET_8, one_crop_each

LABELS = 300


def report(name, samples):
    scores = po.evaluate_tags(samples, min_class_size=10, eval_key=None)
    hat = scores.dimensions["hat"]
    yes = hat.values.index("yes")
    print(
        f"{name}: balanced accuracy {scores.mean_balanced_accuracy} on {hat.scored} crops, left out {hat.left_out}; "
        f"{hat.confusion[yes][yes]} of {sum(hat.confusion[yes])} hats; "
        f"confidences off by {confidence_error(samples):.3f}"
    )


def confidence_error(samples):
    """The gap between confidence and accuracy, in bins of tag and confidence, averaged over the dimensions."""
    errors = []
    for name in MARKET_8:
        paths = [f"label_{name}.label", f"tag_{name}.label", f"tag_{name}.confidence"]
        table = pd.DataFrame(dict(zip(["label", "tag", "confidence"], samples.values(paths), strict=True))).dropna()
        gaps = (table["label"] == table["tag"]) - table["confidence"]
        bins = (table["confidence"] * 10).astype(int).clip(upper=9)
        errors.append(gaps.groupby([table["tag"], bins]).sum().abs().sum() / len(table))
    return np.mean(errors)


def main(folder):
    data = Path(os.environ["PEARL_OPS_DATA"])
    ontology = po.load_ontology("pedestrian").select(MARKET_8)
    market = po.import_dataset(data / "market_attr/market_attribute.mat", images=data / "market")
    frames = one_crop_each("train")[:LABELS] + one_crop_each("test")
    crops = market.select_by("filepath", [str(frame.path) for frame in frames]).clone()
    training = crops.match_tags("train")
    test = crops.match_tags("test")

    po.tag(crops, ontology=ontology)
    report("zero-shot, test", test)

    calibration = po.calibrate(training, ontology=ontology)
    print(calibration)
    po.tag(crops, ontology=ontology, calibration=calibration)
    report("calibrated, test", test)

    po.tag(crops, model=po.train(training, ontology=ontology, out_dir=folder).checkpoint)
    report("head, test", test)
    report("head, training and test", crops)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
