"""Each speed figure as a ratio to its baseline, from one run. The search's needs the peers extra."""

import os
import tempfile
from pathlib import Path

import numpy as np
from fiftyone.utils.transformers import convert_transformers_model
from transformers import AutoModel

import pearl_ops as po
from pearl_ops.core.defaults import TAGGER
from pearl_ops.store.fields import declare, values_field
from pearl_ops.store.transactions import transaction
from tests.benchmarks import market, peers, tower
from tests.benchmarks.scale import BOXES_A_FRAME, large_dataset
from tests.benchmarks.tower import seconds
from tests.helpers import make_dataset

FIELD = "ground_truth"
POSTURE = {"name": "posture", "dimensions": {"posture": {"values": ["standing", "sitting", "lying"]}}}


def tagging(folder, frames=32):
    os.environ["PEARL_OPS_CACHE"] = str(Path(folder, "another cache"))
    sources = tower.street_frames(folder, frames + 1)
    boxes = [{"bounding_box": list(source.relative_xywh)} for source in sources[:8]]
    dataset = make_dataset([(boxes, [])] * (frames + 1), f"{folder}/{{}}.jpg", (1280, 720))
    stock = convert_transformers_model(AutoModel.from_pretrained(TAGGER))

    def embed(view):
        view.compute_patch_embeddings(
            stock, FIELD, embeddings_field="stock", batch_size=32, num_workers=0, skip_failures=False
        )

    for run in (embed, lambda view: po.tag(view, FIELD)):  # loads the models and encodes the prompts
        run(dataset.limit(1))
    rest = dataset.skip(1)
    baseline, first = seconds(lambda: embed(rest)), seconds(lambda: po.tag(rest, FIELD))
    again = seconds(lambda: po.tag(rest, FIELD, POSTURE))
    print(f"tagging a dataset: {baseline / first:.1f}× ({first:.1f} s for {8 * frames} people)")
    print(f"tagging again with a new dimension: {first / again:.1f}× ({again:.1f} s)", flush=True)


def storing(boxes=100_000, tags=10):
    dataset, names = large_dataset(boxes), [f"tag_{number}" for number in range(tags)]
    values = np.random.default_rng(0).choice(["a", "b", "c"], boxes).tolist()
    for name in [*names, "stock"]:
        declare(dataset, values_field(FIELD, name, False, "", {"step": "tags"}))
    samples, ids = np.repeat(dataset.values("id"), BOXES_A_FRAME).tolist(), dataset.values(f"{FIELD}.detections.id")

    def store():
        with transaction(dataset) as pending:
            pending.set_attributes(FIELD, samples, np.ravel(ids).tolist(), dict.fromkeys(names, values))

    ours = seconds(store)
    nested = np.reshape(values, (-1, BOXES_A_FRAME)).tolist()
    baseline = tags * seconds(lambda: dataset.set_values(f"{FIELD}.detections.stock", nested))  # a pass for each tag
    print(f"storing: {baseline / ours:.1f}× ({ours:.1f} s, {baseline:.0f} s)", flush=True)


if __name__ == "__main__":
    if "PEARL_OPS_DATA" in os.environ:
        print(f"Market-8: {market.mean_accuracy('auto'):.3f}, and {market.mean_accuracy('exact'):.3f} in exact mode")
    with tempfile.TemporaryDirectory() as scratch:
        tower.main(scratch)
        tagging(scratch)
    storing()
    peers.speed()
