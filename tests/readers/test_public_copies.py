from collections import Counter

import pytest

from tests.helpers import read

CITYPERSONS = {"ignore": 1631, "pedestrian": 3157, "rider": 509, "sitting person": 185, "person group": 226}


@pytest.mark.parametrize(
    ("name", "images", "boxes"),
    [
        ("pennfudan", 170, {"person": 423}),
        ("hazy", 1195, {"person": 3254}),
        ("kitti", 30, {"Pedestrian": 12, "DontCare": 95}),
        ("coco", 100, {"person": 226}),
        ("citypersons/annotations/anno_val.mat", 500, CITYPERSONS),
        ("citypersons_json/val", 500, CITYPERSONS),
        ("cityscapes", 1, {"person": 4}),
        ("bdd", 2, {"pedestrian": 3}),
        ("scalabel/tests/eval/testcases/box_track", 202, {"pedestrian": 191}),
        ("pearl", 5, {}),
    ],
)
def test_counts(real_data, name, images, boxes):
    frames = read(real_data(name)).frames
    assert len(frames) == images
    assert boxes.items() <= Counter(box.label for frame in frames for box in frame.boxes or []).items()


def test_market(real_data):
    frames = read(real_data("market_attr/market_attribute.mat"), images=real_data("market")).frames
    assert Counter(frame.split for frame in frames) == {"train": 12_936, "test": 19_732}
    assert len({frame.attributes["identity"] for frame in frames if frame.labels}) == 1501
