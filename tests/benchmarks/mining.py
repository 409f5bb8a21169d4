"""How much oftener mined images hold a rare slice than random ones, by human labels. No pool has boxes or tags.

Run it whole, or name some parts: market, vests, hazy.
"""

import os
import random
import sys
import warnings
from pathlib import Path

import fiftyone as fo
import numpy as np

import pearl_ops as po
from tests.benchmarks.market import MARKET_8, one_crop_each

RAREST = 10
PEOPLE_IN_VESTS = ["person with full safety", "person with partial safety", "person without safety"]
HOLDERS = 12
OTHERS = 138
DRAWS = 5


def bare(paths):
    dataset = fo.Dataset()
    dataset.add_samples([fo.Sample(filepath=str(path)) for path in paths], progress=False)
    return dataset


def lift(pool, holders, which, report):
    """The slice's share of the pool, and of as many mined images as hold it."""
    picked = po.mine(pool, which, count=len(holders), report=report, progress=False)
    return len(holders) / len(pool), picked.table["path"].isin(holders).mean()


def show(name, share, mined):
    print(f"{name}: {share:.1%} of the pool, {mined:.1%} of the mined, {mined / share:.1f} times", flush=True)


def market(pool_split="test", report_split="train"):
    """Every value of Market-8 that under a tenth of the pool has, and two phrases."""
    measured = bare(frame.path for frame in one_crop_each(report_split)[:20])
    measured.set_values("wrong", [True, False] * 10)
    po.tag(measured, dimensions=MARKET_8, progress=False)
    report = po.find_weaknesses(measured, error="wrong", progress=False)
    frames = one_crop_each(pool_split)
    pool = bare(frame.path for frame in frames)

    def holding(name, value):
        return [str(frame.path) for frame in frames if frame.labels.get(name) == value]

    lifts = []
    for name, value in sorted({(name, f.labels[name]) for f in frames for name in MARKET_8 if name in f.labels}):
        if RAREST <= len(holders := holding(name, value)) < len(frames) / 10:
            share, mined = lift(pool, holders, f"{name} = {value}", report)
            show(f"{name} = {value}", share, mined)
            lifts.append(mined / share)
    print(f"{len(lifts)} slices: least {min(lifts):.1f}, median {np.median(lifts):.1f}")
    for phrase, name in (("carrying a handbag", "handbag"), ("wearing a hat", "hat")):
        show(f"“{phrase}”", *lift(pool, holding(name, "yes"), phrase, report))


def report_on(samples, **options):
    """Mining a typed slice needs only a report's images and labels, so its detector is a perfect one."""
    samples._root_dataset.clone_sample_field("ground_truth", "perfect")
    return po.find_weaknesses(samples, "perfect", progress=False, **options)


def thinned_pools(name, paths, holds, which, report):
    """The slice is common in these sets, so each pool has the same others and a new draw of its holders."""
    rng = random.Random(0)
    holders = rng.sample(sorted(path for path, own in zip(paths, holds, strict=True) if own), 3 * HOLDERS)
    others = rng.sample(sorted(path for path, own in zip(paths, holds, strict=True) if not own), OTHERS)
    draws = [rng.sample(holders, HOLDERS) for _ in range(DRAWS)]
    results = np.array([lift(bare(sorted(drawn + others)), drawn, which, report) for drawn in draws])
    show(f"{name}, {which}", *results.mean(axis=0))
    print("  each draw:", (results[:, 1] / results[:, 0]).round(1))


def imported(name):
    return po.import_dataset(Path(os.environ["PEARL_OPS_DATA"], name), skip_bad=True, progress=False).clone()


def vests():
    photos = imported("vests").sort_by("filepath")
    report = report_on(photos.limit(60), person_labels=PEOPLE_IN_VESTS)
    paths, labels = photos.skip(60).values(["filepath", "ground_truth.detections.label"])
    has_people = [bool(set(own or []) & set(PEOPLE_IN_VESTS)) for own in labels]
    paths, labels = (np.array(column, object)[has_people] for column in (paths, labels))
    thinned_pools("vests", paths, ["safety vest" in own for own in labels], "wearing a safety vest", report)


def hazy():
    photos = imported("hazy")
    ids = photos.sort_by("filepath").values("id")
    random.Random(0).shuffle(ids)
    report = report_on(photos.select(ids[:250]))
    rest = photos.exclude(list(po.mine(photos, "height < 30", count=1, report=report, progress=False).left_out))
    paths, sizes, boxes = rest.values(["filepath", "metadata.height", "ground_truth.detections.bounding_box"])
    holds = [any(round(box[3] * size, 4) < 30 for box in own or []) for size, own in zip(sizes, boxes, strict=True)]
    thinned_pools("hazy", paths, holds, "height < 30", report)


def main():
    warnings.simplefilter("ignore", po.PearlOpsWarning)
    parts = {"market": market, "vests": vests, "hazy": hazy}
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
