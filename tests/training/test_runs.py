import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import open_clip
import pytest
import torch
from safetensors.numpy import load_file

import pearl_ops as po
from pearl_ops.core.defaults import TAGGER
from pearl_ops.training import learner, trainer
from pearl_ops.workflows.tags.monitor import cancel_training, list_trainings
from scripts.sandbox import free_port
from tests.helpers import figure, write

EXACT = {"epochs": 3, "batch_size": 8, "mixed_precision": False, "learning_rate": 1e-3, "keep_zero_shot": False}


@pytest.fixture
def train(teams, tiny_model, tmp_path):
    def run(folder="run", samples=None, **settings):
        settings = {"model": tiny_model, "out_dir": tmp_path / folder} | settings
        return po.train(teams[0] if samples is None else samples, ontology=teams[1], **settings)

    return run


def tower(folder):
    return np.concatenate([values.ravel() for values in load_file(Path(folder, "tower.safetensors")).values()])


def test_a_head_corrects_the_real_model_and_tags_from_another_folder(teams, train, tmp_path):
    run = train(model=TAGGER)
    assert run.comparison.loc["team", "zero_shot"] < 0.6
    assert run.comparison.loc["team", "trained"] > 0.95
    assert run.classes.loc["team", ["count", "weight"]].round(2).to_numpy().tolist() == [[40, 0.67], [20, 1.33]]
    moved = shutil.move(run.checkpoint, tmp_path / "elsewhere")
    crops = teams[0].clone()
    po.tag(crops, model=moved)
    assert crops.values("tag_team.label") == crops.values("label_team.label")
    assert crops.distinct("tag_trousers.label") == ["blue"]
    strangers = {f"{n}.png": figure("red" if n % 3 else "blue", size=(44, 80 + n)) for n in range(6)}
    rows = "".join(f"{name},{'a' if n % 3 else 'b'}\n" for n, name in enumerate(strangers))
    held_out = po.import_dataset(write(tmp_path / "strangers", strangers | {"labels.csv": "file,team\n" + rows}))
    assert po.compare_models(held_out, [moved]).loc["team"].item() == 1


@pytest.mark.parametrize("settings", [{"depth": "adapters", "learning_rate": 0.01}, {"depth": "full", "accumulate": 2}])
def test_fine_tuning_learns(train, settings):
    run = train(**EXACT | {"epochs": 8, "patience": 8} | settings)
    assert run.history[-1]["loss"] < run.history[0]["loss"]
    assert po.Tagger(model=run.checkpoint).label([figure("red"), figure("blue")])["team"].tolist() == ["a", "b"]


def test_a_cancelled_run_resumes_to_the_same_result(teams, train, tmp_path, monkeypatch):
    monkeypatch.setattr("pearl_ops.workflows.tags.monitor.UPDATE_SECONDS", -1)
    whole, steps, folder = train("whole", depth="adapters", **EXACT), [], str(tmp_path / "run")

    def cancel_late(step, done, total):
        if (step, done) == ("Epoch 2 of 3", 2):
            cancel_training(teams[0], folder)

    with pytest.raises(po.PearlOpsError, match="cancelled"):
        train(depth="adapters", progress=cancel_late, **EXACT)
    assert list_trainings(teams[0])[folder]["status"] == "cancelled"
    with pytest.raises(po.PearlOpsError, match="other settings"):
        train(depth="adapters", seed=1, **EXACT)
    resumed = train(depth="adapters", progress=lambda step, *_: steps.append(step), **EXACT)
    assert "Epoch 1 of 3" not in steps
    assert resumed.history == whole.history
    assert np.array_equal(tower(resumed.checkpoint), tower(whole.checkpoint))


def test_two_processes_give_what_one_gives(teams, tiny_model, train, tmp_path):
    alone = train(depth="full", **EXACT)
    launcher = ["--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={free_port()}", "-m", "pearl_ops"]
    options = ["--depth=full", "--epochs=3", "--batch-size=8", "--no-mixed-precision", "--learning-rate=1e-3"]
    places = [f"--ontology={teams[1]}", f"--model={tiny_model}", f"--out-dir={tmp_path / 'two'}", "--device=cpu"]
    command = [sys.executable, "-m", "torch.distributed.run", *launcher, "train", teams[0].name, *options, *places]
    subprocess.run(command, check=True, timeout=400)
    history = json.loads((tmp_path / "two/checkpoint/checkpoint.json").read_text())["record"]["history"]
    assert [epoch["loss"] for epoch in history] == pytest.approx([epoch["loss"] for epoch in alone.history], rel=1e-3)


def test_the_papers_preset_trains_both_towers_through_open_clip(train, tmp_path):
    small = {"layers": 1, "width": 64}
    architecture = {"embed_dim": 16, "vision_cfg": small | {"image_size": 64}, "text_cfg": small | {"heads": 1}}
    torch.save(open_clip.CLIP(**architecture).state_dict(), tmp_path / "open_clip_pytorch_model.bin")
    (tmp_path / "open_clip_config.json").write_text(json.dumps({"model_cfg": architecture}))
    run = train(preset="paper-vit-b32", model=tmp_path, **EXACT)
    assert run.history[-1]["loss"] < run.history[0]["loss"]
    assert po.Tagger(model=run.checkpoint).predict([figure()])["team"].shape == (1, 2)


def test_the_papers_table(teams, tiny_model, tmp_path):
    crops, ontology = teams
    with pytest.warns(po.PearlOpsWarning, match="40 crops of people who trained the tagger"):
        table = po.compare_captions(
            crops.limit(20), crops, ontology=ontology, out_dir=tmp_path, model=tiny_model, epochs=1
        )
    assert table.notna().all(axis=None)
    assert table.index[:3].tolist() == ["zero-shot", "FP without L_ar", "FP with L_ar"]
    assert table.shape == (7, 2)


def test_zero_shot_stays_where_training_made_it_worse(train, monkeypatch):
    judge = trainer.judge
    monkeypatch.setattr(trainer, "judge", lambda *given: judge(*given) | {"zero_shot": 0.9, "trained": 0.8})
    run = train()
    assert run.comparison["kept"].tolist() == ["zero-shot"]
    assert po.Tagger(model=run.checkpoint).heads == {}


def test_a_checkpoint_is_replaced_only_when_asked_and_a_damaged_one_is_named(train):
    run = train()
    with pytest.raises(po.PearlOpsError, match="already holds"):
        train()
    assert train(overwrite=True).record == run.record
    Path(run.checkpoint, "heads.safetensors").write_bytes(b"cut")
    with pytest.raises(po.PearlOpsError, match="incomplete or damaged"):
        po.Tagger(model=run.checkpoint)


def test_each_failure_gives_its_remedy(teams, train, monkeypatch):
    with pytest.raises(po.PearlOpsError, match="label or review more"):
        train(samples=teams[0].limit(9))
    with pytest.raises(po.PearlOpsError, match="not finite; train again with a learning_rate under"):
        train(depth="full", learning_rate=1e30)
    monkeypatch.setattr(learner, "contrastive_loss", lambda *_: torch.empty(2**60, dtype=torch.uint8))
    with pytest.raises(po.PearlOpsError, match="out of memory; train again with a batch_size under 16"):
        train("other", depth="full")
