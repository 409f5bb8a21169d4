import numpy as np
import pytest
from PIL import Image

from pearl_ops import PearlOpsError
from tests.helpers import pixel_boxes, read, write
from tests.readers.test_scenes import IMAGE


def painted(*areas, channels=()):
    """From (value, x, y, w, h)."""
    pixels = np.zeros((100, 200, *channels), np.uint8)
    for value, x, y, w, h in areas:
        pixels[y : y + h, x : x + w] = value
    return Image.fromarray(pixels)


def figure(x):
    """A body and a head."""
    return (1, x, 30, 20, 60), (1, x + 5, 18, 10, 12)


THREE = painted((24, 10, 20, 20, 60), (25, 50, 20, 20, 60), (7, 90, 20, 20, 60))


@pytest.mark.parametrize(
    ("name", "options", "labels"),
    [
        ("a.png", {"class_id": [24, 7]}, ["person", "person"]),
        ("a.png", {"class_id": 24, "ignore_id": [25]}, ["person", "ignore"]),
        ("a.png", {"class_names": {7: "road", 24: "pedestrian", 25: "rider"}}, ["pedestrian", "rider"]),
        ("a_labelIds.png", {"class_id": 24}, ["person", "rider"]),
    ],
)
def test_several_classes_and_riders(tmp_path, name, options, labels):
    files = {f"masks/{name}": THREE, "masks/a_color.png": painted(channels=[3]), "images/a.jpg": IMAGE}
    (frame,) = read(write(tmp_path, files), **options).frames
    assert [box.label for box in frame.boxes] == labels
    assert frame.path == tmp_path / "images/a.jpg"


@pytest.mark.parametrize(
    ("areas", "label"),
    [
        (figure(10), "person"),
        ((*figure(10), (1, 30, 15, 2, 30)), "person"),
        ((*figure(10), *figure(28)), "person group"),
        (((1, 10, 20, 90, 60),), "person group"),
    ],
    ids=["one", "a raised arm", "two heads", "wide"],
)
def test_people_who_touch_are_a_group(tmp_path, areas, label):
    (frame,) = read(write(tmp_path, {"masks/a.png": painted(*areas)}), class_id=1).frames
    assert [box.label for box in frame.boxes] == [label]


def test_carlas_semantic_camera_gives_people_and_riders(tmp_path):
    mask = painted(((12, 0, 0), 10, 20, 20, 60), ((13, 0, 0), 50, 20, 20, 60), channels=[3])
    (frame,) = read(write(tmp_path, {"semantic/1.png": mask, "rgb/1.png": IMAGE}), class_id=12).frames
    assert pixel_boxes(frame) == [("person", 10, 20, 20, 60), ("rider", 50, 20, 20, 60)]
    assert any("they hold 0, 12, 13" in line for line in read(tmp_path, class_id=4).summary())


def test_a_mask_of_colours_is_refused(tmp_path):
    write(tmp_path, {"masks/a.png": painted(((220, 20, 60), 10, 20, 20, 60), channels=[3])})
    with pytest.raises(PearlOpsError, match="colours, not class ids"):
        read(tmp_path, class_id=220)


@pytest.mark.parametrize(
    "pattern",
    [
        "{kind}/{split}/{video}/000{frame}",
        "{split}/{video}/{kind}/000{frame}",
        "{kind}/{split}/{video}_000{frame}",
        "{split}_{kind}/{video}_frame{frame}",
    ],
)
def test_splits_videos_and_frames_come_from_folders_and_names(tmp_path, pattern):
    places = [("train", "east", 1), ("train", "east", 2), ("val", "west", 1)]
    names = [pattern.format(kind="{}", split=split, video=video, frame=frame) for split, video, frame in places]
    for name in names:
        write(tmp_path, {f"{name.format('masks')}.png": THREE, f"{name.format('images')}.jpg": IMAGE})
    frames = read(tmp_path, class_id=24).frames
    assert [(frame.split, frame.attributes["video"], frame.attributes["frame"]) for frame in frames] == places
    assert [frame.path for frame in frames] == [tmp_path / f"{name.format('images')}.jpg" for name in names]


@pytest.mark.parametrize(("folder", "images"), [("drawn", "photos"), ("masks", None)])
def test_the_masks_own_folder_can_be_given(tmp_path, folder, images):
    write(tmp_path, {f"{folder}/a.png": THREE, "photos/a.png": IMAGE})
    (frame,) = read(tmp_path / folder, class_id=24, images=images and tmp_path / images).frames
    assert (frame.path, frame.attributes, len(frame.boxes)) == (tmp_path / "photos/a.png", {}, 1)


def test_blank_masks_of_a_test_split_are_no_labels(tmp_path):
    write(tmp_path, {"masks/test/a.png": painted(), "masks/val/b.png": painted()})
    assert [frame.boxes for frame in read(tmp_path, class_id=24).frames] == [None, []]
