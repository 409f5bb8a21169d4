"""Crowded images give the same results in little memory."""

import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from pearl_ops.matching import assignment, boxes, linking
from pearl_ops.matching.miss_rate import SUBSETS, ImageBoxes, compute_curve
from pearl_ops.readers.box_checks import check_not_corners
from pearl_ops.readers.known_images import KnownImage
from pearl_ops.readers.records import Box


def scattered(count, spread, seed=0):
    """On a grid, so that many overlaps tie."""
    rng = np.random.default_rng(seed)
    return np.c_[rng.integers(0, spread, (count, 2)), rng.integers(60, 64, (count, 2))].astype(float)


@pytest.mark.parametrize("spread", [3, 60, 600])
def test_blocks_change_no_result(monkeypatch, spread):
    people, predictions = scattered(90, spread), scattered(80, spread, 1)

    def results():
        matches = boxes.match(people[:70], people[70:], predictions, np.arange(80) % 7, 0.5)
        tracks = linking.link_boxes(people, np.split(np.arange(90), [20, 55, 65]))
        found = *matches, boxes.crowding(people), *boxes.closest(people, predictions), tracks
        return [array.tolist() for array in found]

    at_once = results()
    monkeypatch.setattr(boxes, "PAIRS_AT_ONCE", 250)
    monkeypatch.setattr(linking, "MAX_PAIRS_HELD", 0)
    monkeypatch.setattr(assignment, "SHORTLISTED", 4)
    assert results() == at_once


def test_the_assignment_is_scipys_also_in_ties(monkeypatch):
    monkeypatch.setattr(assignment, "SHORTLISTED", 3)
    rng = np.random.default_rng(0)
    for levels in list(range(1, 11)) * 10:
        costs = -rng.integers(0, levels, (rng.integers(1, 13), 12)) / 7
        assert assignment.assign(costs.__getitem__, *costs.shape).tolist() == linear_sum_assignment(costs)[1].tolist()


@pytest.mark.parametrize("spread", [1, 5000], ids=["piled up", "spread out"])
def test_no_step_holds_all_pairs(monkeypatch, spread):
    count = 1500
    crowd, scores = scattered(count, spread), np.ones(count)
    monkeypatch.setattr(linking, "MAX_PAIRS_HELD", count)
    image = KnownImage("a.jpg", size_wh=(1, 1), true_boxes=crowd.tolist())
    tracemalloc.start()
    try:
        assert boxes.match(crowd, crowd, crowd, scores, 0.5).person_found.all()
        assert boxes.crowding(crowd).max() > 0
        assert compute_curve([ImageBoxes(crowd, scores, crowd, crowd, scores)], SUBSETS["all"], 0.5).people == count
        assert linking.link_boxes(np.r_[crowd, crowd], np.split(np.arange(2 * count), 2)).max() < count
        check_not_corners({0: [Box("person", (0, 0, 60, 60))] * count}, [image._replace(size_wh=(9, 9))], Path("a"))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < count * count * 8 / 2
