"""From a slice to its cause, and on to a verified fix."""

import pytest
from click.testing import CliRunner

import pearl_ops as po
from pearl_ops.cli import cli
from tests.helpers import make_dataset

COATS = ["red", "blue", "green", "blue"]


@pytest.fixture(scope="module")
def street():
    """In 48 of 60 images the red coat's box is faint. The retrained detector mends that, and loses green coats."""
    frames = []
    retrained = []
    for number in range(60):
        truth = [{"bounding_box": [0.25 * at, 0.1, 0.1, 0.2], "coat": coat} for at, coat in enumerate(COATS)]
        found = [{"bounding_box": box["bounding_box"], "confidence": 0.9} for box in truth]
        retrained.append(([], [box for at, box in enumerate(found) if at != 2 or number % 2]))
        if number < 48:
            found[0] = found[0] | {"confidence": 0.35 if number < 36 else 0.1}
        if number < 2:
            found[1] = found[1] | {"label": "bicycle"}
        if number < 30:
            found.append({"bounding_box": [0.5, 0.6, 0.1, 0.2], "confidence": 0.4})
        frames.append((truth, found))
    dataset = make_dataset(frames)
    dataset.set_values("retrained", make_dataset(retrained).values("predictions"))
    return dataset


def test_a_slice_says_why_and_what_follows(street):
    report = po.load_report(street, po.find_weaknesses(street).key)
    assert report.causes == {"low_confidence": 48, "merged": 0, "other_class": 2, "poorly_placed": 0, "unseen": 0}
    assert report.slices[0].causes["low_confidence"] == report.slices[0].misses == 48
    assert "A threshold of 0.35 recovers 36 of them, for 0.50 more false positives an image" in str(report)
    stored = street.count_values(f"ground_truth.detections.{report.key}_cause")
    assert stored == {"low_confidence": 48, "other_class": 2, None: 190}
    assert len(report.slices[0].view("missed")) == 48 and not report.out_of_date


def test_a_fix_is_verified_with_what_it_broke(street):
    report = po.find_weaknesses(street)
    verified = po.verify_fix(report, "retrained")
    assert [item.verdict for item in verified.slices] == ["fixed"]
    assert po.load_report(street, report.key).slices[0].state == "fixed"
    assert [item.size for item in verified.worse] == [60] and verified.worse[0].newly_missed == 30
    assert [item.verdict for item in po.verify_fix(report, "predictions").slices] == ["unchanged"]
    assert "FIXED: people" in CliRunner().invoke(cli, ["verify-fix", street.name, "retrained"]).output


def test_a_detector_that_loses_everyone_alike_is_called_worse(street):
    dataset = street.clone()
    dataset.clone_sample_field("ground_truth", "perfect")
    dataset.set_field("perfect.detections.confidence", 0.9).save()
    dataset.clone_sample_field("perfect", "faint")
    dataset.set_field("faint.detections.confidence", 0.1).save()
    verified = po.verify_fix(po.find_weaknesses(dataset, "perfect"), "faint")
    assert [item.description for item in verified.worse] == ["all people"]


def test_a_report_follows_its_dataset_into_a_clone_and_a_new_name(street):
    key = po.find_weaknesses(street).key
    copy = street.clone()
    copy.name = "the street's copy"
    report = po.load_report(copy, key)
    assert report.dataset == copy.name
    po.verify_fix(report, "retrained")
    assert [po.load_report(dataset, key).slices[0].state for dataset in (street, copy)] == ["lead", "fixed"]


def test_a_requirement_can_demand_an_improvement(street):
    def status(coat, field="retrained", baseline="predictions"):
        gate = [{"slice": f"coat = {coat}", "no_regression_from": baseline, "min_improvement": "20%"}]
        return po.check(street, gate, field).status

    street.clone_sample_field("predictions", "same")
    assert [status("red"), status("green"), status("red", "same")] == ["met", "violated", "violated"]
