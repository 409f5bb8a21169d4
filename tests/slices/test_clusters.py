import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pearl_ops import find_changes, find_slices
from pearl_ops.slices.clusters import Clusters, nest
from pearl_ops.slices.variation import ALLOWANCE, Variation
from tests.slices import simulations, videos


def test_an_id_counts_within_its_video_and_a_missing_one_stands_alone():
    levels = pd.DataFrame({"video": ["a", "a", "b", "b", None, None, None], "track": [1, 1, 1, None, 2, 2, None]})
    (chain,) = Clusters.of(levels).chains
    assert [level.tolist() for level in chain] == [[0, 0, 1, 1, 2, 2, 3], [0, 0, 1, 2, 3, 3, 4]]


@given(seed=st.integers(0, 1000), rows=st.integers(1, 400))
def test_runs_of_neighbours_stay_inside_their_clusters(seed, rows):
    rng = np.random.default_rng(seed)
    clusters = Clusters.of(pd.DataFrame(rng.integers(3, size=(rows, 2))), times=rng.permutation(rows))
    owner, passed = np.arange(rows), []
    for parent in nest(clusters.chains[0], clusters.times):
        owner = parent[owner]
        passed.append(owner.tolist())
    assert clusters.chains[0][1].tolist() in passed and clusters.chains[0][0].tolist() == passed[-1]


def test_each_levels_variance_is_recovered():
    rng = np.random.default_rng(0)
    video_of, track_of = np.arange(2000) // 5, np.repeat(np.arange(2000), rng.integers(1, 30, 2000))
    values = rng.normal(0, 1, len(track_of)) + (rng.normal(0, 2, 2000) + rng.normal(0, 3, 400)[video_of])[track_of]
    fitted = Variation.fit(values, [track_of, video_of, np.zeros(400, int)])
    assert [level.variance for level in fitted.levels] == pytest.approx([1, 4 * ALLOWANCE, 9 * ALLOWANCE], rel=0.15)


def test_false_reports_on_video_with_and_without_track_ids():
    """``make benchmark NAME=videos`` gives each case its own hundreds of runs."""
    reports = []
    for seed in range(60):
        boxes = videos.filmed(seed, videos.VIDEO_COUNTS[seed % 5], tracks=120)
        groups = boxes[["video", "track"]] if seed % 2 else boxes["video"]
        reports.append(bool(find_slices(videos.searched(boxes), boxes["missed"], groups, max_slices=1).slices))
    assert sum(reports) <= 3


def test_those_videos_fool_a_search_that_knows_only_their_tracks():
    boxes = videos.filmed(0, 6)
    assert find_slices(videos.searched(boxes), boxes["missed"], boxes["track"], max_slices=1).slices


@pytest.mark.parametrize("count", [3, 12, 60])
def test_one_hopeless_video_is_not_blamed_on_its_weather(count):
    video = np.repeat(np.arange(count), 100)
    errors = np.random.default_rng(0).random(len(video)) < np.where(video == 0, 0.9, 0.05)
    table = pd.DataFrame(
        {"weather": np.where(video == 0, "fog", "sun"), "video": video, "track": np.arange(len(video))}
    )
    assert find_slices(table, errors, ["video", "track"]).slices == []
    assert find_changes(table, np.zeros(len(video)), errors, ["video", "track"]).worse == []


@pytest.mark.parametrize(
    ("count", "weakness", "conditions"),
    [
        (1, {"weak_tracks": 2}, {"a1": "v0"}),
        (6, {"weak_tracks": 2}, {"a1": "v0"}),
        (60, {"weak_videos": 2.5}, {"weather": "v0"}),
    ],
)
def test_a_weakness_of_tracks_or_of_enough_videos_is_found(count, weakness, conditions):
    boxes = videos.filmed(0, count, **weakness)
    found = find_slices(videos.searched(boxes), boxes["missed"], boxes[["video", "track"]])
    assert [item.conditions for item in found.slices] == [conditions]


def test_equal_detectors_that_suit_different_videos_are_not_told_apart():
    reports = []
    for seed in range(20):
        boxes = videos.filmed(seed, videos.VIDEO_COUNTS[seed % 5], tracks=120)
        before, after = videos.two_equal_detectors(boxes, seed)
        found = find_changes(videos.searched(boxes), before, after, boxes[["video", "track"]], depth=2)
        reports.append(bool(found.worse or found.better))
    assert sum(reports) <= 1


def test_images_of_independent_people_cost_no_power():
    for seed in range(5):
        data = simulations.planted(seed)
        alone, in_images = (find_slices(**data, groups=groups).slices for groups in (None, np.arange(5000) // 4))
        assert [item.conditions for item in in_images] == [item.conditions for item in alone]
