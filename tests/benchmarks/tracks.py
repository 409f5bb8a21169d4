"""Tagging a track once: wrong links and speed on MOT, and accuracy on Market-1501. Name parts to run only those."""

import os
import random
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from unittest import mock

import fiftyone as fo
import numpy as np
import pandas as pd
from PIL import Image

import pearl_ops as po
from pearl_ops.objects.clustering import cluster
from pearl_ops.objects.table import Objects
from pearl_ops.objects.tracks import VIEWS, sure_tracks
from pearl_ops.store.scope import Scope
from pearl_ops.tagging.comparison import accuracies
from tests.benchmarks.market import MARKET_8, by_identity, positions, sources

BASELINE_BOXES = 300
CROPS_A_TRACK = 4
TRAINING_TRACKS = 200
TEST_TRACKS = 300
SHRUNK_PX = 20


def mot():
    return po.import_dataset(Path(os.environ["PEARL_OPS_DATA"]) / "mot")


def links():
    people = Objects.of(Scope.of(mot()), "ground_truth")
    hidden = replace(people, table=people.table.assign(track=None))
    for name, pieces in (("for clusters", cluster(hidden).tracks.to_numpy()), ("for tags", sure_tracks(hidden))):
        counts = pd.crosstab(pieces, people.table["track"].to_numpy())
        wrong = len(people) - counts.max(axis=1).sum()
        views = counts.sum(axis=1).clip(upper=VIEWS).sum()
        print(
            f"links {name}: {len(counts):,} pieces; {wrong:,} of {len(people):,} boxes ({wrong / len(people):.2%}) are "
            f"in a piece of another identity; at most {views / len(people):.1%} are views"
        )


def timed_tag(samples, **options):
    start = time.perf_counter()
    result = po.tag(samples, "ground_truth", progress=False, **options)
    return result, time.perf_counter() - start


def speed():
    dataset = mot()
    # Whole frames, so that the baseline decodes a frame once for all its boxes, as it would on all of them.
    boxes = Objects.of(Scope.of(dataset), "ground_truth").table["sample_id"].value_counts(sort=False)
    shuffled = boxes.sample(frac=1, random_state=0)
    sampled = dataset.select(list(shuffled.index[shuffled.cumsum() <= BASELINE_BOXES])).clone()
    first = dataset.limit(1).clone()

    with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, PEARL_OPS_CACHE=empty):
        timed_tag(first)  # loads the model and encodes the prompts, for both
        _, fixed = timed_tag(first)
        each, seconds = timed_tag(sampled, pool_tracks=False)
        pooled, pooled_seconds = timed_tag(dataset)
    scaled = fixed + (seconds - fixed) * pooled.tagged / each.tagged
    print(f"encoded {pooled.encoded:,} of {pooled.tagged:,} boxes ({pooled.encoded / pooled.tagged:.1%})")
    print(f"each box: {seconds:.0f} s for {each.tagged}, scaled up to {scaled:.0f} s")
    print(f"pooled: {pooled_seconds:.0f} s, {scaled / pooled_seconds:.1f} times as fast")


def camera_tracks(split, count):
    """Of so many identities, a few crops from one camera."""
    rng = random.Random(0)
    tracks = []
    for frames in by_identity(split):
        cameras = {}
        for frame in frames:
            cameras.setdefault(frame.attributes["camera"], []).append(frame)
        if long_enough := [own for own in cameras.values() if len(own) >= CROPS_A_TRACK]:
            tracks.append(rng.sample(rng.choice(long_enough), CROPS_A_TRACK))
    return [frame for track in rng.sample(tracks, count) for frame in track]


def rules():
    frames = camera_tracks("train", TRAINING_TRACKS)
    tagger = po.Tagger(dimensions=MARKET_8)
    tables = tagger.score(tagger.embed_files(sources(frames), progress=False).vectors)
    tracks = np.arange(len(frames)) // CROPS_A_TRACK
    ways = {
        "each crop alone": lambda table: table,
        "mean": lambda table: table.groupby(tracks).transform("mean"),
        "mean of logarithms": lambda table: np.log(table).groupby(tracks).transform("mean"),
        "median": lambda table: table.groupby(tracks).transform("median"),
        "maximum": lambda table: table.groupby(tracks).transform("max"),
    }
    for name, way in ways.items():
        pooled = {dimension: way(table) for dimension, table in tables.items()}
        score = accuracies(pooled, positions(tagger, frames), 10 * CROPS_A_TRACK)["mean"]
        print(f"training identities, {name}: {score:.3f}")


def as_videos(frames, paths):
    dataset = fo.Dataset()
    samples = []
    for number, (frame, path) in enumerate(zip(frames, paths, strict=True)):
        track = number // CROPS_A_TRACK
        labels = {f"label_{name}": frame.labels.get(name) for name in MARKET_8}
        box = fo.Detection(label="person", bounding_box=[0, 0, 1, 1], index=track, **labels)
        boxes = fo.Detections(detections=[box])
        samples.append(fo.Sample(str(path), video=str(track), frame=number % CROPS_A_TRACK, ground_truth=boxes))
    dataset.add_samples(samples, dynamic=True, progress=False)
    return dataset


def stored_accuracy(samples):
    """Market-8 of the stored tags, where "not observable" is wrong. A class needs ten tracks."""
    scores = []
    for name in MARKET_8:
        paths = [f"ground_truth.detections.{own}" for own in ("index", f"label_{name}", f"tag_{name}")]
        table = pd.DataFrame(dict(zip(["track", "label", "tag"], samples.values(paths, unwind=True), strict=True)))
        recalls = (table["label"] == table["tag"]).groupby(table["label"]).mean()
        scores.append(recalls[table.groupby("label")["track"].nunique() >= 10].mean())
    return np.mean(scores)


def accuracy():
    frames = camera_tracks("test", TEST_TRACKS)
    dataset = as_videos(frames, [frame.path for frame in frames])
    for pool_tracks in (False, True):
        timed_tag(dataset, dimensions=MARKET_8, pool_tracks=pool_tracks)
        print(f"test identities, pool_tracks={pool_tracks}: {stored_accuracy(dataset):.3f}")

    with tempfile.TemporaryDirectory() as folder:
        paths = [frame.path for frame in frames]
        for number, frame in enumerate(frames):
            if number % CROPS_A_TRACK != 2:
                paths[number] = Path(folder, f"{number}.png")
                Image.open(frame.path).resize((SHRUNK_PX // 2, SHRUNK_PX)).save(paths[number])
        shrunk = as_videos(frames, paths)
        large = shrunk.match({"frame": 2})
        timed_tag(large, dimensions=MARKET_8, pool_tracks=False)
        print(f"the large crop alone: {stored_accuracy(large):.3f}")
        result, _ = timed_tag(shrunk, dimensions=MARKET_8)
        small = shrunk.match({"frame": {"$ne": 2}})
        print(f"its track's {SHRUNK_PX} px crops: {stored_accuracy(small):.3f}, with {result.encoded} crops encoded")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (links, rules, accuracy, speed)}
    for name in sys.argv[1:] or parts:
        parts[name]()
