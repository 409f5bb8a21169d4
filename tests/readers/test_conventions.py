"""What the same habit means in each format: turned boxes, repeats, withheld labels, doubt and gaps."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pearl_ops import PearlOpsError
from pearl_ops.readers.records import around_turned
from tests.helpers import coco, pixel_boxes, read, voc, write
from tests.readers.test_scenes import BOX, CITY, IMAGE, KITTI, LAYOUTS

LYING = (5, 25, 40, 30)  # BOX, a quarter turn later
CVAT_TURN = "<attributes><attribute><name>rotation</name><value>270.0</value></attribute></attributes>"
ROLABELIMG = f"<robndbox><cx>25</cx><cy>40</cy><w>40</w><h>30</h><angle>{math.pi / 2}</angle></robndbox>"


@given(width=st.floats(1, 100), height=st.floats(1, 100), degrees=st.floats(-360, 360))
def test_the_box_around_a_turned_box_touches_its_corners(width, height, degrees):
    turn = complex(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))
    corners = [complex(x, y) * turn for x in (-width / 2, width / 2) for y in (-height / 2, height / 2)]
    right = max(corner.real for corner in corners)
    bottom = max(corner.imag for corner in corners)
    found = around_turned((-width / 2, -height / 2, width, height), degrees)
    assert found == pytest.approx((-right, -bottom, 2 * right, 2 * bottom))


@pytest.mark.parametrize(
    "files",
    [
        {"a.json": coco([{"bbox": LYING, "attributes": {"rotation": 90}}])},
        {"a.xml": voc(("person", *LYING), extra=CVAT_TURN)},
        {"a.xml": voc().replace("</annotation>", f"<object><name>person</name>{ROLABELIMG}</object></annotation>")},
        {"a.json": coco([{"id": 1, "bbox": BOX}, {"id": 2, "bbox": BOX, "image_id": 7.0}])},
        {"a.xml": voc(("person", *BOX), ("person", *BOX))},
        {"a.png": IMAGE, "a.txt": KITTI.replace("Pedestrian", "person") * 2},
    ],
)
def test_turned_and_repeated_boxes_give_one_upright_box(tmp_path, files):
    assert pixel_boxes(read(write(tmp_path, files)).frames[0]) == [("person", *BOX)]


@pytest.mark.parametrize(
    "files",
    [
        {"instances_{}.json": coco([])},
        {"det_{}.json": [{"name": "a.jpg", "labels": None}]},
        {"{}/ulm_1_gtFine_polygons.json": CITY | {"objects": [{"label": "ego vehicle"}]}},
        {name.replace("val", "{}"): [] if "object" in name else rows for name, rows in LAYOUTS["nuimages"].items()},
    ],
    ids=["coco", "bdd", "cityscapes", "nuimages"],
)
def test_a_test_split_with_no_objects_is_unlabelled_but_another_is_empty(tmp_path, files):
    for split, boxes in (("test", None), ("val", [])):
        folder = write(tmp_path / str(boxes), {name.format(split): content for name, content in files.items()})
        assert [frame.boxes for frame in read(folder).frames] == [boxes]


@pytest.mark.parametrize(("size", "is_group"), [((90, 40), True), ((28, 40), False)])
def test_people_beside_person_are_groups_if_they_are_wider(tmp_path, size, is_group):
    write(tmp_path, {"a.xml": voc(("person", *BOX), ("people", 100, 20, *size))})
    assert read(tmp_path).frames[0].boxes[1].attributes.get("iscrowd", False) is is_group


def test_gaps_are_no_values(tmp_path):
    first = {"bbox": BOX, "speed": 1.5, "gear": "none", "iscrowd": "n/a", "track_id": -1}
    write(tmp_path, {"a.json": coco([first, {"bbox": LYING, "speed": "n/a", "gear": "bag"}])})
    found = [box.attributes for box in read(tmp_path).frames[0].boxes]
    assert found == [{"speed": 1.5, "gear": "none", "iscrowd": False}, {"gear": "bag"}]


def test_classes_with_blanks_or_numbers_for_names(tmp_path):
    write(
        tmp_path, {"k/a.png": IMAGE, "k/a.txt": KITTI.replace("Pedestrian", "traffic light"), "v/a.xml": voc((2, *BOX))}
    )
    assert read(tmp_path / "k").frames[0].boxes[0].label == "traffic light"
    assert read(tmp_path / "v", class_names={2: "person"}).frames[0].boxes[0].label == "person"


def test_plain_images_are_unlabelled(tmp_path):
    reading = read(write(tmp_path, {"val/a.jpg": IMAGE, "b.png": IMAGE, "README.txt": "Our photos"}))
    assert [(frame.split, frame.is_labelled, frame.size_wh) for frame in reading.frames] == [
        (None, False, IMAGE),
        ("val", False, IMAGE),
    ]
    assert len(read(write(tmp_path, {"camera.json": {}}), "images").frames) == 2


def test_a_folder_of_images_names_the_labels_beside_it(tmp_path):
    reading = read(write(tmp_path, LAYOUTS["yolo"]) / "images")
    assert f"{tmp_path / 'labels'} may hold their labels" in reading.summary()[-1]


@pytest.mark.parametrize(("layout", "entry"), [("mot", "S1/seqinfo.ini"), ("yolo", "obj.data")])
def test_the_file_that_describes_a_dataset_stands_for_its_folder(tmp_path, layout, entry):
    write(tmp_path, LAYOUTS[layout] | {entry: ""})
    assert [box[1:] for box in pixel_boxes(read(tmp_path / entry).frames[0])] == [BOX]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [("export.zip", b"PK", "unpack it"), ("a.xml", voc(("person", 0.1, 0.2, 0.3, 0.4)), "fractions of the image")],
)
def test_what_cannot_be_read_rightly_is_refused_by_cause(tmp_path, name, content, message):
    with pytest.raises(PearlOpsError, match=message):
        read(write(tmp_path, {name: content}) / name)
