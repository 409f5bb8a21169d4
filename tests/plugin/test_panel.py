"""The panel's events, without a browser."""

import os
import subprocess
import time
from types import SimpleNamespace

import fiftyone as fo
import fiftyone.operators as foo
import numpy as np
import pytest
from click.testing import CliRunner
from fiftyone import ViewField as F
from fiftyone.operators.executor import Executor
from pearl_ops_plugin.operators.base import Step

import pearl_ops as po
from pearl_ops.cli import cli
from pearl_ops.setup import app, workers
from pearl_ops.store import work
from pearl_ops.store.boxes import read_attributes
from tests.helpers import SHIRTS, make_dataset, planted_dataset, tagged_dataset, write
from tests.plugin.client import ask, click, request, run


def offered(dataset):
    return [(action["operator"], action["params"]) for action in ask("home", dataset)["start"]["actions"]]


def test_with_no_report_the_next_step_follows_from_what_the_dataset_has():
    assert offered(fo.Dataset()) == offered(make_dataset([(None, None)])) == [("import_dataset", {})]
    assert offered(make_dataset([([{}], None)]))[0] == ("audit", {"gt_field": "ground_truth"})
    own = make_dataset([([{}], [{"confidence": 0.9}])])
    own.rename_sample_fields({"ground_truth": "people", "predictions": "yolo"})
    assert offered(own)[0] == ("audit", {"gt_field": "people", "origin": "yolo"})
    own.set_field("people.detections.confidence", 1.0).save()
    assert offered(own)[0] == ("audit", {"gt_field": "people", "origin": "yolo"})
    tagged, _ = tagged_dataset(images=2)
    assert offered(tagged) == [("find_weaknesses", {"gt_field": "ground_truth", "pred_field": "predictions"})]


@pytest.fixture(scope="module")
def scored():
    """With scores of all sizes, and a false positive in each image."""
    dataset = planted_dataset(lambda person: person["coat"] == "$a", images=50)
    rng = np.random.default_rng(0)
    predictions = dataset.values("predictions")
    for labels in predictions:
        labels.detections.append(fo.Detection(label="person", bounding_box=[0.5, 0.7, 0.1, 0.1]))
        for box in labels.detections:
            box.confidence = round(rng.uniform(0.3, 1), 2)
    dataset.set_values("predictions", predictions)
    return dataset


@pytest.mark.parametrize("images", [50, 40])
def test_the_sliders_rates_are_those_of_matching_again(scored, images):
    dataset = scored.clone()
    samples = dataset if images == 50 else dataset.limit(images)
    report = po.find_weaknesses(samples, confidence=0.35)
    curves = ask("sweep", dataset, key=report.key)["curves"]
    step = curves["thresholds"].index(0.7)
    in_slice = po.explore(dataset, where="coat = $a", confidence=0.7).overall
    assert report.slices[0].conditions == {"coat": "$a"}
    assert (curves["slices"][0]["size"], curves["slices"][0]["misses"][step]) == (in_slice.size, in_slice.misses)

    # The same key now holds another report, whose curves are its own.
    stricter = po.find_weaknesses(samples, confidence=0.705, key=report.key)
    assert 0.705 in ask("sweep", dataset, key=report.key)["curves"]["thresholds"]
    assert curves["misses"][step + 1] == stricter.misses
    assert (curves["false_positives"][step + 1], curves["images"]) == (stricter.false_positives, images)


def test_there_is_no_slider_where_its_rates_would_not_be_the_reports(scored):
    dataset = scored.clone()
    hidden = po.find_weaknesses(dataset.filter_labels("predictions", F("confidence") > 0.8, only_matches=False))
    assert ask("sweep", dataset, key=hidden.key)["curves"] is None
    edited = po.find_weaknesses(dataset)
    stamp = ask("home", dataset)["stamp"]
    assert ask("pulse", dataset)["stamp"] == stamp
    dataset.delete_labels(ids=[dataset.first().ground_truth.detections[0].id])
    assert ask("pulse", dataset)["stamp"] != stamp
    assert ask("sweep", dataset, key=edited.key)["curves"] is None


def test_reports_are_named_in_words_and_can_be_run_again(scored):
    dataset = scored.clone()
    po.find_weaknesses(dataset, error="false_positive", key="release_7")
    report = po.find_weaknesses(dataset, fppi=0.5, iou=0.6, exclude=["speed"], depth=1)
    home = ask("home", dataset, key="gone")
    assert [item["title"] for item in home["reports"]] == [
        f"predictions: people missed at confidence {report.settings['confidence']:g} and IoU 0.6",
        "release_7 (predictions: predictions false at confidence 0.5)",
    ]
    assert f"{report.misses} of 200" in run("find_weaknesses", dataset, home["report"]["again"])
    assert po.list_reports(fo.load_dataset(dataset.name, reload=True)) == ["release_7", report.key]
    missed = click("show_slice", dataset, key=report.key, rank=0, outcome="missed")
    assert len(fo.DatasetView._build(dataset, missed)) == report.misses


