from pathlib import Path

import fiftyone as fo
import fiftyone.operators as foo
import pytest
import yaml
from fiftyone.plugins.context import build_plugin_contexts

import pearl_ops as po
from tests.helpers import SHIRTS, make_dataset, write

MANIFEST = yaml.safe_load((Path(__file__).parents[2] / "fiftyone.yml").read_text())


def execute(name, samples, /, **params):
    context = {"view" if isinstance(samples, fo.DatasetView) else "dataset": samples, "params": params}
    result = foo.execute_operator(f"{MANIFEST['name']}/{name}", context)
    return result.result["message"]


def test_every_operator_and_panel_loads():
    (context,) = [item for item in build_plugin_contexts() if item.name == MANIFEST["name"]]
    assert context.errors == []
    assert sorted(item.name for item in context.instances) == sorted(MANIFEST["operators"] + MANIFEST["panels"])
    assert MANIFEST["version"] == po.__version__


def test_the_operators_run_from_python(street, labelled_crops, tmp_path):
    ontology = str(
        write(tmp_path, {"o.yaml": SHIRTS, "r.csv": "image,x,y,w,h,score\nstreet_0_001,1,1,9,9,1"}) / "o.yaml"
    )
    assert "9 person" in execute("import_dataset", labelled_crops, path=str(street), name="operated")
    dataset = fo.load_dataset("operated")
    assert "Put 1 predictions" in execute("import_predictions", dataset, path=str(tmp_path / "r.csv"), field="saved")
    assert "on 1 images" in execute("detect", dataset)
    assert execute("pedestrians", dataset) == "9 people."
    assert "Tagged 2 crops" in execute("tag", po.pedestrians(dataset).limit(2), ontology=ontology)
    assert "missed 9 of 9" in execute("audit", dataset, origin="saved", ontology=ontology)
    assert "reasonable: 100.00%" in execute("miss_rate", dataset, pred_field="saved")
    assert "shirt: calibration error" in execute(
        "calibrate", labelled_crops, ontology=ontology, out=str(tmp_path / "c.json")
    )


def test_a_form_says_why_it_cannot_run():
    dataset = make_dataset([([{}], None)])
    dataset.delete_sample_field("predictions")
    with pytest.raises(Exception, match="no predictions yet"):
        execute("find_weaknesses", dataset)


def test_an_operator_takes_the_arguments_that_its_form_does_not_show():
    execute("find_weaknesses", dataset := make_dataset([([{}], [])]), depth=1, alpha=0.01, adjust_for="height")
    assert {"depth": 1, "alpha": 0.01, "adjust_for": ["height"]}.items() <= po.load_report(dataset).settings.items()
