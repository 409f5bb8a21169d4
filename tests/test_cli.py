import json
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from pearl_ops.cli import cli
from tests.helpers import SHIRTS, write

RECIPES = Path(__file__).parents[1] / "recipes"


def run(*arguments):
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.fixture
def files(street, tmp_path):
    """An ontology, and results that find the first three people."""
    found = json.loads((street / "instances.json").read_text())["annotations"][:3]
    return write(tmp_path, {"shirts.yaml": SHIRTS, "results.json": [item | {"score": 0.9} for item in found]})


def test_audit_runs_every_step(street, files):
    output = run(
        "audit", street, "--max-samples", 1, "--ontology", files / "shirts.yaml", "--report", files / "out.json"
    )
    report = json.loads((files / "out.json").read_text())
    assert (report["people"], "shirt" in report["columns"]) == (9, True)
    assert f"missed {report['misses']} of 9 people" in output


def test_each_step_has_a_command(street, files):
    assert "9 person" in run("import", street, "--name", "steps")
    assert "Put 3 predictions" in run("import-predictions", "steps", files / "results.json")
    assert "Saved 9 of their 9 crops" in run("pedestrians", "steps", "--export", files / "crops")
    assert "Tagged 9 crops with shirt " in run(
        "tag", "steps", "--ontology", files / "shirts.yaml", "--dimension", "shirt"
    )
    assert "missed 6 of 9" in run("find-weaknesses", "steps")
    assert "missed 6 of 9" in run("report", "steps", "--report", files / "out.csv")
    subsets = run("miss-rate", "steps", "--figure", files / "curves.png")
    assert "small: 50.00%" in subsets and "visibility 0.2–0.65; 2 people" in subsets
    assert (files / "curves.png").exists()


def test_the_quality_commands(labelled_crops, files):
    name, ontology = labelled_crops.name, ("--ontology", files / "shirts.yaml")
    assert "shirt: blue 11, red 11" in run("label-distribution", name)
    assert "Mean balanced accuracy 0.955" in run("evaluate-tags", name)
    assert "Saved 3 figures" in run("diagnose-tags", name, "--figures", files / "figures")
    assert "error_after" in run("calibrate", name, *ontology, "--out", files / "fit.json")
    assert "nonlinear" in run("compare-scoring", name, *ontology)
    assert "trousers" in run("inspect-crop", name, labelled_crops.first().id, *ontology, "--figure", files / "crop.png")


def test_an_error_is_one_line(tmp_path):
    command = [Path(sys.executable).with_name("pearl-ops"), "audit", tmp_path / "absent"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, f"Error: {tmp_path / 'absent'} does not exist; check the path.\n")


@pytest.mark.parametrize(
    ("recipe", "argument", "made"),
    [("audit_a_detector.py", "results.json", "report.html"), ("export_tagged_crops.py", "crops", "crops/crops.csv")],
)
def test_recipes(street, files, monkeypatch, recipe, argument, made):
    import fiftyone as fo

    fo.delete_datasets("street*")
    monkeypatch.chdir(files)
    monkeypatch.setattr(sys, "argv", [recipe, str(street), argument])
    runpy.run_path(str(RECIPES / recipe))
    assert (files / made).stat().st_size > 200
