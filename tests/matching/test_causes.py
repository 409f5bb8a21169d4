import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pearl_ops.matching.boxes import match
from pearl_ops.matching.causes import Predicted, find_causes

ONE = [0, 0, 10, 30]
BESIDE = [12, 0, 10, 30]


def causes(objects, boxes=(), scores=(), others=()):
    as_boxes = lambda rows: np.array(rows, float).reshape(-1, 4)  # noqa: E731
    predicted = Predicted(as_boxes(boxes), np.array(scores, float), as_boxes(others))
    return find_causes(as_boxes(objects), as_boxes([]), predicted, 0.5, 0.5)[0].tolist()


@pytest.mark.parametrize(
    ("scene", "wanted"),
    [
        (([ONE], [ONE], [0.5]), [None]),
        (([ONE], [ONE], [0.49]), ["low_confidence"]),
        (([ONE], [[5, 0, 10, 30]], [0.9]), ["poorly_placed"]),
        (([ONE], [[5, 0, 10, 30]], [0.1]), ["unseen"]),
        (([ONE, [2, 0, 10, 30]], [ONE], [0.9]), [None, "merged"]),
        (([ONE, BESIDE], [[0, 0, 22, 30]], [0.9]), ["merged", "merged"]),
        (([ONE, [6, 0, 10, 30]], [ONE], [0.9]), [None, "unseen"]),
        (([ONE, [3, 3, 2, 6]], [ONE], [0.9]), [None, "unseen"]),
        (([ONE], [], [], [ONE]), ["other_class"]),
        (([ONE], [BESIDE], [0.9], [BESIDE]), ["unseen"]),
        (([], [ONE], [0.9]), []),
    ],
)
def test_each_cause_on_a_scene_of_its_own(scene, wanted):
    assert causes(*scene) == wanted


@given(seed=st.integers(0, 10_000))
def test_exactly_the_misses_have_a_cause(seed):
    rng = np.random.default_rng(seed)
    objects, boxes, others = (rng.uniform([0, 0, 8, 8], [15, 15, 14, 14], (rng.integers(9), 4)) for _ in range(3))
    scores = rng.random(len(boxes))
    found = match(objects, objects[:0], boxes[scores >= 0.5], scores[scores >= 0.5], 0.5).person_found
    assert [cause is None for cause in causes(objects, boxes, scores, others)] == found.tolist()
