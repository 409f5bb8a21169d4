"""A detector's files: what their columns, their image ids and their class ids mean."""

import numpy as np
import pytest

from pearl_ops import PearlOpsError
from pearl_ops.readers.box_checks import check_not_corners
from pearl_ops.readers.class_ids import TrueClasses, name_classes
from pearl_ops.readers.known_images import KnownImage
from pearl_ops.readers.numbering import check_positions
from pearl_ops.readers.pairing import pair_images
from pearl_ops.readers.predictions import read_predictions
from pearl_ops.readers.records import Box
from pearl_ops.readers.source import Source
from tests.helpers import write
from tests.readers.test_scenes import BOX, IMAGE, KITTI

CORNERS = "10,20,40,60"
NAMED_CORNERS = {"x1": 10, "y1": 20, "x2": 40, "y2": 60}
RESULT = {"image_id": 5, "category_id": 0, "score": 0.5}


def entries(folder, files):
    """(key, label, confidence) for each box, all of which must be BOX."""
    _, found = read_predictions(Source(write(folder, files)))
    boxes = [(key, box) for key, same_image in found.items() for box in same_image]
    for _, box in boxes:
        assert np.multiply(box.relative_xywh(IMAGE), IMAGE * 2) == pytest.approx(BOX)
    return [
        (key if isinstance(key, tuple) else key.removeprefix(f"{folder}/"), b.label, b.confidence) for key, b in boxes
    ]


@pytest.mark.parametrize(
    ("table", "key", "label"),
    [
        (f",img_name,pred_class,det_score,x_min,y_min,x_max,y_max\n0,a.jpg,car,50%,{CORNERS}", "a.jpg", "car"),
        (f"name,cls,conf,x0,y0,x1,y1\n7.0,2.0,0.5,{CORNERS}", "7", "2"),
        (f"xmin,ymin,xmax,ymax,confidence,class,name\n{CORNERS},0.5,2,car", "r", "car"),
        ("file,class_id,class_name,score,cx,cy,w,h\na,2,car,0.5,0.125,0.4,0.15,0.4", "a", "car"),
        ("ImageID,LabelName,Score,XMin,XMax,YMin,YMax\nab,/m/01g317,0.5,0.05,0.2,0.2,0.6", "ab", "person"),
        ('image_id,category_id,bbox,score\n7,3,"[10.0, 20, 30, 40]",0.5', "7", "3"),
        (f'name,class,confidence,box\ncar,2,0.5,"{NAMED_CORNERS}"', "r", "car"),
        ("video,frame,bb_left,bb_top,bb_width,bb_height,conf\nv.mp4,3,10,20,30,40,0.5", ("v", 3), "person"),
        (f"image,what,score,x1,y1,x2,y2\na,Man,0.5,{CORNERS}\na,Man,0.5,{CORNERS}\nb,,,,,,", "a", "Man"),
        ("image,score,cx,cy,w,h,angle\na,0.5,25,40,40,30,90", "a", "person"),
        (f"image,score,xtl,ytl,xbr,ybr,rotation_rad\na,0.5,5,25,45,55,{np.pi / 2}", "a", "person"),
        (f"image,score,x1,y1,x2,y2,angle\na,0.5,{CORNERS},0", "a", "person"),
    ],
)
def test_tables_under_many_column_names(tmp_path, table, key, label):
    assert entries(tmp_path, {"r.csv": table}) == [(key, label, 0.5)]


