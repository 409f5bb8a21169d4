"""A track is tagged, explained and reviewed once."""

from dataclasses import replace

import fiftyone as fo
import numpy as np
import pytest
from PIL import Image, ImageFilter

import pearl_ops as po
from pearl_ops.matching.linking import link_surely
from pearl_ops.objects.table import Objects
from pearl_ops.objects.tag_storage import store_tags
from pearl_ops.objects.tracks import best_views, sure_tracks
from pearl_ops.slices.leads import Lead
from pearl_ops.slices.review import estimate, plan_review
from pearl_ops.store.scope import Scope
from pearl_ops.tagging.calibration import Calibration, DimensionCalibration
from pearl_ops.tagging.decisions import Conditions, Tags
from pearl_ops.tagging.pooling import NO_POOL, pool_views
from pearl_ops.vision.interface import Backbone
from tests.helpers import SHIRTS, figure, make_dataset

SIZE = 300, 150
SHIRT = SHIRTS["dimensions"]["shirt"] | {"min_height": 48}
ONTOLOGY = {"name": "walks", "dimensions": {"shirt": SHIRT}}
CHANGING = {"name": "walks", "dimensions": {"shirt": SHIRT, "pose": {"values": ["up", "down"], "changes": True}}}
BOXES = "ground_truth.detections"


