"""How much faster an import stores its records than FiftyOne's ``add_samples``.

Give the folders of datasets to measure those, in place of the drawn records.
"""

import random
import sys
import time
from pathlib import Path

import fiftyone as fo

from pearl_ops.readers.dataset import Reading, read_dataset
from pearl_ops.readers.records import Box, Frame
from pearl_ops.readers.source import Source
from pearl_ops.store.samples import add_frames
from tests.workflows.test_importing import add_with_fiftyone

MOST_IMAGES = 3000


def streets(images=1000, boxes=20):
    rng = random.Random(0)
    frames = []
    for image in range(images):
        attributes = [{"track_id": f"v/{track}", "visibility": rng.random()} for track in range(boxes)]
        people = [Box("person", (rng.random(), rng.random(), 0.1, 0.2), own) for own in attributes]
        frames.append(Frame(Path(f"/absent/{image}.jpg"), "", people, (1920, 1080), "val", attributes={"frame": image}))
    return Reading("mot", frames, Source(Path()))


def crops(images=2000, dimensions=12):
    labels = {f"dimension{position}": "yes" for position in range(dimensions)}
    frames = [
        Frame(Path(f"/absent/{image}.jpg"), "", size_wh=(64, 128), original_labels=labels, labels=labels)
        for image in range(images)
    ]
    return Reading("table", frames, Source(Path()))


def seconds_to_store(add, reading):
    dataset = fo.Dataset()
    start = time.perf_counter()
    add(dataset, reading)
    seconds = time.perf_counter() - start
    assert len(dataset) == len(reading.frames)
    dataset.delete()
    return seconds


def compare(name, reading):
    ours = seconds_to_store(add_frames, reading)
    theirs = seconds_to_store(add_with_fiftyone, reading)
    boxes = sum(len(frame.boxes or []) for frame in reading.frames)
    print(
        f"{name}: {len(reading.frames):,} images and {boxes:,} boxes in {ours:.2f} s, "
        f"add_samples in {theirs:.2f} s: {theirs / ours:.1f} times",
        flush=True,
    )


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        compare(folder, read_dataset(Source(Path(folder).absolute()), max_samples=MOST_IMAGES))
    if not sys.argv[1:]:
        compare("streets", streets())
        compare("crops", crops())
