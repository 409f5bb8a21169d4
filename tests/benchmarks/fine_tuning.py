"""Adapters, full fine-tuning and the paper's table of captions on Market-8, at a size that two cores can bear."""

import os
import tempfile
from pathlib import Path

import pearl_ops as po
from pearl_ops.core.defaults import TAGGER
from tests.benchmarks.market import MARKET_8, one_crop_each

LABELS, TABLE_LABELS = 300, 100


def main(folder):
    data, ontology = Path(os.environ["PEARL_OPS_DATA"]), po.load_ontology("pedestrian").select(MARKET_8)
    market = po.import_dataset(data / "market_attr/market_attribute.mat", images=data / "market")
    training, test = (
        market.select_by("filepath", [str(frame.path) for frame in one_crop_each(split)]) for split in ("train", "test")
    )
    training, test, models = training.take(LABELS, seed=0), test.take(LABELS, seed=0), [TAGGER]
    for depth in ("adapters", "full"):
        run = po.train(training, ontology=ontology, out_dir=Path(folder, depth), depth=depth, epochs=2, batch_size=8)
        models.append(run.checkpoint)
        print(depth, run.history, run.headline, flush=True)
    print(po.compare_models(test, models, ontology=ontology).round(3).to_string(), flush=True)
    few = training.take(TABLE_LABELS, seed=0), test.take(TABLE_LABELS, seed=0)
    print(po.compare_captions(*few, ontology=ontology, out_dir=Path(folder, "table"), epochs=1, batch_size=8).round(3))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(scratch)
