"""Preview an attribute of your own, label the crops that are offered, and train on the answers."""

import csv
import runpy
import sys
from pathlib import Path

import fiftyone as fo
import pytest
from click.testing import CliRunner

import pearl_ops as po
from pearl_ops.cli import cli
from pearl_ops.workflows.tags.labelling import store_labels
from tests.helpers import SHIRTS, figure, tagged_dataset, write
from tests.plugin.client import form, send
from tests.workflows.test_video_datasets import TRUTH, video_sample

TEAM = {"name": "mine", "dimensions": {"team": ["a", "b"]}}


def command(*arguments):
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.fixture
def unlabelled(teams):
    """And each one's true team, by id."""
    crops = teams[0].clone()
    truth = dict(zip(*crops.values(["id", "label_team.label"]), strict=True))
    crops.delete_sample_field("label_team")
    return crops, truth


@pytest.fixture
def videos(tmp_path):
    dataset = fo.Dataset()
    dataset.add_samples([video_sample(tmp_path, number) for number in range(6)], progress=False)
    return dataset


def test_a_typed_phrase_finds_its_people_and_stores_nothing(labelled_crops, tmp_path):
    fields = list(labelled_crops.get_field_schema())
    preview = po.preview_dimension(labelled_crops, "wearing a red shirt", examples=5)
    assert preview.prompts["yes"][0] == "a photo of a person wearing a red shirt."
    assert preview.counts == {"yes": 12, "no": 10}
    assert (preview.scored, preview.total, preview.warnings) == (22, 22, [])
    assert preview.view("no").values("tag_shirt.label") == ["blue"] * 5
    assert list(labelled_crops.get_field_schema()) == fields

    output = command("preview-dimension", labelled_crops.name, "shirt", "--values", "red,blue", "--export", tmp_path)
    assert "red 12, blue 10" in output
    assert len(list(tmp_path.glob("blue_*.jpg"))) == 8


def test_a_preview_warns_of_one_value_for_all(labelled_crops):
    preview = po.preview_dimension(labelled_crops, "pushing a wheelbarrow", sample_size=20)
    assert (preview.counts, preview.total) == ({"yes": 0, "no": 20}, 22)
    assert "20 of 20 crops are “no”" in preview.warnings[0]
    assert len(preview.likeliest["yes"]) == 8


def test_the_operator_shows_prompts_counts_and_crops(unlabelled, tiny_model):
    crops, _ = unlabelled
    params = {"name": "has_umbrella", "model": tiny_model, "preview_only": True}
    assert "with an umbrella" in form("add_dimension", crops, params)["made_prompts"].default
    for is_stored in (False, True):
        shown = dict(send("add_dimension", crops, params | {"preview_only": not is_stored}))["show_output"]["results"]
        assert "on 60 of 60 crops" in shown["message"]
        assert "with an umbrella" in shown["prompts_0"]
        assert shown["crops_1"].startswith("data:image/jpeg")
        crops.reload()
        assert crops.has_field("tag_has_umbrella") == is_stored


def test_answers_are_not_asked_again_and_train_finds_them(unlabelled, tiny_model, tmp_path):
    crops, truth = unlabelled
    po.tag(crops, ontology=TEAM, model=tiny_model)
    offered = []
    for _ in range(3):
        batch = po.next_to_label(crops, "Team", model=tiny_model, count=15)
        assert sum(batch.labelled.values()) == len(offered)
        offered += [crop.id for crop in batch.crops]
        assert batch.answer({crop.id: truth[crop.id].upper() for crop in batch.crops}) == 15
    assert len(set(offered)) == 45

    run = po.train(crops, out_dir=tmp_path, model=tiny_model)
    assert run.classes.loc["team", "count"].sum() == 45
    assert "chosen for review or labelling" in str(run)
    tagger = po.Tagger(model=run.checkpoint, dimensions=["team"])
    assert tagger.label([figure("red"), figure("blue")])["team"].tolist() == ["a", "b"]

    rest = po.next_to_label(crops, "team", model=tiny_model, count=99, pool_size=5)
    assert rest.answer(dict.fromkeys(rest.view().values("id"), "can't tell")) == 15
    assert po.next_to_label(crops, "team", model=tiny_model).crops == []
    rest.answer({offered[0]: None})
    assert [crop.id for crop in po.next_to_label(crops, "team", model=tiny_model).crops] == offered[:1]


def test_a_track_is_one_example(videos, tiny_model):
    assert po.preview_dimension(videos, "hat", field=TRUTH, model=tiny_model).total == 24
    coats = dict(zip(*videos.values([f"{TRUTH}.detections.id", f"{TRUTH}.detections.coat"], unwind=True), strict=True))
    early = videos.match_frames(fo.ViewField("frame_number") <= 6)
    for count, left in ((10, 10), (99, 14)):
        batch = po.next_to_label(early, "shirt", TRUTH, SHIRTS, tiny_model, count=count)
        assert batch.answer({crop.id: coats[crop.id] for crop in batch.crops}) == left
    assert videos.values(f"{TRUTH}.detections.reviewed_shirt", unwind=True) == list(coats.values())
    assert po.class_counts(videos, TRUTH, SHIRTS)["count"].tolist() == [12, 12]
    batch.answer({batch.crops[0].id: None})
    assert videos.count(f"{TRUTH}.detections.reviewed_shirt") == 23 * 12
    assert po.next_to_label(early, "shirt", TRUTH, SHIRTS, tiny_model).crops == batch.crops[:1]


