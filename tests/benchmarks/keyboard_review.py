"""How long 200 answers take in the Review tab, when the reviewer needs no time to look."""

import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import expect

import pearl_ops as po
from tests.helpers import tagged_dataset, write
from tests.plugin.driver import running_app

ANSWERS = 200
IMAGES = 250
IMAGE_SIZE = (1920, 1080)


def time_answers(app, shirts):
    """The seconds that each answer took, with the wait for the next crop, and those until the last was saved."""
    app.turn_to("Review")
    app.panel.locator("[data-card][aria-busy=false]").wait_for()
    waits = []
    for _ in range(ANSWERS):
        start = time.perf_counter()
        app.answer(shirts)
        waits.append(time.perf_counter() - start)
    start = time.perf_counter()
    expect(app.panel.get_by_text("All saved")).to_be_visible()
    return np.array(waits), time.perf_counter() - start


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, running_app() as app:
        dataset, shirts = tagged_dataset(IMAGES, f"{folder}/{{}}.jpg")
        write(Path(folder), {f"{number}.jpg": IMAGE_SIZE for number in range(IMAGES)})
        po.find_weaknesses(dataset, progress=False)
        app.open(dataset)
        app.open_panel()
        waits, saving = time_answers(app, shirts)
        dataset.reload()
        stored = po.review(dataset).result().reviewed
    print(f"{stored} answers in {waits.sum():.0f} s, the slowest in {waits.max():.1f} s; saved {saving:.1f} s later")
