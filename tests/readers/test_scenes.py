import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

from pearl_ops import PearlOpsError
from tests.helpers import coco, pixel_boxes, read, voc, write

IMAGE = (200, 100)
BOX = (10, 20, 30, 40)
KITTI = "Pedestrian 0.15 1 -0.2 10 20 40 60 1.8 0.5 1.2 1.8 1.4 8.4 0.01\n"
BDD = {"category": "pedestrian", "id": "7", "box2d": {"x1": 10, "y1": 20, "x2": 39, "y2": 59}}
PENN = """Image size (X x Y x C) : 200 x 100 x 3
Objects with ground truth : 1 { "PASpersonWalking" }
Bounding box for object 1 "PASpersonWalking" (Xmin, Ymin) - (Xmax, Ymax) : (11, 21) - (40, 60)
"""
CITY = {"imgWidth": 200, "imgHeight": 100}


def mask(value, dtype=np.uint8, background=0):
    pixels = np.full((100, 200, *np.shape(value)), background, dtype)
    pixels[20:60, 10:40] = value
    return Image.fromarray(pixels)


LAYOUTS = {
    "voc": {"Annotations/a.xml": voc(("person", *BOX)), "JPEGImages/a.jpg": IMAGE},
    "coco": {"annotations/instances.json": coco([{"bbox": BOX}]), "images/a.jpg": IMAGE},
    "yolo": {"labels/a.txt": "1 0.125 0.4 0.15 0.4\n", "images/a.jpg": IMAGE, "data.yaml": "names: [car, person]\n"},
    "kitti": {"label_2/a.txt": KITTI, "image_2/a.png": IMAGE, "image_3/a.png": IMAGE, "calib/a.txt": "P0: 1 2 3"},
    "pennfudan": {"Annotation/a.txt": PENN, "PNGImages/a.png": IMAGE},
    "citypersons": {
        "gtBboxCityPersons/val/ulm/ulm_1_gtBboxCityPersons.json": CITY
        | {"objects": [{"label": "pedestrian", "bbox": BOX, "bboxVis": [10, 20, 30, 10]}]},
        "leftImg8bit/val/ulm/ulm_1_leftImg8bit.png": IMAGE,
    },
    "cityscapes": {
        "gtFine/ulm_1_gtFine_instanceIds.png": mask(24003, np.uint16, 7),
        "leftImg8bit/ulm_1_leftImg8bit.png": IMAGE,
    },
    "cityscapes polygons": {
        "gtFine/ulm_1_gtFine_polygons.json": CITY
        | {"objects": [{"label": "person", "polygon": [[10, 20], [39, 30], [20, 59]]}, {"label": "sky"}]},
        "leftImg8bit/ulm_1_leftImg8bit.png": IMAGE,
    },
    "railsem19": {"uint8/rs19_val/rs00001.png": mask(11), "jpgs/rs19_val/rs00001.jpg": IMAGE},
    "masks": {"masks/a_mask.png": mask(12), "images/a.png": IMAGE},
    "carla": {"instance/0001.png": mask([12, 200, 255]), "rgb/0001.png": IMAGE},
    "bdd100k": {"labels/det.json": [{"name": "a.jpg", "labels": [BDD, {"box2d": None}]}], "images/a.jpg": IMAGE},
    "bdd100k oldest": {"labels/a.json": {"name": "a", "frames": [{"objects": [BDD]}]}, "images/a.jpg": IMAGE},
    "mot": {"S1/gt/gt.txt": "1,7,11,21,30,40,1,1,0.25\n", "S1/img1/000001.jpg": IMAGE},
    "nuimages": {
        "v1.0-val/category.json": [{"token": "c", "name": "human.pedestrian.child"}],
        "v1.0-val/attribute.json": [{"token": "m", "name": "pedestrian.moving"}],
        "v1.0-val/sample_data.json": [
            {"token": "s", "filename": "samples/CAM/a.jpg", "width": 200, "height": 100, "is_key_frame": True},
            {"token": "t", "filename": "sweeps/CAM/b.jpg", "is_key_frame": False},
        ],
        "v1.0-val/object_ann.json": [
            {"sample_data_token": "s", "category_token": "c", "bbox": [10, 20, 40, 60], "attribute_tokens": ["m"]}
        ],
        "samples/CAM/a.jpg": IMAGE,
    },
}
SAVED = {
    "as it is": lambda text: text,
    "BOM, CRLF and blank rows": lambda text: "\ufeff\r\n" + text.replace("\n", " \r\n\r\n"),
    "UTF-16": lambda text: text.encode("utf-16"),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_is_recognised_and_gives_the_same_box(tmp_path, layout, saved):
    files = {name: SAVED[saved](item) if isinstance(item, str) else item for name, item in LAYOUTS[layout].items()}
    reading = read(write(tmp_path / "Straße é", files), class_id=12 if layout in ("masks", "carla") else None)
    (frame,) = reading.frames
    assert reading.format == layout.split()[0]
    assert [box[1:] for box in pixel_boxes(frame)] == [BOX]
    assert frame.path.exists()
    assert frame.path.parent.name not in ("image_3", "masks", "instance")


@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        ("kitti", {"truncation": 0.15, "occlusion": 1, "distance_m": 8.4}),
        ("citypersons", {"visibility": 0.25, "ignore": False, "iscrowd": False}),
        ("mot", {"visibility": 0.25, "ignore": False, "track_id": "S1/7"}),
        ("nuimages", {"pedestrian_state": "moving"}),
        ("pennfudan", {"pose": "walking"}),
    ],
)
def test_attributes_are_kept(tmp_path, layout, expected):
    assert read(write(tmp_path, LAYOUTS[layout])).frames[0].boxes[0].attributes == expected