def test_answers_can_be_sent_twice_and_an_undo_spares_anothers_answer():
    dataset, _ = tagged_dataset(images=50)
    key = po.find_weaknesses(dataset).key
    review = ask("open_review", dataset, key=key, rank=1)

    def send(reviewer, *changes):
        listed = [{"id": person, "values": {"shirt": value}, "is_undo": is_undo} for person, value, is_undo in changes]
        return ask("review_cards", dataset, key=key, review=review, reviewer=reviewer, changes=listed)

    def stored():
        return read_attributes(dataset, "ground_truth", ["reviewed_shirt"])["reviewed_shirt"].dropna().to_dict()

    cards = send("one")["cards"]
    assert "tags" not in cards[0] and cards[0]["questions"][0]["choices"][:2] == ["red", "blue"]
    assert not {card["id"] for card in cards} & {card["id"] for card in send("other")["cards"]}
    first, second, third = (card["id"] for card in cards[:3])
    changes = [(first, "red", False), (second, "red", False), (second, "red", True), (second, "blue", False)]
    for _ in range(2):
        dealt = send("one", *changes)
        assert (dealt["done"], dealt["cards"][0]["id"], stored()) == (2, third, {first: "red", second: "blue"})

    po.review(dataset).answer({first: {"shirt": "blue"}})
    assert send("one", (second, "blue", True), (first, "red", True))["cards"][0]["id"] == second
    assert stored() == {first: "blue"}


