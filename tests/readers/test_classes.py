"""Every class of object is kept, under its own name."""

import importlib
import json

import numpy as np
import pytest
from PIL import Image

from pearl_ops import PearlOpsError
from pearl_ops.readers import known_classes
from pearl_ops.readers.class_ids import TrueClasses, name_classes
from pearl_ops.readers.declarations import Format, ResultsFormat, find_declared
from pearl_ops.readers.known_images import KnownImage
from pearl_ops.readers.predictions import read_predictions
from pearl_ops.readers.records import Box
from pearl_ops.readers.source import Source
from tests.helpers import read, write
from tests.readers.test_masks import painted
from tests.readers.test_scenes import CITY, LAYOUTS


def classes(folder, **options):
    """Each box's label, and whether it is flagged."""
    (frame,) = read(folder, **options).frames
    return [(box.label, bool(box.attributes.get("ignore") or box.attributes.get("iscrowd"))) for box in frame.boxes]


def side_by_side(*values, channels=()):
    return painted(*[(value, 30 * at, 20, 20, 60) for at, value in enumerate(values)], channels=channels)


def test_cityscapes_masks(tmp_path):
    pixels = np.full((100, 200), 7, np.uint16)
    pixels[:20, :150] = np.repeat([19, 24000, 26000, 26001, 33], 30)
    pixels[50, 50] = 20
    write(tmp_path, {"gtFine/ulm_1_gtFine_instanceIds.png": Image.fromarray(pixels)})
    assert classes(tmp_path) == [
        *[("traffic light", False), ("traffic sign", True), ("person", False)],
        *[("car", False), ("car", False), ("bicycle group", True)],
    ]


def test_cityscapes_polygons(tmp_path):
    objects = [{"label": name, "polygon": [[1, 2], [9, 9]]} for name in ("road", "bus", "cargroup", "traffic light")]
    write(tmp_path, {"gtFine/ulm_1_gtFine_polygons.json": CITY | {"objects": objects}})
    assert classes(tmp_path) == [("bus", False), ("car group", True), ("traffic light", False)]


@pytest.mark.parametrize(
    ("name", "values", "options", "labels"),
    [
        ("masks/a.png", [1, 2, 3], {"class_names": {1: "road", 2: "car", 3: "dog"}}, ["car", "dog"]),
        ("masks/a.png", [1, 2], {"class_id": 1, "class_names": {1: "Mensch", 2: "car"}}, ["person", "car"]),
        ("masks/a.png", [24, 26], {"class_id": 24}, ["person"]),
        ("masks/a_labelIds.png", [24, 26, 27], {"class_id": 24, "ignore_id": 27}, ["person", "ignore", "car"]),
        ("masks/a_labelIds.png", [1, 26], {"class_id": 1}, ["person"]),
        ("masks/a_labelTrainIds.png", [11, 6], {"class_id": 11}, ["person", "traffic light"]),
        ("uint8/rs00001.png", [11, 12, 13], {}, ["person", "car"]),
        ("semantic/1.png", [(4, 0, 0), (10, 0, 0)], {"class_id": 4}, ["person", "vehicle"]),
        ("instance/1.png", [(12, 1, 0), (14, 2, 0), (14, 3, 0)], {"class_id": 12}, ["pedestrian", "car", "car"]),
    ],
)
def test_masks(tmp_path, name, values, options, labels):
    write(tmp_path, {name: side_by_side(*values, channels=np.shape(values[0]))})
    assert [label for label, _ in classes(tmp_path, **options)] == labels


def test_mot_flags_its_vehicles_only_as_no_pedestrians(tmp_path):
    rows = "".join(f"1,{class_id},11,21,30,40,0,{class_id},1\n" for class_id in (1, 3, 8))
    write(tmp_path, LAYOUTS["mot"] | {"S1/gt/gt.txt": rows})
    assert classes(tmp_path) == [("pedestrian", True), ("car", False), ("distractor", True)]
    assert classes(tmp_path, class_names={1: "a", 3: "b", 8: "c"}) == [("a", True), ("b", True), ("c", True)]


@pytest.mark.parametrize("layout", ["voc", "coco", "kitti", "bdd100k", "nuimages"])
def test_formats_with_names_keep_any(tmp_path, layout):
    files = {}
    for name, content in LAYOUTS[layout].items():
        if not isinstance(content, tuple):
            content = content if isinstance(content, str) else json.dumps(content)
            for person in ("human.pedestrian.child", "person", "pedestrian", "Pedestrian"):
                content = content.replace(person, "tram")
        files[name] = content
    assert classes(write(tmp_path, files)) == [("tram", False)]


