"""No accuracy is measured on the people who trained or calibrated the tagger, however the data reaches it."""

import json
import shutil
from pathlib import Path

import fiftyone as fo
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import pearl_ops as po
from pearl_ops.cli import cli
from pearl_ops.objects.held_out import held_out
from pearl_ops.objects.identities import person_names
from pearl_ops.objects.table import Objects
from pearl_ops.store import runs
from pearl_ops.store.scope import Scope
from pearl_ops.tagging.seen import CALIBRATED, TRAINED, UNRECORDED
from pearl_ops.workflows.tags.diagnosis import load_diagnosis
from plugin.tabs.quality import describe_accuracy as _summary
from tests.helpers import SHIRTS, figure, make_dataset

PEOPLE = 40
TRAINED_PEOPLE = 24
FIELD = "ground_truth"


def shirt_of(person):
    return "red" if person % 2 else "blue"


def scene(folder, *, seed, names, shirts=shirt_of):
    """Two people a picture, with noise that makes each crop unlike any other."""
    folder.mkdir(exist_ok=True)
    rng = np.random.default_rng(seed)
    frames = []
    for number in range(PEOPLE // 2):
        pair = [2 * number, 2 * number + 1]
        pixels = np.hstack([figure(shirts(person)) for person in pair]) + rng.integers(0, 20, (128, 128, 3), np.uint8)
        Image.fromarray(pixels).save(folder / f"{number}.png")
        boxes = [
            {"bounding_box": [person % 2 / 2, 0, 0.5, 1], "label_shirt": shirts(person)} | names(person)
            for person in pair
        ]
        frames.append((boxes, []))
    return make_dataset(frames, f"{folder}/{{}}.png", (128, 128))


def by_identity(person):
    return {"identity": f"{person:04d}"}


def first_people(dataset):
    return dataset.limit(TRAINED_PEOPLE // 2)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return scene(tmp_path_factory.mktemp("source"), seed=0, names=by_identity)


@pytest.fixture(scope="module")
def checkpoint(source, tiny_model, tmp_path_factory):
    return po.train(
        first_people(source), FIELD, SHIRTS, model=tiny_model, out_dir=tmp_path_factory.mktemp("run")
    ).checkpoint


@pytest.fixture
def older_checkpoint(checkpoint, tmp_path):
    folder = shutil.copytree(checkpoint, tmp_path / "older")
    content = json.loads((folder / "checkpoint.json").read_text())
    del content["records_crops"]
    (folder / "checkpoint.json").write_text(json.dumps(content | {"format_version": 1}))
    (folder / "seen.json").unlink()
    return folder


def left_out(dataset, model, field=FIELD):
    po.tag(dataset, field, model=model)
    return po.evaluate_tags(dataset, field, eval_key=None).dimensions["shirt"].left_out


def test_every_figure_leaves_out_the_training_people(source, checkpoint, tiny_model):
    dataset = source.clone()
    others = dataset.skip(TRAINED_PEOPLE // 2)
    # Labels that are wrong for the training people would pull down any figure that counted them.
    path = f"{FIELD}.detections.label_shirt"
    first_people(dataset).set_values(path, [["red", "blue"]] * (TRAINED_PEOPLE // 2))
    po.tag(dataset, FIELD, model=checkpoint)

    scores = po.evaluate_tags(dataset, FIELD)
    assert scores.dimensions["shirt"].confusion == [[8, 0, 0], [0, 8, 0]]
    assert "Left out of shirt: 24 crops of people who trained the tagger." in str(scores)
    assert len(dataset.load_evaluation_results("quality_tag_shirt").ytrue) == 16

    po.diagnose_tags(dataset, FIELD)
    diagnosis, cells = load_diagnosis(dataset)
    assert "on 16 crops; 24 trained the tagger" in _summary(diagnosis, "shirt")
    assert diagnosis.dimensions["shirt"].curves == {}  # eight people of each value are too few
    assert sum(map(len, cells["shirt"].values())) == 16

    with pytest.warns(po.PearlOpsWarning, match="24 crops of people who trained"):
        models = po.compare_models(dataset, [tiny_model, checkpoint], FIELD)
        rules = po.compare_scoring(dataset, FIELD, model=checkpoint)
    assert models.equals(po.compare_models(others, [tiny_model, checkpoint], FIELD))
    assert rules.equals(po.compare_scoring(others, FIELD, model=checkpoint))
    assert models.attrs["left_out"] == {"shirt": {TRAINED: 24}}
    assert "24 crops" in CliRunner().invoke(cli, ["compare-models", dataset.name, checkpoint]).output

    people = Objects.of(Scope.of(dataset), FIELD)
    assert held_out(people, "shirt").tolist() == [False] * 24 + [True] * 16
    assert held_out(people, "trousers").all()  # it had no labels, so training never touched it


def test_a_copy_with_other_paths_rounded_boxes_and_no_identities(checkpoint, tmp_path):
    copy = scene(tmp_path, seed=0, names=lambda person: {"bounding_box": [person % 2 / 2 + 0.02, 0, 0.47, 0.98]})
    assert left_out(copy, checkpoint) == {TRAINED: 24}


def test_crops_that_were_exported_and_imported_as_images(source, checkpoint, tmp_path):
    crops = fo.Dataset()
    for person, path in enumerate(po.export_crops(source, tmp_path)):
        crops.add_sample(fo.Sample(str(path), label_shirt=fo.Classification(label=shirt_of(person))))
    assert left_out(crops, checkpoint, field=None) == {TRAINED: 24}


def test_other_pictures_of_the_same_identities(checkpoint, tmp_path):
    assert left_out(scene(tmp_path, seed=1, names=lambda person: {"identity": person}), checkpoint) == {TRAINED: 24}


def test_a_renamed_identity_is_known_by_any_of_its_crops(checkpoint, tmp_path):
    def names(person):
        return {"track_id": f"walker {person}"}

    dataset = scene(tmp_path / "copied", seed=0, names=names)
    dataset.add_collection(scene(tmp_path / "new", seed=1, names=names))
    assert left_out(dataset, checkpoint) == {TRAINED: 48}


def test_strangers_with_the_same_identity_numbers_are_scored(checkpoint, tmp_path):
    strangers = scene(tmp_path, seed=2, names=by_identity, shirts=lambda person: shirt_of(person // 2))
    assert left_out(strangers, checkpoint) == {}


def test_the_names_of_tracks_and_videos_as_checkpoints_store_them():
    boxes = [{"identity": "007"}, {"track_id": "a/3"}, {"index": 3}, {"index": 0}, {"index": -1}]
    dataset = make_dataset([(boxes, [], {"video": "a"}), ([{}], [])])
    names = person_names(Objects.of(Scope.of(dataset), FIELD))
    assert names == ["identity 7", "video a track 3", "video a track 3", "video a track 0", "video a", None]


def test_the_record_lasts_as_long_as_the_tags(source, checkpoint, tiny_model, tmp_path):
    dataset = source.clone()
    po.tag(dataset, FIELD, model=shutil.copytree(checkpoint, tmp_path / "gone"))
    shutil.rmtree(tmp_path / "gone")
    po.tag(dataset.skip(18), FIELD, SHIRTS, tiny_model)
    assert po.evaluate_tags(dataset.clone(), FIELD).excluded() == {"shirt": {TRAINED: 24}}
    with pytest.raises(po.PearlOpsError, match=r"No crop is left.*24 crops of people who trained.*Label other"):
        po.evaluate_tags(first_people(dataset), FIELD)
    po.tag(dataset, FIELD, SHIRTS, tiny_model)
    assert po.evaluate_tags(dataset, FIELD).dimensions["shirt"].scored == 40


def test_a_dimension_with_nobody_left_is_named_and_has_no_figure(source, checkpoint):
    dataset = first_people(source).clone()
    dataset.set_values(f"{FIELD}.detections.label_trousers", [["blue", "blue"]] * len(dataset))
    po.tag(dataset, FIELD, model=checkpoint)
    scores = po.evaluate_tags(dataset, FIELD)
    assert list(scores.dimensions) == ["trousers"]
    assert scores.unmeasured == {"shirt": {TRAINED: 24}}
    assert "No measured accuracy" in _summary(po.diagnose_tags(dataset, FIELD), "shirt")
    with pytest.warns(po.PearlOpsWarning, match="no crop is left"):
        assert np.isnan(po.compare_models(dataset, [checkpoint], FIELD).loc["shirt"].item())


def test_calibration_avoids_the_training_people_and_its_own_are_left_out(source, checkpoint, tmp_path):
    dataset = source.clone()
    with pytest.raises(po.PearlOpsError, match="24 crops of people who trained"):
        po.calibrate(dataset, FIELD, model=checkpoint)
    dataset.add_collection(scene(tmp_path, seed=3, names=lambda person: by_identity(person + PEOPLE)))
    calibration = po.calibrate(dataset.limit(25), FIELD, model=checkpoint)
    assert calibration.table().loc["shirt", ["labels", "left_out"]].tolist() == [26, 24]
    calibration.save(tmp_path / "fit.json")
    po.tag(dataset, FIELD, model=checkpoint, calibration=tmp_path / "fit.json")
    assert po.evaluate_tags(dataset, FIELD).excluded() == {"shirt": {TRAINED: 24, CALIBRATED: 26}}


def test_a_checkpoint_without_a_record_tags_and_is_measured_only_on_the_users_word(source, older_checkpoint):
    dataset = source.clone()
    assert po.tag(dataset, FIELD, model=older_checkpoint).tagged == 40
    with pytest.raises(po.PearlOpsError, match="assume_held_out"):
        po.evaluate_tags(dataset, FIELD)
    assert po.evaluate_tags(dataset, FIELD, assume_held_out=True).dimensions["shirt"].scored == 40


def test_tags_and_a_diagnosis_stored_before_there_were_records(source, checkpoint):
    dataset = source.clone()
    po.tag(dataset, FIELD, model=checkpoint)
    po.diagnose_tags(dataset, FIELD)
    dataset.delete_run(*runs.list_runs(dataset, "seen_crops"))
    (key,) = runs.list_runs(dataset, "diagnosis")
    content = runs.load_results(dataset, key)
    content["diagnosis"]["format_version"] = 1
    runs.save_run(dataset, key, "diagnosis", [], {}, content)

    assert not held_out(Objects.of(Scope.of(dataset), FIELD), "shirt").any()
    assert UNRECORDED in _summary(load_diagnosis(dataset)[0], "shirt")


def test_a_checkpoint_that_lost_its_record_is_refused(checkpoint, tmp_path):
    folder = shutil.copytree(checkpoint, tmp_path / "cut")
    Path(folder, "seen.json").unlink()
    with pytest.raises(po.PearlOpsError, match="incomplete or damaged"):
        po.Tagger(model=folder)