@pytest.mark.parametrize(
    ("layout", "name", "text"),
    [
        ("yolo", "labels/a.txt", "1;0,125;0,4;0,15;0,4;;\n"),
        ("yolo", "labels/a.txt", "Labels of a\nclass x y w h\n1\t0,125\t0,4\t0,15\t0,4"),
        ("yolo", "labels/a.txt", "1 0.05 0.2 0.2 0.3 0.1 0.6"),
        ("kitti", "label_2/a.txt", KITTI.replace(".", ",").upper()),
        ("mot", "S1/gt/gt.txt", "frame;id;x;y;w;h\n1;7;11,0;21;30;40;1;1;0,25"),
        ("mot", "S1/gt/gt.txt", "1, 7, 11, 21, 30, 40, 1, -1, -1, -1"),
    ],
)
def test_other_spellings_of_a_line(tmp_path, layout, name, text):
    (frame,) = read(write(tmp_path, LAYOUTS[layout] | {name: text})).frames
    assert [box[1:] for box in pixel_boxes(frame)] == [BOX]


@pytest.mark.parametrize(
    ("layout", "name", "content", "message"),
    [
        ("yolo", "labels/a.txt", "1 .5 .5 .1 .1\n\n1 .5 x .1 .1", r"a.txt, line 3: 'x' is not a number"),
        ("yolo", "labels/a.txt", "1 .5 .5 .1 .1\n1 50 50 10 10", "line 2: YOLO coordinates are fractions"),
        ("yolo", "labels/a.txt", "1 .5 .5 .1 .1\n5 .5 .5 .1 .1", "line 2: class 5 is not among"),
        ("kitti", "label_2/a.txt", KITTI + "Car 0 0", "line 2: a KITTI line has 15 or 16 fields"),
        ("mot", "S1/gt/gt.txt", "1,7,11,21,30,40\n1,8,nan,21,30,40", "line 2: 'nan' is not a number"),
        ("voc", "Annotations/a.xml", voc(("a", *BOX), ("a", 9, 9, -5, 5)), "line 4: the box has a negative width"),
        ("coco", "annotations/instances.json", coco([{"bbox": BOX}, {}]), "annotation 2: 'bbox' is missing"),
        ("coco", "annotations/instances.json", coco([{"bbox": BOX}, {"image_id": 9}]), "image_id 9 is not among"),
    ],
)
def test_a_bad_record_stops_the_import_or_is_listed(tmp_path, layout, name, content, message):
    write(tmp_path, LAYOUTS[layout] | {name: content})
    with pytest.raises(PearlOpsError, match=message):
        read(tmp_path)
    reading = read(tmp_path, skip_bad=True)
    assert len(reading.frames[0].boxes) == len(reading.source.log.skipped) == 1


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.jpg": IMAGE, "a.json": {"shapes": []}}, "no annotations in a layout that is known, though a.json"),
        ({"a.xml": '<!DOCTYPE a [<!ENTITY e "x">]><annotation>&e;</annotation>'}, "entities, which are never expanded"),
        ({"a.xml": "<annotation>\n<object>"}, "a.xml, line 2: not valid XML"),
        ({"a.json": '{"images": [\n{"id": 1,'}, "a.json, line 2, column 10: not valid JSON"),
        ({"a.json": coco([{"bbox": BOX}] * 10_001)}, "over the limit of 10,000"),
        ({"a.json": coco([], size=(10**5, 10**5))}, "80,000,000 pixels"),
        ({"a.txt": "0 .5 .5 .1 .1"}, "image 'a' is not under"),
        (LAYOUTS["carla"], "4 in older releases and 12 in newer"),
        ({"anno_val.mat": "not MATLAB"}, "cannot be read"),
    ],
)
def test_refusals_name_the_cause(tmp_path, files, message):
    with pytest.raises(PearlOpsError, match=message):
        read(write(tmp_path, files))


