import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from pearl_ops import PearlOpsError, find_changes, find_slices
from pearl_ops.slices.conditions import rows_meeting
from pearl_ops.slices.parsing import as_text, parse_slice
from pearl_ops.slices.power import smallest_rise, smallest_weakness
from tests.slices import simulations

TABLE = pd.DataFrame(
    {"upper_color": ["black and white", "red", None], "height": [40.0, 50, 60], "hat": [True, False, True]}
)


@pytest.mark.parametrize(
    ("typed", "rows"),
    [
        ("Upper Color = Black and White AND height<50px", [0]),
        ("tag_upper_color: 'red'; hat = no", [1]),
        ("height > 50,0", [2]),
        ("height ≤ 50, hat == YES", [0]),
        ({"height": ">= 50", "hat": True}, [2]),
        ("everyone", [0, 1, 2]),
    ],
)
def test_a_slice_as_users_type_it(typed, rows):
    for spelling in (typed, as_text(typed)):
        assert np.flatnonzero(rows_meeting(TABLE, parse_slice(spelling, TABLE, {}))).tolist() == rows


@given(st.text("heigt <=>,;5.and%", max_size=25))
def test_any_text_is_a_slice_or_a_message(text):
    try:
        assert rows_meeting(TABLE, parse_slice(text, TABLE, {})).shape == (3,)
    except PearlOpsError as error:
        assert str(error).endswith(".")


@given(worse=st.integers(1, 40), better=st.integers(0, 40))
def test_the_paired_p_is_mcnemars_exact_one(worse, better):
    before, after = np.repeat([[0, 1, 0], [1, 0, 0]], [worse, better, 50], axis=1).astype(bool)
    change = find_changes(pd.DataFrame({"same": [0] * len(before)}), before, after).overall
    assert change.p_adjusted == pytest.approx(binomtest(worse, worse + better).pvalue)


@pytest.mark.parametrize("is_video", [False, True])
def test_equal_detectors_are_rarely_told_apart(is_video):
    runs = [find_changes(**simulations.two_detectors(seed, is_video=is_video), depth=2) for seed in range(40)]
    assert sum(bool(run.worse or run.better) for run in runs) <= 2


@pytest.mark.parametrize("noise", "ABC")
def test_a_reviews_interval_holds_the_true_rate(noise):
    runs = [simulations.reviewed(seed, noise, 1 + seed % 3) for seed in range(90)]
    assert np.mean([result.interval[0] <= rate <= result.interval[1] for result, rate in runs]) >= 0.93


def test_the_stated_power_matches_the_planted_simulation():
    """There, a rate of 40% is found in about four runs of five."""
    found = find_slices(**simulations.planted(0))
    assert smallest_weakness(found, 2, 0.05, 0.7, 30) == pytest.approx(0.4, abs=0.04)
    assert smallest_weakness(found, 2, 0.001, 0.7, 30) is None


def test_a_small_regression_is_found_beside_a_larger_gain():
    runs = [find_changes(**simulations.one_worse_and_one_better(seed), depth=2) for seed in range(20)]
    worse = [any("a3" in item.conditions for item in run.worse) for run in runs]
    suspected = [any("a3" in item.conditions for item in run.suspected) for run in runs]
    assert sum(worse) >= 16
    assert all(np.logical_xor(worse, suspected))


def test_an_old_weakness_is_no_suspected_regression():
    data = simulations.planted(0, accuracy=1)
    found = find_changes(data["table"], data["errors"], data["errors"])
    assert (found.worse, found.suspected, found.better) == ([], [], [])


def test_the_stated_power_of_a_comparison_matches_a_simulation():
    def compare(seed, rise):
        rng = np.random.default_rng(seed)
        table = simulations.named(simulations.attributes(rng, 2000))
        luck = rng.random(2000)
        after = ((luck > 0.05) & (luck < 0.15 + rise * (table["a10"] == "v0"))).to_numpy()
        return find_changes(table, luck < 0.1, after, depth=1)

    rise = smallest_rise(compare(0, 0), 1, 0.2, 1, 30)
    assert 0.65 <= np.mean([bool(compare(seed, rise).worse) for seed in range(40)]) <= 0.95
    assert np.mean([bool(compare(seed, rise / 2).worse) for seed in range(40)]) < 0.5


def test_a_review_does_not_confirm_the_worst_slice_of_noise():
    assert sum(simulations.picked_from_noise(seed).verdict == "confirmed" for seed in range(20)) <= 1


def test_a_review_confirms_a_real_weakness():
    assert sum(simulations.reviewed(seed, "A", 2)[0].verdict == "confirmed" for seed in range(20)) >= 16
