"""The tiny model's phrases mean nothing, but some of them part red shirts from blue ones."""

import fiftyone as fo
import pytest

import pearl_ops as po
from pearl_ops.ontology import accuracy
from pearl_ops.workflows.findings import discovering
from tests.helpers import SHIRTS, tagged_dataset

UNNAMED = ["shirt", "trousers", "brightness", "contrast", "blur", "light"]


@pytest.fixture(scope="module")
def street(tmp_path_factory, tiny_model):
    dataset, shirts = tagged_dataset(60, f"{tmp_path_factory.mktemp('street')}/{{}}.png", 1, rates=(0.9, 0.05))
    po.tag(dataset, ontology=SHIRTS, model=tiny_model)
    return dataset, shirts


def test_a_discovery_is_stored_shown_and_verified(street, tmp_path):
    dataset = street[0].clone()
    report = po.find_weaknesses(dataset, exclude=UNNAMED, discover=True)
    weak = po.load_report(dataset).discovered[0]
    assert report.slices == [] and weak.phrase in str(report) and weak.p_adjusted < 0.05
    assert weak.miss_rate > 0.7 and sum(weak.causes.values()) == weak.misses == len(weak.view("missed"))
    shown = [street[1][box] for box in weak.view().values("id")]
    assert len(shown) == weak.size and shown.count("red") > 0.8 * weak.size
    assert not report.out_of_date
    assert weak.phrase in report.save(tmp_path / "report.csv").read_text()
    assert weak.phrase in report.save(tmp_path / "report.html").read_text()

    dataset.clone_sample_field("ground_truth", "retrained")
    dataset.set_field("retrained.detections.confidence", 0.9).save()
    assert po.verify_fix(report, "retrained").slices[0].verdict == "fixed"
    assert po.load_report(dataset).discovered[0].state == "fixed"

    again = po.find_weaknesses(dataset, exclude=UNNAMED)
    assert (again.key, again.discovered) == (report.key, [])
    assert not dataset.distinct(f"ground_truth.detections.{report.key}_discovered")


def test_what_a_tag_already_names_is_not_discovered_again(street):
    dataset = street[0].clone()
    ids = dataset.values("ground_truth.detections.id")
    dataset.set_values("ground_truth.detections.coat", [[street[1][box] for box in boxes] for boxes in ids])
    report = po.find_weaknesses(dataset, discover=True, depth=1, exclude=UNNAMED)
    assert [item.conditions for item in report.findings] == [{"coat": "red"}]
    few = po.find_weaknesses(dataset.limit(10), discover=True, depth=1)
    assert "too little data to try phrases" in str(few)


def test_a_typed_phrase_gets_its_miss_rate_and_becomes_a_dimension(street, tiny_model):
    dataset = street[0].clone()
    po.find_weaknesses(dataset, depth=1)
    explored = po.explore(dataset, phrase="pushing a <b>bicycle</b>")
    assert [cell.labels[0] for cell in explored.cells] == list(discovering.BANDS)
    assert sum(cell.size for cell in explored.cells) == 240
    assert [len(explored.view(cell)) for cell in explored.cells] == [cell.size for cell in explored.cells]

    assert po.make_dimension(dataset, "pushing a bicycle").tagged == 240
    assert set(dataset.distinct("ground_truth.detections.tag_pushing_a_bicycle")) <= {"yes", "no"}
    po.make_dimension(dataset, "fog", "scene")
    assert isinstance(dataset.first()["tag_fog"], fo.Classification)
    with pytest.raises(po.PearlOpsError, match="already a dimension 'shirt'"):
        po.make_dimension(dataset, "Shirt")
    with pytest.raises(po.PearlOpsError, match="has no words"):
        po.explore(dataset, phrase=" ? ")


def test_a_finding_says_what_is_known_of_its_tag(monkeypatch):
    dataset, _ = tagged_dataset(60, accuracy=1, rates=(0.9, 0.05))
    report = po.find_weaknesses(dataset, depth=1)
    assert report.slices[0].doubts == ["The accuracy of the tag shirt is unmeasured, so look at the crops."]

    wording = po.load_ontology(SHIRTS).dimensions["shirt"].wording
    figure = accuracy.MeasuredAccuracy("shirt", wording, "m", None, None, "drawings", 90, [], 0.93, 0.9, 0.95)
    monkeypatch.setattr(accuracy, "all_measured", lambda: [figure])
    report = po.find_weaknesses(dataset, depth=1)
    assert report.slices[0].doubts == [] and "right 93% of the time, as they were on other data" in report.sensitivity
