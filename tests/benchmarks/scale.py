"""Time and peak memory from prepared embeddings to a saved report, at up to a million boxes."""

import multiprocessing
import resource
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import fiftyone as fo
import numpy as np
from bson import ObjectId

import pearl_ops as po
from pearl_ops.vision.encoder import PIXELS, Encoded
from tests.benchmarks.tower import seconds
from tests.helpers import make_dataset, write

BOXES_A_FRAME = 10
OPENINGS = 3
STOPWATCH = """() => {
  let clicked;
  document.addEventListener("click", () => (clicked = performance.now()), true);
  window.opened = new Promise((resolve) => {
    const look = () => document.querySelector(".po-slice") && resolve(performance.now() - clicked);
    new MutationObserver(look).observe(document.body, { childList: true, subtree: true });
  });
}"""


def large_dataset(boxes):
    """People under 50 px are missed 60% of the time, and the rest 10%."""
    dataset, rng = make_dataset([([{}], [{}])]), np.random.default_rng(0)
    template = dataset._sample_collection.find_one()
    dataset.clear()

    def labels(xywh, **more):
        usual = {"_cls": "Detection", "attributes": {}, "tags": [], "label": "person"} | more
        return {"_cls": "Detections", "detections": [usual | {"_id": ObjectId(), "bounding_box": box} for box in xywh]}

    def frame(number):
        people = [[at / 10, 0.1, 0.01, height] for at, height in enumerate(rng.uniform(0.03, 0.2, 10).tolist())]
        found = [box for box in people if rng.random() > (0.6 if box[3] < 0.05 else 0.1)]
        fields = {"ground_truth": labels(people), "predictions": labels(found, confidence=0.9)}
        return template | fields | {"_id": ObjectId(), "filepath": f"/absent/{number}.jpg"}

    for start in range(0, boxes // BOXES_A_FRAME, 1000):
        dataset._sample_collection.insert_many(map(frame, range(start, start + 1000)))
    return dataset


def prepared(rng):
    """Stands in for ``Tagger.embed_files``, with vectors of the real model's width."""
    pool = rng.normal(size=(50_000, 768)).astype(np.float32) / np.float32(np.sqrt(768))

    def embed_files(tagger, sources, progress):
        vectors = {region: pool[rng.integers(len(pool), size=len(sources))] for region in tagger.regions}
        pixels = rng.uniform([0.1, 0, 0, 60, 100], [1, 1, 1, 80, 200], (len(sources), 5))
        return Encoded(list(range(len(sources))), vectors | {PIXELS: pixels})

    return embed_files


def measure(boxes, name):
    dataset, reports = large_dataset(boxes), []
    po.Tagger().encode_prompts(progress=False)
    with patch.object(po.Tagger, "embed_files", prepared(np.random.default_rng(0))):
        times = {"scoring and storing": seconds(lambda: po.tag(dataset, "ground_truth"))}
    times["matching and search"] = seconds(lambda: reports.append(po.find_weaknesses(dataset)))
    with tempfile.TemporaryDirectory() as folder:
        times["report"] = seconds(lambda: reports[0].save(Path(folder, "report.html")))
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    steps = ", ".join(f"{step} {taken:.0f} s" for step, taken in times.items())
    print(f"{boxes:,} boxes: {steps}; peak {peak_gb:.2f} GB. {reports[0].verdict}", flush=True)
    dataset.name, dataset.persistent = name, True
    return sum(times.values())


def time_the_panel(dataset, folder):
    """From the click to the first slice's card, each time in a fresh page. The browser draws without a GPU."""
    from tests.plugin.driver import running_app

    picture = write(Path(folder), {"grey.jpg": (100, 100)}) / "grey.jpg"  # the grid keeps asking for an absent one
    dataset._sample_collection.update_many({}, {"$set": {"filepath": str(picture)}})
    times = []
    with running_app() as app:
        for _ in range(OPENINGS):
            page = app.open(dataset)
            page.wait_for_timeout(15_000)  # the grid's own loading is not the panel's
            page.evaluate(STOPWATCH)
            app.open_panel()
            times.append(page.evaluate("window.opened") / 1000)
            app.close_page()
    return ", ".join(f"{taken:.2f}" for taken in times) + " s"


def in_a_process(boxes):
    """For its own peak of memory."""
    with multiprocessing.get_context("spawn").Pool(1) as pool, tempfile.TemporaryDirectory() as folder:
        total = pool.apply(measure, (boxes, name := f"scale {ObjectId()}"))
        pool.terminate()
        if boxes <= 100_000:
            print(f"the panel opens in {time_the_panel(fo.load_dataset(name), folder)}", flush=True)
    fo.delete_dataset(name)
    return total


if __name__ == "__main__":
    *_, smaller, larger = map(in_a_process, (10_000, 100_000, 1_000_000))
    print(f"ten times the data: {larger / smaller:.1f} times the time")
