"""A click must not narrow the next step."""

import fiftyone as fo
import pytest
import torch
import transformers

import pearl_ops as po
from pearl_ops.tagging.calibration import Calibration
from pearl_ops.tagging.checkpoint import Checkpoint
from pearl_ops.training.results import TrainingRun
from tests.helpers import SHIRTS, tagged_dataset, write
from tests.plugin.client import ask, click, form, problems, run, send
from tests.plugin.test_operators import MANIFEST, execute
from tests.vision.test_detector import FITTED, save_detector

IMAGES, PEOPLE = 30, 120


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    dataset, shirts = tagged_dataset(IMAGES, f"{tmp_path_factory.mktemp('street')}/{{}}.png", 1, rates=(0.9, 0.02))
    ids = dataset.values("ground_truth.detections.id")
    dataset.set_values("ground_truth.detections.label_shirt", [[shirts[box] for box in boxes] for boxes in ids])
    dataset.add_dynamic_sample_fields()
    dataset.clone_sample_field("predictions", "baseline")
    po.find_weaknesses(dataset, exclude=["brightness", "contrast", "blur"], depth=1)
    return dataset


def click_a_bar(dataset):
    """The view that the App then sends with each request."""
    stages = click("show_slice", dataset, key=po.load_report(dataset).key, rank=1, outcome="all")
    patches = fo.DatasetView._build(dataset, stages)
    assert patches._is_patches and len(patches.distinct("sample_id")) < IMAGES
    return stages


@pytest.mark.filterwarnings("ignore::pearl_ops.core.errors.PearlOpsWarning")
def test_every_operator_acts_on_the_dataset_after_a_click(dataset, street, tiny_model, tmp_path):
    dataset = dataset.clone()
    view = click_a_bar(dataset)
    rows = "".join(f"{number}.png,1,1,9,9,0.9\n" for number in range(IMAGES))
    gate = [{"slice": "all", "max_miss_rate": 0.1}]
    write(tmp_path, {"o.yaml": SHIRTS, "boxes.csv": f"image,x,y,w,h,score\n{rows}", "gate.yaml": gate})
    detector = save_detector(tmp_path / "detector", transformers.YolosImageProcessor(**FITTED), torch.full([4], 0.5))
    tagger = {"model": tiny_model, "ontology": str(tmp_path / "o.yaml")}
    pool = po.import_dataset(street, name="a pool")
    steps = {
        "mine": ({"pool": pool.name, "which": "height > 1", "count": 1}, "Picked 1 image"),
        "suspect_labels": ({"model": tiny_model}, f"{PEOPLE} labels"),
        "check": ({"requirements": str(tmp_path / "gate.yaml")}, f"of {PEOPLE}"),
        "compare_detectors": ({"baseline_field": "baseline"}, f"{PEOPLE} people"),
        "verify_fix": ({"pred_field": "baseline"}, "UNCHANGED: people"),
        "coverage": ({"required": "height > 1", "min_size": 500}, f"tall: {PEOPLE},"),
        "miss_rate": ({}, f"{PEOPLE} people"),
        "pedestrians": ({}, f"{PEOPLE} people"),
        "find_weaknesses": ({"depth": 1}, f"of {PEOPLE} people"),
        "import_predictions": ({"path": str(tmp_path / "boxes.csv"), "field": "saved"}, f"on {IMAGES} images"),
        "detect": ({"model": detector, "field": "saved", "overwrite": True}, f"on {IMAGES} images"),
        "tag": (tagger, f"Tagged {PEOPLE} crops"),
        "make_dimension": ({"phrase": "sitting"}, f"Tagged {PEOPLE} crops"),
        "add_dimension": ({"name": "pose", "values": "up, down", "model": tiny_model}, f"Tagged {PEOPLE} crops"),
        "evaluate_tags": ({}, "Mean balanced accuracy"),
        "calibrate": (tagger | {"out": str(tmp_path / "fit.json")}, "shirt: calibration error"),
        "train": (tagger | {"out_dir": str(tmp_path / "run")}, "The checkpoint is"),
        "audit": (tagger | {"origin": "predictions"}, f"of {PEOPLE} people"),
        "import_dataset": ({"path": str(street), "name": "after a click"}, "9 person"),
    }
    assert steps.keys() == set(MANIFEST["operators"]) - {"show_findings"}
    for name, (params, said) in steps.items():
        if name != "import_dataset":
            choice = form(name, dataset, params, view=view)["act_on"]
            assert (choice.default, choice.type.values) == ("DATASET", ["DATASET", "CURRENT_VIEW"]), name
        assert said in run(name, dataset, params, view=view), name

    dataset.reload()
    assert f"on {PEOPLE} crops" in ask("quality", dataset)["diagnosis"]["summary"]
    record = Checkpoint.find(tmp_path / "run").record
    assert TrainingRun("", record).classes["count"].sum() == PEOPLE
    assert Calibration.load(tmp_path / "fit.json").dimensions["shirt"].labels == PEOPLE


def test_the_user_can_choose_the_clicked_people_but_not_for_predictions(dataset, tmp_path):
    view, size = click_a_bar(dataset), po.load_report(dataset).slices[0].size
    assert run("pedestrians", dataset, {"act_on": "CURRENT_VIEW"}, view=view) == f"{size} people."
    for name in ("detect", "import_predictions", "audit"):
        params = {"act_on": "CURRENT_VIEW", "origin": "(run a detector)"}
        assert "whole images" in problems(form(name, dataset, params, view=view))["cannot_run"]
    with pytest.raises(Exception, match="only a part of the field"):
        execute("detect", fo.DatasetView._build(dataset, view), overwrite=True)


def test_the_users_own_view_is_the_default_and_ours_is_not(dataset):
    own = dataset.limit(2)._serialize()
    assert "whole dataset (30 images)" in form("tag", dataset)["target"].view.label
    assert form("tag", dataset, view=own)["act_on"].default == "CURRENT_VIEW"
    assert run("pedestrians", dataset, {}, view=own, selected=[dataset.first().id]) == "4 people."
    ours = dict(send("pedestrians", dataset, {}, view=own))["set_view"]["view"]
    assert form("tag", dataset, view=ours)["act_on"].default == "DATASET"
    assert execute("pedestrians", fo.DatasetView._build(dataset, ours)) == "8 people."
    cell = click("show_combination", dataset, values=[["shirt", "red"]])
    assert form("tag", dataset, view=cell)["act_on"].default == "DATASET"
