"""No step destroys earlier work or acts on other people than were meant, and a result knows when it is out of date."""

import shutil
from pathlib import Path

import fiftyone as fo
import pytest

import pearl_ops as po
from pearl_ops.objects.taggings import StoredTags
from pearl_ops.workflows.tags.diagnosis import load_diagnosis
from pearl_ops.workflows.tags.explaining import explain_stored_tag
from tests.helpers import SHIRTS, figure, make_dataset, tagged_dataset, voc, write
from tests.workflows.test_interruptions import Counting

BOXES = "ground_truth.detections"
WHOLE = {"bounding_box": [0, 0, 1, 1]}
SEVERAL = {"dimensions": {"shirt": SHIRTS["dimensions"]["shirt"] | {"multi_label": True}}}


@pytest.fixture
def people(tmp_path):
    write(tmp_path, {f"{n}.png": figure("red" if n % 2 else "blue", size=(64, 128)) for n in range(4)})
    frames = [([WHOLE | {"coat": "long"}], [WHOLE | {"confidence": 0.9}] * (n % 2)) for n in range(4)]
    return make_dataset(frames, f"{tmp_path}/{{}}.png", (64, 128))


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    dataset, shirts = tagged_dataset(images=40, path=f"{tmp_path_factory.mktemp('shirts')}/{{}}.jpg")
    po.find_weaknesses(dataset, depth=1)
    return dataset, shirts


def values(dataset, name):
    dataset.reload()
    return dataset.values(f"{BOXES}.{name}", unwind=True)


def test_predictions_that_are_imported_again_keep_what_was_added(people, tmp_path):
    def results(*rows):
        return write(tmp_path, {"boxes.csv": "image,x,y,w,h,score\n" + "\n".join(rows)}) / "boxes.csv"

    po.import_predictions(people, results("0.png,0,0,32,64,0.9", "0.png,32,64,32,64,0.8"), "found")
    people.tag_labels("checked", label_fields="found")
    po.import_predictions(people, results("0.png,0,0,32,64,0.7", "0.png,16,64,32,64,0.8"), "found")
    assert [(box.confidence, box.tags) for box in people.first().found.detections] == [(0.7, ["checked"]), (0.8, [])]

    people.rename_sample_field("ground_truth", "truth")
    po.find_weaknesses(people, "found", "truth")
    with pytest.raises(po.PearlOpsError, match="already holds the labels"):
        po.import_predictions(people, results("0.png,0,0,32,64,0.7"), "truth", overwrite=True)


def test_a_dataset_whose_boxes_are_gone_does_not_pass_for_its_folder(tmp_path):
    files = {f"{n}.xml": voc(("person", 1, 1, 20, 50)) for n in range(3)} | {f"{n}.jpg": (200, 100) for n in range(3)}
    dataset = po.import_dataset(write(tmp_path, files))
    dataset.limit(1).set_values("ground_truth", [fo.Detections()])
    with pytest.warns(po.PearlOpsWarning, match="1 of these boxes were edited"):
        assert po.import_dataset(tmp_path).name == dataset.name
    dataset.clear_sample_field("ground_truth")
    assert po.import_dataset(tmp_path).count(BOXES) == 3

    def take_the_name(*_):
        if not fo.dataset_exists("taken meanwhile"):
            fo.Dataset("taken meanwhile").add_sample(fo.Sample(filepath="mine.jpg"))

    with pytest.raises(po.PearlOpsError, match="took the name"):
        po.import_dataset(tmp_path, name="taken meanwhile", progress=take_the_name)
    assert len(fo.load_dataset("taken meanwhile")) == 1


def test_unreadable_images_cost_neither_tags_nor_predictions(people, tiny_model, tmp_path):
    assert po.tag(people, ontology=SHIRTS, model=tiny_model).fields["shirt"] == f"{BOXES}.tag_shirt"
    tags = values(people, "tag_shirt")
    predictions = people.values("predictions.detections.id")
    (tmp_path / "1.png").rename(tmp_path / "away.png")
    with pytest.warns(po.PearlOpsWarning, match="partial"):
        po.tag(people, ontology=SHIRTS, model=tiny_model)
    with pytest.raises(po.PearlOpsError, match="would erase the tags"):
        po.tag(people, ontology=SEVERAL, model=tiny_model)
    with pytest.raises(po.PearlOpsError, match="was left as it is"):
        po.detect(people, model=Counting(), overwrite=True)
    assert (values(people, "tag_shirt"), people.values("predictions.detections.id")) == (tags, predictions)

    (tmp_path / "away.png").rename(tmp_path / "1.png")
    po.detect(people, model=(detector := Counting()), overwrite=True)
    assert (detector.calls, people.count("predictions.detections")) == (1, 4)