@pytest.mark.parametrize(
    ("files", "key", "label"),
    [
        ({"r.json": [RESULT | {"bbox": BOX, "category_name": "car"}]}, "5", "car"),
        ({"r.json": [RESULT | {"file_name": "05.jpg", "poly": [20, 20, 40, 30, 30, 60, 10, 50]}]}, "05.jpg", "0"),
        ({"a.json": {"labels": [2], "scores": [0.5], "bboxes": [[10, 20, 40, 60]]}}, "a", "2"),
        ({"a.json": [{"name": "car", "class": 2, "confidence": 0.5, "box": NAMED_CORNERS}]}, "a", "car"),
        ({"a.txt": "1 0.125 0.4 0.15 0.4 0.5\n" * 2, "classes.txt": "person\ncar"}, "a", "car"),
        ({"v.txt": "3,1,11,21,30,40,0.5,2,0", "copy/v.txt": "3,1,11,21,30,40,0.5,2,0"}, ("v", 3), "2"),
        ({"v/det/det.txt": "3,-1,11,21,30,40,0.5,2.7,1.5,0", "v/gt/gt_half.txt": "x"}, ("v", 3), "pedestrian"),
        ({"0007.txt": f"3 1 {KITTI.strip()} 0.5"}, ("0007", 3), "Pedestrian"),
        ({"r.json": [RESULT | {"bbox": BOX}] * 2}, "5", "0"),
        ({"r.json": [RESULT | {"bbox": [5, 25, 40, 30], "attributes": {"rotation": 90}}]}, "5", "0"),
        ({"v.txt": "3,1,11,21,30,40,1,2,0.5"}, ("v", 3), "2"),
        ({"data/v.txt": "3,1,11,21,30,40,0.5", "pedestrian_detailed.csv": "seq,HOTA"}, ("v", 3), "pedestrian"),
    ],
)
def test_json_and_text_of_many_tools(tmp_path, files, key, label):
    assert entries(tmp_path, files) == [(key, label, 0.5)]


@pytest.mark.parametrize(
    ("scores", "expected"),
    [(["-1", "0.5"], [None, 0.5]), (["-1", "-0.3", "24.256"], [-1, -0.3, 24.256]), (["nan", "0.5"], [None, 0.5])],
)
def test_a_score_of_minus_one_is_none_unless_scores_can_be_negative(tmp_path, scores, expected):
    rows = "".join(f"{frame},1,11,21,30,40,{score},-1,-1,-1\n" for frame, score in enumerate(scores, 1))
    assert [score for _, _, score in entries(tmp_path, {"v.txt": rows})] == expected


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.json": [RESULT | {"bbox": BOX}], "b.json": [RESULT | {"bbox": [1, 2, 3, 4]}]}, "two runs"),
        ({"r.csv": "image,x,y,w,h\na,0.9,0.5,0.15,0.4"}, "corners or their centres"),
        ({"r.csv": f"image,obj_conf,cls_conf,x1,y1,x2,y2\na,1,1,{CORNERS}"}, "could be the score"),
        ({"r.csv": "image;score;x;y;w;h\na;0,5;1.100;20;30;40"}, "line 2: .* thousands or decimals"),
        ({"v.txt": "1,1,x,21,30,40,1,-1,-1,-1"}, "line 1: 'x' is not a number"),
        ({"v.txt": "1,1,11,21,30,40,1,-1,-1,0\n1,2,51,21,30,40,1,-1,-1,2"}, "field 10 could be a class"),
        ({"r.csv": "image,cx,cy,w,h,angle\na,25,40,40,30,1.5"}, "rotation, in degrees or radians"),
        ({"r.csv": f"image,x1,y1,x2,y2,angle\na,{CORNERS},90"}, "if it is something else"),
        ({"r.json": [RESULT | {"bbox": [0.05, 0.2, 0.15, 0.4]}]}, "fractions of the image"),
        ({"r.json": [RESULT | {"bbox": [25, 40, 40, 30, 90]}]}, "could be a rotation"),
        ({"a.txt": "0 0.9 0.125 0.4 0.15 0.4"}, "line 1: .* a confidence seems to stand before"),
        ({"a.txt": "0 0.125 0.4 0.15 0.4 1.57"}, "line 1: .* could be a rotation"),
        ({"plot.png": IMAGE}, "no predictions in a known format"),
    ],
)
def test_unclear_files_are_refused(tmp_path, files, message):
    with pytest.raises(PearlOpsError, match=message):
        read_predictions(Source(write(tmp_path, files)))


