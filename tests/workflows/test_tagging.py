import fiftyone as fo
import numpy as np
import pandas as pd
import pytest
from fiftyone import ViewField as F
from PIL import Image

import pearl_ops as po
from pearl_ops.core import images
from pearl_ops.objects.measuring import store_measurements
from pearl_ops.objects.table import Objects
from pearl_ops.store.scope import Scope
from pearl_ops.vision.interface import Backbone
from tests.helpers import SHIRTS, figure, make_dataset, write

LEFT, RIGHT = {"bounding_box": [0, 0, 0.5, 1]}, {"bounding_box": [0.5, 0, 0.6, 1]}
TAG = "ground_truth.detections.tag_shirt"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    pair = Image.new("RGB", (128, 128))
    pair.paste(figure("red", "blue"), (0, 0))
    pair.paste(figure("blue", "red"), (64, 0))
    folder = write(tmp_path_factory.mktemp("pairs"), {"0.png": pair, "2.png": pair})
    return write(folder, {"1.png": (folder / "0.png").read_bytes()[:200]})


def pairs(folder, *frames):
    return make_dataset([(boxes, []) for boxes in frames], f"{folder}/{{}}.png", (128, 128))


@pytest.fixture
def encoded(monkeypatch):
    """The size of each batch that reaches the model."""
    sizes, original = [], Backbone.encode_crops
    monkeypatch.setattr(Backbone, "encode_crops", lambda *args: sizes.append(len(args[1])) or original(*args))
    return sizes


def test_tags_and_properties_are_declared_and_leave_with_their_run(folder):
    dataset = pairs(folder, [LEFT, RIGHT, LEFT | {"label": "car"}])
    sample = dataset.first()
    result = po.tag(dataset, "ground_truth", SHIRTS)
    assert [box["tag_shirt"] for box in sample.ground_truth.detections[:2]] == ["red", "blue"]
    assert dataset.values("ground_truth.detections.measured_height") == [[128, 128, None]]
    assert isinstance(dataset.get_field(f"{TAG}_confidence"), fo.FloatField)
    assert len(dataset.get_run_info(result.key).config.settings["revision"]) == 40
    dataset.delete_run(result.key)
    assert (dataset.has_field(TAG), dataset.count(TAG)) == (False, 0)


def test_images_are_decoded_once_batched_together_and_cached_until_they_change(tmp_path, encoded, monkeypatch):
    dataset = pairs(write(tmp_path, {"0.png": figure(), "1.png": figure()}), [LEFT, RIGHT], [LEFT])
    decoded = []
    monkeypatch.setattr(images, "load_rgb", lambda path, load=images.load_rgb: decoded.append(path) or load(path))
    po.tag(dataset, "ground_truth", SHIRTS)
    po.tag(dataset, "ground_truth", {"dimensions": {"cap": {"values": "yes, no", "region": "head"}}})
    assert (encoded, len(decoded)) == ([3], 2)
    write(tmp_path, {"1.png": figure("blue")})
    po.tag(dataset, "ground_truth", SHIRTS)
    assert (encoded, dataset.values(TAG)[1]) == ([3, 1], ["blue"])


def test_bad_images_and_boxes_are_listed_while_the_rest_finish(folder):
    dataset = pairs(folder, [LEFT, {"bounding_box": [0.1, 0.1, 0, 0.5]}, {"bounding_box": [2, 0, 1, 1]}], [LEFT], None)
    with pytest.warns(po.PearlOpsWarning, match=r"partial: 3 left untagged.*1\.png cannot be decoded"):
        result = po.tag(dataset, "ground_truth", SHIRTS)
    assert dataset.values(TAG) == [["red", None, None], [None], None]
    assert dataset.get_run_info(result.key).config.settings["status"] == "partial"


def test_tagging_a_patches_view_reaches_the_dataset(folder):
    dataset = pairs(folder, [LEFT, RIGHT])
    patches = po.pedestrians(dataset).skip(1)
    po.tag(patches, ontology=SHIRTS)
    assert (dataset.values(TAG), patches.values("ground_truth.tag_shirt")) == ([[None, "blue"]], ["blue"])
    (crop,) = po.export_crops(patches, folder / "crops")
    assert Image.open(crop).size == (64, 128)
    assert ",blue," in (folder / "crops/crops.csv").read_text()
    with pytest.raises(po.PearlOpsError, match="not an empty folder"):
        po.export_crops(patches, folder / "crops")


def test_a_users_own_attribute_is_not_overwritten_unasked(folder):
    dataset = pairs(folder, [LEFT | {"tag_shirt": "mine"}])
    with pytest.raises(po.PearlOpsError, match="already has a field"):
        po.tag(dataset, "ground_truth", SHIRTS)
    assert dataset.values(TAG) == [["mine"]]
    po.tag(dataset, "ground_truth", SHIRTS, overwrite=True)
    assert dataset.values(TAG) == [["red"]]