def test_work_shows_its_time_left_and_stops_when_cancelled(monkeypatch):
    dataset = fo.Dataset()
    clock = iter(range(100, 200, 10))
    monkeypatch.setattr(work, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    with pytest.raises(po.PearlOpsError, match="was cancelled"), work.Work(dataset, "tag people") as under_way:
        for done in range(3):
            under_way.advance("Encoding", done, 20)
        (job,) = ask("pulse", dataset)["jobs"]
        assert (job["text"], job["share"]) == ("Encoding: 2 of 20, about 3 min left", 0.1)
        ask("cancel_job", dataset, job=job["id"])
        under_way.advance("Encoding", 3, 20)
    assert ask("pulse", dataset)["jobs"] == []


def test_the_progress_dialog_cancels_its_own_step():
    class Endless(Step):
        step_name = title = summary = "count"
        sources = ()

        def run(self, ctx, progress):
            while True:
                progress("Counting", 1, 2)
                time.sleep(0.05)

    dataset = fo.Dataset()
    context = foo.ExecutionContext(request(dataset, {}), executor=Executor())
    stream = Endless().execute(context)
    button = next(stream).body.params["outputs"]["type"]["properties"]["cancel"]["view"]
    ask(button["params"]["event"], dataset, **button["params"]["arguments"])
    *_, last = stream
    assert "“Count” was cancelled" in last.body.params["outputs"]["type"]["properties"]["failed"]["view"]["label"]


def test_a_tile_holds_its_box_and_only_the_datasets_images_are_shown(tmp_path):
    write(tmp_path, {"0.png": (200, 100), "other.png": (200, 100)})
    dataset = make_dataset([([], [])] * 2, f"{tmp_path}/{{}}.png")
    crops = [{"path": str(tmp_path / name), "box": [0.9, 0, 0.1, 0.48]} for name in ("other.png", "0.png", "1.png")]
    other, own, absent = ask("tiles", dataset, crops=crops, side=100)
    assert "is not in this dataset" in other and "does not exist" in absent
    assert (own["window"], own["image_size"]) == ([160, 0, 40, 60], [200, 100])


def test_every_page_answers_for_an_empty_dataset():
    dataset = fo.Dataset()
    assert ask("coverage", dataset, rows=None, columns=None) is ask("comparison", dataset) is None
    assert ask("training", dataset) is ask("quality", dataset)["diagnosis"] is None
    assert ask("label_counts", dataset) == ask("teachable", dataset) == []


def test_the_coverage_forms_fewest_people_reach_the_panel():
    dataset, _ = tagged_dataset(images=5)
    run("coverage", dataset, {"min_size": 100})
    assert ask("coverage", dataset, rows="gone", columns="shirt")["min_size"] == 100


def test_the_app_command_shows_the_panel_with_a_worker_and_stops_it(monkeypatch):
    dataset = make_dataset([([], [])])
    launched = {}
    started = []

    def start(command, **options):
        started.append(subprocess.Popen(command, **options))
        return started[-1]

    def launch_app(samples, spaces, **_):
        launched.update(name=samples.name, panel=spaces.children[1].children[0].type)
        launched["workers"] = [worker.poll() for worker in started]
        return SimpleNamespace(url="here", wait=lambda _: None)

    monkeypatch.setattr(fo, "launch_app", launch_app)
    monkeypatch.setattr(fo, "close_app", lambda: launched.update(is_closed=True))
    monkeypatch.setattr(workers, "subprocess", SimpleNamespace(Popen=start, DEVNULL=subprocess.DEVNULL))
    monkeypatch.setattr(app.signal, "signal", lambda *_: None)
    monkeypatch.setattr(os, "environ", os.environ | {workers.ALLOW_SCHEDULING: "false"})
    assert "The App is at here" in CliRunner().invoke(cli, ["app", dataset.name]).output
    assert launched == {"name": dataset.name, "panel": app.PANEL, "workers": [None], "is_closed": True}
    assert os.environ[workers.ALLOW_SCHEDULING] == "true" and started[0].poll() is not None
    assert "There is no dataset 'absent'" in str(CliRunner().invoke(cli, ["app", "absent"]).exception)


def test_suspect_labels_are_shown_reviewed_and_taken_back():
    person = {"bounding_box": [0.1, 0.1, 0.1, 0.3]}
    found = [person | {"confidence": 0.9}]
    dataset = make_dataset([([person, person], found)] * 2 + [([person], found)] * 8)
    assert ask("suspects", dataset) is None
    key = po.suspect_labels(dataset, use_images=False).key
    doubled = ask("suspects", dataset)["kinds"][0]
    assert (doubled["kind"], doubled["likely"], len(doubled["crops"])) == ("duplicate", 2, 2)
    assert len(fo.DatasetView._build(dataset, click("show_suspects", dataset, key=key, kind="duplicate"))) == 2

    def send(*changes):
        asked = {"key": key, "kind": "duplicate", "whole_track": False, "reviewer": "one"}
        return [card["id"] for card in ask("suspect_cards", dataset, **asked, changes=changes)["cards"]]

    first, second = send()
    change = {"id": first, "values": {"verdict": "label error"}, "is_undo": False}
    assert send(change) == [second]
    assert ask("suspects", dataset)["kinds"][0]["errors"] == 1
    assert send(change | {"is_undo": True}) == [first, second]


def test_a_verified_fix_shows_on_its_slice():
    dataset = planted_dataset(lambda person: person["coat"] == "$a", images=60)
    key = po.find_weaknesses(dataset, depth=1).key
    dataset.clone_sample_field("ground_truth", "retrained")
    dataset.set_field("retrained.detections.confidence", 0.9).save()
    assert ask("fields_to_verify", dataset, key=key) == ["retrained", "predictions"]
    (change,) = ask("verify", dataset, key=key, pred_field="retrained")["slices"]
    (card,) = ask("home", dataset)["report"]["slices"]
    assert (change["state"], change["after"], change["terms"]) == (card["state"], 0, card["terms"])
    assert card["state"] == "fixed"


def test_a_dimension_is_previewed_and_a_tagged_one_is_labelled(labelled_crops):
    tried = ask("preview", labelled_crops, name="shirt colour", values="red, blue")
    assert {item["value"]: item["count"] for item in tried["values"]} == {"red": 12, "blue": 10}

    crops = labelled_crops.clone()
    assert ask("teachable", crops) == ["shirt", "trousers"]

    def send(*changes):
        return ask("label_cards", crops, dimension="trousers", reviewer="one", changes=changes)

    change = {"id": send()["cards"][0]["id"], "values": {"trousers": "blue"}, "is_undo": False}
    assert send(change)["done"] == 1
    assert send(change | {"is_undo": True})["done"] == 0


def show_everything(dataset):
    """Ask for all that the panel shows of each stored report. Gives the last one's cards and its slider."""
    for key in po.list_reports(dataset):
        report = ask("home", dataset, key=key)["report"]
        sweep = ask("sweep", dataset, key=key)
        assert ask("rates", dataset, key=key, by=report["columns"][:1])["overall"]["size"] == report["size"]
        for card in report["slices"]:
            shown = click("show_slice", dataset, key=key, rank=card["rank"], outcome="missed")
            assert len(fo.DatasetView._build(dataset, shown)) == card["misses"]
    return report["slices"], sweep["curves"]


def test_a_discovered_slice_has_a_card_and_follows_the_slider(tiny_model, tmp_path):
    dataset, _ = tagged_dataset(60, f"{tmp_path}/{{}}.png", 1, rates=(0.9, 0.05))
    dataset.set_field("predictions.detections.confidence", 0.6 + F("bounding_box")[0] / 4).save()
    po.tag(dataset, ontology=SHIRTS, model=tiny_model)
    unnamed = ["shirt", "trousers", "brightness", "contrast", "blur", "light"]
    found = po.find_weaknesses(dataset, exclude=unnamed, discover=True).discovered[0]
    (card, *_), curves = show_everything(dataset)
    assert card["discovered"] == {"phrase": found.phrase, "about": found.about}
    assert (curves["slices"][0]["size"], curves["slices"][0]["misses"][0]) == (found.size, found.misses)
