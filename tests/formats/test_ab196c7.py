"""A dataset that the release ab196c7 stored opens whole, and work on it goes on. ``store_ab196c7.py`` made it."""

import gzip
import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import fiftyone as fo
import pytest
from bson import json_util
from fiftyone.core.odm import get_db_conn
from gridfs import GridFS
from PIL import Image

import pearl_ops as po

STORED = Path(__file__).with_name("ab196c7")
EXPECTED = json.loads((STORED / "expected.json").read_text())


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return shutil.copytree(STORED, tmp_path_factory.mktemp("ab196c7") / "stored").resolve()


@pytest.fixture
def dataset(folder):
    """The database's documents, as they would be had the files been in ``folder``."""
    text = gzip.decompress((folder / "database.json.gz").read_bytes()).decode().replace("/stored/", f"{folder}/")
    imported = json.loads(text)["import"]
    dump = json_util.loads(text.replace(imported["digest"], hashlib.sha256(imported["text"].encode()).hexdigest()))
    database = get_db_conn()
    others = set(database.datasets.distinct("name"))
    for name, documents in dump["documents"].items():
        database[name].insert_many(documents)
    for file in dump["files"]:
        GridFS(database).put(file["text"].encode(), _id=file["_id"], content_type="application/json")
    restored = fo.load_dataset(EXPECTED["name"])
    yield restored
    restored.delete()
    # FiftyOne leaves an empty copy of the saved view's patches, which the next test's view would load.
    for name in set(database.datasets.distinct("name")) - others:
        fo.delete_dataset(name)


def figures_of(result, names):
    return json.loads(json.dumps({name: getattr(result, name) for name in names}))


def people_in(view):
    return sorted(view.values("id"))


def assert_same_slices(slices, expected):
    assert len(slices) == len(expected) > 0
    for item, stored in zip(slices, expected, strict=True):
        assert figures_of(item, stored["figures"]) == stored["figures"]
        assert {outcome: people_in(item.view(outcome)) for outcome in stored["views"]} == stored["views"]


def assert_review_resumes(dataset):
    stored = EXPECTED["review"]
    review = po.review(dataset, "shirt = red")
    assert review.key == stored["key"]
    # A resumed review is judged anew, and its rate is the median of random draws.
    assert figures_of(review.result(), stored["result"]) == pytest.approx(stored["result"], abs=0.01)
    assert [item.id for item in review.page(10)] == stored["next_page"]
    ids, shirts = dataset.values(["ground_truth.detections.id", "ground_truth.detections.reviewed_shirt"], unwind=True)
    answers = {box_id: {"shirt": shirt} for box_id, shirt in zip(ids, shirts, strict=True) if shirt}
    assert answers == stored["answers"]
    return review


def test_the_boxes_and_tags_are_there(dataset):
    assert {field: dataset.count(f"{field}.detections") for field in EXPECTED["boxes"]} == EXPECTED["boxes"]
    assert dataset.count_values("ground_truth.detections.tag_shirt") == EXPECTED["tags"]
    assert sorted(dataset.list_runs()) == sorted(EXPECTED["runs"])


def test_the_report_opens_with_its_figures_and_people(dataset, tmp_path):
    assert po.list_reports(dataset) == [EXPECTED["report"]["key"]]
    report = po.load_report(dataset)
    assert figures_of(report, EXPECTED["report"]) == EXPECTED["report"]
    assert not report.out_of_date
    assert_same_slices(report.slices, EXPECTED["slices"])
    assert figures_of(report.slices[0].review, EXPECTED["review"]["result"]) == EXPECTED["review"]["result"]
    assert "red" in str(report)
    assert "red" in report.save(tmp_path / "report.html").read_text()


def test_the_report_is_out_of_date_only_once_what_it_counted_changes(dataset):
    dataset.tag_samples("looked at")
    assert not po.load_report(dataset).out_of_date
    dataset.limit(5).clear_sample_field("predictions")
    assert po.load_report(dataset).out_of_date == ["predictions"]


def test_the_comparison_opens_with_its_figures_and_people(dataset):
    comparison = po.load_comparison(dataset)
    assert comparison.key == EXPECTED["comparison"]
    assert "out of date" not in str(comparison)
    assert_same_slices(comparison.worse, EXPECTED["worse"])


def test_the_saved_view_selects_the_same_people_and_is_not_saved_twice(dataset):
    stored = EXPECTED["saved_view"]
    assert people_in(dataset.load_saved_view(stored["name"])) == stored["people"]
    assert po.save_slice_view(dataset, po.load_report(dataset).slices[0], "missed") == stored["name"]
    assert dataset.list_saved_views() == [stored["name"]]


def test_the_review_resumes_and_takes_more_answers(dataset):
    review = assert_review_resumes(dataset)
    result = review.answer({item.id: item.tags for item in review.page(10)})
    assert result.reviewed == EXPECTED["review"]["result"]["reviewed"] + 10
    assert sorted(dataset.list_runs()) == sorted(EXPECTED["runs"])


def test_the_same_search_replaces_the_report_and_keeps_its_review(dataset):
    report = po.find_weaknesses(dataset, **EXPECTED["search"])
    assert (report.key, report.misses) == (EXPECTED["report"]["key"], EXPECTED["report"]["misses"])
    assert people_in(dataset.load_saved_view(EXPECTED["saved_view"]["name"])) == EXPECTED["saved_view"]["people"]
    assert po.review(dataset, "shirt = red").key == EXPECTED["review"]["key"]
    assert_review_resumes(dataset)
    assert sorted(dataset.list_runs()) == sorted(EXPECTED["runs"])


def test_the_same_comparison_replaces_the_stored_one(dataset):
    assert po.compare_detectors(dataset, "baseline", **EXPECTED["search"]).key == EXPECTED["comparison"]
    assert sorted(dataset.list_runs()) == sorted(EXPECTED["runs"])


def test_importing_the_same_files_changes_nothing(dataset, folder):
    boxes = dataset.values("predictions.detections.id")
    assert po.import_dataset(folder / "walkers", name=dataset.name) is dataset
    po.import_predictions(dataset, folder / "predictions.json")
    assert dataset.values("predictions.detections.id") == boxes
    assert sorted(dataset.list_runs()) == sorted(EXPECTED["runs"])
    assert not po.load_report(dataset).out_of_date


def test_the_checkpoint_tags(folder):
    tagger = po.Tagger(model=folder / "checkpoint")
    picture = Image.open(folder / "walkers" / "00.png")
    crops = [picture.crop((left, 0, left + 64, 128)) for left in range(0, 256, 64)]
    shirts = ["red" if crop.getpixel((32, 40))[0] > 128 else "blue" for crop in crops]
    assert list(tagger.heads) == ["shirt"]
    assert tagger.label(crops)["shirt"].tolist() == shirts
    assert set(shirts) == {"red", "blue"}


def test_fiftyone_alone_deletes_each_run_with_its_fields(dataset):
    fields = [path for paths in EXPECTED["runs"].values() for path in paths]
    assert fields and all(dataset.has_field(path) for path in fields)
    program = "import sys, fiftyone; d = fiftyone.load_dataset(sys.argv[1]); [d.delete_run(k) for k in d.list_runs()]"
    subprocess.run([sys.executable, "-c", program, dataset.name], check=True)
    dataset.reload()
    assert not dataset.list_runs()
    assert [path for path in fields if dataset.has_field(path)] == []
    assert dataset.has_field("ground_truth.detections.reviewed_shirt")
