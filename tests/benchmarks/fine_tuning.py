"""Adapters and full fine-tuning of the default model on Market-8, at a size that two cores can bear."""

import os
import tempfile
from pathlib import Path

import pearl_ops as po
from pearl_ops.core.defaults import TAGGER
from tests.benchmarks.market import MARKET_8, one_crop_each

LABELS = 300


def main(folder):
    data = Path(os.environ["PEARL_OPS_DATA"])
    ontology = po.load_ontology("pedestrian").select(MARKET_8)
    market = po.import_dataset(data / "market_attr/market_attribute.mat", images=data / "market")
    training, test = (
        market.select_by("filepath", [str(frame.path) for frame in one_crop_each(split)]).take(LABELS, seed=0)
        for split in ("train", "test")
    )
    models = [TAGGER]
    for depth in ("adapters", "full"):
        run = po.train(training, ontology=ontology, out_dir=Path(folder, depth), depth=depth, epochs=2, batch_size=8)
        models.append(run.checkpoint)
        print(depth, run.history, run.headline, flush=True)
    print(po.compare_models(test, models, ontology=ontology).round(3).to_string())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
