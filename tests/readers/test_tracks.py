"""CVAT's XML for video and OpenLABEL, and the crowds of CrowdHuman and EuroCity Persons."""

import json
import math

import pytest

from pearl_ops import PearlOpsError
from tests.helpers import pixel_boxes, read, write
from tests.readers.test_scenes import BOX, IMAGE, KITTI


def box(frame, x=10, outside=0, inside=""):
    corners = f'xtl="{x}" ytl="20" xbr="{x + 30}" ybr="60"'
    return f'<box frame="{frame}" outside="{outside}" occluded="1" {corners}>{inside}</box>\n'


def cvat(*tracks, size=4, meta="<source>clips/walk.mp4</source>", labels=("pedestrian", "people")):
    shape = "<original_size><width>200</width><height>100</height></original_size>"
    listed = "".join(
        f'<track id="{number}" label="{label}">\n{boxes}</track>\n'
        for number, (label, boxes) in enumerate(zip(labels, tracks, strict=False), 7)
    )
    task = f"<task><size>{size}</size><mode>interpolation</mode>{meta}{shape}</task>"
    return f"<annotations>\n<meta>{task}</meta>\n{listed}</annotations>"


def openlabel(frames, cameras=("front",), **stream):
    properties = {"intrinsics_pinhole": {"width_px": 200, "height_px": 100}} | stream
    streams = {name: {"type": "camera", "uri": f"./{name}.mp4", "stream_properties": properties} for name in cameras}
    person = {"name": "a", "type": "Pedestrian", "object_data": {"text": [{"name": "age", "val": "child"}]}}
    listed = {key: {"objects": {"7": {"object_data": data}} if data else {}} for key, data in frames.items()}
    return {"openlabel": {"streams": streams | {"top": {"type": "lidar"}}, "objects": {"7": person}, "frames": listed}}


def bbox(*values, camera="front"):
    return {"name": "shape", "val": list(values or (25, 40, 30, 40)), "coordinate_system": camera}


def lefts(folder):
    return {frame.attributes["frame"]: [item[1] for item in pixel_boxes(frame)] for frame in read(folder).frames}


@pytest.mark.parametrize(
    ("track", "expected"),
    [
        (box(1) + box(2, 12), [[], [10], [12], []]),
        (box(0) + box(1, outside=1) + box(3, 16), [[10], [], [], [16]]),
        (box(0) + box(3, 16, outside=1), [[10], [12], [14], []]),
        (box(2, 14) + box(0), [[10], [12], [14], [14]]),
        (box(3) + box(4, outside=1), [[], [], [], [10]]),
    ],
)
def test_cvat_tracks_are_filled_in_between_keyframes(tmp_path, track, expected):
    assert lefts(write(tmp_path, {"a.xml": cvat(track)})) == dict(enumerate(expected))


def test_a_pause_in_a_track_that_is_written_out_stays_empty(tmp_path):
    frames = [*range(10), *range(20, 30)]
    found = lefts(write(tmp_path, {"a.xml": cvat("".join(map(box, frames)), size=40)}))
    assert [frame for frame in found if found[frame]] == frames


def test_frames_that_a_cvat_task_skips_are_not_labelled(tmp_path):
    meta = "<start_frame>10</start_frame><frame_filter>step=5</frame_filter>"
    write(tmp_path, {"a.xml": cvat(box(10) + box(20, 30), size=3, meta=meta)})
    assert lefts(tmp_path) == {10: [10], 15: [20], 20: [30]}


def test_jaad(tmp_path):
    attributes = '<attribute name="look">looking</attribute><attribute name="nod">__undefined__</attribute>'
    meta = "<name>walk</name><video_attributes><weather>rain</weather></video_attributes>"
    files = {
        "annotations/walk.xml": cvat(box(0, inside=attributes), box(0, 50), size=1, meta=meta),
        "annotations_appearance/walk.xml": "<pedestrian_appearance><track></track></pedestrian_appearance>",
        "split_ids/default/val.txt": "walk\n",
    }
    (frame,) = read(write(tmp_path, files)).frames
    assert (frame.split, frame.attributes) == ("val", {"weather": "rain", "video": "walk", "frame": 0})
    assert frame.boxes[0].attributes == {"occluded": True, "look": "looking", "track_id": "walk/7"}
    assert frame.boxes[1].attributes["iscrowd"]


def test_videos_of_one_name_stay_apart(tmp_path):
    files = {}
    for part in ("set01", "set02"):
        files[f"annotations/{part}/walk_annt.xml"] = cvat(box(0), size=1, meta="")
        files[f"images/{part}/walk/00000.png"] = IMAGE
    frames = read(write(tmp_path, files)).frames
    assert [(frame.attributes["video"], frame.path.parts[-3]) for frame in frames] == [
        ("set01/walk", "set01"),
        ("set02/walk", "set02"),
    ]


@pytest.mark.parametrize(("numbers", "expected"), [([0, 1, 2, 3], "1"), ([1, 2, 3, 4], "2"), ([0, 1], "1")])
def test_cvat_frames_find_their_images(tmp_path, numbers, expected):
    write(tmp_path, {"annotations.xml": cvat(box(1))} | {f"images/{number}.png": IMAGE for number in numbers})
    assert [frame.path.stem for frame in read(tmp_path).frames if frame.boxes] == [expected]


