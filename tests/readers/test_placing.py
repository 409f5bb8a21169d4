"""Labels beside video files: which file, which frames, and what is refused."""

import numpy as np
import pytest
from PIL import Image

from pearl_ops import PearlOpsError
from tests.helpers import pixel_boxes, read, write
from tests.readers.test_scenes import BDD, BOX, IMAGE, KITTI
from tests.readers.test_tracks import bbox, box, cvat, openlabel
from tests.videos import write_video

MOT = {"walk/gt/gt.txt": "2,7,11,21,30,40,1,1,1\n"}
INFO = {"walk/seqinfo.ini": "[Sequence]\nframeRate=10\nseqLength=4\nimWidth=200\nimHeight=100\n"}
EVERY_FRAME = {1: [], 2: [BOX], 3: [], 4: []}


def film(path, frames=4, size=IMAGE, **options):
    return write_video(path, [Image.new("RGB", size, "gray")] * frames, **options)


def bdd(count, video="walk"):
    return [
        {"name": f"{video}-{index + 1:07d}.jpg", "videoName": video, "frameIndex": index, "labels": [BDD]}
        for index in range(count)
    ]


def placed(reading):
    assert reading.is_video
    return {frame.attributes["frame"]: [item[1:] for item in pixel_boxes(frame)] for frame in reading.frames}


@pytest.mark.parametrize(
    ("files", "video", "first_frame", "expected"),
    [
        (MOT, "walk/walk.mp4", None, EVERY_FRAME),
        (MOT | INFO, "walk/any.mov", None, EVERY_FRAME),
        (MOT, "walk.mp4", None, EVERY_FRAME),
        ({"walk/gt/gt.txt": "0,7,11,21,30,40"}, "walk.mp4", 0, {1: [BOX], 2: [], 3: [], 4: []}),
        ({"walk/gt/gt.txt": ""}, "walk.mp4", None, EVERY_FRAME | {2: []}),
        ({"label_02/0007.txt": f"1 4 {KITTI}"}, "videos/0007.mp4", 0, EVERY_FRAME),
        ({"annotations/a.xml": cvat(box(1))}, "clips/walk.mp4", 0, EVERY_FRAME),
        ({"annotations.xml": cvat(box(1)), "preview.png": IMAGE}, "any.mp4", 0, EVERY_FRAME),
        ({"a.json": openlabel({"1": {"bbox": [bbox()]}, "3": None})}, "front.mp4", 0, {2: [BOX], 4: []}),
    ],
)
def test_labels_find_their_video_and_frames(tmp_path, files, video, first_frame, expected):
    film(write(tmp_path, files) / video)
    reading = read(tmp_path)
    assert placed(reading) == expected
    assert reading.source.first_frame == first_frame


def test_the_video_may_lie_outside_the_folder(tmp_path):
    video = film(write(tmp_path, MOT) / "walk.mp4")
    assert placed(read(tmp_path / "walk")) == EVERY_FRAME
    video = film(tmp_path / "elsewhere/walk.mkv")
    for images in (video, video.parent):
        assert read(tmp_path / "walk", images=images).frames[0].video_file.path == video


def test_images_go_before_a_video(tmp_path):
    film(write(tmp_path, MOT | INFO | {"walk/img1/000002.jpg": IMAGE}) / "walk/walk.mp4")
    assert not read(tmp_path).is_video


@pytest.mark.parametrize(
    ("labels", "frames", "rate", "expected"),
    [(3, 15, 30, [1, 7, 13]), (4, 15, 30, [1, 7, 13]), (3, 3, 5, [1, 2, 3]), (3, 3, 30, [1, 2, 3])],
)
def test_bdd_labels_are_five_a_second(tmp_path, labels, frames, rate, expected):
    film(write(tmp_path, {"labels/walk.json": bdd(labels)}) / "videos/walk.mov", frames, rate=rate)
    reading = read(tmp_path)
    assert placed(reading) == {frame: [BOX] for frame in expected}
    assert reading.source.frame_step == expected[1] - 1


@pytest.mark.parametrize(
    ("video", "expected", "note"),
    [
        ({"size": (100, 50)}, (5, 10, 15, 20), "were scaled"),
        ({"size": (100, 200), "rotation": 90}, BOX, ""),
        ({"stamps": [0, 30, 60, 500]}, BOX, "frame rate of walk.mp4 varies"),
        ({"rate": 25}, BOX, "plays at 25 frames a second, but its labels are for 10"),
    ],
)
def test_a_video_that_differs_harmlessly_is_read(tmp_path, video, expected, note):
    film(write(tmp_path, MOT | INFO) / "walk.mp4", **video)
    reading = read(tmp_path)
    assert placed(reading) == EVERY_FRAME | {2: [expected]}
    assert note in " ".join(reading.summary())


@pytest.mark.parametrize(
    ("files", "video", "message"),
    [
        (MOT, {"frames": 1}, "need 2 frames, but .*walk.mp4 has 1: it may be cut short"),
        (MOT | INFO, {"frames": 5}, "are for 4 frames, but .*walk.mp4 has 5"),
        ({"a.xml": cvat(box(1))}, {"frames": 3}, "are for 4 frames, but .*walk.mp4 has 3"),
        (MOT | INFO, {"rotation": 90}, "walk.mp4 is 100×200 when upright: they may have been drawn without"),
        (MOT | INFO, {"size": (200, 150)}, "it may be cropped"),
        (MOT, {"size": (32, 16)}, "boxes lie outside the 32×16 frames of .*walk.mp4"),
        ({"a.json": bdd(6)}, {"frames": 13, "rate": 30}, "need 31 frames"),
        ({"a.json": bdd(3)}, {"stamps": [0, 10, 20, 600]}, "no regular frames of .*walk.mp4"),
        (MOT | {"run/gt/gt.txt": MOT["walk/gt/gt.txt"]}, {}, "no video file named run"),
    ],
)
def test_a_video_that_does_not_fit_is_refused(tmp_path, files, video, message):
    film(write(tmp_path, files) / "walk.mp4", **video)
    with pytest.raises(PearlOpsError, match=message):
        read(tmp_path)


@pytest.mark.parametrize("options", [{}, {"movflags": "faststart"}])
def test_a_truncated_video_is_refused_or_skipped(tmp_path, options):
    write(tmp_path, MOT | INFO | {"run/gt/gt.txt": MOT["walk/gt/gt.txt"]})
    film(tmp_path / "run.mp4")
    noise = np.random.default_rng(0).integers(0, 255, (4, 100, 200, 3), np.uint8)
    video = write_video(tmp_path / "walk.mp4", map(Image.fromarray, noise), **options)
    video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
    with pytest.raises(PearlOpsError, match=r"walk\.mp4 .*cut short"):
        read(tmp_path)
    assert {frame.attributes["video"] for frame in read(tmp_path, skip_bad=True).frames} == {"run"}