def test_huge_files_and_images_are_refused_unread(tmp_path):
    write(tmp_path, {"a/a.txt": "0 .5 .5 .1 .1", "a/a.ppm": b"P6 10000 9000 255 ", "b/b.json": '{"images": ['})
    with pytest.raises(PearlOpsError, match="over the limit of 80,000,000 pixels"):
        read(tmp_path / "a")
    with (tmp_path / "b/b.json").open("ab") as sparse:
        sparse.truncate(2_000_000_001)
    with pytest.raises(PearlOpsError, match="over the limit of 2 GB"):
        read(tmp_path / "b")


def test_voc_pairs_by_stem_within_each_split_and_keeps_flags(tmp_path):
    flags = "<truncated>1</truncated><Difficult>0</Difficult><pose>Left</pose>"
    files = {
        "TRAIN/ANOTATION/1.xml": voc(("person", *BOX), filename="2.jpg", extra=flags),
        "TEST/ANOTATION/1.XML": voc(),
    }
    write(
        tmp_path, files | {f"{name}.jpg": IMAGE for name in ("TRAIN/PICTURES/1", "TRAIN/PICTURES/2", "TEST/PICTURES/1")}
    )
    frames = {str(frame.path.relative_to(tmp_path)): frame for frame in read(tmp_path).frames}
    assert frames["TRAIN/PICTURES/1.jpg"].boxes[0].attributes == {"truncated": True, "difficult": False, "pose": "Left"}
    assert (frames["TEST/PICTURES/1.jpg"].boxes, frames["TEST/PICTURES/1.jpg"].split) == ([], "test")
    assert not frames["TRAIN/PICTURES/2.jpg"].is_labelled


