import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn import metrics

from pearl_ops import load_ontology
from pearl_ops.tagging import diagnostics
from pearl_ops.tagging.calibration import fit_dimension
from pearl_ops.tagging.comparison import balanced_accuracy
from pearl_ops.tagging.decisions import Conditions, decide
from pearl_ops.tagging.metrics import Labelled, score_tags
from pearl_ops.tagging.scores import class_probabilities


@pytest.mark.parametrize(
    ("rule", "odds"),
    [("naive", np.e), ("linear", np.exp(0.5**0.5)), ("nonlinear", (np.e + 1) / 2)],
)
def test_the_three_rules_by_hand(rule, odds):
    x, y, z = np.eye(3)
    ((first, second),) = class_probabilities(x[None], [np.stack([x, y]), np.stack([z, z])], 1, rule)
    assert (first / second, first + second) == pytest.approx((odds, 1))


def test_tags_agree_with_each_other_and_abstain():
    dimensions = {
        "bag": {"values": ["yes", "no"], "min_height": 40},
        "kind": {"values": ["tote", "sack"], "requires": {"bag": "yes"}, "min_brightness": 0.1},
        "hands": {"values": {"full": {"requires": {"bag": "yes"}}, "free": None}, "min_visibility": 0.5},
        "extras": {"values": ["phone", "cup"], "multi_label": True},
    }
    ontology = load_ontology({"dimensions": dimensions})
    probabilities = {name: pd.DataFrame([[0.7, 0.3]] * 4) for name in dimensions}
    probabilities["bag"].iloc[1] = probabilities["extras"].iloc[1] = [0.6, 0.9]
    conditions = Conditions(np.array([40, 99, 39, 99]), np.array([1, 1, 1, 0.05]), np.array([np.nan, 1, 1, 0.4]))
    assert {name: tags.values for name, tags in decide(ontology, probabilities, conditions).items()} == {
        "bag": ["yes", "no", "not observable", "yes"],
        "kind": ["tote", "not applicable", "not observable", "not observable"],
        "hands": ["full", "free", "full", "not observable"],
        "extras": [["phone"], ["phone", "cup"], ["phone"], ["phone"]],
    }


@given(seed=st.integers(0, 1000))
def test_metrics_agree_with_scikit_learn(seed):
    rng, values = np.random.default_rng(seed), {"color": ["a", "b", "c"], "hat": ["yes", "no"]}
    truth, tags = ({name: rng.choice(options, 80) for name, options in values.items()} for _ in range(2))
    scores = score_tags({name: Labelled(values[name], truth[name], tags[name]) for name in values}, range(80))
    color, pair = scores.dimensions["color"], (truth["color"], tags["color"])
    assert color.accuracy.value == pytest.approx(metrics.accuracy_score(*pair))
    assert color.balanced_accuracy.value == pytest.approx(metrics.balanced_accuracy_score(*pair))
    assert color.balanced_accuracy.value == pytest.approx(
        balanced_accuracy(*(np.searchsorted(values["color"], x) for x in pair), 1)
    )
    assert np.array(color.confusion)[:, :3].tolist() == metrics.confusion_matrix(*pair).tolist()
    for ours, theirs in zip(
        (color.precision, color.recall, color.f1), metrics.precision_recall_fscore_support(*pair), strict=False
    ):
        assert [item.value for item in ours.values()] == pytest.approx(theirs)

    binary = [np.c_[side["color"][:, None] == values["color"], side["hat"] == "yes"] for side in (truth, tags)]
    by_attribute = [metrics.balanced_accuracy_score(*columns) for columns in zip(binary[0].T, binary[1].T, strict=True)]
    precision, recall, _, _ = metrics.precision_recall_fscore_support(*binary, average="samples")
    expected = (
        metrics.jaccard_score(*binary, average="samples"),
        precision,
        recall,
        2 * precision * recall / (precision + recall),
    )
    assert scores.mean_accuracy.value == pytest.approx(np.mean(by_attribute))
    assert [item.value for item in scores.instance.values()] == pytest.approx(expected)


