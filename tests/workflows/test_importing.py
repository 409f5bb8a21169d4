import inspect
from datetime import datetime

import fiftyone as fo
import pytest
from bson import ObjectId

import pearl_ops as po
from pearl_ops.core.images import IMAGE_SUFFIXES
from pearl_ops.core.options import parameters_of
from pearl_ops.store import samples
from tests.helpers import coco, read, voc, write
from tests.readers.test_properties import PREDICTIONS
from tests.readers.test_scenes import BOX, IMAGE, LAYOUTS

TABLE = {"a.csv": "file,hat,split\na.jpg,1,train\nb.jpg,0,test", "a.jpg": IMAGE, "b.jpg": IMAGE}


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
        ("table", "6a6e1819f93465b2"),
    ],
)
def test_the_same_files_keep_the_digest_that_the_first_release_stored(tmp_path, layout, digest):
    reading = read(write(tmp_path, (LAYOUTS | {"table": TABLE})[layout]), class_id=12 if layout == "masks" else None)
    for frame in reading.frames:
        frame.path = frame.path.relative_to(tmp_path)
        frame.added_later = 1
    assert reading.digest.startswith(digest)


def add_with_fiftyone(dataset, reading):
    """The same records through FiftyOne's public API, by its fastest way: a declared schema and no validation."""
    frames = reading.frames
    of_frames = samples.Attributes((frame.attributes for frame in frames), samples.RESERVED_ON_SAMPLES)
    all_boxes = [box for frame in frames for box in frame.boxes or []]
    of_boxes = samples.Attributes((box.attributes for box in all_boxes), samples.RESERVED_ON_BOXES)
    dataset.media_type = "image"
    if reading.has_boxes:
        dataset.add_sample_field("ground_truth", fo.EmbeddedDocumentField, embedded_doc_type=fo.Detections)
    schema = of_boxes.schema("ground_truth.detections.") | samples._sample_schema(frames, of_frames)
    for name, field in schema.items():
        kind = getattr(field, "document_type", None)
        subfield = fo.StringField if isinstance(field, fo.ListField) else None
        dataset.add_sample_field(name, type(field), kind, subfield, description=field.description)

    def detection(box):
        attributes = of_boxes.convert(box.attributes)
        return fo.Detection(label=box.label, bounding_box=list(box.xywh), confidence=box.confidence, **attributes)

    def sample(frame):
        fields = of_frames.convert(frame.attributes)
        fields |= {f"original_{name}": value for name, value in frame.original_labels.items()}
        fields |= {f"label_{name}": fo.Classification(label=label) for name, label in frame.labels.items()}
        if frame.source_id is not None:
            fields["source_id"] = frame.source_id
        if frame.boxes is not None:
            fields["ground_truth"] = fo.Detections(detections=list(map(detection, frame.boxes)))
        if frame.size_wh:
            fields["metadata"] = fo.ImageMetadata(width=frame.size_wh[0], height=frame.size_wh[1])
        tags = [tag for tag in (frame.split, None if frame.is_labelled else "unlabelled") if tag]
        return fo.Sample(filepath=str(frame.path), tags=tags, **fields)

    dataset.add_samples(map(sample, frames), validate=False, progress=False)


def comparable(value, ids):
    """With each value's type, and only the type of what differs each time. Collects the documents' ids."""
    if isinstance(value, list):
        return [comparable(item, ids) for item in value]
    if isinstance(value, dict):
        if "_id" in value:
            ids.append(value["_id"])
        return {key: 0.999 <= item < 1 if key == "_rand" else comparable(item, ids) for key, item in value.items()}
    return type(value), None if isinstance(value, ObjectId | datetime) else value


MIXED = [{"bbox": BOX, "lean": 1, "tags": "x", "big": 2**70, "iscrowd": 1}, {"bbox": [1, 2, 3, 4], "lean": 0.5}]
STORED = {
    "boxes": {"val.json": coco(MIXED, ["a.jpg", "b.jpg", "absent.jpg"])} | {f"{name}.jpg": IMAGE for name in "abc"},
    "confidences": LAYOUTS["yolo"] | {"labels/a.txt": "1 0.125 0.4 0.15 0.4 0.5"},
    "video": LAYOUTS["mot"],
    "labels": TABLE,
    "lists": {"VIPeR/archive/Label.txt": "1 personalMale accessoryHat", "VIPeR/archive/1_a.jpg": IMAGE},
    "images": {f"a{suffix}": IMAGE for suffix in IMAGE_SUFFIXES},
}


@pytest.mark.parametrize("kind", STORED)
def test_the_documents_and_the_schema_are_those_of_add_samples(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(samples, "BATCH_SIZE", 2)
    ours = po.import_dataset(write(tmp_path, STORED[kind]))
    theirs = fo.Dataset()
    add_with_fiftyone(theirs, read(tmp_path))
    documents = list(ours._sample_collection.find())
    ids = []
    assert comparable(documents, ids) == comparable(list(theirs._sample_collection.find()), [])
    assert len(set(ids)) == len(ids)
    assert {document["_dataset_id"] for document in documents} == {ours._doc.id}
    assert comparable(ours._doc.to_dict()["sample_fields"], []) == comparable(
        theirs._doc.to_dict()["sample_fields"], []
    )
    assert ours.list_indexes() == theirs.list_indexes()


def test_an_imported_dataset_can_be_edited_cloned_and_exported(tmp_path):
    dataset = po.import_dataset(write(tmp_path / "data", LAYOUTS["coco"]))
    sample = dataset.first()
    sample.ground_truth.detections[0].label = "car"
    sample.save()
    assert sample.last_modified_at > sample.created_at
    dataset.clone().take(1).export(str(tmp_path / "out"), fo.types.COCODetectionDataset, progress=False)
    assert [box.label for box in read(tmp_path / "out").frames[0].boxes] == ["car"]


def test_every_parameter_is_declared():
    assert list(parameters_of(po.import_dataset)) == list(inspect.signature(po.import_dataset).parameters)
