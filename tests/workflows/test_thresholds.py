"""Scores that are not probabilities, and thresholds that false positives set."""

import math

import numpy as np
import pytest
from fiftyone import ViewField as F

import pearl_ops as po
from pearl_ops.matching.thresholds import lowest_threshold
from pearl_ops.workflows.findings.miss_rate import summarise_miss_rates
from tests.helpers import make_dataset


def ghost(score):
    return {"bounding_box": [0.7, 0.7, 0.1, 0.2], "confidence": score}


@pytest.fixture
def dataset():
    """Image n has a hit at 2n + 1, and false positives at 2n and −5. The baseline ranks alike, in probabilities."""
    dataset = make_dataset([([{}], [{"confidence": 2 * n + 1}, ghost(2 * n), ghost(-5)]) for n in range(10)])
    dataset.clone_sample_field("predictions", "baseline")
    dataset.set_field("baseline.detections.confidence", (F("confidence") + 5) / 100).save()
    return dataset


@pytest.mark.parametrize(("fppi", "expected"), [(0, 9), (1, 7), (2, 7), (3, -2)])
def test_equal_scores_go_together(fppi, expected):
    scores = np.array([9, 8, 7, 5, 5, 5, -2.0])
    assert lowest_threshold(scores, np.array([0, 1, 0, 1, 1, 0, 0], bool), 1, fppi) == expected


def test_raw_scores_get_one_false_positive_an_image_unless_told_otherwise(dataset):
    report = po.find_weaknesses(dataset)
    assert (report.settings["confidence"], report.misses, report.false_positives) == (0, 0, 10)
    assert "1 false positive an image; the scores are not probabilities" in report.headline
    assert "false positives within 1 an image" in po.explore(dataset).headline
    assert po.explore(dataset, fppi=0.2).overall.misses == po.explore(dataset, confidence=15).overall.misses == 7
    assert po.find_weaknesses(dataset, fppi=0.2).settings["confidence"] == 15
    assert po.find_weaknesses(dataset, confidence=0.5).false_positives == 9
    in_range = dataset.limit(1).filter_labels("predictions", F("confidence") >= 0)
    assert "every box" in po.find_weaknesses(in_range).headline

    usual = po.find_weaknesses(dataset, "baseline")
    assert usual.settings["confidence"] == 0.5 and "fppi" not in usual.settings
    for wrong in ({"confidence": math.nan}, {"fppi": math.inf}, {"fppi": -1}, {"confidence": 1, "fppi": 1}):
        with pytest.raises(po.PearlOpsError):
            po.find_weaknesses(dataset, **wrong)


def test_a_video_whose_scores_are_on_another_scale_is_named(dataset):
    dataset.set_values("video", ["low"] * 2 + ["high"] * 8)
    assert "leaves no box of 'predictions' in low." in str(po.find_weaknesses(dataset, fppi=0.2))


def test_detectors_that_rank_alike_are_equal_at_equal_false_positives(dataset):
    for given, count in (({}, 10), ({"fppi": 0.3}, 3)):
        same = po.compare_detectors(dataset, "baseline", **given)
        assert same.overall.rate_before == same.overall.rate_after
        assert same.false_positives.before == same.false_positives.after == count
    averages = same.log_average_miss_rates
    assert averages.before == averages.after == po.log_average_miss_rate(dataset)
    assert "log-average miss rate" in same.headline and "predictions at confidence 13" in same.headline
    assert po.compare_detectors(dataset, "baseline", confidence=15).settings["baseline_confidence"] == 0.5


def test_each_detector_in_a_gate_has_its_own_threshold(dataset):
    own = {"no_regression_from": "frames.baseline", "confidence": 15, "baseline_confidence": 0.195}
    result = po.check(dataset, [own, {"max_miss_rate": 0.2, "fppi": 0}, {"max_false_positives": 9, "confidence": 15}])
    assert [item.status for item in result.items] == ["met", "violated", "met"]
    assert "70.0% missed before and 70.0% after" in result.items[0].evidence
    assert "not probabilities" in result.summary
    with pytest.raises(po.PearlOpsError, match="itself set by counting them"):
        po.check(dataset, [{"max_false_positives": 1}])


def test_a_false_positive_more_costs_a_fitted_detector_hits(dataset):
    def evidence():
        return po.check(dataset, [{"no_regression_from": "baseline"}], baseline_confidence=0.195).items[0].evidence

    assert "70.0% missed before and 70.0% after" in evidence()
    sample = dataset.first()
    sample.predictions.detections[-1].confidence = 99
    sample.save()
    assert "70.0% missed before and 80.0% after" in evidence()


def test_an_empty_subset_is_named_in_place_of_a_rate():
    assert "small: nobody has" in str(summarise_miss_rates(make_dataset([([{}], [{"confidence": 0.9}])])))
