"""Planted label errors are ranked first, and a reviewed one leaves every rate."""

import csv

import fiftyone as fo
import numpy as np
import pytest
from fiftyone import ViewField as F
from PIL import Image

import pearl_ops as po
from pearl_ops.matching.roles import Kind
from pearl_ops.objects import label_looks
from pearl_ops.objects.question import Question
from pearl_ops.objects.suspicion import Suspicion
from pearl_ops.store.scope import Scope
from tests.helpers import figure, make_dataset, write
from tests.test_cli import run
from tests.videos import write_video

SIZE = (320, 200)
SKY = [0.45, 0.02, 0.08, 0.3]


def place(number):
    return [0.05 + 0.23 * number, 0.55, 0.08, 0.3]


def scene(seed):
    """Four people on blotches."""
    blotches = np.random.default_rng(seed).integers(150, 230, (10, 16, 3), np.uint8)
    image = Image.fromarray(blotches).resize(SIZE, Image.Resampling.BICUBIC)
    for number in range(4):
        x, y, width, height = np.multiply(place(number), SIZE * 2).round().astype(int)
        person = figure(("red", "blue")[(seed + number) % 2]).crop((10, 0, 54, 128))
        image.paste(person.resize((width, height)), (x, y))
    return image


def boxes(numbers, **more):
    return [{"bounding_box": place(number), **more} for number in numbers]


def street(images, path="/absent/{}.png", label="person"):
    """The first five images have a fault each. The detector misses the last person of each image."""
    frames = [(boxes(range(4), label=label), boxes(range(3), label=label, confidence=0.99)) for _ in range(images)]
    frames[0][0].append({"bounding_box": SKY, "label": label, "fault": "empty"})
    frames[1][0].pop(0)
    frames[1][1][0]["fault"] = "unlabelled"
    frames[2][0].append({"bounding_box": [0.052, 0.555, 0.08, 0.3], "label": label, "fault": "duplicate"})
    frames[3][0][1] |= {"bounding_box": [0.21, 0.53, 0.22, 0.34], "fault": "badly_drawn"}
    frames[4] = ([{"bounding_box": [0.1, y, 0.3, 0.15], "label": label, "fault": "sideways"} for y in (0.1, 0.5)], [])
    return make_dataset(frames, path, SIZE)


def planted(dataset):
    labels = [
        box for field in ("ground_truth", "predictions") for box in dataset.values(f"{field}.detections", unwind=True)
    ]
    return {box.id: box["fault"] for box in labels if box.has_field("fault")}


def likely(suspects):
    return suspects.table[suspects.table["score"] >= 0.5].set_index("label_id")["kind"].to_dict()


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    pictures = {f"{number}.png": scene(number) for number in range(30)}
    pictures["4.png"] = Image.new("RGB", SIZE, "silver")
    for top in (20, 100):
        lying = figure().crop((10, 0, 54, 128)).transpose(Image.Transpose.ROTATE_90)
        pictures["4.png"].paste(lying.resize((96, 30)), (32, top))
    return f"{write(tmp_path_factory.mktemp('photos'), pictures)}/{{}}.png"


@pytest.fixture(scope="module")
def ranked(photos, tiny_model):
    dataset = street(30, photos)
    po.suspect_labels(dataset, model=tiny_model)
    return dataset


def test_each_planted_fault_is_likely_and_no_missed_person_is(ranked):
    suspects = po.load_suspects(ranked)
    assert likely(suspects) == planted(ranked)
    assert suspects.table["score"].is_monotonic_decreasing and not suspects.staleness
    for kind, field in {"sideways": "ground_truth", "unlabelled": "predictions"}.items():
        assert suspects.view(kind).values(f"{field}.id") == suspects.of_kind(kind)["label_id"].tolist()
    assert "boxes that hold no person, 1;" in str(suspects)
    assert list(likely(po.load_suspects(ranked.limit(1))).values()) == ["empty"]


def test_the_real_model_finds_an_empty_box_with_too_little_to_learn_from(photos):
    dataset = street(5, photos)
    suspects = po.suspect_labels(dataset.limit(1))
    assert planted(dataset)[suspects.table["label_id"][0]] == suspects.table["kind"][0] == "empty"
    assert "too little to learn" in suspects.notes[0]


