import fiftyone as fo
import pytest

import pearl_ops as po
from pearl_ops.workflows.ingest.importing import _digest
from tests.helpers import coco, read, voc, write
from tests.readers.test_properties import PREDICTIONS
from tests.readers.test_scenes import BOX, IMAGE, LAYOUTS


def boxes(dataset, field="predictions"):
    return [box for image in dataset.values(f"{field}.detections.bounding_box") for box in image or []]


def result(image_id, **more):
    return {"image_id": image_id, "category_id": 1, "bbox": BOX, "score": 0.9} | more


def test_import_declares_attributes_and_says_what_it_read(tmp_path, capsys):
    annotations = [{"bbox": BOX, "iscrowd": 1, "attributes": {"label": "x", "lean": 1}}, {"bbox": BOX, "lean": "half"}]
    dataset = po.import_dataset(write(tmp_path, {"val.json": coco(annotations), "a.jpg": IMAGE, "b.jpg": IMAGE}))
    assert dataset.persistent
    assert dataset.values("tags") == [["val"], ["val", "unlabelled"]]
    assert boxes(dataset, "ground_truth")[0] == pytest.approx([0.05, 0.2, 0.15, 0.4])
    assert dataset.first().ground_truth.detections[0].original_label == "x"
    assert dataset.distinct("ground_truth.detections.lean") == ["1", "half"]
    assert isinstance(dataset.get_field("ground_truth.detections.iscrowd"), fo.BooleanField)
    assert "2 boxes: 2 person" in capsys.readouterr().out


def test_importing_twice_makes_no_duplicates_and_replaces_nothing_unasked(tmp_path):
    first = po.import_dataset(write(tmp_path, LAYOUTS["voc"]))
    assert po.import_dataset(tmp_path) is first
    assert len(first) == 1
    write(tmp_path, {"Annotations/a.xml": voc()})
    assert po.import_dataset(tmp_path).name == f"{first.name}-2"
    with pytest.raises(po.PearlOpsError, match="exists and holds other data"):
        po.import_dataset(tmp_path, name=first.name)
    assert boxes(po.import_dataset(tmp_path, name=first.name, overwrite=True), "ground_truth") == []


@pytest.mark.parametrize(
    ("files", "call", "message"),
    [
        ({}, lambda path: po.import_dataset(path / "absent"), "does not exist"),
        ({"a.doc": "text"}, po.import_dataset, "no annotations in a layout that is known"),
        ({"a.jpg": IMAGE}, po.audit, "no field of boxes named 'ground_truth'"),
        ({"a.xml": voc(("person", 0, 0, -1, 1))}, po.import_dataset, "negative width"),
        ({"a.xml": voc(("car", *BOX))}, po.audit, r"no people .*its labels are car"),
        (LAYOUTS["voc"], lambda path: po.audit(path, gt_field="gt"), "no field of boxes named 'gt'"),
        (LAYOUTS["voc"], lambda path: po.audit(path, model=path), "cannot be loaded"),
        (LAYOUTS["voc"], lambda path: po.audit(path, detector=str(path)), "cannot be loaded"),
    ],
)
def test_a_failure_is_one_sentence_and_leaves_no_dataset(tmp_path, files, call, message):
    before = fo.list_datasets()
    with pytest.raises(po.PearlOpsError, match=message) as error:
        call(write(tmp_path, files))
    assert "\n" not in str(error.value)
    assert fo.list_datasets() == before