def test_openlabel_boxes_are_centred_and_go_to_their_camera(tmp_path):
    head = bbox(25, 25, 10, 10)
    turned = bbox(25, 40, 40, 30, math.pi / 2, camera="rear")
    frames = {"0": {"bbox": [head, bbox()], "rbbox": [turned], "num": [{"name": "speed", "val": 2}]}, "5": None}
    found = read(write(tmp_path, {"a.json": openlabel(frames, ["front", "rear", "side"])})).frames
    assert [(frame.attributes["video"], frame.attributes["frame"], pixel_boxes(frame)) for frame in found] == [
        ("a/front", 0, [("Pedestrian", *BOX)]),
        ("a/front", 5, []),
        ("a/rear", 0, [("Pedestrian", *BOX)]),
        ("a/rear", 5, []),
    ]
    assert found[0].boxes[0].attributes == {"age": "child", "speed": 2, "track_id": "a/front/7"}


def test_an_openlabel_frame_may_name_its_image_and_number(tmp_path):
    content = openlabel({"0": {"bbox": [bbox()]}})
    stream = {"uri": "x/b.png", "stream_properties": {"sync": {"frame_stream": 3}}}
    content["openlabel"]["frames"]["0"]["frame_properties"] = {"streams": {"front": stream}}
    (frame,) = read(write(tmp_path, {"a.json": content, "x/b.png": IMAGE})).frames
    assert (frame.path, frame.attributes["frame"]) == (tmp_path / "x/b.png", 3)


def test_openlabel_without_frames_is_one_image(tmp_path):
    content = {"openlabel": {"objects": {"0": {"type": "person", "object_data": {"bbox": [bbox()]}}}}}
    (frame,) = read(write(tmp_path, {"a.json": content, "a.png": IMAGE})).frames
    assert pixel_boxes(frame) == [("person", *BOX)]


def test_kitti_tracking_labels_alone(tmp_path):
    assert lefts(write(tmp_path, {"label_02/0007.txt": f"1 4 {KITTI}"})) == {0: [], 1: [10]}


CROWD = {
    "ID": "273,ab",
    "gtboxes": [
        {"tag": "person", "fbox": BOX, "vbox": [10, 20, 30, 10], "extra": {"occ": 1}, "head_attr": {"ignore": 1}},
        {"tag": "person", "fbox": [50, 20, 30, 40], "extra": {"ignore": 1}},
        {"tag": "mask", "fbox": [90, 20, 30, 40], "extra": {"ignore": 1}},
    ],
}
CORNERS = {"x0": 10, "y0": 20, "x1": 40, "y1": 60}
EUROCITY = {
    "imagewidth": 200,
    "imageheight": 100,
    "tags": ["rainy"],
    "children": [
        CORNERS | {"identity": "pedestrian", "tags": ["occluded>40"]},
        CORNERS | {"identity": "pedestrian", "tags": ["behind-glass"]},
        CORNERS | {"identity": "person-group-far-away"},
        CORNERS | {"identity": "rider", "children": [CORNERS | {"identity": "bicycle"}]},
    ],
}


def test_crowdhuman(tmp_path):
    (frame,) = read(write(tmp_path, {"annotation_val.odgt": json.dumps(CROWD), "Images/273,ab.jpg": IMAGE})).frames
    assert (frame.split, pixel_boxes(frame)[0]) == ("val", ("person", *BOX))
    assert [(item.label, item.attributes) for item in frame.boxes] == [
        ("person", {"ignore": False, "occluded": True, "visibility": 0.25}),
        ("person", {"ignore": True}),
        ("ignore", {"ignore": True}),
    ]


def test_eurocity(tmp_path):
    files = {"night/labels/val/roma/roma_00001.json": EUROCITY, "night/img/val/roma/roma_00001.png": IMAGE}
    (frame,) = read(write(tmp_path, files)).frames
    assert frame.path.exists()
    assert (frame.split, frame.attributes) == ("val", {"rainy": True, "city": "roma", "timeofday": "night"})
    assert pixel_boxes(frame)[0] == ("pedestrian", *BOX)
    names = ("occluded_over", "ignore", "iscrowd")
    assert [(item.label, *map(item.attributes.get, names)) for item in frame.boxes] == [
        ("pedestrian", 40, False, False),
        ("pedestrian", 0, True, False),
        ("person-group-far-away", 0, False, True),
        ("rider", 0, False, False),
        ("bicycle", 0, False, False),
    ]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.xml": cvat(box(4))}, "frame 4 has a box, but the frames are 0 to 3"),
        ({"a.xml": cvat(box(0), size=10**9)}, "over the limit of 1,000,000 frames"),
        ({"a.xml": cvat(box(0) + box(0, 11))}, "track 7, frame 0: the track has two different boxes"),
        ({"a.xml": cvat(box(0)).replace("task>", "project>")}, "export each task"),
        ({"a.xml": cvat().replace("</meta>", "</meta><image/>")}, "layout for images"),
        ({"a.xml": cvat(box(0)), "walk/1.png": IMAGE, "walk/2.png": IMAGE}, "number the images from 0"),
        ({"a.json": openlabel({"0": {"cuboid": [{"val": [1]}]}})}, "only cuboids"),
        ({"a.json": openlabel({"0": {"bbox": [bbox()]}}, ["left", "right"])}, "object 7: the box names none"),
        ({"a.json": openlabel({"0": {"bbox": [bbox()]}}, sync={"frame_shift": 2})}, "frame_shift"),
        ({"a.odgt": '\n{"ID": '}, "a.odgt, line 2: each line must be"),
    ],
)
def test_what_is_unclear_is_refused(tmp_path, files, message):
    with pytest.raises(PearlOpsError, match=message):
        read(write(tmp_path, files))
