import fiftyone as fo
import pytest
from click.testing import CliRunner
from fiftyone import ViewField as F

import pearl_ops as po
from pearl_ops.cli import cli
from pearl_ops.objects.baselines import Baseline
from tests.helpers import make_dataset, planted_dataset, tagged_dataset, write

BOXES = "ground_truth.detections"


@pytest.fixture(scope="module")
def two_detectors():
    """The baseline finds everyone, and the new one misses most people in one coat."""
    dataset = planted_dataset(lambda person: person["coat"] == "$a")
    dataset.clone_sample_field("ground_truth", "baseline")
    dataset.set_field("baseline.detections.confidence", 0.9).save()
    return dataset


def test_a_report_notices_each_kind_of_change(tmp_path):
    dataset, _ = tagged_dataset(images=20)
    assert po.find_weaknesses(dataset).out_of_date == []
    dataset.add_sample_field("unrelated", fo.IntField)
    sample, changes = dataset.first(), []
    for part, holder, name, value in [
        ("boxes", lambda: sample.ground_truth.detections[0], "bounding_box", [0, 0, 0.2, 0.9]),
        ("predictions", lambda: sample.predictions.detections[0], "confidence", 0.4),
        ("tags", lambda: sample.ground_truth.detections[1], "tag_shirt", None),
        ("attributes", lambda: sample, "timeofday", "dusk"),
    ]:
        assert sorted(po.load_report(dataset).out_of_date) == sorted(changes)
        holder()[name] = value
        sample.save()
        changes.append(part)
    assert str(po.load_report(dataset)).startswith("This report is out of date: the dataset's boxes and predictions")
    with pytest.raises(po.PearlOpsError, match="out of date"):
        po.review(dataset)


def test_the_page_holds_its_crops_unless_told_not_to(tmp_path):
    report = po.find_weaknesses(tagged_dataset(path=f"{tmp_path}/{{}}.png")[0], depth=1)
    page = report.save(tmp_path / "a.html").read_text()
    assert page.count('src="data:image/jpeg') == page.count("src=") == 8 * len(report.slices) > 0
    assert "people with timeofday “night”: 12, 18 more needed" in page
    assert "<img" not in report.save(tmp_path / "b.html", crops=False).read_text()


def test_coverage_counts_people_once_and_keeps_what_is_required():
    dataset, _ = tagged_dataset(images=20)
    red_at_night = len(
        dataset.match(F("timeofday") == "night").to_patches("ground_truth").match(F("ground_truth.tag_shirt") == "red")
    )
    counted = po.coverage(dataset, required=["shirt = red and timeofday = night", {"timeofday": "dusk"}])
    assert counted.table("shirt", "timeofday").loc["red", "night"] == red_at_night
    assert [(item.people, item.needed) for item in counted.required] == [(red_at_night, 30 - red_at_night), (0, 30)]
    assert po.find_weaknesses(dataset).coverage.required == counted.required
    dataset.set_values(f"{BOXES}.index", [[1, 2, 3, 4]] * 20)
    assert po.coverage(dataset).table("timeofday", "timeofday").loc["day", "day"] == 4
    with pytest.raises(po.PearlOpsError, match="has no value 'green'"):
        po.coverage(dataset, required="shirt = green")


def test_exploring_agrees_with_the_database(two_detectors):
    report = po.find_weaknesses(two_detectors)
    found = po.explore(two_detectors, ["Coat", "height"], "weather = $rain; speed > 20%")
    assert found.table["size"].sum() == found.overall.size == len(found.view())
    assert [len(found.view(cell)) for cell in found.cells[1:3]] == [cell.size for cell in found.cells[1:3]]
    assert po.explore(two_detectors, where="coat = $a").overall.misses == report.slices[0].misses
    assert po.explore(two_detectors, confidence=0.95).overall.miss_rate == 1
    assert "Exploratory" in CliRunner().invoke(cli, ["explore", two_detectors.name, "--by", "speed"]).output


@pytest.mark.parametrize(("third", "size"), [({}, 2), ({"waving": False}, 1)])
def test_a_flag_that_is_only_ever_true_is_false_where_absent(third, size):
    dataset = make_dataset([([{"waving": True}, {}, third], [{"confidence": 0.9}])])
    po.find_weaknesses(dataset)
    found = po.explore(dataset, where="waving = false")
    assert found.overall.size == len(found.view()) == size


