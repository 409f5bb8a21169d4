"""Frames of videos, the light around people, and what a report shows besides its slices."""

import numpy as np
import pytest
from PIL import Image

import pearl_ops as po
from pearl_ops.matching.linking import link_boxes
from pearl_ops.objects.clustering import cluster
from pearl_ops.objects.table import Objects
from pearl_ops.store.scope import Scope
from tests.helpers import make_dataset, write

SURE = {"confidence": 0.9}


def test_boxes_are_linked_across_a_short_gap_but_not_a_long_one():
    here, nearby, far = [0.1, 0.1, 0.1, 0.2], [0.13, 0.1, 0.1, 0.2], [0.7, 0.1, 0.1, 0.2]
    frames = [[0, 1], [2], [], [3, 4], *[[]] * 10, [5]]
    boxes = np.array([here, far, nearby, far, here, here])
    assert link_boxes(boxes, (np.array(rows, int) for rows in frames)).tolist() == [0, 1, 0, 1, 0, 5]


@pytest.mark.parametrize(
    "names", [("video", "frame"), ("videoName", "frameIndex"), ("sample_id", "frame_number"), ("sequence", None)]
)
def test_videos_are_known_by_their_usual_fields_in_any_order(names):
    def frame(number):
        fields = {name: value for name, value in zip(names, (f"v{number // 30}", number), strict=True) if name}
        return [{"bounding_box": [number % 30 / 40, 0.1, 0.05, 0.2]}], [], fields

    dataset = make_dataset([frame(number) for number in range(60)])
    clustering = cluster(Objects.of(Scope.of(dataset.shuffle(seed=1)), "ground_truth"))
    assert (clustering.videos.nunique(), clustering.clusters.count, clustering.linked) == (2, 2, 60)


def test_a_few_hard_videos_are_shown_but_not_blamed_on_their_weather():
    rng = np.random.default_rng(0)
    frames = []
    for video, (weather, rate) in enumerate([("rain", 0.7), ("rain", 0.5), *[("sun", 0.1)] * 3]):
        fields = {"video": f"v{video}", "weather": weather}
        frames += [([{"track_id": n}], [SURE] * (rng.random() > rate), fields) for n in range(60)]
    dataset = make_dataset(frames)
    report = po.find_weaknesses(dataset)
    assert report.slices == []
    assert [group.label for group in report.breakdown["video"][:2]] == ["v0", "v1"]
    assert any("too few videos (5)" in note and "weather" in note for note in report.notes)
    assert po.explore(dataset).overall.interval == report.interval
    assert report.interval[1] > 0.5
    assert any("single video" in note for note in po.find_weaknesses(dataset.limit(60)).notes)


def scenes(folder, is_dark, paint):
    """Those for whom ``is_dark`` holds are missed 50% of the time, and the others 10%."""
    rng = np.random.default_rng(0)
    frames = []
    for number, dark in enumerate(is_dark):
        surroundings, clothes, tag = paint(rng, dark)
        image = Image.new("L", (100, 100), int(rng.normal(surroundings, 8)))
        image.paste(int(rng.normal(clothes, 8)), (10, 10, 20, 30))
        write(folder, {f"{number}.png": image})
        frames.append(([{"clothes": tag}], [SURE] * (rng.random() > (0.5 if dark else 0.1))))
    return po.find_weaknesses(make_dataset(frames, f"{folder}/{{}}.png", (100, 100)))


def test_dark_clothes_are_not_explained_away_by_their_own_darkness(tmp_path):
    report = scenes(
        tmp_path, np.arange(400) % 4 == 0, lambda _, dark: (128, 50, "dark") if dark else (128, 160, "pale")
    )
    assert [item.conditions for item in report.slices] == [{"clothes": "dark"}]


def test_the_night_is_not_blamed_on_the_clothes_that_it_darkens(tmp_path):
    def paint(rng, dark):
        return 40 if dark else 150, 40 if dark else 150, "dark" if rng.random() < (0.8 if dark else 0.2) else "pale"

    report = scenes(tmp_path, np.arange(400) % 4 == 0, paint)
    assert [list(item.conditions) for item in report.slices] == [["light"]]


def test_a_report_that_finds_nothing_still_shows_size_and_occlusion(tmp_path):
    small = {"bounding_box": [0.1, 0.1, 0.01, 0.02], "occluded": True}
    frames = [([small], [small | SURE] * (n >= 5)) for n in range(12)] + [([{}], [SURE] * (n >= 4)) for n in range(36)]
    dataset = make_dataset(frames)
    report = po.find_weaknesses(dataset)
    assert report.slices == [] and po.load_report(dataset).breakdown == report.breakdown
    for text in (str(report), report.save(tmp_path / "report.html").read_text()):
        assert "Descriptive rates" in text
        assert "under 30: 42% of 12" in text and "False: 11% of 36" in text


@pytest.mark.parametrize(
    ("name", "clear", "hidden"),
    [
        ("occlusion", 1, 2),
        ("occluded", False, True),
        ("occluded", 0, 1),
        ("occluded", 1, 2),
        ("Occluded", "false", "true"),
        ("occlusion", 0.1, 0.6),
        ("occlusion", 10, 60),
        ("occlusion", "none", "full"),
    ],
)
def test_occlusion_counts_in_the_miss_rates_subsets(name, clear, hidden):
    dataset = make_dataset([([{name: clear}], [SURE]), ([{name: hidden}], [])] * 2)
    curves = [po.miss_rate_curve(dataset, subset=subset) for subset in ("reasonable", "heavy", "all")]
    assert [(curve.people, round(curve.log_average, 6)) for curve in curves] == [(2, 0), (2, 1), (4, 0.5)]