def test_the_people_are_found_in_a_field_of_any_name(people, tiny_model):
    people.rename_sample_field("ground_truth", "walkers")
    assert po.tag(people, ontology=SHIRTS, model=tiny_model).fields["shirt"] == "walkers.detections.tag_shirt"
    people.clone_sample_field("walkers", "others")
    with pytest.raises(po.PearlOpsError, match="Several fields hold people"):
        po.tag(people, ontology=SHIRTS, model=tiny_model)
    assert po.tag(people, "images", SHIRTS, tiny_model).fields["shirt"] == "tag_shirt"


def test_reviews_outlast_a_change_of_their_dimension(people, tiny_model):
    def answer(ontology, value):
        po.tag(people, ontology=ontology, model=tiny_model)
        people.set_values(f"{BOXES}.tag_shirt", [[["red"] if ontology is SEVERAL else "red"]] * 4)
        po.find_weaknesses(people)
        review = po.review(people, "shirt red = yes" if ontology is SEVERAL else "shirt = red")
        return review.answer({review.page()[0].id: {"shirt": value}}).reviewed

    assert [answer(SHIRTS, "blue"), answer(SEVERAL, ["red"]), answer(SHIRTS, "red")] == [1, 2, 3]
    reviewed = [sample.ground_truth.detections[0].get_attribute_value("reviewed_shirt", None) for sample in people]
    assert sorted(filter(None, reviewed)) == [["blue"], ["red"], ["red"]]


def test_two_reviewers_share_the_queue_and_keep_each_others_answers(reported):
    dataset, shirts = reported[0].clone(), reported[1]
    review = po.review(dataset, "shirt = red")
    left_open = po.review(dataset, "shirt = red")
    stale_page = left_open.page(5)
    first, second = (review.page(5, reviewer=name) for name in ("first", "second"))
    assert first == stale_page and not {item.id for item in first} & {item.id for item in second}
    assert review.answer({item.id: {"shirt": shirts[item.id]} for item in second}, reviewer="second").reviewed == 5
    assert review.answer({item.id: {"shirt": "red"} for item in first}, reviewer="first").reviewed == 10

    with pytest.warns(po.PearlOpsWarning, match="answered for 5 of these people meanwhile"):
        left_open.answer({item.id: {"shirt": "blue"} for item in stale_page})
    review.answer({first[0].id: {"shirt": "blue"}}, reviewer="first")  # one's own can be corrected
    stored = dict(zip(values(dataset, "id"), values(dataset, "reviewed_shirt"), strict=True))
    assert [stored[item.id] for item in first] == ["blue", "red", "red", "red", "red"]


def test_explore_and_review_keep_to_their_view(reported):
    dataset = reported[0].clone()
    for view in (dataset.limit(10), dataset.to_patches("ground_truth").limit(40)):
        explored = po.explore(view, "shirt")
        assert explored.overall.size == len(explored.view()) == 40
        assert {item.id for item in po.review(view, "shirt = red").queue} == set(values(dataset, "id")[:40])
    assert len(po.review(dataset, "shirt = red").queue) == 160


def test_a_renamed_report_keeps_its_views_and_a_view_is_saved_once(reported):
    dataset = reported[0].clone()
    report = po.load_report(dataset)
    size = report.slices[0].size
    name = po.save_slice_view(dataset, report.slices[0])
    assert po.save_slice_view(dataset, report.slices[0]) == name
    dataset.rename_run(report.key, "signed")
    assert po.find_weaknesses(dataset.limit(5), key=report.key).people == 20
    assert len(po.load_report(dataset, "signed").slices[0].view()) == len(dataset.load_saved_view(name)) == size