def test_a_comparison_finds_what_got_worse_and_its_mirror_what_got_better(two_detectors):
    comparison = po.compare_detectors(two_detectors, "baseline")
    (worse,) = comparison.worse
    assert (worse.conditions, worse.rate_before, comparison.better) == ({"coat": "$a"}, 0, [])
    assert (len(worse.view()), len(worse.view("newly missed"))) == (worse.size, worse.newly_missed)
    assert po.load_comparison(two_detectors) == comparison
    mirror = CliRunner().invoke(cli, ["compare-detectors", two_detectors.name, "predictions", "--pred-field=baseline"])
    assert "Better: people with coat “$a”" in mirror.output


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("- {slice: coat = a.b, max_miss_rate: 20%}", 0),
        ("Requirements:\n- {Slice: {coat: $a}, Max miss rate: '0,2'}\n- {slice: coat = none, max_miss_rate: 1}", 3),
        ("- {slice: coat = a.b and speed < 0.1, max_miss_rate: 0.1}", 4),
        ("- {no_regression_from: baseline}", 3),
        ("- {slice: coat = a.b, no_regression_from: baseline, tolerance: 20%}", 0),
    ],
)
def test_the_exit_code_of_a_check(two_detectors, tmp_path, text, code):
    arguments = ["check", two_detectors.name, str(write(tmp_path, {"r.yaml": text}) / "r.yaml")]
    assert CliRunner().invoke(cli, arguments, catch_exceptions=False).exit_code == code


@pytest.mark.parametrize(
    ("requirement", "message"),
    [
        ({"slice": "cot = a", "max_miss_rate": 0.2}, "requirement 1: There is no column 'cot'"),
        ({"max_miss_rate": 20}, "write a fraction"),
        ({"max_misses": 0.2}, "unknown key 'max_misses'"),
        ({"no_regression_from": "absent"}, "no field of boxes named 'absent'"),
    ],
)
def test_a_faulty_requirement_is_named(two_detectors, requirement, message):
    with pytest.raises(po.PearlOpsError, match=message):
        po.check(two_detectors, [requirement])


def test_false_positives_and_poor_localisation():
    person, shifted, ghost = ({"bounding_box": [x, 0.1, 0.1, 0.2], "confidence": 0.9} for x in (0.1, 0.125, 0.8))
    frames = [([person], [shifted, ghost] if n % 2 else [person], {"fog": bool(n % 2)}) for n in range(100)]
    dataset = make_dataset(frames)
    false = po.find_weaknesses(dataset, error="false_positive")
    assert false.headline.startswith("50 of 150 predictions are false")
    assert false.slices[0].view("missed").values("predictions.bounding_box") == [ghost["bounding_box"]] * 50
    loose = po.find_weaknesses(dataset, error="localization")
    assert loose.slices[0].headline == "people marked fog: 100% poorly located, against 0% of the rest"
    assert po.find_weaknesses(dataset, error="localization", error_below=0.55).misses == 0


def test_a_users_own_error_column_on_boxes_or_images():
    dataset, _ = tagged_dataset(images=150)
    tags = dataset.values(f"{BOXES}.tag_shirt")
    dataset.set_values(f"{BOXES}.mask_iou", [[0.3 if tag == "red" else 0.9 for tag in row] for row in tags])
    dataset.set_values("failed", [None, *("red" in row for row in tags[1:])])
    with pytest.raises(po.PearlOpsError, match="say which are errors"):
        po.find_weaknesses(dataset, error="mask_iou")
    on_boxes = po.find_weaknesses(dataset, error="mask_iou", error_below=0.5, exclude=["failed"])
    assert [item.conditions for item in on_boxes.slices] == [{"shirt": "red"}]
    on_images = po.find_weaknesses(dataset, error="failed")
    (weak,) = on_images.slices
    assert (weak.description, len(weak.view())) == ("images with a person tagged shirt red", on_images.misses)
    assert "1 images have no 'failed'" in on_images.notes[0]


def test_an_edit_during_a_comparison_leaves_it_out_of_date(two_detectors, monkeypatch):
    dataset, read = two_detectors.clone(), Baseline.of

    def read_then_edit(*given):
        errors = read(*given)
        dataset.limit(1).set_field("baseline.detections.confidence", 0.1).save()
        return errors

    monkeypatch.setattr(Baseline, "of", read_then_edit)
    assert "predictions have changed" in po.compare_detectors(dataset, "baseline").notes[0]
