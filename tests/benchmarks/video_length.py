"""The time and the memory of tagging a video and reporting on it, at two lengths."""

import multiprocessing
import resource
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from tests.helpers import figure
from tests.videos import write_video

SIZE_WH = (640, 360)
TRACK_FRAMES = 100
PEOPLE = 3


def left_of(frame, person):
    return 200 * person + frame % TRACK_FRAMES


def pictures(frames):
    for frame in range(frames):
        picture = Image.new("RGB", SIZE_WH, "gray")
        for person in range(PEOPLE):
            picture.paste(
                figure("red" if (frame // TRACK_FRAMES + person) % 2 else "blue"), (left_of(frame, person), 90)
            )
        yield picture


def measure(path, frames):
    import fiftyone as fo

    import pearl_ops as po
    from tests.benchmarks.tower import seconds

    rng = np.random.default_rng(0)
    sample = fo.Sample(filepath=str(path))
    for frame in range(frames):
        boxes = [
            fo.Detection(
                label="person",
                bounding_box=(np.array([left_of(frame, person), 90, 64, 128]) / (SIZE_WH * 2)).tolist(),
                index=frame // TRACK_FRAMES * PEOPLE + person,
                confidence=0.9,
            )
            for person in range(PEOPLE)
        ]
        sample.frames[frame + 1]["ground_truth"] = fo.Detections(detections=boxes)
        sample.frames[frame + 1]["predictions"] = fo.Detections(
            detections=[box.copy() for box in boxes if rng.random() > 0.2]
        )
    dataset = fo.Dataset()
    dataset.add_sample(sample)
    del sample

    po.Tagger().predict([figure()])  # loading the model is no part of it
    taken = seconds(lambda: (po.tag(dataset, progress=False), po.find_weaknesses(dataset, progress=False)))
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    print(f"{frames:,} frames: {taken:.0f} s, peak {peak_gb:.2f} GB", flush=True)
    return taken


def in_a_process(frames):
    """For its own peak of memory."""
    with multiprocessing.get_context("spawn").Pool(1) as pool, tempfile.TemporaryDirectory() as folder:
        return pool.apply(measure, (write_video(Path(folder, "walk.mp4"), pictures(frames), 25), frames))


if __name__ == "__main__":
    shorter, longer = map(in_a_process, (300, 3000))
    print(f"ten times the frames: {longer / shorter:.1f} times the time")
