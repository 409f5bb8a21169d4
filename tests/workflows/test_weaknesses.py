import csv
import json

import fiftyone as fo
import pytest
from fiftyone import ViewField as F
from PIL import Image

import pearl_ops as po
from pearl_ops.report.export import csv_text
from tests.helpers import make_dataset, planted_dataset, write

SURE = {"confidence": 0.9}
ELSEWHERE = {"bounding_box": [0.6, 0.1, 0.1, 0.2]}


@pytest.fixture(scope="module")
def planted():
    return planted_dataset(lambda person: person["coat"] == "$a" and person["weather"] == "$rain", images=200)


@pytest.mark.parametrize(
    ("frame", "people", "misses", "false_positives"),
    [
        ((None, [SURE]), 0, 0, 1),
        (([{"label": "pedestrian"}], [SURE | {"label": "Person"}]), 1, 0, 0),
        (([{}], [SURE | {"label": "car"}]), 1, 1, 0),
        (([{}], [{"confidence": 0.01}]), 1, 1, 0),
        (([{}], None), 1, 1, 0),
        (([{"ignore": 1}, {"iscrowd": True}, {"label": "rider"}], []), 0, 0, 0),
        (([{"iscrowd": 1}], [SURE, SURE]), 0, 0, 0),
        (([{"bounding_box": [-0.05, 0.1, 0.1, 0.2]}], []), 1, 1, 0),
        (([{"bounding_box": [0.1, 0.1, 0, 0.2]}, {"bounding_box": [1.1, 0.1, 0.1, 0.2]}], []), 0, 0, 0),
        ((None, [SURE], {"tags": ["unlabelled"]}), 0, 0, 0),
    ],
)
def test_who_counts(frame, people, misses, false_positives):
    report = po.find_weaknesses(make_dataset([([{}], [SURE]), frame]))
    assert (report.people - 1, report.misses, report.false_positives) == (people, misses, false_positives)


def test_predictions_without_confidence_are_certain_with_one_warning():
    with pytest.warns(po.PearlOpsWarning, match="2 predictions have no confidence") as caught:
        assert po.find_weaknesses(make_dataset([([{}], [{}])] * 2)).misses == 0
    assert sum(warning.category is po.PearlOpsWarning for warning in caught) == 1


def test_a_slice_of_the_users_own_attributes_and_its_views(planted):
    (weak,) = po.find_weaknesses(planted).slices
    assert weak.conditions == {"coat": "$a", "weather": "$rain"}
    assert [len(weak.view(outcome)) for outcome in ("all", "missed", "found")] == [
        weak.size,
        weak.misses,
        weak.size - weak.misses,
    ]
    (name,) = {po.save_slice_view(planted, weak) for _ in range(2)}
    assert len(planted.load_saved_view(name)) == weak.size


def test_thresholds_lists_and_missing_values_select_the_same_people_in_the_database():
    dataset = planted_dataset(
        lambda person: person["height"] < 50 or person["speed"] < 0.1 or person["weather"] == "sun"
    )
    dataset.match(F("weather") == "sun").tag_samples("$glare")
    dataset.delete_sample_field("weather")
    sample = dataset.first()
    sample.ground_truth.detections[0].speed, sample.ground_truth.detections[1].speed = None, float("nan")
    sample.save()
    slices = po.find_weaknesses(dataset, depth=1).slices
    assert [list(item.conditions) for item in slices] == [["height"], ["tags $glare"], ["speed"]]
    assert slices[0].description == "people under 50 px tall"
    assert [len(item.view()) for item in slices] == [item.size for item in slices]


def test_a_hidden_label_keeps_its_prediction():
    adult = {"bounding_box": [0.1, 0.1, 0.1, 0.3], "age": "adult"}
    child = {"bounding_box": [0.11, 0.15, 0.1, 0.25], "age": "child"}
    far_adult = {"bounding_box": [0.5, 0.1, 0.1, 0.3], "age": "adult"}
    crowd = {"bounding_box": [0.7, 0.1, 0.2, 0.3], "iscrowd": 1}
    found = [{"bounding_box": box["bounding_box"], "confidence": 0.9} for box in (adult, far_adult, crowd)]
    dataset = make_dataset([([adult, child, far_adult, crowd], found)] * 3)
    children = dataset.filter_labels("ground_truth", F("age") == "child")
    for view in (children, children.to_patches("ground_truth")):
        report = po.find_weaknesses(view)
        assert (report.people, report.misses, report.false_positives) == (3, 3, 0)
    assert po.verify_fix(report, "predictions").overall.rate_after == 1


def test_a_view_gives_what_a_copy_of_it_gives_and_spoils_no_earlier_report(planted):
    whole = po.find_weaknesses(planted)
    view = planted.filter_labels("ground_truth", F("speed") > 0.3, only_matches=False)
    reports = [po.find_weaknesses(samples) for samples in (view, view.clone(), view.to_patches("ground_truth"))]
    assert len({(report.people, report.misses, report.slices[0].size) for report in reports}) == 1
    assert reports[0].people < whole.people
    assert [len(report.slices[0].view()) for report in (whole, reports[0])] == [
        whole.slices[0].size,
        reports[0].slices[0].size,
    ]


def test_images_that_are_out_of_reach_keep_their_measurements_and_slices(tmp_path):
    write(tmp_path / "drive", {f"{n}.jpg": Image.new("L", (50, 50), 200 if n % 2 else 20) for n in range(60)})
    dataset = make_dataset([([{}], [SURE] * (n % 2)) for n in range(60)], f"{tmp_path}/drive/{{}}.jpg")
    (dark,) = po.find_weaknesses(dataset, key="before").slices
    (tmp_path / "drive").rename(tmp_path / "unplugged")
    after = po.find_weaknesses(dataset, key="after")
    assert list(dark.conditions) == ["light"] and after.slices[0].conditions == dark.conditions
    assert len(dark.view()) == len(after.slices[0].view()) == 30
    assert any("60 people could not be cropped" in note for note in after.notes)