def test_read_only_fields_are_not_written(people, tiny_model):
    for name in ("ground_truth", "predictions"):
        field = people.get_field(name)
        field.read_only = True
        field.save()
    for step in (
        lambda: po.tag(people, ontology=SHIRTS, model=tiny_model),
        lambda: po.find_weaknesses(people),
        lambda: po.detect(people, model=Counting(), overwrite=True),
    ):
        with pytest.raises(po.PearlOpsError, match="is read-only"):
            step()


def test_a_file_replaces_only_one_of_its_own_kind(reported, teams, tiny_model, tmp_path):
    report = po.load_report(reported[0])
    savers = [report.save, po.load_ontology(SHIRTS).save, po.calibrate(teams[0], None, teams[1], tiny_model).save]
    for number, save in enumerate(savers):
        path = tmp_path / f"{number}.json"
        save(path)
        save(path)
        for other in savers[:number] + savers[number + 1 :]:
            with pytest.raises(po.PearlOpsError, match="exists and is no"):
                other(path)
    for suffix in (".csv", ".html"):
        report.save(report.save(tmp_path / f"report{suffix}"))
        with pytest.raises(po.PearlOpsError, match="exists and is no report"):
            report.save(write(tmp_path, {f"mine{suffix}": "image,x,y\n"}) / f"mine{suffix}")


def test_each_dimension_keeps_the_settings_that_tagged_it(people, tiny_model):
    def scorings():
        return {name: own["scoring"] for name, own in StoredTags.of(people, None, "tag_").settings.items()}

    first = po.tag(people, ontology=SHIRTS, model=tiny_model)
    po.tag(people, ontology=SHIRTS, model=tiny_model, dimensions=["shirt"], scoring="naive")
    assert po.tag(people, ontology=SHIRTS, model=tiny_model, dimensions=["trousers"]).key == first.key
    assert scorings() == {"shirt": "naive", "trousers": "region"}

    box = people.first().ground_truth.detections[0]
    for tables in (
        po.inspect_crop(people, box.id),
        explain_stored_tag(people, box.id, po.diagnose_tags(people), "shirt"),
    ):
        assert tables["shirt"].iloc[:, 0][box.tag_shirt] == pytest.approx(box.tag_shirt_confidence, abs=1e-3)

    po.diagnose_tags(people)
    assert load_diagnosis(people)[0].staleness == ""
    po.tag(people, ontology=SEVERAL, model=tiny_model)
    assert "predicted tags have changed" in load_diagnosis(people)[0].staleness


def test_results_name_their_origin_and_notice_attributes_and_images(people, tiny_model, tmp_path):
    po.detect(people, "found", Counting())
    po.tag(people, ontology=SHIRTS, model=tiny_model)
    report = po.find_weaknesses(people, "found")
    comparison = po.compare_detectors(people, "predictions", "found")
    gate = po.check(people.limit(2), [{"max_miss_rate": 0.5}], "found")
    for result, covered in ((report, "all 4 images"), (comparison, "all 4 images"), (gate, "2 of its 4 images")):
        assert all(part in str(result) for part in ("Made 20", covered, "from counting", f"tags by {tiny_model}"))

    people.set_values(f"{BOXES}.coat", [["short"]] * 4)
    assert "attributes have changed" in po.load_comparison(people).staleness
    (tmp_path / "0.png").touch()
    assert po.load_report(people).out_of_date == ["attributes"]
    shutil.copy(tmp_path / "1.png", tmp_path / "0.png")
    assert po.load_report(people).out_of_date == ["attributes", "images"]


def test_an_exported_dataset_shows_its_own_images(reported, tmp_path):
    dataset = reported[0].clone()
    po.review(dataset, "shirt = red")
    dataset.export(str(tmp_path), fo.types.FiftyOneDataset, progress=False)
    moved = fo.Dataset.from_dir(str(tmp_path), fo.types.FiftyOneDataset, progress=False)
    paths = [item.path for item in po.review(moved, "shirt = red").page()]
    paths += [example["path"] for example in po.load_report(moved).slices[0].examples]
    assert all(Path(path).is_relative_to(tmp_path) for path in paths)
