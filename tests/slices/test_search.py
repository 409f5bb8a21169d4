from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom, binomtest

from pearl_ops import PearlOpsError, find_slices
from pearl_ops.slices.conditions import encode_column
from pearl_ops.slices.contrasts import ClusterTest
from pearl_ops.slices.scan import rows_of, scan
from pearl_ops.slices.statistics import log_binomial_tail, wilson_interval
from pearl_ops.slices.weakness import WeaknessRound
from tests.slices import simulations

RUNS = 40


@pytest.mark.parametrize("simulate", [simulations.independent, simulations.tracks, simulations.confounded])
def test_false_reports_in_at_most_one_run_in_twenty(simulate):
    assert sum(bool(find_slices(**simulate(seed)).slices) for seed in range(RUNS)) <= 0.05 * RUNS


@pytest.mark.parametrize(
    ("simulate", "guard"), [(simulations.tracks, "groups"), (simulations.confounded, "adjust_for")]
)
def test_those_simulations_fool_an_unguarded_search(simulate, guard):
    assert find_slices(**simulate(0) | {guard: None}, max_slices=1).slices


def test_the_planted_slice_is_found_through_noisy_tags():
    found = [find_slices(**simulations.planted(seed)).slices for seed in range(RUNS)]
    assert sum(simulations.PLANTED in [item.conditions for item in slices] for slices in found) >= 0.75 * RUNS


def test_a_slice_has_its_figures_and_no_near_duplicates():
    data = simulations.planted(0, accuracy=1)
    rows = ((data["table"]["a9"] == "v0") & (data["table"]["a10"] == "v0")).to_numpy()
    (found,) = find_slices(**data).slices
    assert (found.conditions, found.size, found.misses) == (simulations.PLANTED, rows.sum(), data["errors"][rows].sum())
    assert found.rest_rate == data["errors"][~rows].mean()
    assert found.extra_misses == pytest.approx(found.misses - found.size * data["errors"].mean())
    assert found.interval[0] < found.miss_rate < found.interval[1]


def test_a_covariate_is_reported_apart_and_can_be_named():
    data = simulations.confounded(0, 3000)
    table = data["table"].assign(height=data["adjust_for"]["height"], image=np.arange(3000) // 3)
    found = find_slices(table, data["errors"], "image", ["height"], cuts={"height": [20, 50, 200]})
    assert [item.conditions for item in found.covariate_slices] == [{"height": "< 50"}]
    assert (found.slices, found.clusters) == ([], 1000)


@pytest.mark.parametrize("unknown", [None, "not observable", "not applicable"])
def test_unknown_values_are_no_attribute(unknown):
    table = pd.DataFrame({"hat": [unknown] * 100 + ["yes", "no"] * 200})
    assert find_slices(table, np.arange(500) < 100).slices == []


@pytest.mark.parametrize("errors", [np.zeros(200), np.ones(200)])
def test_no_errors_or_only_errors(errors):
    table = pd.DataFrame({"a": [0, 1] * 100})
    assert find_slices(table, errors, np.arange(200) // 4, np.arange(200.0)).slices == []


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"errors": [0, 1]}, "table has 3 rows"),
        ({"errors": [0, np.nan, 1]}, "nan in row 1"),
        ({"groups": [1]}, "groups has 1 rows"),
        ({"adjust_for": "size"}, "adjust_for names 'size'"),
        ({"alpha": 5}, "alpha between 0 and 1"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(PearlOpsError, match=message):
        find_slices(pd.DataFrame({"a": [1, 2, 3]}), **{"errors": [0, 1, 0]} | arguments)


@given(seed=st.integers(0, 1000))
def test_the_scan_equals_brute_force(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"a": rng.choice(["x", "y", None], 200), "b": rng.random(200), "c": rng.integers(3, size=200)})
    errors = rng.random(200) < 0.1 + 0.7 * table["b"].to_numpy()
    columns = [encode_column(name, values, 10) for name, values in table.items()]
    found = scan(
        columns,
        WeaknessRound(columns, ClusterTest([]), errors, np.full(200, 0.3)),
        depth=2,
        min_size=10,
        level=0.5,
        keep=1000,
    )
    terms = [(at, condition) for at, column in enumerate(columns) for condition in range(len(column.conditions))]
    pairs = [pair for pair in combinations(terms, 2) if pair[0][0] != pair[1][0] and rows_of(columns, pair).sum() >= 10]
    p = {pair: binom.sf(errors[rows_of(columns, pair)].sum() - 1, rows_of(columns, pair).sum(), 0.3) for pair in pairs}
    assert found.tested[2] == len(pairs)
    assert {terms: np.exp(log_p) for log_p, terms in found.passing if len(terms) == 2} == pytest.approx(
        {pair: value * len(pairs) for pair, value in p.items() if value * len(pairs) <= 0.5}
    )


@given(size=st.integers(1, 300), share=st.floats(0, 1), rate=st.floats(0.2, 0.99))
def test_tails_and_intervals_agree_with_scipy(size, share, rate):
    errors = round(share * size)
    assert np.exp(log_binomial_tail(errors, size, rate)) == pytest.approx(binom.sf(errors - 1, size, rate), rel=1e-6)
    expected = binomtest(errors, size).proportion_ci(method="wilson")
    assert wilson_interval(errors / size, size) == pytest.approx(tuple(expected), abs=1e-6)


def test_tails_stay_in_order_beyond_the_smallest_float():
    assert (np.diff(log_binomial_tail(np.arange(1100, 9000, 10.0), np.array(10_000.0), np.array(0.1))) < 0).all()


def test_a_trend_is_reported_once_and_no_miss_is_extra_twice():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"crowding": rng.random(20_000), "hat": rng.choice(["yes", "no"], 20_000)})
    covariates = pd.DataFrame({"visibility": 1 - table["crowding"] + rng.normal(0, 0.3, 20_000)})
    covariates["occluded"] = table["crowding"] + rng.normal(0, 0.3, 20_000) > 0.7
    errors = rng.random(20_000) < 0.9 * table["crowding"] ** 3
    found = find_slices(table, errors, adjust_for=covariates)
    every = found.covariate_slices + found.slices
    assert [list(item.conditions) for item in every] == [["visibility"], ["occluded"], ["crowding"]]
    assert every[0].extra_misses == pytest.approx(every[0].misses - every[0].size * every[0].expected_rate)
    assert all(item.extra_misses > 0 for item in every) and every[2].shared > 0
    assert sum(item.extra_misses for item in every) <= errors.sum()


def test_a_symptom_does_not_take_the_place_of_its_cause():
    """The tag is right 85% of the time, and the crop's brightness always."""
    rng = np.random.default_rng(0)
    is_dark = rng.random(3000) < 0.25
    tags = np.where(is_dark ^ (rng.random(3000) < 0.15), "dark", "light")
    table = pd.DataFrame({"clothes": tags, "brightness": rng.normal(np.where(is_dark, 0.2, 0.6), 0.05)})
    errors = rng.random(3000) < np.where(is_dark, 0.4, 0.1)
    assert list(find_slices(table, errors).slices[0].conditions) == ["brightness"]
    assert find_slices(table, errors, symptoms=["brightness"]).slices[0].conditions == {"clothes": "dark"}