def test_reviewed_errors_leave_every_rate_and_no_box_is_edited(ranked, tmp_path):
    dataset = ranked.clone()
    dataset.clone_sample_field("predictions", "retrained")
    first = po.find_weaknesses(dataset, depth=1)
    assert (first.people, first.misses, first.false_positives) == (119, 34, 2)
    before = [sample.to_dict() for sample in dataset]
    suspects = po.load_suspects(dataset)
    assert suspects.answer(planted(dataset), True) == 6
    assert [sample.to_dict() for sample in dataset] == before
    assert po.load_report(dataset, first.key).out_of_date == ["label reviews"]

    report = po.find_weaknesses(dataset, depth=1)
    assert (report.people, report.misses, report.false_positives, report.out_of_date) == (114, 29, 0, [])
    assert "5 reviewed label errors left the rates" in str(report) and "ignore regions" not in str(report)
    assert "2 predictions are neither right nor false" in str(report)
    curve = po.miss_rate_curve(dataset, subset="all")
    assert (curve.people, curve.fppi.max()) == (114, 0)
    assert po.compare_detectors(dataset, "retrained", depth=1).overall.size == 114
    assert po.verify_fix(report, "retrained").false_positives == (0, 0)
    gate = write(tmp_path, {"gate.yaml": [{"slice": "all", "max_miss_rate": 0.9}]}) / "gate.yaml"
    assert "29 of 114" in str(po.check(dataset, gate))

    assert suspects.undo() == 6 and suspects.table["is_error"].isna().all()
    assert not po.load_report(dataset, first.key).out_of_date
    assert po.load_report(dataset, report.key).out_of_date == ["label reviews"]


def test_an_answer_outlives_a_new_ranking_and_lapses_when_its_box_is_redrawn():
    dataset = street(8)
    suspects = po.suspect_labels(dataset, use_images=False)
    loose = suspects.of_kind("badly_drawn")["label_id"].item()
    suspects.answer(loose, True)
    again = po.suspect_labels(dataset, use_images=False)
    assert again.key == suspects.key and again.of_kind("badly_drawn")["is_error"].item() is True
    assert po.miss_rate_curve(dataset, subset="all").people == 30

    sample = dataset.skip(3).first()
    sample.ground_truth.detections[1].bounding_box = place(1)
    sample.save()
    assert po.miss_rate_curve(dataset, subset="all").people == 31
    assert "out of date" in str(po.load_suspects(dataset))
    with pytest.raises(po.PearlOpsError, match="not among these suspects"):
        again.answer(sample.id, True)
    with pytest.raises(po.PearlOpsError, match="give True, False"):
        again.answer(loose, "no")


def test_without_images_or_predictions_only_what_the_boxes_show_is_likely():
    dataset = street(8)
    faults = planted(dataset)
    suspects = po.suspect_labels(dataset, model="never/loaded")
    assert likely(suspects) == {key: kind for key, kind in faults.items() if kind not in ("empty", "unlabelled")}
    assert len(suspects.of_kind("unlabelled")) == 1 and "could not be read" in suspects.notes[0]

    hidden = dataset.filter_labels("ground_truth", F("bounding_box")[0] > 0.2)
    assert len(po.suspect_labels(hidden, use_images=False).of_kind("unlabelled")) == 1
    assert len(po.load_suspects(dataset, suspects.key).table) == len(suspects.table)
    patches = dataset.to_patches("ground_truth").match(F("ground_truth.fault") == "duplicate")
    assert po.suspect_labels(patches, use_images=False).table["kind"].tolist() == ["duplicate"]

    dataset.delete_sample_field("predictions")
    alone = po.suspect_labels(dataset, use_images=False)
    assert set(likely(alone).values()) == {"duplicate", "sideways"} and not len(alone.view("unlabelled"))
    with pytest.raises(po.PearlOpsError, match="no field of boxes named 'typo'"):
        po.suspect_labels(dataset, "typo")


def test_predictions_cloned_from_the_labels_share_their_ids_and_an_own_column_loses_errors_too():
    dataset = make_dataset([(boxes(range(4), failed=True, confidence=0.99), None) for _ in range(3)], size=SIZE)
    dataset.delete_sample_field("predictions")
    dataset.clone_sample_field("ground_truth", "predictions")
    sample = dataset.first()
    moved = sample.ground_truth.detections[0]
    moved.bounding_box = [0.5, 0.1, 0, 0]
    sample.save()
    suspects = po.suspect_labels(dataset, use_images=False)
    assert suspects.table[["kind", "label_id"]].values.tolist() == [["empty", moved.id], ["unlabelled", moved.id]]
    assert suspects.answer(moved.id, True) == 2
    assert po.miss_rate_curve(dataset, subset=po.Subset()).fppi.max() == 0
    report = po.find_weaknesses(dataset, error="failed", depth=1)
    assert report.people == 11 and "1 reviewed label error left" in str(report)