def test_a_crop_with_no_attribute_that_is_tagged_with_none_is_right():
    truth = ["yes"] * 10 + ["no"] * 90
    tags = ["yes"] * 6 + ["no"] * 4 + ["yes"] * 6 + ["no"] * 84
    scores = score_tags({"hat": Labelled(["yes", "no"], truth, tags)}, range(100))
    instance = {name: estimate.value for name, estimate in scores.instance.items()}
    assert instance == pytest.approx({"accuracy": 0.9, "precision": 0.5, "recall": 0.6, "f1": 6 / 11})
    assert scores.dimensions["hat"].accuracy.value == pytest.approx(0.9)


def test_instance_precision_is_undefined_where_nothing_is_tagged():
    scores = score_tags({"hat": Labelled(["yes", "no"], ["yes", "no"], ["no", "no"])}, range(2))
    assert str(scores.instance["precision"]) == "n/a"
    assert [scores.instance[name].value for name in ("accuracy", "recall", "f1")] == [0.5, 0, 0]


def test_unlabelled_rows_are_left_out_and_counted():
    truth, tags = (
        ["A", None, "z", "not observable", "a", "b", "b"],
        ["a"] * 4 + ["not observable", None, "not applicable"],
    )
    scores = score_tags({"x": Labelled(["a", "b"], truth, tags)}, range(7)).dimensions["x"]
    assert scores.confusion == [[1, 0, 0], [0, 0, 1]]
    assert list(scores.left_out.values()) == [1] * 5


def test_intervals_cover_when_a_person_has_many_like_crops():
    covered = 0
    for seed in range(200):
        rng, groups = np.random.default_rng(seed), np.repeat(np.arange(60), 5)
        truth = rng.random(60) < 0.3
        labels, tags = (np.where(side, "yes", "no")[groups] for side in (truth, truth ^ (rng.random(60) > 0.85)))
        _, low, high = score_tags({"x": Labelled(["yes", "no"], labels, tags)}, groups).mean_balanced_accuracy
        covered += low <= 0.85 <= high
    assert covered >= 184


def test_calibration_recovers_a_temperature_and_a_prior():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(3000, 2))
    truth = (rng.random(3000) < softmax(logits + np.array([1, -1]), axis=1)[:, 1]).astype(int)
    fitted = fit_dimension(pd.DataFrame(softmax(4 * logits, axis=1)), truth, np.arange(3000))
    assert (fitted.temperature, np.subtract(*fitted.biases)) == pytest.approx((4, 2), rel=0.1)
    assert fitted.error_after < 0.03 < 0.15 < fitted.error_before


@pytest.mark.parametrize(
    ("signal", "prompt_axis", "count", "expected"),
    [
        (3, 0, 300, diagnostics.AT_CEILING),
        (3, 1, 300, diagnostics.IMPROVABLE),
        (0, 0, 300, diagnostics.BLIND),
        (3, 0, 12, diagnostics.TOO_FEW),
    ],
)
def test_verdicts(signal, prompt_axis, count, expected):
    rng = np.random.default_rng(0)
    truth, embeddings = np.arange(count) % 2, rng.normal(size=(count, 5))
    embeddings[:, 0] += signal * (truth - 0.5)
    probabilities = pd.DataFrame(softmax(np.outer(embeddings[:, prompt_axis], [-1, 1]), axis=1), columns=["a", "b"])
    assert diagnostics.verdict(diagnostics.probe_curves(embeddings, probabilities, truth, np.arange(count))) == expected


def test_correlations():
    table = diagnostics.correlations(
        {"a": list("xxyy"), "b": list("uuvv"), "c": list("pqpq"), "d": ["not observable"] * 4}
    )
    assert table["a"].tolist() == pytest.approx([1, 1, 0, 0])