def test_attribute_labels_and_their_distribution(tmp_path):
    text = "file,hat,weather,identity\na.jpg,1,$a$,7\nb.jpg,0,$a$,7\nc.jpg,0,,8"
    dataset = po.import_dataset(write(tmp_path, {"a.csv": text} | {f"{name}.jpg": IMAGE for name in "abc"}))
    assert dataset.values(["label_hat.label", "original_hat", "identity"]) == (
        ["yes", "no", "no"],
        list("100"),
        list("778"),
    )
    assert po.label_distribution(dataset, tmp_path / "x.png") == {"hat": {"no": 2, "yes": 1}, "weather": {"$a$": 2}}
    assert (tmp_path / "x.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("format", PREDICTIONS)
def test_predictions_in_each_format(tmp_path, format):
    dataset = po.import_dataset(write(tmp_path / "data", LAYOUTS["mot" if format == "mot" else "voc"]))
    name, writer = PREDICTIONS[format]
    for _ in range(2):
        po.import_predictions(dataset, write(tmp_path / "results", {name: writer(*BOX)}), "predictions")
    assert boxes(dataset) == [pytest.approx([0.05, 0.2, 0.15, 0.4])]


def test_results_use_the_ids_of_the_annotation_file(tmp_path):
    dataset = po.import_dataset(write(tmp_path / "data", {"a.json": coco([], ["8.jpg", "7.jpg"])}))
    write(tmp_path, {"r.json": [result(8, category_id=3), result(99)], "wrong.json": [result(123)]})
    with pytest.raises(po.PearlOpsError, match=r"ids such as '123', and the dataset has '7'"):
        po.import_predictions(dataset, tmp_path / "wrong.json")
    assert not dataset.has_field("predictions")
    assert po.import_predictions(dataset, tmp_path / "r.json").unmatched == ["99"]
    assert dataset.values("predictions.detections.label") == [[], ["car"]]


def test_ids_that_repeat_between_splits_are_of_one_split_only(tmp_path):
    files = {"train.json": coco([{"bbox": BOX}], list("abcde")), "val.json": coco([{"bbox": BOX}], ["f"])}
    dataset = po.import_dataset(write(tmp_path / "data", files))
    po.import_predictions(dataset, write(tmp_path, {"results.json": [result(7)]}) / "results.json")
    report = po.find_weaknesses(dataset)
    assert (report.people, report.misses, report.images) == (1, 0, 1)
    assert "5 images that the detector has not seen were left out." in report.notes


def test_other_predictions_are_replaced_only_when_asked(tmp_path):
    dataset = po.import_dataset(write(tmp_path / "data", LAYOUTS["coco"]))
    write(tmp_path, {"a.json": [result(7)], "b.json": [result(7), result(7, score=0.8)]})
    po.import_predictions(dataset, tmp_path / "a.json")
    for field in ("predictions", "ground_truth"):
        with pytest.raises(po.PearlOpsError, match="already"):
            po.import_predictions(dataset, tmp_path / "b.json", field)
    po.import_predictions(dataset, tmp_path / "b.json", overwrite=True)
    assert len(boxes(dataset)) == 2


def test_the_official_citypersons_figures(real_data):
    dataset = po.import_dataset(real_data("citypersons/annotations/anno_val.mat"))
    po.import_predictions(dataset, real_data("cp_pred/_temp_val.json"))
    rates = [po.log_average_miss_rate(dataset, subset=name) for name in ("reasonable", "small", "heavy", "all")]
    assert [round(100 * rate, 2) for rate in rates] == [9.27, 13.48, 36.26, 35.76]


def test_a_class_id_saved_as_a_float_is_that_class(tmp_path):
    dataset = po.import_dataset(write(tmp_path / "data", LAYOUTS["coco"]))
    po.import_predictions(dataset, write(tmp_path, {"r.json": [result(7.0, category_id=3.0)]}) / "r.json")
    assert dataset.values("predictions.detections.label") == [["car"]]


def test_real_bdd_predictions(real_data):
    folder = real_data("scalabel/tests/eval/testcases")
    dataset = po.import_dataset(folder / "box_track/track_sample_anns.json")
    imported = po.import_predictions(dataset, folder / "det/bbox_predictions.json")
    assert not imported.unmatched and 0 < po.find_weaknesses(dataset).misses < 191


@pytest.mark.parametrize(
    ("layout", "digest"),
    [
        ("voc", "b7aa06f9d19355da"),
        ("coco", "19ed4347e3be1006"),
        ("yolo", "c09d5c09309c3467"),
        ("kitti", "d051a38aaa375922"),
        ("mot", "33cbdc1ea998175c"),
        ("bdd100k", "6350947858020809"),
        ("masks", "40ff90b1563a78f8"),
    ],
)
def test_the_same_files_keep_the_digest_that_the_first_release_stored(tmp_path, layout, digest):
    reading = read(write(tmp_path, LAYOUTS[layout]), class_id=12 if layout == "masks" else None)
    for frame in reading.frames:
        frame.path = frame.path.relative_to(tmp_path)
    assert _digest(reading).startswith(digest)
