"""Whatever is written in a format comes back, and a damaged file gives our error or a result, never a crash."""

import csv
import io
import json
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.io import savemat

from pearl_ops import PearlOpsError
from pearl_ops.readers.predictions import read_predictions
from pearl_ops.readers.source import Source
from tests.helpers import coco, pixel_boxes, read, voc, write
from tests.readers.test_scenes import CITY, IMAGE, LAYOUTS, PENN

BOXES = st.tuples(st.integers(0, 150), st.integers(0, 50), st.integers(8, 50), st.integers(8, 50))


def filled(value, x, y, w, h, dtype=np.uint8):
    pixels = np.zeros((100, 200, *np.shape(value)), dtype)
    pixels[y : y + h, x : x + w] = value
    return Image.fromarray(pixels)


def corners(x, y, w, h):
    return {"x1": x, "y1": y, "x2": x + w - 1, "y2": y + h - 1}


WRITERS = {
    "voc": lambda *box: voc(("person", *box)),
    "coco": lambda *box: coco([{"bbox": box}]),
    "yolo": lambda x, y, w, h: f"1 {(x + w / 2) / 200} {(y + h / 2) / 100} {w / 200} {h / 100}",
    "kitti": lambda x, y, w, h: f"Pedestrian 0 0 0 {x} {y} {x + w} {y + h} 0 0 0 0 0 0 0",
    "pennfudan": lambda x, y, w, h: PENN.replace("(11, 21) - (40, 60)", f"({x + 1}, {y + 1}) - ({x + w}, {y + h})"),
    "citypersons": lambda *box: CITY | {"objects": [{"label": "rider", "bbox": box, "bboxVis": box}]},
    "cityscapes": lambda *box: filled(25001, *box, np.uint16),
    "railsem19": lambda *box: filled(11, *box),
    "carla": lambda *box: filled([11, 0, 0], *box),
    "bdd100k": lambda *box: [{"name": "a.jpg", "labels": [{"category": "person", "box2d": corners(*box)}]}],
    "mot": lambda x, y, w, h: f"1,1,{x + 1},{y + 1},{w},{h},1,1,1",
    "nuimages": lambda x, y, w, h: [{"sample_data_token": "s", "category_token": "c", "bbox": [x, y, x + w, y + h]}],
}
PREDICTIONS = {
    "coco": ("r.json", lambda *box: [{"image_id": "a", "category_id": 1, "bbox": box, "score": 0.5}]),
    "yolo": ("a.txt", lambda *box: WRITERS["yolo"](*box) + " 0.5"),
    "kitti": ("a.txt", lambda *box: WRITERS["kitti"](*box) + " 0.5"),
    "bdd": (
        "r.json",
        lambda *box: [{"name": "a", "labels": [{"category": "x", "score": 0.5, "box2d": corners(*box)}]}],
    ),
    "mot": ("a.txt", lambda x, y, w, h: f"1,-1,{x + 1},{y + 1},{w},{h},0.5,-1,-1,-1"),
    "csv": (
        "r.csv",
        lambda x, y, w, h: f"Run 4\nImage;Score;X_min;Y_min;X_max;Y_max\na.jpg;0,5;{x};{y};{x + w};{y + h}",
    ),
}
LABEL_FILES = {
    "table": {"a.csv": "file,hat,split\na.jpg,yes,train\n", "a.jpg": IMAGE},
    "peta": {"Label.txt": "a personalMale hairLong\n", "a.jpg": IMAGE},
    "celeba": {"list_attr_celeba.txt": "1\nMale Bald\na.jpg 1 -1\n", "a.jpg": IMAGE},
}


def label_file(layout):
    return "v1.0-val/object_ann.json" if layout == "nuimages" else next(iter((LAYOUTS | LABEL_FILES)[layout]))


