import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pearl_ops.matching.boxes import crowding, match
from pearl_ops.matching.miss_rate import SUBSETS, ImageBoxes, compute_curve
from pearl_ops.matching.roles import Kind, Role

BOXES = st.lists(st.tuples(*[st.integers(0, 12)] * 4), max_size=6)


def boxes(*rows):
    return np.array(rows, float).reshape(-1, 4)


@pytest.mark.parametrize(
    ("kind", "counted", "ignored", "other"),
    [
        (
            Kind(),
            ["Pedestrian", "human.pedestrian.child"],
            ["DontCare", "Person_sitting", "person (other)"],
            ["car", None],
        ),
        (Kind.of("people", ["rider"]), ["Rider"], ["person"], ["car"]),
        (Kind.of("cyclist"), ["Cyclist", "rider"], ["motorcyclist", "ridergroup"], ["person", "bicycle"]),
        (
            Kind.of("Vehicles"),
            ["Car", "vehicle.bus.rigid", "truck"],
            ["DontCare", "cargroup"],
            ["person", "rider", "crowd"],
        ),
        (Kind.of("car"), ["car", "Cars", "vehicle.car"], ["car?", "ignore region"], ["truck", "caravan", "person"]),
        (Kind.of("traffic lights"), ["traffic_light", "TrafficLight"], ["DontCare"], ["traffic sign", "light"]),
    ],
)
def test_roles(kind, counted, ignored, other):
    for role, labels in {Role.COUNTED: counted, Role.IGNORED: ignored, Role.OTHER: other}.items():
        assert [kind.role_of(label) for label in labels] == [role] * len(labels)
    assert (kind.role_of(counted[0], True), kind.role_of(other[0], True)) == (Role.IGNORED, Role.OTHER)


def test_a_kinds_plural():
    nouns = [Kind.of(name).noun for name in ("person", "bus", "traffic light", "lorry", "trolley", "cones")]
    assert nouns == ["people", "buses", "traffic lights", "lorries", "trolleys", "cones"]


def test_the_best_score_takes_the_person_and_a_region_absorbs_any_number():
    predictions = boxes((0, 0, 10, 10), (0, 0, 10, 5), (50, 50, 2, 2), (60, 60, 2, 2))
    found = match(boxes((0, 0, 10, 10)), boxes((40, 40, 50, 50)), predictions, np.array([0.6, 0.9, 0.9, 0.9]), 0.5)
    assert found.is_hit.tolist() == [False, True, False, False]
    assert found.is_false_positive.tolist() == [True, False, False, False]


@given(people=BOXES, ignored=BOXES, predictions=BOXES)
def test_hits_pair_off_and_ignore_regions_never_change_them(people, ignored, predictions):
    scores = np.linspace(0, 1, len(predictions))
    found, plain = (
        match(boxes(*people), boxes(*regions), boxes(*predictions), scores, 0.5) for regions in (ignored, [])
    )
    assert found.person_found.sum() == found.is_hit.sum()
    assert found.person_found.tolist() == plain.person_found.tolist()


def test_crowding():
    assert crowding(boxes((0, 0, 10, 10), (5, 0, 20, 10), (50, 0, 1, 1))).tolist() == [0.5, 0.25, 0]


def test_log_average_miss_rate_by_hand():
    people = boxes((0, 0, 20, 50), (100, 0, 20, 50), (200, 0, 20, 49))
    predictions = boxes((300, 0, 20, 50), (0, 0, 20, 50), (200, 0, 20, 49), (400, 0, 9, 39))
    image = ImageBoxes(people, np.array([0.65, 1, 1]), boxes(), predictions, np.array([0.9, 0.8, 0.7, 0.99]))
    empty = ImageBoxes(boxes(), np.empty(0), boxes(), boxes(), np.empty(0))
    curve = compute_curve([image] + [empty] * 9, SUBSETS["reasonable"], 0.5)
    # The first point is at FPPI 0.1, so four of the nine have no point and count as 1.
    assert (curve.people, curve.fppi.tolist(), curve.miss_rate.tolist()) == (2, [0.1, 0.1], [1, 0.5])
    assert curve.log_average == pytest.approx(0.5 ** (5 / 9))
