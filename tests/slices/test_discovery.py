import numpy as np
import pandas as pd
import pytest

from pearl_ops.slices.clusters import Clusters
from pearl_ops.slices.discovery import discover, split_in_half

PHRASES = 40


def found(likeness, errors, groups=None, design=None, known=()):
    clusters = Clusters.of(pd.DataFrame(groups, index=range(len(errors))))
    design = np.empty((len(errors), 0)) if design is None else design
    return discover(likeness, errors, clusters, design, known, min_size=30, alpha=0.05)


def test_each_weakness_is_named_once_by_its_best_phrase():
    rng = np.random.default_rng(0)
    likeness = rng.normal(size=(3000, PHRASES))
    likeness[:, 4] = likeness[:, 3] + rng.normal(size=3000)  # a near synonym
    is_weak = (likeness[:, 3] > 1.28) | (likeness[:, 20] > 1.64)
    errors = rng.random(3000) < np.where(is_weak, 0.6, 0.1)
    likeness[:200] = np.nan
    discoveries = found(likeness, errors)
    assert [item.phrase for item in discoveries] == [3, 20]
    assert not discoveries[0].rows[:200].any() and errors[discoveries[0].rows].mean() > 0.5


@pytest.mark.parametrize("videos", [1, 3, 12])
def test_hard_tracks_and_videos_are_no_discovery(videos):
    false = 0
    for seed in range(25):
        rng = np.random.default_rng(seed)
        track = np.repeat(np.arange(120), 10)
        video = track * videos // 120
        likeness = rng.normal(size=(120, PHRASES))[track]
        likeness[:, ::2] += 3 * rng.normal(size=(videos, PHRASES // 2))[video]
        odds = 2 * rng.normal(size=120)[track] + rng.normal(size=videos)[video] - 1.5
        false += bool(found(likeness, rng.logistic(size=len(track)) < odds, {"video": video, "track": track}))
    assert false <= 2


def test_a_covariate_explains_a_phrase_away():
    rng = np.random.default_rng(0)
    size = rng.normal(size=2000)
    likeness = rng.normal(size=(2000, PHRASES)) - size[:, None]
    errors = rng.logistic(size=2000) < -2 * size - 1
    assert found(likeness, errors)
    assert not found(likeness, errors, design=size[:, None])


@pytest.mark.parametrize("errors", [np.zeros(400, bool), np.ones(400, bool), np.arange(400) == 7])
def test_no_misses_all_misses_and_one_miss(errors):
    assert found(np.random.default_rng(0).normal(size=(400, PHRASES)), errors) == []


def test_halves_keep_an_identity_and_its_videos_together():
    video = np.repeat(np.arange(20), 6)
    identity = np.tile(np.arange(6), 20) + 6 * (video // 2)  # each pair of cameras sees the same six
    table = pd.DataFrame({"video": video, "track": identity})
    first = split_in_half(Clusters.of(table, table[["track"]]))
    assert first.sum() == 60
    assert not set(identity[first]) & set(identity[~first])


def test_a_common_cause_of_known_slices_is_named_but_not_a_known_slice_itself():
    rng = np.random.default_rng(0)
    has_vest = rng.random(2000) < 0.3
    is_orange = rng.random(2000) < 0.5
    likeness = rng.normal(size=(2000, PHRASES))
    likeness[:, 7] += 4 * has_vest
    errors = rng.random(2000) < np.where(has_vest, 0.6, 0.1)
    assert [item.phrase for item in found(likeness, errors, known=[has_vest & is_orange, has_vest & ~is_orange])] == [7]
    assert found(likeness, errors, known=[has_vest]) == []