@pytest.mark.parametrize(("column", "cell"), [("object", "car"), ("name", "car"), ("LabelName", "/m/0k4j")])
def test_a_table_of_cars_holds_no_people(tmp_path, column, cell):
    write(tmp_path, {"a.csv": f"split,{column},x1,y1,x2,y2\ntrain,{cell},10,20,40,60"})
    _, found = read_predictions(Source(tmp_path))
    assert [(key, box.label) for key, (box,) in found.items()] == [(str(tmp_path / "a"), "car")]


def named(folder, format, truth, lying_on, count=10):
    """``lying_on`` gives the true label under each class id, or None."""
    places = {class_id: (0.2 * at, 0, 0.1, 0.5) for at, class_id in enumerate(lying_on)}
    labelled = {places[class_id]: label for class_id, label in lying_on.items() if label}
    images = [KnownImage("a", true_labels=list(labelled.values()), true_boxes=list(labelled))] * count
    boxes = {n: [Box(str(key), place, is_relative=True) for key, place in places.items()] for n in range(count)}
    name_classes(boxes, images, format, truth, Source(folder))
    return [box.label for box in boxes[0]]


CARS = TrueClasses("voc", {}, ["Car", "Truck"])
LISTED = TrueClasses("yolo", {0: "person", 1: "car", 2: "bus"}, ["bus", "car", "person"])
LISTED_CARS = TrueClasses("yolo", {0: "car", 1: "truck", 2: "bus"}, ["bus", "car", "truck"])


@pytest.mark.parametrize(
    ("format", "truth", "lying_on", "labels"),
    [
        ("yolo", CARS, {0: "Car"}, ["Car"]),
        ("yolo", CARS, {0: None, 2: "Car", 9: None}, ["person", "car", "traffic light"]),
        ("coco", CARS, {3: "Car", 13: None, 90: None}, ["car", "stop sign", "toothbrush"]),
        ("coco", CARS, {3: "Car", 13: None}, ["car", "13"]),
        ("yolo", LISTED, {0: "person", 2: "bus"}, ["person", "bus"]),
        ("yolo", LISTED, {0: "person", 2: "car"}, ["person", "car"]),
        ("yolo", LISTED, {0: "person", 5: None}, ["person", "5"]),
        ("yolo", LISTED_CARS, {0: None, 2: "car"}, ["person", "car"]),
        ("yolo", TrueClasses("nuimages", {}, ["vehicle.car"]), {2: "vehicle.car"}, ["car"]),
        ("yolo", TrueClasses("voc", {}, ["Auto", "Mensch"]), {0: "Mensch"}, ["person"]),
    ],
)
def test_other_ids_are_named_where_the_labels_confirm_a_numbering(tmp_path, format, truth, lying_on, labels):
    assert named(tmp_path, format, truth, lying_on) == labels


@pytest.mark.parametrize(("truth", "lying_on"), [(CARS, {0: "Truck", 1: "Car"}), (LISTED_CARS, {0: "bus", 1: "car"})])
def test_vehicles_under_an_unknown_numbering_are_refused(tmp_path, truth, lying_on):
    with pytest.raises(PearlOpsError, match="class names"):
        named(tmp_path, "yolo", truth, lying_on)


def test_coco_has_80_classes_with_ids_up_to_90():
    assert (len(known_classes.COCO), max(known_classes.COCO), known_classes.COCO[44]) == (80, 90, "bottle")


def test_a_new_format_takes_one_file(tmp_path, monkeypatch):
    start = "from pearl_ops.readers.declarations import Format, ResultsFormat\n"
    files = {
        "more_readers/__init__.py": "",
        "more_readers/a.py": start + "FORMAT = Format('general', list, list, order=20)",
        "more_readers/b.py": start
        + "A = Format('specific', list, list, order=10)\nB = ResultsFormat('b', (), bool, list, 1)",
    }
    monkeypatch.syspath_prepend(write(tmp_path, files))
    package = importlib.import_module("more_readers")
    assert list(find_declared(Format, package)) == ["specific", "general"]
    assert list(find_declared(ResultsFormat, package)) == ["b"]
