import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, binomtest

from pearl_ops.slices.clusters import Clusters
from pearl_ops.slices.intervals import Members, mean_interval, rate_interval
from pearl_ops.slices.tag_errors import doubt_of
from tests.slices import videos


@given(seed=st.integers(0, 10_000), count=st.sampled_from([1, 2, 3, 12]), rate=st.sampled_from([0, 0.05, 0.5]))
@pytest.mark.parametrize("lowest", [0, -1])
def test_one_more_miss_never_lowers_either_end(lowest, seed, count, rate):
    """Of a rate or of a change, with any clusters, weights and people who may not belong."""
    rng = np.random.default_rng(seed)
    levels = pd.DataFrame({"video": rng.integers(count, size=80), "track": rng.geometric(0.2, 80)})
    members = Members(Clusters.of(levels), rng.choice([1, 1, 7.0], 80), rng.random(80) < 0.1)
    values = (rng.random(80) < rate) + lowest * (rng.random(80) < rate)
    ends = [mean_interval(values, members, (lowest, 1))]
    for row in rng.permutation(np.flatnonzero(values < 1))[:4]:
        values[row] += 1
        ends.append(mean_interval(values, members, (lowest, 1)))
    assert (np.diff(ends, axis=0) >= 0).all()


@pytest.mark.parametrize(("count", "tracks"), [(1, 5), (1, 200), (3, 200), (6, 200), (12, 200), (60, 200)])
def test_a_detector_just_over_its_limit_rarely_passes(count, tracks):
    runs = [videos.at_a_known_rate(seed, count, tracks, 0.101) for seed in range(300)]
    assert np.mean([rate_interval(errors, Clusters.of(levels))[1] <= 0.1 for errors, levels in runs]) <= 0.05


def test_a_detector_well_under_its_limit_passes():
    runs = [videos.at_a_known_rate(seed, 12, 400, 0.03) for seed in range(20)]
    assert np.mean([rate_interval(errors, Clusters.of(levels))[1] <= 0.1 for errors, levels in runs]) >= 0.9


@pytest.mark.parametrize("people", [3, 30, 200])
def test_people_who_are_always_or_never_found_count_once_however_long_they_stay(people):
    clusters = Clusters.of(pd.DataFrame({"track": np.arange(people).repeat(50)}))
    for missed in range(min(people - 1, 12)):
        _, high = rate_interval(clusters.chains[0][0] < missed, clusters)
        assert high == pytest.approx(binomtest(missed, people).proportion_ci().high, rel=0.15)
        assert binom.cdf(missed, people, high) <= 0.05


def test_those_who_may_belong_count_only_where_they_widen_the_interval():
    """100 who belong were found. Of 200 who may, half were missed: the rate is between 0 and a half."""
    rows = np.arange(300)
    low, high = rate_interval(rows >= 200, Members(Clusters.of(pd.DataFrame(rows)), np.ones(300), rows >= 100))
    assert (low, high) == (0, pytest.approx(0.57, abs=0.01))


@pytest.mark.parametrize(("prevalence", "accuracy"), [(0.5, 0.75), (0.3, 0.9), (0.1, 0.85), (0.8, 0.75)])
def test_the_doubt_covers_a_weakness_that_tags_dilute(prevalence, accuracy):
    members, strays = prevalence * accuracy, (1 - prevalence) * (1 - accuracy)
    as_tagged = 0.4 * members / (members + strays)  # none of the others is missed
    assert as_tagged * doubt_of(members + strays, accuracy, 2) >= 0.4
    assert doubt_of(prevalence, 1, 2) == 1