def test_one_annotation_file_finds_its_images_above_it(tmp_path):
    write(tmp_path, {"annotations/val.json": coco([], ["C:\\data\\pics\\A.JPG"]), "pics/a.jpg": IMAGE})
    (frame,) = read(tmp_path / "annotations/val.json").frames
    assert (frame.path, frame.split, frame.source_id) == (tmp_path / "pics/a.jpg", "val", "7")


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
@pytest.mark.parametrize("labelled_upright", [True, False])
def test_boxes_land_on_the_upright_picture(tmp_path, orientation, labelled_upright):
    from pearl_ops.core.images import load_rgb
    from pearl_ops.vision.crops import crop_box

    exif = Image.Exif()
    exif[274] = orientation
    mask(255).save(tmp_path / "a.jpg", exif=exif, quality=100)
    upright = load_rgb(tmp_path / "a.jpg")
    x1, y1, x2, y2 = upright.point(lambda value: 255 * (value > 128)).getbbox()
    xml = voc(("person", x1, y1, x2 - x1, y2 - y1), size=upright.size) if labelled_upright else voc(("person", *BOX))
    (frame,) = read(write(tmp_path, {"a.xml": xml})).frames
    assert frame.size_wh == (100, 200)
    assert np.asarray(crop_box(upright, frame.boxes[0].xywh)).min() > 200


def test_citypersons_mat_is_cast_before_multiplying(tmp_path):
    rows = np.array([[1, 0, 0, 300, 600, 24000, 0, 0, 300, 300]], np.uint16)
    images = [{"cityname": "ulm", "im_name": f"{n}.png", "bbs": bbs} for n, bbs in enumerate([np.zeros((0, 0)), rows])]
    savemat(tmp_path / "anno_val.mat", {"anno_val_aligned": np.array(images, object)})
    empty, frame = read(tmp_path / "anno_val.mat").frames
    assert (empty.boxes, frame.source_id, frame.size_wh) == ([], "2", (2048, 1024))
    assert frame.boxes[0].attributes["visibility"] == 0.5


def test_bdd_tracking_without_images(tmp_path):
    label = BDD | {"attributes": {"Occluded": True, "Crowd": False}}
    frames = [
        {"name": "v-1.jpg", "videoName": "v", "frameIndex": 0, "labels": [label], "attributes": {"weather": "rainy"}},
        {"name": "v-2.jpg", "videoName": "v", "frameIndex": 1, "labels": None},
    ]
    first, second = read(write(tmp_path, {"v.json": frames})).frames
    assert first.boxes[0].attributes == {"occluded": True, "iscrowd": False, "track_id": "v/7"}
    assert first.attributes == {"weather": "rainy", "video": "v", "frame": 0}
    assert (second.boxes, second.size_wh) == ([], (1280, 720))


def test_masks_give_groups_and_ignore_specks(tmp_path):
    pixels = np.asarray(mask(24, np.uint16)).copy()
    pixels[0, 100] = 24
    write(tmp_path, {"a/x_gtFine_instanceIds.png": Image.fromarray(pixels), "b/masks/x.png": Image.fromarray(pixels)})
    assert [box.attributes for box in read(tmp_path / "a").frames[0].boxes] == [{"iscrowd": True}] * 2
    reading = read(tmp_path / "b", class_id=24)
    assert pixel_boxes(reading.frames[0]) == [("ignore", 100, 0, 1, 1), ("person", *BOX)]
    assert "1 areas under 50 pixels are ignore regions (min_pixels=)." in reading.summary()


def test_a_class_is_read_despite_case_and_spaces_and_cannot_be_missing(tmp_path):
    polygons = CITY | {"objects": [{"label": " Person ", "polygon": [[10, 20], [39, 30], [20, 59]]}]}
    (frame,) = read(write(tmp_path / "a", {"ulm_1_gtFine_polygons.json": polygons})).frames
    assert pixel_boxes(frame) == [("person", *BOX)]
    unnamed = {"labels/det.json": [{"name": "a.jpg", "labels": [BDD | {"category": None}]}], "a.jpg": IMAGE}
    with pytest.raises(PearlOpsError, match=r"det\.json.*no class"):
        read(write(tmp_path / "b", unnamed))


def test_pennfudan_with_no_break_spaces(tmp_path):
    write(tmp_path, LAYOUTS["pennfudan"] | {"Annotation/a.txt": PENN.replace(" ", "\xa0")})
    assert pixel_boxes(read(tmp_path).frames[0]) == [("person", 10, 20, 30, 40)]
