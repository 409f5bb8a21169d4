"""Forms and scheduled jobs tell the truth."""

import fiftyone as fo
import httpx
import huggingface_hub
import pytest
from fiftyone.operators.delegated import DelegatedOperationService

import pearl_ops as po
from pearl_ops.core import defaults
from pearl_ops.core.progress import counting, track
from pearl_ops.setup import workers
from pearl_ops.setup.installation import NAME
from pearl_ops.vision import model_names
from pearl_ops.workflows.tags.monitor import list_trainings
from tests.helpers import make_dataset, tagged_dataset, write
from tests.plugin.client import ask, form, problems, run, send

BOXES = "image,x,y,w,h,score\n0.jpg,1,1,9,9,0.9\n"


@pytest.fixture(scope="module")
def dataset():
    return tagged_dataset(images=2)[0]


def work_off(dataset):
    DelegatedOperationService().execute_queued_operations(dataset_name=dataset.name)
    dataset.reload()


def test_cancelling_the_queued_runs_empties_the_queue(teams, tiny_model, tmp_path):
    crops = teams[0].clone()
    params = {"out_dir": str(tmp_path / "run"), "ontology": teams[1], "model": tiny_model}
    send("train", crops, params, request_delegation=True)
    (job,) = ask("pulse", crops)["jobs"]
    assert (job["title"], job["status"]) == ("train", "queued")
    ask("cancel_job", crops, job=job["id"])
    assert ask("pulse", crops)["jobs"] == []
    assert DelegatedOperationService().list_operations(operator=f"{NAME}/train", dataset_name=crops.name) == []


@pytest.mark.parametrize(
    ("name", "wrong", "text", "said"),
    [
        ("tag", "ontology", "pedestrain", "There is no ontology 'pedestrain'"),
        ("tag", "ontology", "x" * 300, "cannot be used"),
        ("tag", "model", "siglip", "There is no model 'siglip'"),
        ("tag", "model", "RN50:absent.pt", "absent.pt is not a file"),
        ("tag", "calibration", "absent.json", "absent.json"),
        ("train", "ontology", "pedestrain", "There is no ontology"),
        ("detect", "model", "./absent", "does not exist"),
        ("import_predictions", "path", "absent.csv", "does not exist"),
        ("check", "requirements", "empty.yaml", "lists no requirements"),
        ("calibrate", "out", "empty.yaml/fit.json", "not a folder that can be written"),
        ("find_weaknesses", "report", "report.doc", "cannot hold a report"),
        ("pedestrians", "out_dir", ".", "not an empty folder"),
    ],
)
def test_a_mistake_shows_at_its_input_and_is_never_queued(dataset, tmp_path, monkeypatch, name, wrong, text, said):
    monkeypatch.chdir(write(tmp_path, {"empty.yaml": "[]"}))
    params = {"out_dir": "run", wrong: text}
    inputs = form(name, dataset, params)
    assert said in problems(inputs)[wrong]
    assert form(name, dataset).keys() - {"cannot_run"} <= inputs.keys()
    with pytest.raises(Exception, match=said):
        send(name, dataset, params, request_delegation=True)


def test_a_models_name_is_refused_only_if_it_is_surely_wrong(dataset, tiny_model, monkeypatch):
    def look_up(url, **_):
        if "offline" in url:
            raise httpx.ConnectError("no network")
        if "typo" in url:
            response = httpx.Response(404, request=httpx.Request("HEAD", url))
            raise huggingface_hub.errors.RepositoryNotFoundError("absent", response=response)

    monkeypatch.setattr(huggingface_hub, "get_hf_file_metadata", look_up)
    right = "ViT-B/32", "RN50", "ViT-B-32:openai", "ViT-L/14@336px", "hf-hub:a/b", "a/b@1234", "a/offline"
    for model in (*right, defaults.TAGGER, tiny_model):
        assert problems(form("tag", dataset, {"model": model})) == {}, model
    assert "The hub has no model" in problems(form("tag", dataset, {"model": "a/typo"}))["model"]
    model_names._hub_lacks.cache_clear()


def test_a_form_says_that_no_worker_runs_and_why_its_last_job_failed(tmp_path, monkeypatch):
    dataset = make_dataset([([{}], None)])
    params = {"path": str(write(tmp_path, {"boxes.csv": BOXES + "0.jpg,one,1,9,9,1\n"}) / "boxes.csv"), "field": "new"}
    monkeypatch.setattr(workers, "is_worker_running", lambda: False)
    assert "No worker runs" in form("import_predictions", dataset)["no_worker"].view.label
    send("import_predictions", dataset, params, request_delegation=True)
    work_off(dataset)
    monkeypatch.setattr(workers, "is_worker_running", lambda: True)
    inputs = form("import_predictions", dataset)
    assert "no_worker" not in inputs
    for said in (inputs["last_failure"].view.label, run("import_predictions", dataset, params)):
        assert said.endswith("or skip bad records (“Skip and list bad records” ticked).")
    (job,) = ask("pulse", dataset)["jobs"]
    assert job["status"] == "failed" and "or skip bad records" in job["text"]
    ask("dismiss_job", dataset, job=job["id"])
    assert ask("pulse", dataset)["jobs"] == []


def test_a_scheduled_job_finds_a_relative_path_from_another_folder(tmp_path, monkeypatch):
    dataset = make_dataset([([{}], None)])
    monkeypatch.chdir(write(tmp_path, {"boxes.csv": BOXES}))
    send("import_predictions", dataset, {"path": " boxes.csv", "field": "new"}, request_delegation=True)
    monkeypatch.chdir(tmp_path.parent)
    work_off(dataset)
    assert dataset.count("new.detections") == 1


def test_a_tick_that_the_form_has_hidden_replaces_nothing(street):
    imported = po.import_dataset(street)
    imported.tag_samples("mine")
    run("import_dataset", imported, {"path": str(street), "overwrite": True})
    assert "mine" in fo.load_dataset(imported.name, reload=True).distinct("tags")
    imported.delete()


def test_a_dimension_of_an_existing_name_needs_replace(tiny_model, tmp_path):
    dataset, _ = tagged_dataset(images=1, path=f"{tmp_path}/{{}}.png")
    params = {"name": "Shirt", "values": "long, short", "model": tiny_model}
    assert "“Replace the tags of that name” ticked" in problems(form("add_dimension", dataset, params))["cannot_run"]
    with pytest.raises(Exception, match="already holds tags"):
        run("add_dimension", dataset, params)
    assert set(dataset.distinct("ground_truth.detections.tag_shirt")) <= {"red", "blue"}
    assert "Tagged 4 crops" in run("add_dimension", dataset, params | {"overwrite": True})


def test_a_refused_retraining_leaves_the_finished_run_finished(teams, tiny_model, tmp_path):
    crops = teams[0].clone()
    settings = {"ontology": teams[1], "out_dir": tmp_path, "overwrite": True}
    finished = po.train(crops, model=tiny_model, **settings)
    with pytest.raises(po.PearlOpsError, match="is a checkpoint"):
        po.train(crops, model=finished.checkpoint, **settings)
    assert list_trainings(crops)[str(tmp_path)]["status"] == "finished"
    shown = ask("training", crops)
    assert shown["result"]["tag"]["model"] == finished.checkpoint
    assert "A later training in this folder stopped" in shown["text"]


def test_a_step_with_nothing_to_do_reports_no_progress():
    reports = []
    list(track([], "Encoding", 0, lambda *state: reports.append(state)))
    with counting("Encoding", 0, lambda *state: reports.append(state)) as part_of:
        part_of(slice(0, 0))("Encoding", 0, 0)
    assert reports == []