def walk(folder, heights, fields=lambda number: {"video": "a", "frame": number}, blurred=(), **ids):
    """A red and a blue person, of these heights in turn."""
    frames = []
    for number, height in enumerate(heights):
        image = Image.new("RGB", SIZE, "gray")
        truth = []
        for position, shirt in enumerate(("red", "blue")):
            left = 20 + 150 * position + number
            image.paste(figure(shirt, size=(height // 2, height)), (left, 10))
            box = np.divide([left, 10, height // 2, height], SIZE * 2).tolist()
            truth.append({"bounding_box": box} | {name: first + position for name, first in ids.items()})
        image.filter(ImageFilter.GaussianBlur(6 * (number in blurred))).save(folder / f"{number}.png")
        frames.append((truth, [], fields(number)))
    return make_dataset(frames, f"{folder}/{{}}.png", SIZE)


def stored(samples, name):
    return np.array(samples.values(f"{BOXES}.{name}"), object)


def test_small_boxes_get_the_tag_of_their_tracks_large_view(tmp_path, tiny_model):
    dataset = walk(tmp_path, [20] * 5 + [120] + [20] * 4, index=1)
    alone = po.tag(dataset, "ground_truth", ONTOLOGY, tiny_model, pool_tracks=False)
    assert (alone.encoded, alone.not_observable) == (20, {"shirt": 18})
    large = stored(dataset, "tag_shirt_confidence")[5].tolist()
    blur = stored(dataset, "measured_blur")

    pooled = po.tag(dataset, "ground_truth", ONTOLOGY, tiny_model)
    assert (pooled.tagged, pooled.encoded, pooled.not_observable) == (20, 2, {"shirt": 0})
    assert "Encoded 2 of them" in str(pooled)
    assert stored(dataset, "tag_shirt_confidence").tolist() == [pytest.approx(large)] * 10
    assert (stored(dataset, "measured_blur") == blur).all()
    assert dataset.get_run_info(pooled.key).config.settings["pool_tracks"] is True
    assert po.tag(dataset.limit(5), "ground_truth", ONTOLOGY, tiny_model).not_observable == {"shirt": 10}


def test_a_pooled_tag_is_calibrated_and_keeps_to_what_it_requires(tmp_path, tiny_model):
    dataset = walk(tmp_path, range(100, 104), index=1)
    extras = {"values": ["a cap", "a bag"], "multi_label": True, "requires": {"shirt": "blue"}}
    ontology = {"dimensions": {"shirt": SHIRT, "extras": extras}}
    to_red = DimensionCalibration(["red", "blue"], 1e6, [np.log(3), 0], [0.5, 0.5], 20, 0, 0, shifts=[50, 0])
    calibration = Calibration({"shirt": to_red}, {"shirt": po.Tagger(ontology, tiny_model).fingerprint("shirt")})
    po.tag(dataset, "ground_truth", ontology, tiny_model, calibration=calibration)
    assert stored(dataset, "tag_shirt_confidence").ravel().tolist() == pytest.approx([0.75] * 8, abs=1e-4)
    assert set(stored(dataset, "tag_extras").ravel()) == {"not applicable"}


def test_an_identity_on_stills_is_not_pooled(tmp_path, tiny_model):
    dataset = walk(tmp_path, [20, 120], lambda _: {}, identity=1)
    assert po.tag(dataset, "ground_truth", ONTOLOGY, tiny_model).encoded == 4


def test_what_changes_is_tagged_along_the_track_and_explained_from_the_same_views(tmp_path, tiny_model):
    dataset = walk(tmp_path, range(90, 120))
    assert po.tag(dataset, "ground_truth", CHANGING, tiny_model).encoded <= 2 * (5 + 3)
    assert len(set(stored(dataset, "tag_shirt_confidence")[:, 0])) == 1
    assert len(set(stored(dataset, "tag_pose_confidence")[:, 0])) == 3

    po.tag(dataset.limit(8), "ground_truth", CHANGING, tiny_model, dimensions=["shirt"])
    for number in (0, 20):
        view = dataset.skip(number).limit(1)
        box = view.first().ground_truth.detections[0]
        tables = po.inspect_crop(view, box.id, "ground_truth")
        for name in ("shirt", "pose"):
            assert tables[name].iloc[:, 0][box[f"tag_{name}"]] == pytest.approx(box[f"tag_{name}_confidence"])
    assert len(po.diagnose_tags(dataset, "ground_truth").ids) == 10


def test_views_are_sharp_readable_and_apart_in_time(tmp_path):
    dataset = walk(tmp_path, [100] * 10, blurred=(0, 3, 4), track_id=1)
    (tmp_path / "8.png").unlink()
    people = Objects.of(Scope.of(dataset), "ground_truth")
    views = people.table.iloc[best_views(people, sure_tracks(people), False)]
    frames = set(views["frame"])
    assert len(views) == 10 and {1, 2, 5, 9} <= frames and not frames & {0, 3, 4, 8}


def test_a_track_that_cannot_be_read_is_left_untagged(tmp_path, tiny_model):
    dataset = walk(tmp_path, [100] * 4, lambda number: {"video": f"v{number // 2}"}, index=1)
    for number in (0, 2, 3):
        (tmp_path / f"{number}.png").unlink()
    with pytest.warns(match="4 left untagged"):
        po.tag(dataset, "ground_truth", ONTOLOGY, tiny_model)
    assert [tag is None for tag in stored(dataset, "tag_shirt")[:, 0]] == [False, False, True, True]


def test_an_id_that_a_frame_repeats_is_no_track():
    boxes = [{"bounding_box": [left, 0.1, 0.1, 0.2], "index": 0} for left in (0.1, 0.6)]
    dataset = make_dataset([(boxes, [], {"video": "a"})] * 2)
    assert sure_tracks(Objects.of(Scope.of(dataset), "ground_truth")).tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("boxes", "frames", "pieces"),
    [
        ([(0, 10), (1, 10), (2, 10)], [0, 5, 10], [0, 0, 0]),
        ([(0, 10), (1, 10), (2, 10)], [0, 1, 3], [0, 0, 2]),
        ([(0, 10), (1, 10)], [0, 30], [0, 1]),
        ([(0, 10), (0, 14)], [0, 1], [0, 1]),
        ([(0, 10), (2, 10), (1, 10), (1.5, 10)], [0, 0, 1, 1], [0, 1, 2, 3]),
    ],
    ids=["every fifth frame", "a gap", "far apart", "a jump in size", "crossing"],
)
def test_a_doubtful_link_is_cut(boxes, frames, pieces):
    xywh = np.array([(left, 0, 10, height) for left, height in boxes], float)
    assert link_surely(xywh, np.array(frames)).tolist() == pieces


def test_only_views_that_show_a_dimension_are_pooled():
    shirt = po.load_ontology(ONTOLOGY).dimensions["shirt"]
    probabilities = np.array([[0.9, 0.1], [0.5, 0.5], [0, 1], [np.nan] * 2, [0.2, 0.8], [0, 1]])
    conditions = Conditions(np.array([60, 60, 20, np.nan, 20, 60]), np.ones(6), np.ones(6))
    pools = np.array([0, 0, 0, 1, 1, NO_POOL])
    for dimension in (shirt, replace(shirt, multi_label=True)):
        pooled, seen = pool_views(dimension, probabilities, conditions, pools)
        np.testing.assert_allclose(pooled, [[0.75, 0.25], [0.2, 0.8]])
        assert seen.height_px.tolist() == [60, 20]


def test_what_requires_a_changing_dimension_changes_and_the_rest_is_stored_as_before():
    ontology = po.load_ontology(CHANGING).add("seat", ["bench", "floor"], requires={"pose": "down"})
    assert po.load_ontology(ontology.to_dict()).dimensions["seat"].changes
    assert "changes" not in ontology.to_dict()["dimensions"]["shirt"]


@pytest.fixture
def filmed():
    """Twelve tracks of five boxes, which grow. The even ones wear red."""
    frames = []
    for number in range(15):
        boxes = [[0.02 + 0.24 * position, 0.1, 0.1, 0.2 + 0.01 * (number % 5)] for position in range(4)]
        truth = [{"bounding_box": box, "index": position} for position, box in enumerate(boxes)]
        found = [{"bounding_box": box, "confidence": 0.9} for box in boxes[number % 2 :]]
        frames.append((truth, found, {"video": f"v{number // 5}"}))
    dataset = make_dataset(frames)
    people = Objects.of(Scope.of(dataset), "ground_truth")
    tags = {"shirt": Tags(["red", "blue"] * 30, [0.9] * 60), "pose": Tags(["up", "up", "down"] * 20, [0.9] * 60)}
    settings = dict.fromkeys(["model", "revision", "scoring", "precision", "abstain", "person_labels"])
    settings |= {"field": "ground_truth", "prefix": "tag_", "status": "complete"}
    store_tags(people, po.load_ontology(CHANGING), tags, settings, {})
    dataset.reload()
    po.find_weaknesses(dataset)
    return dataset


def test_one_review_answers_for_a_track(filmed):
    review = po.review(filmed, "shirt = red")
    first = review.page(4, reviewer="one")
    second = review.page(reviewer="two")
    assert len({item.track for item in first + second}) == len(first + second) == 12
    assert all(item.box[3] == review.sources(item)[0].relative_xywh[3] == pytest.approx(0.24) for item in first)

    assert review.answer({item.id: {"shirt": "red"} for item in first}, reviewer="one").reviewed == 4
    assert filmed.count(f"{BOXES}.reviewed_shirt") == 20
    again = po.review(fo.load_dataset(filmed.name), "shirt = red")
    result = again.answer({item.id: {"shirt": "blue"} for item in second}, reviewer="two")
    assert (result.reviewed, result.more_needed, again.page()) == (12, 0, [])


def test_what_changes_is_reviewed_for_each_box(filmed):
    review = po.review(filmed, "shirt = red and pose = up")
    review.answer({item.id: {"shirt": "red", "pose": "up"} for item in review.page()})
    assert [filmed.count(f"{BOXES}.reviewed_{name}") for name in ("shirt", "pose")] == [60, 12]
    assert [item.given for item in review.page(60)] == [{"shirt": "red"}] * 48


def test_boxes_answered_through_one_track_are_not_independent_answers():
    tracks = np.arange(20_000) // 500
    is_member = tracks % 3 == 0
    errors = np.random.default_rng(0).random(len(tracks)) < 0.3
    plan = plan_review((tracks % 2 == 0)[:, None], errors, np.full(len(tracks), 0.3), seed=0)
    pooled = replace(plan, tracks=tracks[plan.rows].tolist(), is_asked_once=True)
    answers = is_member[plan.rows[:1000]].astype(float)
    by_box, by_track = (estimate(own, Lead(1, 0.01, 1, 1), answers, 200) for own in (plan, pooled))
    assert (by_box.reviewed, by_track.reviewed) == (1000, 40)
    assert np.ptp(by_track.interval) > 2 * np.ptp(by_box.interval)


def test_a_killed_tagging_of_tracks_resumes(tmp_path, tiny_model, monkeypatch):
    dataset = walk(tmp_path, range(100, 110), index=1)
    encode = Backbone.encode_crops
    sizes = []

    def die_in_the_third_batch(backbone, crops, regions):
        sizes.append(len(crops))
        if len(sizes) == 3:
            raise KeyboardInterrupt
        return encode(backbone, crops, regions)

    monkeypatch.setattr(Backbone, "encode_crops", die_in_the_third_batch)
    with pytest.raises(KeyboardInterrupt):
        po.tag(dataset, "ground_truth", ONTOLOGY, tiny_model, batch_size=1)
    assert not dataset.has_field(f"{BOXES}.tag_shirt")
    result = po.tag(dataset, "ground_truth", ONTOLOGY, tiny_model, batch_size=1)
    assert (result.tagged, sum(sizes)) == (20, result.encoded + 1)


def test_a_trained_head_tags_a_track(teams, tiny_model, tmp_path):
    run = po.train(teams[0].clone(), ontology=teams[1], model=tiny_model, out_dir=tmp_path / "run")
    dataset = walk(tmp_path, range(100, 106), index=1)
    po.tag(dataset, model=run.checkpoint)
    assert stored(dataset, "tag_team").tolist() == [["a", "b"]] * 6
