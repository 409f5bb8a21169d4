"""MOT and KITTI sequences: their classes, their copies, and how their frames are numbered."""

import pytest

from pearl_ops import PearlOpsError
from tests.helpers import read, write
from tests.readers.test_scenes import IMAGE, KITTI


def sequence(name, frames=(1,), images=(1, 2), tail="1,1,1", length=None):
    files = {f"{name}/img1/{number:06d}.jpg": IMAGE for number in images}
    if frames is not None:
        files[f"{name}/gt/gt.txt"] = "".join(f"{frame},1,11,21,30,40,{tail}\n" for frame in frames)
    if length:
        files[f"{name}/seqinfo.ini"] = f'[Sequence]\rseqLength="{length}"\rimWidth=200\rimHeight=100\r'
    return files


def labelled_images(folder):
    return [int(frame.path.stem) for frame in read(folder).frames if frame.boxes]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (sequence("s", frames=[1, 2], images=[0, 1]), [0, 1]),
        (sequence("s", frames=[1], images=[0, 1, 2], length=3), [0]),
        (sequence("s", frames=[0], images=[0, 1]), [0]),
        (sequence("s", frames=[0, 1], images=[1, 2]), [1, 2]),
        (sequence("s", frames=[1], images=[0, 1]) | {"s/gt/labels.txt": "person"}, [1]),
    ],
)
def test_frames_find_their_own_images(tmp_path, files, expected):
    assert labelled_images(write(tmp_path, files)) == expected


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (sequence("s", frames=[1], images=[0, 1, 2]), "frame 1 could be the first or the second"),
        (sequence("s", frames=[0, 2], images=[1, 2]), "frames 0 to 2 for images 1 to 2"),
        (sequence("s", tail="1,0,1"), "0 is not a MOT class"),
    ],
)
def test_unclear_numbers_are_refused(tmp_path, files, message):
    with pytest.raises(PearlOpsError, match=message):
        read(write(tmp_path, files))


def test_images_with_names_are_taken_in_their_natural_order(tmp_path):
    files = sequence("s", frames=[2], images=[]) | {f"s/img1/shot{number}.png": IMAGE for number in (9, 10)}
    assert [frame.path.stem for frame in read(write(tmp_path, files)).frames if frame.boxes] == ["shot10"]


@pytest.mark.parametrize(
    ("tail", "label"),
    [("1,3", "car"), ("1,3,-1,-1", "car"), ("1,3.25,7.5,0", "pedestrian"), ("1,0,0,0", "pedestrian")],
)
def test_the_eighth_field_is_a_class_or_a_position(tmp_path, tail, label):
    assert read(write(tmp_path, sequence("s", tail=tail))).frames[0].boxes[0].label == label


def test_each_sequence_has_its_own_classes(tmp_path):
    lists = {"a/gt/labels.txt": "bus\nperson", "b/gt/labels.txt": "person\nbus"}
    frames = read(write(tmp_path, sequence("a") | sequence("b") | lists)).frames
    assert [box.label for frame in frames for box in frame.boxes] == ["bus", "person"]


def test_a_box_without_a_track_has_no_track_id(tmp_path):
    files = sequence("s") | {"s/gt/gt.txt": "1,-1,11,21,30,40,1,1,n/a"}
    assert read(write(tmp_path, files)).frames[0].boxes[0].attributes == {"ignore": False}


def test_copies_count_once_but_sequences_that_look_alike_do_not(tmp_path):
    files = {}
    for name in ("X-01-DPM", "X-01-SDP", "X-02-SDP", "X-01-night"):
        files |= sequence(name, images=[1])
    videos = [frame.attributes["video"] for frame in read(write(tmp_path, files)).frames]
    assert videos == ["X-01", "X-01-night", "X-02-SDP"]


def test_a_sequence_without_labels_is_unlabelled(tmp_path):
    files = sequence("train/a", images=[1]) | sequence("test/b", frames=None, images=[1], length=1)
    frames = read(write(tmp_path, files)).frames
    assert [(frame.split, frame.is_labelled) for frame in frames] == [("train", True), ("test", False)]


def test_kitti_tracking(tmp_path):
    rows = f"0 4 {KITTI.replace('0.15', '2')}1 5 {KITTI.replace('Pedestrian 0.15', 'Person 0')}"
    images = {f"{split}/image_02/0007/00000{n}.png": IMAGE for split in ("training", "testing") for n in range(3)}
    frames = read(write(tmp_path, images | {"training/label_02/0007.txt": rows})).frames
    assert [[box.label for box in frame.boxes] for frame in frames] == [["Pedestrian"], ["Person_sitting"], []]
    assert frames[0].path == tmp_path / "training/image_02/0007/000000.png"
    assert frames[0].attributes == {"video": "0007", "frame": 0}
    assert {"track_id": "0007/4", "truncation_level": 2}.items() <= frames[0].boxes[0].attributes.items()
