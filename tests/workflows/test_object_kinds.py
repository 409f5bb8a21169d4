"""Vehicles, cyclists and any other label go through every step."""

import pytest
from PIL import Image

import pearl_ops as po
from pearl_ops.store import runs
from tests.helpers import SHIRTS, make_dataset

LABELS = ["person", "Car", "truck", "Cyclist", "traffic_light"]


@pytest.fixture
def street(tmp_path):
    """Each of 20 images has one box of each label. In the first 6, the detector calls the car a person."""
    frames = []
    for number in range(20):
        truth = [{"label": label, "bounding_box": [0.2 * at, 0.2, 0.18, 0.1]} for at, label in enumerate(LABELS)]
        found = [box | {"label": box["label"].lower().replace("_", " "), "confidence": 0.9} for box in truth]
        found[2]["label"] = "bus"
        if number < 6:
            found[1]["label"] = "person"
        if number < 2:
            del found[3:]
        frames.append((truth, found))
        Image.new("RGB", (400, 400), (10 * number, 90, 90)).save(tmp_path / f"{number}.png")
    return make_dataset(frames, f"{tmp_path}/{{}}.png", (400, 400))


def test_each_kind_has_its_own_report(street):
    wanted = {
        "person": ("missed 0 of 20 people", 6),
        "vehicle": ("missed 6 of 40 vehicles", 0),
        "truck": ("missed 20 of 20 trucks", 0),
        "cyclist": ("missed 2 of 20 cyclists", 0),
        "traffic light": ("missed 2 of 20 traffic lights", 0),
    }
    with pytest.warns(po.PearlOpsWarning, match="No prediction in 'predictions' is of trucks"):
        keys = {name: po.find_weaknesses(street, objects=name).key for name in wanted}
    for name, (headline, false_positives) in wanted.items():
        report = po.load_report(street, keys[name])
        assert headline in report.headline and report.false_positives == false_positives
        assert not report.out_of_date
        assert name == "person" or "people" not in str(report)
    assert po.find_weaknesses(street, objects="vehicles").key == keys["vehicle"]
    assert len(po.explore(street, key=keys["vehicle"], confidence=0.3).view()) == 40


def test_the_other_steps_count_the_same_vehicles(street):
    street.clone_sample_field("ground_truth", "baseline")
    street.set_field("baseline.detections.confidence", 0.9).save()
    assert "15.0% after, of 40 vehicles" in po.compare_detectors(street, "baseline", objects="vehicle").headline
    checked = po.check(street, [{"slice": "all", "max_miss_rate": 0.01}], objects="vehicle")
    assert "VIOLATED: all vehicles" in str(checked)
    assert set(po.pedestrians(street, objects="vehicle").values("ground_truth.label")) == {"Car", "truck"}
    assert "40 vehicles" in str(po.miss_rate_curve(street, objects="vehicle", subset="all"))
    with pytest.raises(po.PearlOpsError, match="There are no dogs in 'ground_truth'"):
        po.find_weaknesses(street, objects="dog")


def test_tagging_vehicles_leaves_the_people_and_their_report_alone(street, tiny_model):
    po.tag(street, ontology=SHIRTS, model=tiny_model, abstain=False)
    of_people = po.find_weaknesses(street).key
    report = po.audit(street, objects="vehicle", model=tiny_model)
    assert [name for name, column in report.columns.items() if column.is_tag] == ["type", "color", "viewpoint"]
    assert street.count("ground_truth.detections.tag_type") == 40
    assert "gender" not in str(report) and "fewer than 30 vehicles" in str(po.coverage(street, objects="vehicle"))
    assert not po.load_report(street, of_people).out_of_date
    assert list(po.diagnose_tags(street).dimensions) == ["shirt", "trousers"]
    assert "type" in po.diagnose_tags(street, objects="car").dimensions


def test_a_label_without_an_ontology_is_audited_untagged(street):
    with pytest.raises(po.PearlOpsError, match="No preset describes traffic lights"):
        po.tag(street, objects="traffic light")
    assert po.audit(street, objects="traffic light").misses == 2


def test_a_field_that_kept_only_people_cannot_count_vehicles(street):
    origins = [{"model": "a/detector", "revision": "1", "min_confidence": 0.05}]
    runs.save_run(street, "predictions_predictions", "predictions", [], {"field": "predictions", "origins": origins})
    with pytest.raises(po.PearlOpsError, match="only the detector's people were kept"):
        po.find_weaknesses(street, objects="vehicle")