def test_other_objects_may_be_wide(photos, tiny_model):
    dataset = street(30, photos, "traffic light")
    suspects = po.suspect_labels(dataset, objects="traffic light", model=tiny_model)
    expected = {key: kind for key, kind in planted(dataset).items() if kind != "sideways"}
    assert expected.items() <= likely(suspects).items() and suspects.of_kind("sideways").empty


def test_a_slice_is_mostly_suspects_only_by_the_faults_of_its_labels(ranked):
    dataset = ranked.clone()
    question = Question("predictions", "ground_truth", 0.5, 0.5, Kind())
    faults = planted(dataset)
    wrong = [key for key, kind in faults.items() if kind in ("empty", "sideways")]
    missed = dataset.skip(5).values("ground_truth.detections.id", unwind=True)[3::4]

    def suspicion():
        return Suspicion(Scope.of(dataset), question)

    assert suspicion().count(wrong + missed) == {"sideways": 2, "empty": 1}
    assert "mostly suspects: 3 of its 4" in suspicion().describe(wrong + missed[:1])
    assert suspicion().describe(wrong + missed[:3]) == suspicion().describe([]) == ""
    po.load_suspects(dataset).answer(wrong[1], False)
    assert suspicion().count(wrong) == {"sideways": 1, "empty": 1}
    dataset.delete_run("suspects")
    assert suspicion().count(wrong) == {"sideways": 1} and "boxes alone" in suspicion().describe(wrong[2:])


def test_in_a_video_few_boxes_are_encoded_and_an_answer_can_hold_for_a_track(tmp_path, tiny_model, monkeypatch):
    sample = fo.Sample(filepath=str(write_video(tmp_path / "walk.mp4", [scene(0)] * 40)))
    for frame in range(1, 41):
        passing = [0.05 + 0.0115 * frame, 0.55, 0.08, 0.3]  # it covers the second person for a moment
        drawn = [*map(place, range(4)), [0.742, 0.555, 0.08, 0.3], np.add(passing, [0, 0.01, 0, 0]).tolist()]
        labels = [fo.Detection(label="person", bounding_box=box, index=at) for at, box in enumerate(drawn)]
        found = [fo.Detection(label="person", bounding_box=place(at), confidence=30 + at) for at in range(3)]
        sample.frames[frame] = fo.Frame(
            ground_truth=fo.Detections(detections=labels), predictions=fo.Detections(detections=found)
        )
    dataset = fo.Dataset()
    dataset.add_sample(sample)
    encoded = []
    encode = label_looks.encode_sources
    monkeypatch.setattr(
        label_looks, "encode_sources", lambda *given, **more: encoded.extend(given[0]) or encode(*given, **more)
    )

    suspects = po.suspect_labels(dataset, model=tiny_model)
    assert 0 < len(encoded) < 50
    doubled = suspects.of_kind("duplicate").query("score >= 0.5")
    assert sorted(doubled["frame_number"]) == list(range(1, 41)) and set(doubled["sample_id"]) == {sample.id}
    assert len(suspects.view("duplicate")) == len(suspects.of_kind("duplicate"))
    assert suspects.answer(doubled["label_id"].iloc[0], True, whole_track=True) == 40
    assert po.miss_rate_curve(dataset, subset="all").people == 200


def test_the_commands_rank_export_and_take_answers(photos, tmp_path):
    dataset = street(8, photos)
    assert "Examined 31 labels" in run("suspect-labels", dataset.name, "--no-use-images")
    run("review-labels", dataset.name, "--export", tmp_path, "--kind", "sideways")
    header, *rows = csv.reader((tmp_path / "answers.csv").read_text("utf-8-sig").splitlines())
    assert [Image.open(tmp_path / row[0]).size for row in rows] == [(384, 384)] * 2

    def answer(*cells):
        with (tmp_path / "answers.csv").open("w", newline="") as file:
            csv.writer(file).writerows([header, *([*row[:-1], cell] for row, cell in zip(rows, cells, strict=True))])
        return run("review-labels", dataset.name, "--answers", tmp_path / "answers.csv")

    with pytest.raises(po.PearlOpsError, match="line 3: is_error is 'perhaps'"):
        answer("yes", "perhaps")
    assert "Reviewed: 2, of which label errors: 1" in answer("Yes", "no")
    second = rows[1][4].removeprefix("id ")
    assert "Reviewed: 2, of which label errors: 2" in run("review-labels", dataset.name, "--error", second)
    assert "Reviewed: 1," in run("review-labels", dataset.name, "--reopen", second)
    assert "Reviewed: 2, of which label errors: 2" in run("review-labels", dataset.name, "--undo")
