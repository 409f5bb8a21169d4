import numpy as np
import pandas as pd
import pytest

from pearl_ops import find_slices
from pearl_ops.slices.clusters import Clusters
from pearl_ops.slices.conditions import encode_column
from pearl_ops.slices.fixes import judge_fixes
from tests.slices import simulations, videos


def verdicts(table, before, after, groups=None):
    groups = pd.DataFrame(np.arange(len(table))) if groups is None else groups
    weak = find_slices(table, before, groups, depth=1, max_slices=1).slices
    columns = [encode_column(name, values, 30, None) for name, values in table.items()]
    return [item.verdict for item in judge_fixes(table, columns, before, after, Clusters.of(groups), weak)]


def two_detectors(seed, people, rates_before, rates_after):
    """The rates are those of a slice, and of the rest."""
    rng = np.random.default_rng(seed)
    table = simulations.named(simulations.attributes(rng, people))
    return table, *(rng.random(people) < np.where(table["a1"] == "v0", *rates) for rates in (rates_before, rates_after))


@pytest.mark.parametrize(
    ("after", "verdict"),
    [
        ((0.1, 0.1), "fixed"),
        ((0.32, 0.1), "better"),
        ((0.2, 0.02), "better"),
        ((0.5, 0.1), "unchanged"),
        ((0.7, 0.1), "worse"),
    ],
)
def test_verdicts(after, verdict):
    assert verdicts(*two_detectors(0, 3000, (0.5, 0.1), after)) == [verdict]


def test_a_few_people_are_too_little_data():
    assert verdicts(*two_detectors(0, 150, (0.6, 0.1), (0.45, 0.1))) == ["too little data"]


def test_an_equal_detector_is_not_better_where_the_first_was_unlucky():
    """The weakness is so slight that it is reported only when chance adds to it."""
    found = [verdict for seed in range(150) for verdict in verdicts(*two_detectors(seed, 600, (0.2, 0.1), (0.2, 0.1)))]
    assert len(found) > 30 and np.isin(found, ["better", "fixed"]).mean() <= 0.05


def test_nor_is_one_that_suits_other_videos():
    found = []
    for seed in range(20):
        boxes = videos.filmed(seed, 6, weak_tracks=1.5)
        found += verdicts(videos.searched(boxes), *videos.two_equal_detectors(boxes, seed), boxes[["video", "track"]])
    assert len(found) > 10 and np.isin(found, ["better", "fixed"]).mean() <= 0.05