def place(number):
    """Where the person stands in the image at this position."""
    return (0.1 * (number % 9), 0.2, 0.08, 0.5)


def known(count, first_stem=None, first_id=None, first_frame=None):
    return [
        KnownImage(
            f"/data/{'shot' + str(n) if first_stem is None else format(first_stem + n, '04d')}.jpg",
            source_id=None if first_id is None else str(first_id + n),
            video="v",
            frame=None if first_frame is None else first_frame + n,
            true_labels=["person"],
            true_boxes=[place(n)],
        )
        for n in range(count)
    ]


def paired(folder, images, keys, first_frame=None, **options):
    """The positions that ``keys``, which gives each key's true position, were paired with."""
    found = {key: [Box("person", place(position), is_relative=True)] for key, position in keys.items()}
    pairing = pair_images(found, images, Source(folder, first_frame=first_frame), by_id=True, **options)
    return {key: at for key in keys for at, boxes in pairing.boxes.items() if boxes[0] is found[key][0]}


def numbered(positions, first):
    return {str(first + position): position for position in positions}


@pytest.mark.parametrize(
    ("images", "keys"),
    [
        (known(3, first_stem=0, first_id=1), numbered(range(3), 0)),
        (known(3, first_stem=0, first_id=1), numbered(range(3), 1)),
        (known(3, first_stem=0, first_id=1), {"0001": 1}),
        (known(20, first_stem=0, first_id=1), numbered(range(1, 19), 0)),
        (known(20, first_stem=0, first_id=1), numbered(range(1, 19), 1)),
        (known(3, first_frame=1), {("v", 0): 0, ("v", 1): 1}),
        (known(3, first_frame=1), {("other", 2): 1}),
        (known(20, first_frame=1), {("v", n): n for n in range(1, 20)}),
        (known(3, first_frame=1), {"/run/v_2": 1}),
    ],
)
def test_numbers_find_their_own_images(tmp_path, images, keys):
    assert paired(tmp_path, images, keys) == keys


@pytest.mark.parametrize(
    ("images", "keys", "message"),
    [
        (known(3, first_stem=0, first_id=1), {"1": 1}, "ids or the numbers in the file names"),
        (known(3, first_id=1), numbered(range(3), 0), "off by one"),
        (known(3, first_stem=0), numbered(range(3), 1), "off by one"),
        (known(20, first_id=1), numbered(range(1, 19), 0), "off by one"),
        (known(3, first_frame=1), {("v", 0): 0, ("v", 3): 2}, "from 0 or from 1"),
    ],
)
def test_numbers_that_may_be_shifted_are_refused(tmp_path, images, keys, message):
    with pytest.raises(PearlOpsError, match=message):
        paired(tmp_path, images, keys)


def test_the_user_can_say_what_the_numbers_are(tmp_path):
    images = known(3, first_stem=0, first_id=1)
    assert paired(tmp_path, images, {"1": 0}, image_ids="id") == {"1": 0}
    assert paired(tmp_path, images, {"1": 1}, image_ids="stem") == {"1": 1}


def test_a_dataset_whose_frames_count_from_zero(tmp_path):
    images = known(3, first_frame=0)
    assert paired(tmp_path, images, {("v", 3): 2}, dataset_first_frame=0) == {("v", 3): 2}
    assert paired(tmp_path, images, {("v", 1): 0}, first_frame=1, dataset_first_frame=0) == {("v", 1): 0}
    with pytest.raises(PearlOpsError, match="first_frame="):
        paired(tmp_path, images, {("v", 1): 0}, dataset_first_frame=0)


def test_positions_in_a_whole_split_do_not_fit_a_part_of_it(tmp_path):
    with pytest.raises(PearlOpsError, match="count up to 9 images of a split, but the dataset has 3"):
        check_positions({"1": [], "9": []}, known(3, first_id=1), tmp_path)