@pytest.mark.parametrize("has_ids", [True, False])
def test_no_box_of_a_track_that_trained_is_scored(videos, tiny_model, tmp_path, has_ids):
    if not has_ids:
        videos.clear_frame_field("detections.detections.index")
    truth = {"shirt": "coat"}
    run = po.train(videos, TRUTH, SHIRTS, truth=truth, model=tiny_model, out_dir=tmp_path / "run")
    assert run.classes["count"].sum() == 24
    po.tag(videos, TRUTH, model=run.checkpoint, dimensions=["shirt"])
    with pytest.raises(po.PearlOpsError, match="288 crops of people who trained"):
        po.evaluate_tags(videos, TRUTH, truth=truth)


def test_a_patches_view_limits_who_is_offered(tiny_model, tmp_path):
    dataset, _ = tagged_dataset(images=3, path=f"{tmp_path}/{{}}.png")
    patches = dataset.to_patches("ground_truth").skip(2).limit(5)
    assert len(po.preview_dimension(patches, "hat", model=tiny_model).view("yes")) == 5
    batch = po.next_to_label(patches, "shirt", model=tiny_model)
    assert batch.answer({crop.id: "red" for crop in batch.crops}) == 5
    assert patches.values("ground_truth.reviewed_shirt") == ["red"] * 5


def test_an_answer_about_what_changes_holds_for_its_box(videos, tiny_model):
    ontology = {"dimensions": {"pose": {"values": ["up", "down"], "changes": True}}}
    batch = po.next_to_label(videos.limit(1), "pose", TRUTH, ontology, tiny_model)
    assert batch.answer({crop.id: "up" for crop in batch.crops}) == 8
    assert videos.count(f"{TRUTH}.detections.reviewed_pose") == 8


def test_labelling_in_a_spreadsheet(unlabelled, teams, tiny_model, tmp_path):
    crops, truth = unlabelled
    asking = "next-to-label", crops.name, "team", "--ontology", teams[1], "--model", tiny_model, "--count", 4
    command(*asking, "--export", tmp_path / "first")
    sheet = tmp_path / "first/answers.csv"
    header, *rows = csv.reader(sheet.read_text("utf-8-sig").splitlines())
    assert all((sheet.parent / name).is_file() for name, _ in rows)
    filled = [[name, truth[Path(name).stem[5:]]] for name, _ in rows[:3]]
    sheet.write_text("\n".join(map(",".join, [header, *filled, rows[3]])))
    assert "Stored 3 labels" in command(*asking, "--answers", sheet, "--export", tmp_path / "second")
    crops.reload()
    assert crops.count("reviewed_team.label") == 3


def test_what_cannot_be_labelled(unlabelled, tiny_model):
    crops, truth = unlabelled
    first, second, *_ = truth
    with pytest.raises(po.PearlOpsError, match="'c' is no value"):
        store_labels(crops, "team", {first: "a", second: "c"}, ontology=TEAM)
    with pytest.raises(po.PearlOpsError, match="Nobody here has the id"):
        store_labels(crops, "team", {first: "a", "0" * 24: "a"}, ontology=TEAM)
    assert not crops.has_field("reviewed_team")
    with pytest.raises(po.PearlOpsError, match="no dimension 'team'; tag with it first"):
        po.next_to_label(crops, "team")
    with pytest.raises(po.PearlOpsError, match="several values at once"):
        po.next_to_label(crops, "bags", ontology={"dimensions": {"bags": {"values": ["a"], "multi_label": True}}})
    crops.set_values("reviewed_team", ["mine"] * len(crops))
    with pytest.raises(po.PearlOpsError, match="already has a field 'reviewed_team'"):
        po.next_to_label(crops, "team", ontology=TEAM, model=tiny_model)


def test_the_training_recipe(tiny_model, tmp_path, monkeypatch, capsys):
    people = [(f"{n}.png", ["red", "blue"][n % 2], "train" if n < 20 else "test") for n in range(24)]
    images = {name: figure(shirt, size=(30, 100 + n)) for n, (name, shirt, _) in enumerate(people)}
    table = "file,upper_color,split\n" + "".join(f"{','.join(row)}\n" for row in people)
    folder = write(tmp_path / "people", images | {"labels.csv": table})
    monkeypatch.setattr(sys, "argv", ["", str(folder), str(tmp_path / "run"), tiny_model])
    runpy.run_path(str(Path(__file__).parents[2] / "recipes/train_the_tagger.py"))
    assert (tmp_path / "run/checkpoint").is_dir()
    assert "upper_color" in capsys.readouterr().out
