"""The docs' Python examples and the recipes run as written.

They run in a folder that holds the files which they name. Tiny models lie there under the default models' names.
"""

import re
import runpy
import sys
from contextlib import chdir
from pathlib import Path
from types import SimpleNamespace

import fiftyone as fo
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import pearl_ops as po
from pearl_ops.core import defaults
from scripts import reference
from tests.helpers import coco, figure, write
from tests.vision.test_detector import save_random_detector
from tests.workflows.test_video_datasets import video_sample

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"(<!-- not run: [^>]+ -->\n)?```python\n(.*?)```", re.S)
IMAGES = 32

pytestmark = pytest.mark.filterwarnings("ignore::pearl_ops.core.errors.PearlOpsWarning")


def examples(page):
    return [code for reason, code in EXAMPLE.findall(page.read_text()) if not reason]


def street_files(folder, seed, video=None):
    """People on a speckled street. The detector misses most of those in red, who are marked occluded."""
    rng = np.random.default_rng(seed)
    files, labels, results = {}, [], []
    for number in range(IMAGES):
        picture = Image.fromarray(rng.integers(60, 200, (5, 8, 3), np.uint8)).resize((256, 160))
        for place, shirt in enumerate(rng.choice(["red", "blue"], 4)):
            picture.paste(figure(shirt, size=(48, 96)), (64 * place, 32))
            box = {"image_id": number + 1, "category_id": 1, "bbox": [64 * place, 32, 48, 96]}
            labels.append(box | {"occluded": bool(shirt == "red")})
            if rng.random() < (0.1 if shirt == "red" else 0.95):
                results.append(box | {"score": 0.9})
        files[f"{folder}/images/{number:02d}.png"] = picture
    content = coco(labels, [Path(name).name for name in files], (256, 160), first_id=1)
    for frame, image in enumerate(content["images"] if video else []):
        image |= {"video": video, "frame": frame}
    return files | {f"{folder}/instances.json": content}, results


@pytest.fixture(scope="module")
def folder(tmp_path_factory, tiny_model):
    folder = tmp_path_factory.mktemp("docs")
    streets, results = street_files("data/streets", 0)
    drive, on_drive = street_files("data/drive", 1, video="drive")
    masks = {"masks/a.png": Image.new("L", (64, 64), 11), "photos/a.png": (64, 64)}
    write(folder, streets | drive | masks | {"results.json": results, "drive.json": on_drive})
    (folder / defaults.TAGGER).parent.mkdir()
    (folder / defaults.TAGGER).symlink_to(tiny_model)
    for seed, name in enumerate([defaults.DETECTOR, "models/retrained"]):
        save_random_detector(folder / name, seed=seed)
    return folder


@pytest.fixture(scope="module")
def audited(folder):
    with chdir(folder):
        dataset = po.import_dataset("data/streets", name="of the docs", progress=False)
        po.audit(dataset, predictions="results.json", discover=False, progress=False)
    return dataset


@pytest.fixture
def inside(folder, audited, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setattr("builtins.input", lambda question: "no")
    before = set(fo.list_datasets())
    yield
    for name in set(fo.list_datasets()) - before:
        fo.delete_dataset(name)


class Names(dict):
    """What a page takes for granted, made when it is first used."""

    def __missing__(self, name):
        make = getattr(self, f"make_{name}", None)
        if make is None:
            raise KeyError(name)
        self[name] = make()
        return self[name]

    def make_dataset(self):
        return fo.load_dataset("of the docs").clone()

    make_streets = make_dataset

    def make_report(self):
        return po.load_report(self["dataset"])

    def make_ask_me(self):
        """Stands in for the user, who says yes to a red shirt."""
        return lambda crop: "yes" if crop.getpixel((24, 34))[0] > 150 else "no"

    def make_pool(self):
        return po.import_dataset("data/drive", progress=False)

    def make_videos(self):
        videos = fo.Dataset()
        videos.add_samples([video_sample(Path.cwd(), number) for number in range(2)], progress=False)
        return videos

    def make_market(self):
        images = {f"{n:02d}.png": figure("red" if n % 2 else "blue", size=(40, 70 + n)) for n in range(80)}
        rows = [f"{name},{'red' if n % 2 else 'blue'},{'test' if n < 20 else 'train'}" for n, name in enumerate(images)]
        labels = {"labels.csv": "\n".join(["file,upper_color,split", *rows])}
        return po.import_dataset(write(Path("market"), images | labels), progress=False)

    make_pearl = make_market


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_run(page, inside):
    boxes = pd.DataFrame({"video": np.arange(60) // 30, "track": np.arange(60) // 3, "coat": ["red", "blue"] * 30})
    errors = np.arange(60) % 4 == 0
    engines = {"pil_images": [figure()], "table": boxes[["coat"]], "boxes": boxes, "heights": np.arange(60.0)}
    engines |= {"errors": errors, "errors_before": errors, "errors_after": ~errors}
    names = Names(po=po, fo=fo, session=SimpleNamespace(), **engines)
    for code in examples(page):
        exec(compile(code, page.name, "exec"), names)


def test_the_video_recipe(inside, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["", "data/drive", "drive.json"])
    runpy.run_path(str(ROOT / "recipes/audit_a_video.py"))
    assert "found late or never" in capsys.readouterr().out
    assert Path("report.tracks.csv").read_text().startswith("video,track,")


def test_the_gate_recipe_fails_a_detector_that_misses_too_many(inside, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["", "data/streets", "results.json", "results.json"])
    with pytest.raises(SystemExit, match="3"):
        runpy.run_path(str(ROOT / "recipes/gate_a_release.py"))


def test_the_reference_is_current():
    assert reference.PAGE.read_text() == reference.reference(), "run python -m scripts.reference"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        headings = re.findall(r"^#+ (.+)", target.read_text(), re.M) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