@pytest.mark.parametrize("night", [[], [KnownImage("/data/night/img/1.jpg", is_chosen=False)]])
def test_boxes_of_an_image_that_is_not_there_do_not_land_on_its_namesake(tmp_path, night):
    images = [KnownImage("/data/day/img/1.jpg"), *night]
    keys = {"/run/night/labels/1": 5, "/run/day/labels/1": 0}
    assert paired(tmp_path, images, keys) == {"/run/day/labels/1": 0}


def named(folder, format, truth, on_person, on_car, count=1, class_names=None):
    """The labels given to a class id that lies on people and to one that lies on cars. Either may be absent."""
    images = [KnownImage("a", true_labels=["person", "car"], true_boxes=[place(0), place(4)])] * count
    wanted = [(class_id, at) for class_id, at in ((on_person, 0), (on_car, 4)) if class_id is not None]
    boxes = {n: [Box(str(class_id), place(at), is_relative=True) for class_id, at in wanted] for n in range(count)}
    name_classes(boxes, images, format, truth, Source(folder, class_names=class_names or {}))
    return [box.label for box in boxes[0]]


CAR_FIRST = TrueClasses("coco", {1: "car", 2: "person"}, ["car", "person"])
YOLO_CAR_FIRST = TrueClasses("yolo", {0: "car", 1: "person"}, ["car", "person"])
ROBOFLOW = TrueClasses("coco", {0: "people", 1: "car", 2: "person"}, ["car", "person"])
NO_LIST = TrueClasses("voc", {}, ["car", "person"])


@pytest.mark.parametrize(
    ("format", "truth", "on_person", "on_car", "labels"),
    [
        ("coco", CAR_FIRST, 2, 1, ["person", "car"]),
        ("coco", CAR_FIRST, 1, 0, ["person", "car"]),
        ("coco", CAR_FIRST, 1, 3, ["person", "car"]),
        ("coco", YOLO_CAR_FIRST, 2, 1, ["person", "car"]),
        ("yolo", YOLO_CAR_FIRST, 0, 2, ["person", "car"]),
        ("yolo", ROBOFLOW, 1, 0, ["person", "car"]),
        ("yolo", NO_LIST, 1, 0, ["person", "car"]),
        ("yolo", NO_LIST, 0, None, ["person"]),
        ("mot", NO_LIST, 0, 2, ["person", "car"]),
    ],
)
def test_class_ids_take_the_numbering_that_fits(tmp_path, format, truth, on_person, on_car, labels):
    assert named(tmp_path, format, truth, on_person, on_car) == labels


@pytest.mark.parametrize(
    ("format", "truth", "on_person", "on_car", "options"),
    [
        ("yolo", NO_LIST, None, 0, {}),
        ("yolo", NO_LIST, 5, 0, {}),
        ("yolo", YOLO_CAR_FIRST, 0, 1, {}),
        ("yolo", YOLO_CAR_FIRST, 0, None, {"count": 10}),
        ("coco", CAR_FIRST, None, 2, {}),
        ("coco", NO_LIST, 2, 1, {"class_names": {0: "car", 1: "person"}}),
    ],
)
def test_class_ids_that_could_make_a_car_a_person_are_refused(tmp_path, format, truth, on_person, on_car, options):
    with pytest.raises(PearlOpsError, match="class names"):
        named(tmp_path, format, truth, on_person, on_car, **options)


def test_corners_in_place_of_a_size_are_refused(tmp_path):
    images = [KnownImage("a", size_wh=IMAGE, true_boxes=[(0.05, 0.2, 0.15, 0.4)])] * 10
    check_not_corners({n: [Box("person", BOX)] for n in range(10)}, images, tmp_path)
    corners = Box("person", (10, 20, 50, 60))
    check_not_corners({0: [corners]}, images, tmp_path)  # one box may just be too large
    with pytest.raises(PearlOpsError, match="only as corners"):
        check_not_corners({n: [corners] for n in range(10)}, images, tmp_path)
