"""What each release stored still opens. The folders beside this file are never changed."""

import json
import shutil
from pathlib import Path

import fiftyone as fo
import pytest

import pearl_ops as po
from pearl_ops.matching.roles import Kind
from pearl_ops.vision.cache import VectorCache, make_key
from pearl_ops.workflows.findings.coverage import required_combinations
from pearl_ops.workflows.tags.diagnosis import load_diagnosis
from tests.helpers import figure


@pytest.fixture(params=["v1"])
def stored(request, tmp_path):
    return shutil.copytree(Path(__file__).with_name(request.param), tmp_path / "stored")


def test_a_dataset_with_its_fields_and_runs(stored):
    dataset = fo.Dataset.from_dir(str(stored / "dataset"), fo.types.FiftyOneDataset, rel_dir=str(stored))
    report, saved = po.load_report(dataset, "report"), json.loads((stored / "report.json").read_text())
    assert (report.people, report.misses) == (saved["people"], saved["misses"]) and not report.out_of_date
    assert [(weak.conditions, len(weak.view())) for weak in report.slices] == [
        ({"shirt": "red"}, saved["slices"][0]["size"])
    ]
    assert po.review(dataset, "shirt = red", budget=100).result().verdict == "confirmed"
    assert len(po.load_comparison(dataset, "comparison").worse) == 1
    assert len(required_combinations(dataset, "ground_truth", Kind())) == 1
    assert "shirt" in load_diagnosis(dataset)[0].dimensions


def test_an_ontology_a_calibration_and_a_checkpoint(stored):
    for tagger in (
        po.Tagger(stored / "ontology.yaml", calibration=stored / "calibration.json"),
        trained := po.Tagger(model=stored / "checkpoint"),
    ):
        assert tagger.label([figure("red"), figure("blue")])["shirt"].tolist() == ["red", "blue"]
    assert list(trained.heads) == ["shirt"]


def test_a_cache(stored, monkeypatch):
    monkeypatch.setenv("PEARL_OPS_CACHE", str(stored / "cache"))
    assert VectorCache().get([make_key("example")])[0].tolist() == [0, 1, 2]