@pytest.mark.parametrize("layout", WRITERS)
@given(box=BOXES)
def test_a_box_comes_back(layout, box):
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder), LAYOUTS[layout] | {label_file(layout): WRITERS[layout](*box)})
        assert [found[1:] for found in pixel_boxes(read(Path(folder), class_id=11).frames[0])] == [box]


@pytest.mark.parametrize("format", PREDICTIONS)
@given(box=BOXES)
def test_a_prediction_comes_back(format, box):
    name, writer = PREDICTIONS[format]
    with tempfile.TemporaryDirectory() as folder:
        recognised, found = read_predictions(Source(write(Path(folder), {name: writer(*box)})))
    ((prediction,),) = found.values()
    assert (recognised, prediction.confidence) == (format, 0.5)
    assert np.multiply(prediction.relative_xywh(IMAGE), IMAGE * 2) == pytest.approx(box, abs=1e-6)


@given(
    values=st.lists(st.text("NAna<>=$.,;\"' é/", min_size=1).map(str.strip).filter(bool), min_size=1, max_size=4),
    delimiter=st.sampled_from(",;\t"),
)
def test_cells_come_back(values, delimiter):
    text, columns = io.StringIO(), [f"c{position}" for position in range(len(values))]
    csv.writer(text, delimiter=delimiter).writerows([["file", *columns], ["a.jpg", *values]])
    with tempfile.TemporaryDirectory() as folder:
        (frame,) = read(write(Path(folder), {"a.csv": text.getvalue(), "a.jpg": IMAGE})).frames
    assert frame.original_labels == dict(zip(columns, values, strict=True))


@pytest.mark.parametrize("format", ["pa100k", "rap", "market1501", "celeba", "peta"])
@given(is_female=st.lists(st.booleans(), min_size=1, max_size=3))
def test_labels_come_back(format, is_female):
    names = [f"{number + 1:04d}_c1.jpg" for number in range(len(is_female))]
    rows, cells = list(zip(names, is_female, strict=True)), np.array(names, object)
    matrix, columns = np.array(is_female, int)[:, None], np.array(["Female"], object)
    market = {"gender": matrix + 1, "image_index": np.array([name[:4] for name in names], object)}
    name, content = {
        "pa100k": ("annotation.mat", {"attributes": columns, "val_images_name": cells, "val_label": matrix}),
        "rap": ("RAP_annotation.mat", {"RAP_annotation": {"name": cells, "attribute": columns, "data": matrix}}),
        "market1501": ("market_attribute.mat", {"market_attribute": {"train": market}}),
        "celeba": ("list_attr_celeba.txt", "9\nMale\n" + "".join(f"{n} {-1 if f else 1}\n" for n, f in rows)),
        "peta": ("Label.txt", "".join(f"{n[:4]} personal{'Female' if f else 'Male'}\n" for n, f in rows)),
    }[format]
    with tempfile.TemporaryDirectory() as temporary:
        folder = write(Path(temporary, "bounding_box_train"), dict.fromkeys(names, (4, 8)))
        savemat(folder / name, content) if isinstance(content, dict) else write(folder, {name: content})
        assert [frame.labels["gender"] == "female" for frame in read(folder, format).frames] == is_female


@pytest.mark.parametrize(
    "layout", [*(name for name in WRITERS if name not in ("cityscapes", "railsem19", "carla")), *LABEL_FILES]
)
@given(
    start=st.floats(0, 1), length=st.integers(0, 12), junk=st.sampled_from(["", "\n", "null", "-", "1e999", "[]", "é"])
)
def test_damage_never_crashes(layout, start, length, junk):
    files = (LAYOUTS | LABEL_FILES)[layout]
    content = files[label_file(layout)]
    text = content if isinstance(content, str) else json.dumps(content)
    at = int(start * len(text))
    with tempfile.TemporaryDirectory() as folder, suppress(PearlOpsError):
        frames = read(write(Path(folder), files | {label_file(layout): text[:at] + junk + text[at + length :]})).frames
        assert all(np.isfinite(box.xywh).all() for frame in frames for box in frame.boxes or [])
