"""Calibration makes confidences true, and never at the cost of the rare values."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.metrics import balanced_accuracy_score

from pearl_ops import load_ontology
from pearl_ops.tagging.calibration import Calibration, calibration_error, fit_dimension
from pearl_ops.tagging.decisions import decide


def simulate(count, priors, *, leaning=0.0, sharpness=1.0, seed=0):
    """A model that takes the values to be equally frequent, as a zero-shot one does, and may lean to the first."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(len(priors), count, p=priors)
    evidence = rng.normal(size=(count, len(priors))) + 1.5 * np.eye(len(priors))[truth]
    logits = 1.5 * evidence + leaning * np.eye(len(priors))[0]
    return softmax(sharpness * logits, axis=1), truth


def fit(probabilities, truth, groups=None):
    return fit_dimension(pd.DataFrame(probabilities), truth, np.arange(len(truth)) if groups is None else groups)


@pytest.mark.parametrize("priors", [[0.03, 0.97], [0.7, 0.25, 0.04, 0.01]])
def test_rare_values_keep_their_tags_and_get_true_confidences(priors):
    fitted = fit(*simulate(600, priors))
    probabilities, truth = simulate(5000, priors, seed=1)
    tags = fitted.preferences(probabilities).argmax(axis=1)
    assert np.array_equal(tags, probabilities.argmax(axis=1))
    assert fitted.balanced_after == fitted.balanced_before
    before, after = (calibration_error(scores, tags, truth) for scores in (probabilities, fitted.apply(probabilities)))
    assert after < before / 2


def test_a_leaning_is_undone_but_an_unlabelled_value_keeps_its_tags():
    probabilities, truth = simulate(900, [0.2, 0.5, 0.3], leaning=4)
    fitted = fit(probabilities[truth < 2], truth[truth < 2])
    probabilities, truth = simulate(5000, [0.2, 0.5, 0.3], leaning=4, seed=1)
    before = probabilities.argmax(axis=1)
    after = fitted.preferences(probabilities).argmax(axis=1)
    assert fitted.changes == "tags and confidences"
    assert balanced_accuracy_score(truth, after) > balanced_accuracy_score(truth, before) + 0.05
    assert np.array_equal(after == 2, before == 2)


@pytest.mark.parametrize("crops_each", [1, 5])
def test_confidences_that_are_already_true_are_left_alone(crops_each):
    applied = 0
    for seed in range(20):
        probabilities, truth = simulate(60, [0.5, 0.5], seed=seed)
        people = np.repeat(np.arange(60), crops_each)
        fitted = fit(probabilities[people], truth[people], people)
        assert fitted.error_after <= fitted.error_before
        assert fitted.is_applied or np.array_equal(fitted.apply(probabilities), probabilities)
        applied += fitted.is_applied
    assert applied <= 4


def stored_in_format_1(error_after):
    hat = {"values": ["yes", "no"], "temperature": 1.0, "biases": [-2.0, 2.0], "priors": [0.02, 0.98], "labels": 99}
    hat |= {"error_before": 0.1, "error_after": error_after}
    return Calibration.load({"format_version": 1, "dimensions": {"hat": hat}, "fingerprints": {"hat": ""}})


def test_the_priors_of_format_1_lower_the_confidence_and_leave_the_tag():
    hat = stored_in_format_1(error_after=0.01).dimensions["hat"]
    seems = np.array([[0.8, 0.2]])
    ontology = load_ontology({"dimensions": {"hat": ["yes", "no"]}})
    tags = decide(ontology, {"hat": pd.DataFrame(hat.apply(seems))}, None, {"hat": hat.preferences(seems)})["hat"]
    assert tags.values == ["yes"]
    assert tags.confidences == pytest.approx([4 / (4 + np.exp(4))])


def test_a_fit_of_format_1_that_did_worse_is_not_applied():
    calibration = stored_in_format_1(error_after=0.2)
    assert calibration.dimensions["hat"].apply(np.array([[0.8, 0.2]])).tolist() == [[0.8, 0.2]]
    assert calibration.table().loc["hat", "changes"] == "nothing"