def test_multi_label_abstaining_and_scene_dimensions(folder):
    dataset = pairs(folder, [LEFT | {"label_wears": ["a red shirt"]}])
    wears = {
        "values": ["a red shirt", "a green shirt"],
        "prompts": "{}",
        "absent": "a shirt",
        "multi_label": True,
        "region": "upper",
    }
    po.tag(dataset, "ground_truth", {"dimensions": {"wears": wears, "face": {"values": "a, b", "min_height": 129}}})
    po.tag(dataset, "ground_truth", "scene", dimensions=["time_of_day"])
    (box,) = (sample := dataset.first()).ground_truth.detections
    assert (box.tag_wears, box.tag_face, box.tag_face_confidence) == (["a red shirt"], "not observable", None)
    assert isinstance(sample.tag_time_of_day, fo.Classification)
    assert {"wears a red shirt", "time_of_day"} <= po.find_weaknesses(dataset).columns.keys()
    assert po.evaluate_tags(dataset, "ground_truth").mean_balanced_accuracy.value == 1


def test_box_tags_against_reviewed_values_and_the_users_own(folder):
    dataset = pairs(folder, [LEFT | {"label_shirt": "blue", "reviewed_shirt": "red", "mine": "blue"}, RIGHT])
    po.tag(dataset, "ground_truth", SHIRTS)
    assert po.evaluate_tags(dataset, truth={"shirt": "mine"}).dimensions["shirt"].accuracy.value == 0
    scores = po.evaluate_tags(dataset).dimensions["shirt"]
    assert (scores.accuracy.value, scores.left_out) == (1, {"no label": 1})
    assert dataset.load_evaluation_results("quality_tag_shirt", cache=False).metrics()["accuracy"] == 1


def test_labelled_crops_from_tags_to_diagnosis_and_calibration(labelled_crops, tmp_path):
    crops = labelled_crops
    scores = po.evaluate_tags(crops)
    assert scores.dimensions["shirt"].confusion == [[11, 0, 0], [1, 10, 0]]
    assert crops.load_evaluation_results("quality_tag_shirt").metrics()["accuracy"] == pytest.approx(21 / 22)
    assert len(crops.match(F("quality_tag_shirt") == False)) == 1  # noqa: E712

    diagnosis = po.diagnose_tags(crops)
    assert diagnosis.dimensions["shirt"].curves["red"].zero_shot_ap > 0.8  # wherever the mislabelled one ranks
    assert [path.name for path in diagnosis.save_figures(tmp_path)][::2] == ["dimension_shirt.png", "correlations.png"]
    assert po.compare_scoring(crops, ontology=SHIRTS).loc["shirt", "region"] == pytest.approx(21 / 22)
    tables = po.inspect_crop(crops, crops.first().id, ontology=SHIRTS, captions=["a drawing", "a horse"])
    assert [table.iloc[:, 0].idxmax() for table in tables.values()] == ["red", "blue", "a drawing"]

    po.calibrate(crops, ontology=SHIRTS).save(tmp_path / "fit.json")
    po.tag(crops, ontology=SHIRTS, calibration=tmp_path / "fit.json", prefix="fitted_")
    assert crops.mean("fitted_shirt.confidence") < crops.mean("tag_shirt.confidence")
    with pytest.raises(po.PearlOpsError, match="calibrated with another model, rule or prompts"):
        po.Tagger(SHIRTS, scoring="naive", calibration=tmp_path / "fit.json")


def test_the_detector_finds_drawn_people_and_resumes(street, tmp_path):
    dataset = po.import_dataset(street).clone()
    dataset.add_sample(fo.Sample(filepath=str(write(tmp_path, {"bad.png": "no image"}) / "bad.png")))
    with pytest.warns(po.PearlOpsWarning, match=r"partial.*bad\.png"):
        assert po.detect(dataset, "predictions").images == 1
    write(tmp_path, {"bad.png": (64, 64)})
    assert po.detect(dataset, "predictions").notes == ["1 images were already done."]
    assert {"person"} < set(dataset.distinct("predictions.detections.label"))
    assert po.find_weaknesses(dataset).miss_rate < 0.7


def test_one_person_label_is_a_name_and_not_its_letters(folder):
    dataset = pairs(folder, [LEFT | {"label": "skater"}, RIGHT])
    result = po.tag(dataset, "ground_truth", SHIRTS, person_labels="skater")
    assert (result.tagged, dataset.get_run_info(result.key).config.settings["person_labels"]) == (1, ["skater"])


def test_measurements_are_written_only_where_they_changed(folder):
    dataset = pairs(folder, [LEFT], [], [LEFT])
    people = Objects.of(Scope.of(dataset), "ground_truth")
    store_measurements(people, pd.DataFrame({"height": [1.0, 2.0], "blur": np.nan}, people.ids))
    before = dataset.values("last_modified_at")
    store_measurements(people, pd.DataFrame({"height": [1.0, 3.0], "blur": np.nan}, people.ids))
    assert dataset.values("ground_truth.detections.measured_height", unwind=True) == [1, 3]
    assert np.not_equal(dataset.values("last_modified_at"), before).tolist() == [False, False, True]
