"""Deep, self-repeating and very long files are refused with their place."""

import json
import shutil
from pathlib import Path

import pytest
import yaml

from pearl_ops import PearlOpsError, load_ontology
from pearl_ops.core.files import read_json, read_yaml
from pearl_ops.report.requirements import load_requirements
from pearl_ops.tagging.calibration import Calibration
from pearl_ops.tagging.checkpoint import DESCRIPTION, SEEN, Checkpoint
from tests.helpers import coco, read, voc, write

BOMB = "[&a0 [x, x], " + ", ".join(f"&a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(12)) + "]"
CHAIN = "[&a0 [x], " + ", ".join(f"&a{n + 1} [*a{n}]" for n in range(200)) + "]"


def nested(levels):
    return "[" * levels + "]" * levels


@pytest.mark.parametrize("load", [load_ontology, load_requirements])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("version: " + nested(400), "nested deeper"),
        ("- " * 5000 + "x", "nested deeper"),
        ("version: " + CHAIN, "nested deeper"),
        ("version: " + BOMB, "aliases repeat"),
        (f"? {BOMB}\n: x", "aliases repeat"),
        (f"name: [&a {'x' * 5000}{', *a' * 300}]", "aliases repeat"),
        ("version: &a [*a]", "its own anchor"),
        ("[a]: b", "a key must be text"),
    ],
    ids=range(8),
)
def test_yaml(tmp_path, load, text, message):
    with pytest.raises(PearlOpsError, match=f"a.yaml, line 1: .*{message}"):
        load(write(tmp_path, {"a.yaml": text}) / "a.yaml")


@pytest.mark.parametrize("load", [load_ontology, load_requirements])
@pytest.mark.parametrize("text", [BOMB, CHAIN, "&a [*a]"], ids=["bomb", "chain", "circle"])
def test_content_from_another_yaml_reader(load, text):
    with pytest.raises(PearlOpsError, match="the limit of"):
        load({"version": yaml.safe_load(text)})


def test_anchors_and_merges_work(tmp_path):
    text = "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: [*a, *b], x: 3}\nd: *b"
    content = read_yaml(write(tmp_path, {"a.yaml": text}) / "a.yaml")
    assert (content["c"], content["d"]) == ({"x": "3", "y": "1", "z": "2"}, {"y": "2", "z": "2"})


@pytest.mark.parametrize("levels", [101, 900, 100_000])
@pytest.mark.parametrize("load", [read_json, Calibration.load])
def test_json(tmp_path, load, levels):
    with pytest.raises(PearlOpsError, match=r"a.json, line 2: nested deeper than the limit of 100"):
        load(write(tmp_path, {"a.json": "\n" + nested(levels)}) / "a.json")


def test_brackets_in_text_are_not_nesting(tmp_path):
    content = ["\\", "[" * 200, '"' + "{" * 200, json.loads(nested(99))]
    assert read_json(write(tmp_path, {"a.json": content}) / "a.json") == content


@pytest.mark.parametrize(("name", "message"), [(DESCRIPTION, "nested deeper"), (SEEN, "damaged")])
def test_a_checkpoint(tmp_path, name, message):
    folder = shutil.copytree(Path(__file__).parent / "formats" / "v1" / "checkpoint", tmp_path / "checkpoint")
    write(folder, {DESCRIPTION: read_json(folder / DESCRIPTION) | {"records_crops": True}})
    with pytest.raises(PearlOpsError, match=message):
        Checkpoint.find(write(folder, {name: nested(5000)}))


@pytest.mark.parametrize(
    "files",
    [
        {"a.xml": voc(("person", 1, 1, 9, 9), extra="<a>" * 5000 + "</a>" * 5000)},
        {"a.json": json.dumps(coco([{"bbox": "deep"}])).replace('"deep"', nested(5000))},
        {"a.txt": "0 .5 .5 .1 .1", "data.yaml": "names: " + nested(400)},
    ],
    ids=["voc", "coco", "yolo"],
)
def test_readers(tmp_path, files):
    with pytest.raises(PearlOpsError, match="nested deeper"):
        read(write(tmp_path, files | {"a.jpg": (200, 100)}))


@pytest.mark.parametrize(
    "dimensions",
    [{"a": [f"v{n}" for n in range(50_000)]}, {f"d{n}": [f"v{n}" for n in range(5000)] for n in range(50)}],
    ids=["values", "dimensions"],
)
def test_too_many_prompts(dimensions):
    with pytest.raises(PearlOpsError, match=r"limit of [\d,]+ prompts"):
        load_ontology({"dimensions": dimensions})
