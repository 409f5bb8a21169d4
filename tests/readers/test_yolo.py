"""YOLO datasets as Ultralytics, Roboflow, CVAT, LabelImg and Label Studio lay them out, and every kind of row."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pearl_ops import PearlOpsError
from pearl_ops.readers.scenes.yolo_rows import Row, find_layout, make_box
from tests.helpers import pixel_boxes, read, write
from tests.readers.test_scenes import BOX, IMAGE

ROW = "0.125 0.4 0.15 0.4"
TALL = "0.5 0.5 0.05 0.5"
WIDE = "0.5 0.5 0.4 0.3"
ROBOFLOW = {
    "data.yaml": "train: ../train/images\nval: ../valid/images\ntest: ../test/images\nnames: ['car', 'person']",
    "train/images/a.jpg": IMAGE,
    "train/labels/a.txt": f"0 {ROW}",
    "valid/images/b.jpg": IMAGE,
    "valid/labels/b.txt": f"1 {ROW}",
}


def contents(path, **options):
    """(split, labels) by image stem. The labels of an unlabelled image are None."""
    frames = read(path, **options).frames
    return {frame.path.stem: (frame.split, frame.boxes and [box.label for box in frame.boxes]) for frame in frames}


@pytest.mark.parametrize("entry", ["", "data.yaml"])
def test_roboflows_layout_by_folder_or_by_yaml(tmp_path, entry):
    assert contents(write(tmp_path, ROBOFLOW) / entry) == {"a": ("train", ["car"]), "b": ("val", ["person"])}


def test_one_split_finds_the_names_above_it(tmp_path):
    assert contents(write(tmp_path, ROBOFLOW) / "train") == {"a": ("train", ["car"])}


@pytest.mark.parametrize(
    "settings",
    [
        "path: /content/datasets/street\nval: images/day",
        "path: ../street\nval: [images/day]",
        "val: C:\\data\\street\\images\\day",
        "val: chosen.txt",
    ],
)
def test_a_yaml_file_gives_only_the_images_that_it_lists(tmp_path, settings):
    files = {"my.yaml": f"{settings}\nnames: {{0: person}}", "chosen.txt": "./images/day/a.jpg\n"}
    for name in ("day/a", "night/b"):
        files |= {f"images/{name}.jpg": IMAGE, f"labels/{name}.txt": f"0 {ROW}"}
    assert contents(write(tmp_path / "street", files) / "my.yaml") == {"a": ("val", ["person"])}


def test_a_yaml_file_that_leads_nowhere_is_refused(tmp_path):
    with pytest.raises(PearlOpsError, match="leads to no images"):
        read(write(tmp_path, {"data.yaml": "val: gone\nnames: [person]"}) / "data.yaml")


@pytest.mark.parametrize("entry", ["", "data.yaml"])
def test_no_label_file_is_background_unless_the_whole_split_has_none(tmp_path, entry):
    images = ["val/a", "val/b", "val/night/c", "val/test", "train/d", "test/e"]
    files = {f"images/{name}.jpg": IMAGE for name in images}
    files |= {"labels/val/a.txt": f"0 {ROW}", "labels/val/test.txt": f"0 {ROW}", "labels/train/d.txt": ""}
    files["data.yaml"] = "train: images/train\nval: images/val\ntest: images/test\nnames: [person]"
    assert contents(write(tmp_path, files) / entry) == {
        **dict.fromkeys(["a", "test"], ("val", ["person"])),
        **dict.fromkeys("bc", ("val", [])),
        "d": ("train", []),
        "e": ("test", None),
    }


def test_each_folder_has_its_own_list_of_classes(tmp_path):
    files = {"one/classes.txt": "person\ncar", "two/classes.txt": "0: car\n1: person"}
    for name in ("one/a", "two/b"):
        files |= {f"{name}.jpg": IMAGE, f"{name}.txt": f"0 {ROW}"}
    assert contents(write(tmp_path, files)) == {"a": (None, ["person"]), "b": (None, ["car"])}


def test_label_studios_ids_may_have_gaps(tmp_path):
    notes = {"categories": [{"id": 1, "name": "car"}, {"id": 5, "name": "person"}]}
    files = {"classes.txt": "car\nperson", "notes.json": notes, "images/a.jpg": IMAGE, "labels/a.txt": f"1 {ROW}"}
    assert contents(write(tmp_path, files)) == {"a": (None, ["car"])}


def test_two_lists_that_disagree_are_refused(tmp_path):
    write(tmp_path, ROBOFLOW | {"old.yaml": "names: [person, car]"})
    with pytest.raises(PearlOpsError, match="give class 0 different names"):
        read(tmp_path)
    assert contents(tmp_path / "data.yaml")["a"] == ("train", ["car"])


def test_without_names_class_zero_is_a_person_only_if_it_can_be(tmp_path):
    write(tmp_path, {"a.jpg": IMAGE, "a.txt": f"0 {TALL}\n1 {WIDE}"})
    assert contents(tmp_path) == {"a": (None, ["person", "1"])}
    write(tmp_path, {"a.txt": f"1 {TALL}\n0 {WIDE}"})
    with pytest.raises(PearlOpsError, match="not shaped like people"):
        read(tmp_path)
    assert contents(tmp_path, class_names={0: "car", 1: "person"}) == {"a": (None, ["person", "car"])}


@pytest.mark.parametrize(
    ("row", "confidence", "attributes"),
    [
        (f"0 {ROW}\n0 {ROW}", None, {}),
        (f"0 {ROW} 0.7", 0.7, {}),
        (f"0 {ROW} 4", None, {"track_id": "labels/4"}),
        (f"0 {ROW} 0.1 0.3 2 0 0 0 0.15 0.5 1 0.12 0.25 2", None, {}),
        ("0 0.05 0.2 0.2 0.2 0.2 0.6 0.05 0.6 0.05 0.2", None, {}),
        (f"0 {ROW}{' 0 0 0' * 17}", None, {}),
    ],
    ids=["twice", "confidence", "track", "pose", "closed outline", "pose without points"],
)
def test_rows_of_labels(tmp_path, row, confidence, attributes):
    (frame,) = read(write(tmp_path, {"images/a.jpg": IMAGE, "labels/a.txt": row})).frames
    assert pixel_boxes(frame) == [("person", *BOX)]
    assert (frame.boxes[0].confidence, frame.boxes[0].attributes) == (confidence, attributes)


@pytest.mark.parametrize("shape", ["box", "turned", "outline", "pose", "flat pose"])
@given(seed=st.integers(0, 10**6), has_confidence=st.booleans(), has_track=st.booleans())
def test_every_kind_of_row_gives_its_box_and_confidence(shape, seed, has_confidence, has_track):
    rng = np.random.default_rng(seed)
    rows = []
    expected = []
    for track in range(1, 7):
        corner = rng.uniform(0, 0.6, 2)
        size = rng.uniform([0.02, 0.1], [0.1, 0.4])
        box = [*(corner + size / 2), *size]
        inside = corner + size * rng.random((17, 2))
        rim = corner + size * np.array([[0.5, 0], [0, 0.3], [0.4, 1], [1, 0.6]])
        values = {
            "box": box,
            "turned": rim.ravel(),
            "outline": np.vstack([rim, inside[: rng.integers(17)]]).ravel(),
            "pose": [*box, *np.c_[inside, rng.random(17)].ravel()],
            "flat pose": [*box, *inside.ravel()],
        }[shape]
        confidence = rng.uniform(0.1, 0.99) if has_confidence else None
        extras = [value for value in (confidence, track if has_track else None) if value is not None]
        rows.append(Row("a.txt", 0, tuple(map(float, [*values, *extras]))))
        expected.append((pytest.approx([*corner, *size]), confidence))
    layout = find_layout(rows)
    boxes = [make_box(row, layout, "person") for row in rows]
    assert [(list(box.xywh), box.confidence) for box in boxes] == expected


@pytest.mark.parametrize("keypoints", [(), (0.1, 0.3, 0.9) * 17], ids=["box", "pose"])
@pytest.mark.parametrize("track", [1.0, 5.0])
def test_frames_in_which_nobody_is_tracked_yet_have_no_ids(keypoints, track):
    untracked = (0.125, 0.4, 0.15, 0.4, *keypoints, 0.8)
    rows = [Row("a.txt", 0, untracked), Row("b.txt", 0, (*untracked, track))]
    for row in rows:
        box = make_box(row, find_layout(rows), "person")
        assert (box.xywh, box.confidence) == (pytest.approx((0.05, 0.2, 0.15, 0.4)), 0.8)


@pytest.mark.parametrize("track", [-1, 1, 7])
def test_a_track_id_before_the_box_is_refused(tmp_path, track):
    with pytest.raises(PearlOpsError, match=r"a\.txt, line 1: .*track id"):
        read(write(tmp_path, {"images/a.jpg": IMAGE, "labels_with_ids/a.txt": f"0 {track} {ROW}"}))
