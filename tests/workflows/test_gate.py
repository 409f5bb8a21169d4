"""A requirement is met only on evidence."""

import numpy as np
import pytest
from fiftyone import ViewField as F

import pearl_ops as po
from tests.helpers import make_dataset, tagged_dataset

BOXES = "ground_truth.detections"
SURE = {"confidence": 0.9}
GHOST = SURE | {"bounding_box": [0.7, 0.5, 0.1, 0.2]}


def checked(samples, **requirement):
    (item,) = po.check(samples, [requirement], progress=False).items
    return item


def with_baseline(frames, baseline):
    """``baseline`` has each frame's earlier predictions."""
    dataset = make_dataset(frames)
    earlier = make_dataset([(None, boxes) for boxes in baseline])
    dataset.set_values("baseline", earlier.values("predictions"))
    return dataset


@pytest.fixture(scope="module")
def shirts():
    """Red shirts are missed 60% of the time, but only about 45% of those tagged red."""
    return tagged_dataset(images=200)


@pytest.mark.parametrize("unknown", ["not observable", None])
def test_people_without_a_usable_tag_stay_in_a_requirement(unknown):
    dataset, _ = tagged_dataset(images=100, accuracy=1)
    assert checked(dataset, slice="shirt = blue", max_miss_rate=0.3).status == "met"
    tags = dataset.values(f"{BOXES}.tag_shirt")
    hidden = [[unknown if tag == "red" else tag for tag in row] for row in tags]
    dataset.set_values(f"{BOXES}.tag_shirt", hidden, skip_none=False)
    item = checked(dataset, slice="shirt = blue", max_miss_rate=0.2)
    assert item.status == "too little data" and "nobody can tell whether they belong" in item.evidence
    assert "nobody is known to belong" in checked(dataset, slice="shirt = red", max_miss_rate=0.9).evidence


def test_people_without_an_attribute_stay_in_but_an_unset_flag_means_no():
    frames = [([{"age": "child", "waving": True}], [SURE])] * 100 + [([{}], [])] * 100
    dataset = make_dataset(frames)
    assert checked(dataset, slice="age = child", max_miss_rate=0.2).status == "too little data"
    assert checked(dataset, slice="waving = yes", max_miss_rate=0.2).status == "met"


def test_wrong_tags_cannot_pass_a_slice_and_a_review_or_labels_settle_it(shirts):
    dataset, truth = shirts[0].clone(), shirts[1]
    as_tagged = po.find_weaknesses(dataset).slices[0]
    assert as_tagged.conditions == {"shirt": "red"} and as_tagged.interval[1] < 0.55
    assert checked(dataset, slice="shirt = red", max_miss_rate=0.55).status == "too little data"
    assert checked(dataset, slice="shirt = red", max_miss_rate=0.8).status == "too little data"

    review = po.review(dataset)
    review.answer({item.id: {"shirt": truth[item.id]} for item in review.page(400)})
    for samples in (dataset, dataset.limit(190)):
        item = checked(samples, slice="shirt = red", max_miss_rate=0.8)
        assert item.status == "met" and "among 400 reviewed at random" in item.evidence
    assert checked(dataset, slice="shirt = red", max_miss_rate=0.55).status == "too little data"
    assert checked(dataset, slice="shirt = red", max_miss_rate=0.4).status == "violated"

    labelled = shirts[0].clone()
    labelled.set_values(f"{BOXES}.label_shirt", [list(map(truth.get, ids)) for ids in labelled.values(f"{BOXES}.id")])
    assert checked(labelled, slice="shirt = red", max_miss_rate=0.7).status == "met"
    assert checked(labelled, slice="shirt = red", max_miss_rate=0.5).status == "violated"


@pytest.mark.parametrize("has_ids", [True, False])
def test_three_people_in_a_hundred_frames_are_three(has_ids):
    def people(frame):
        boxes = [{"bounding_box": [0.3 * n + frame / 500, 0.1, 0.1, 0.2]} for n in range(3)]
        return [box | ({"track_id": n} if has_ids else {}) for n, box in enumerate(boxes)]

    frames = [(people(n), [box | SURE for box in people(n)], {"video": "a", "frame": n}) for n in range(100)]
    item = checked(make_dataset(frames), max_miss_rate=0.3)
    assert item.status == "too little data" and "300 boxes, in 3 tracks" in item.evidence


def test_a_baseline_passes_itself_and_each_further_miss_can_only_hurt():
    frames = [([{"track_id": n // 10}], [SURE]) for n in range(200)]
    dataset = with_baseline(frames, [[SURE] * (n >= 20) for n in range(200)])
    verdicts = []
    for misses in (0, 19, 20, 21, 30, 150):
        dataset.set_values("predictions.detections.confidence", [[0.1 if n < misses else 0.9] for n in range(200)])
        verdicts.append(checked(dataset, no_regression_from="baseline").status)
    assert verdicts == ["met"] * 3 + ["too little data"] * 2 + ["violated"]
    with pytest.raises(po.PearlOpsError, match="'predictions' cannot be its own baseline"):
        checked(dataset, no_regression_from="predictions")


def test_a_sure_rise_is_violated_only_beyond_its_tolerance():
    dataset = with_baseline([([{}], [SURE] * (n >= 20)) for n in range(400)], [[SURE]] * 400)
    statuses = [checked(dataset, no_regression_from="baseline", tolerance=limit).status for limit in (0.02, 0.06, 0.1)]
    assert statuses == ["violated", "too little data", "met"]


def test_false_positives_are_limited_and_stated():
    frames = [([{"coat": "red"}], [SURE] + [GHOST] * 5 * (n % 2), {"night": bool(n % 2)}) for n in range(200)]
    dataset = with_baseline(frames, [[SURE]] * 200)
    assert checked(dataset, no_regression_from="baseline").status == "violated"
    assert checked(dataset, slice="coat = red", no_regression_from="baseline").status == "violated"
    assert checked(dataset, slice="night = no", no_regression_from="baseline").status == "met"
    assert checked(dataset, no_regression_from="baseline", false_positive_tolerance=4).status == "met"
    assert checked(dataset, max_false_positives=1).status == "violated"
    assert checked(dataset, slice="night = no", max_false_positives=0.1).status == "met"
    assert checked(dataset.match(F("night")), max_false_positives=5.5).status == "met"
    with pytest.raises(po.PearlOpsError, match="false positive has no 'coat'"):
        checked(dataset, slice="coat = red", max_false_positives=1)

    stated = "500 false positives (2.50 an image)"
    assert stated in str(po.check(dataset, [{"max_miss_rate": 0.1}]))
    assert stated in po.find_weaknesses(dataset).headline
    assert "False positives went from 0 to 500" in po.compare_detectors(dataset, "baseline").headline


def test_three_failed_videos_of_four_violate_a_limit():
    rng = np.random.default_rng(0)
    frames = [
        ([{"track_id": n}], [SURE] * (video == 0 and rng.random() > 0.05), {"video": f"v{video}", "frame": n})
        for video in range(4)
        for n in range(40)
    ]
    assert checked(make_dataset(frames), max_miss_rate=0.2).status == "violated"