def test_a_report_is_a_run_that_reloads_and_is_deleted_with_its_field(planted):
    report = po.find_weaknesses(planted, key="mine")
    assert po.load_report(planted) == po.find_weaknesses(planted, key="mine") == report
    planted.delete_run("mine")
    assert "mine" not in po.list_reports(planted)
    assert planted.count("ground_truth.detections.mine_outcome") == 0


def test_fiftyones_own_evaluation_is_not_searched(planted):
    dataset = planted.clone()
    dataset.evaluate_detections("predictions", gt_field="ground_truth", eval_key="eval", progress=False)
    assert not [name for name in po.find_weaknesses(dataset).columns if "eval" in name or "outcome" in name]


def test_tracks_are_clusters_unasked():
    people = [{"track_id": str(track), "coat": f"c{track % 2}", "visibility": 0.5} for track in range(4)]
    frames = [([person], [SURE] * (person["coat"] == "c0")) for person in people for _ in range(30)]
    dataset = make_dataset(frames)
    report = po.find_weaknesses(dataset)
    assert (report.slices, report.settings["clusters"], report.settings["adjust_for"]) == (
        [],
        4,
        ["height", "visibility"],
    )
    assert po.find_weaknesses(dataset, group_by="id").slices


def test_saved_files_keep_text_as_text(tmp_path):
    report = po.find_weaknesses(planted_dataset(lambda person: person["coat"] == "<b>x</b>", images=60))
    content = json.loads(report.save(tmp_path / "r.json").read_text())
    assert (content["format_version"], content["slices"][0]["conditions"]) == (1, {"coat": "<b>x</b>"})
    (row,) = csv.DictReader(report.save(tmp_path / "r.csv").read_text().splitlines())
    assert int(row["size"]) == report.slices[0].size
    assert "&lt;b&gt;x" in (html := report.save(tmp_path / "r.html").read_text())
    assert "<b>x" not in html
    assert csv_text([["=1+1", -1, "a"]]) == "'=1+1,-1,a\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"pred_field": "pred"}, "no field of boxes named 'pred'; choose from ground_truth, predictions"),
        ({"pred_field": "ground_truth"}, "cannot be both"),
        ({"iou": 50}, "fraction from 0 to 1"),
        ({"exclude": ["colour"]}, "no column 'colour'"),
        ({"key": "own"}, "already has a field 'ground_truth.detections.own_outcome'"),
    ],
)
def test_mistakes_change_nothing(arguments, message):
    dataset = make_dataset([([{"own_outcome": "mine"}], [SURE])])
    with pytest.raises(po.PearlOpsError, match=message):
        po.find_weaknesses(dataset, **arguments)
    assert dataset.list_runs() == []


def test_pedestrians_filters():
    small, overlapping = {"bounding_box": [0.8, 0.8, 0.02, 0.05]}, {"bounding_box": [0.15, 0.1, 0.1, 0.2]}
    dataset = make_dataset(
        [([{}, overlapping, small, ELSEWHERE | {"label": "car"}, ELSEWHERE | {"iscrowd": 1}], []), (None, [])]
    )
    cases = [{}, {"min_area": 1000}, {"min_area": 1001}, {"min_height": 51}, {"single_person": True}]
    assert [len(po.pedestrians(dataset, **case)) for case in cases] == [3, 3, 2, 2, 1]
    patches = po.pedestrians(dataset, min_height=51)
    assert isinstance(patches.first().ground_truth, fo.Detection)
    assert len(po.pedestrians(patches.limit(1))) == 1


def test_log_average_miss_rate_counts_all_images_but_the_unlabelled(tmp_path):
    frames = [([{}, ELSEWHERE], [SURE]), (None, [{"confidence": 0.95}]), (None, [SURE], {"tags": ["unlabelled"]})]
    dataset = make_dataset(frames)
    assert po.log_average_miss_rate(dataset, "predictions", subset="reasonable") == pytest.approx(0.5 ** (2 / 9))
    with pytest.raises(po.PearlOpsError, match="No person has height 50–75 px"):
        po.log_average_miss_rate(dataset, subset="small")


def edit_a_sample(dataset):
    sample = dataset.first()
    sample.ground_truth.detections[0].bounding_box[0] = 0.5
    sample.save()


EDITS = [
    edit_a_sample,
    lambda dataset: dataset.set_values("ground_truth.detections.label", [["ped"], ["ped"]]),
    lambda dataset: dataset.to_patches("ground_truth").limit(1).set_values("ground_truth.label", ["ped"]),
    lambda dataset: dataset.map_labels("ground_truth", {"person": "ped"}).save(),
    lambda dataset: dataset.delete_labels(ids=dataset.values("ground_truth.detections.id")[0]),
    lambda dataset: dataset.delete_samples(dataset.first()),
    lambda dataset: dataset.clear_sample_field("ground_truth"),
    lambda dataset: dataset.delete_sample_field("ground_truth"),
    lambda dataset: dataset.rename_sample_field("ground_truth", "people"),
]


@pytest.mark.parametrize("edit", EDITS)
def test_an_untouched_report_reads_no_boxes_and_every_kind_of_edit_is_noticed(edit, monkeypatch):
    po.find_weaknesses(dataset := make_dataset([([{}], [])] * 2))
    with monkeypatch.context() as patched:
        patched.delattr("pearl_ops.objects.staleness.digest_of")
        assert po.load_report(dataset).out_of_date == []
    edit(dataset)
    assert "boxes" in po.load_report(dataset).out_of_date
