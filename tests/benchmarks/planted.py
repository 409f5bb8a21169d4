"""Plant a weakness in Market-1501 by its human labels, search for it by tags, and review it from those labels."""

import fiftyone as fo
import numpy as np

import pearl_ops as po
from pearl_ops.core.defaults import NOT_OBSERVABLE
from tests.benchmarks.market import MARKET_8, few_crops_each, one_crop_each
from tests.helpers import make_dataset

PLANTED, RUNS = {"backpack": "yes", "lower_color": "black"}, 10
BOX = {"bounding_box": [0.0, 0.0, 1.0, 1.0]}


def main():
    frames = few_crops_each("train") + one_crop_each("test")
    tagged = make_dataset([([BOX], [BOX], {"identity": f.attributes["identity"]}) for f in frames], size=(64, 128))
    tagged.set_values("filepath", [str(frame.path) for frame in frames])
    po.tag(tagged, "ground_truth", dimensions=MARKET_8)
    labels = dict(
        zip(tagged.values("ground_truth.detections.id", unwind=True), (f.labels for f in frames), strict=True)
    )
    is_weak = np.array([PLANTED.items() <= frame.labels.items() for frame in frames])
    print(f"{is_weak.sum()} of {len(frames):,} crops are in the slice")
    for seed in range(RUNS):
        dataset, missed = tagged.clone(), np.random.default_rng(seed).random(len(frames)) < np.where(is_weak, 0.4, 0.1)
        dataset.set_values("predictions.detections.confidence", [[0.1 if miss else 0.9] for miss in missed])
        found = po.find_weaknesses(dataset, group_by="identity").slices
        review = po.review(dataset, PLANTED)
        answers = {
            item.id: {name: labels[item.id].get(name) or NOT_OBSERVABLE for name in PLANTED}
            for item in review.page(200)
        }
        result = review.answer(answers)
        print(
            [(weak.conditions, round(weak.miss_rate, 2)) for weak in found],
            f"reviewed {result.rate:.2f} ({result.interval[0]:.2f}–{result.interval[1]:.2f}), {result.verdict}",
            flush=True,
        )
        fo.delete_dataset(dataset.name)


if __name__ == "__main__":
    main()
