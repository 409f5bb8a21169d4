"""FiftyOne's video datasets give what the same frames give as images."""

from concurrent.futures import ThreadPoolExecutor

import fiftyone as fo
import numpy as np
import pytest
import torch
import transformers
from fiftyone import ViewField as F
from PIL import Image

import pearl_ops as po
from pearl_ops.store.frames import plain_stages
from pearl_ops.store.views import playable
from tests.helpers import SHIRTS, figure, write
from tests.videos import write_video
from tests.vision.test_detector import FITTED, save_detector

FRAMES = 12
VIDEOS = 3
SHIRTS_OF = ["red", "blue", "blue", "red"]
TRUTH = "frames.detections"


def people(video, shirts=("red", "blue")):
    return [
        fo.Detection(label="person", bounding_box=[0.25 * at, 0, 0.25, 1], index=at + 1, coat=shirt, confidence=0.9)
        for at, shirt in enumerate(SHIRTS_OF)
        if shirt in shirts or (video, at) == (0, 0)
    ]


def video_sample(folder, number, step=1, **fields):
    """Of the two in red, the detector finds only one in the first video. Every ``step``-th frame is labelled."""
    picture = Image.fromarray(np.hstack([figure(shirt) for shirt in SHIRTS_OF]))
    path = write_video(folder / f"drive{number}.mp4", [picture] * FRAMES)
    sample = fo.Sample(filepath=str(path), weather="rain" if number else "sun", **fields)
    for frame in range(1, FRAMES + 1):
        sample.frames[frame]["predictions"] = fo.Detections(detections=people(number, ["blue"]))
        if (frame - 1) % step == 0:
            sample.frames[frame]["detections"] = fo.Detections(detections=people(number))
    return sample


@pytest.fixture
def videos(tmp_path):
    dataset = fo.Dataset()
    dataset.add_samples([video_sample(tmp_path, number) for number in range(VIDEOS)], progress=False)
    return dataset


def counts(samples):
    report = po.find_weaknesses(samples, "frames.predictions", TRUTH, depth=1)
    return report.misses, report.people


def test_every_step_on_videos(videos, tiny_model, tmp_path):
    po.tag(videos, TRUTH, SHIRTS, tiny_model)
    assert videos.count(f"{TRUTH}.detections.tag_shirt") == 144
    report = po.find_weaknesses(videos, "frames.predictions", TRUTH)
    assert (report.misses, report.people, report.images) == (60, 144, 36)
    assert {"weather", "coat", "shirt", "light"} <= report.columns.keys() and not report.out_of_date

    rainy = po.explore(videos, where="weather = rain and coat = red")
    assert rainy.overall.misses == rainy.overall.size == len(rainy.view()) == 48
    clips = fo.DatasetView._build(videos, plain_stages(playable(rainy.view())))  # as the App makes it again
    assert clips.values("support") == [[1, FRAMES]] * 2 and clips.distinct(f"{TRUTH}.detections.coat") == ["red"]
    with ThreadPoolExecutor(4) as pool:  # the App sends one choice twice
        assert [len(view) for view in pool.map(playable, [rainy.view()] * 8)] == [2] * 8

    gate = [{"slice": "coat = red", "max_miss_rate": 0.01}]
    assert "83.3% missed" in str(po.check(videos, gate, "predictions", TRUTH))
    assert po.log_average_miss_rate(videos, gt_field=TRUTH, subset="all") == pytest.approx(60 / 144)
    assert po.coverage(videos, TRUTH, required=["coat = red"]).required[0].people == 6
    assert len(po.export_crops(po.pedestrians(videos.limit(1), TRUTH), tmp_path / "crops", TRUTH)) == 48
    review = po.review(videos, f"shirt = {videos.distinct(f'{TRUTH}.detections.tag_shirt')[0]}")
    assert review.answer({review.page()[0].id: {"shirt": "red"}}).reviewed

    videos.clone_frame_field("detections", "perfect")
    assert po.compare_detectors(videos, "frames.perfect", gt_field=TRUTH).overall.rate_before == 0
    videos.set_field("frames.predictions.detections.confidence", 0.1).save()
    assert "predictions" in po.load_report(videos).out_of_date
    videos.delete_run(report.key)
    assert not videos.has_frame_field(f"detections.detections.{report.key}_outcome")
    assert {path.suffix for path in tmp_path.iterdir()} == {".mp4", ""}  # no frame was written


def test_clips_frames_and_patches(videos):
    frames = videos.match(F("weather") == "sun").to_frames(sample_frames="dynamic", sparse=True)
    red = frames.filter_labels("detections", F("coat") == "red").to_patches("detections")
    overlapping = videos.to_clips([[(1, 4), (3, 6)], [], [(1, 2)]])
    assert counts(videos.match_frames(F("frame_number") <= 2)) == (10, 24)
    assert counts(overlapping) == (10, 32)
    assert counts(frames) == (12, 48)
    assert counts(red) == (12, 24)
    videos.delete_frame_field("predictions")
    videos.clone_frame_field("detections", "predictions")
    assert counts(frames) == (0, 48)


def test_unlabelled_frames_are_left_out_of_the_rates(tmp_path):
    dataset = fo.Dataset()
    dataset.add_sample(video_sample(tmp_path, 1, step=4))
    report = po.find_weaknesses(dataset, gt_field=TRUTH)
    assert (report.misses, report.people, report.images, report.false_positives) == (6, 12, 3, 0)


@pytest.mark.parametrize("media", ["video", "image"])
def test_each_camera_of_a_group_counts(tmp_path, media):
    dataset = fo.Dataset()
    group = fo.Group()
    for number, camera in enumerate(["front", "rear"]):
        sample = video_sample(tmp_path, number, camera=group.element(camera))
        if media == "image":
            labels = {name: sample.frames[1][name] for name in ("detections", "predictions")}
            sample = fo.Sample(filepath=f"{tmp_path}/{camera}.png", camera=group.element(camera), **labels)
        dataset.add_sample(sample)
    scale = FRAMES if media == "video" else 1
    assert counts(dataset) == (3 * scale, 8 * scale)
    rear = po.explore(dataset, where="camera = rear")
    assert rear.overall.misses == 2 * scale and len(rear.view()) == 4 * scale


def test_predictions_reach_every_frame(videos, tmp_path):
    videos.limit(1).clear_frames()
    detector = save_detector(tmp_path / "detector", transformers.YolosImageProcessor(**FITTED), torch.full([4], 0.5))
    assert po.detect(videos.limit(2), "frames.detected", detector).images == 2 * FRAMES
    assert po.detect(videos, "detected", detector).images == FRAMES
    assert videos.count("frames.detected") == VIDEOS * FRAMES

    rows = "".join(f"{frame},-1,64,0,64,128,0.9,-1,-1,-1\n" for frame in range(1, FRAMES + 1))
    write(tmp_path / "results", {f"drive{number}.txt": rows for number in range(VIDEOS)})
    po.import_predictions(videos, tmp_path / "results", "frames.saved")
    report = po.find_weaknesses(videos, "saved", TRUTH)
    assert (report.misses, report.people) == (72, 96)
