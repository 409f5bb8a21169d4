"""Reports and requirements on tracks. A track is written as a frame a letter: # found, . missed, space absent."""

import csv
import json
import math

import numpy as np
import pytest

import pearl_ops as po
from pearl_ops.objects.table import Objects
from pearl_ops.store.scope import Scope
from pearl_ops.workflows.findings.examples import draw_examples
from tests.helpers import make_dataset, tagged_dataset

NAN = math.nan


def scene(videos, *, rate=10, step=1, ids=True, label="person", attributes=lambda video, track, frame: {}):
    frames = []
    for video, tracks in videos.items():
        for frame in range(max(map(len, tracks))):
            truth, found = [], []
            for track, letters in enumerate(tracks):
                if (letter := letters[frame : frame + 1].strip()) != "":
                    box = {"label": label, "bounding_box": [track / 50, 0.1, 0.015, 0.1]}
                    box |= attributes(video, track, frame)
                    truth.append(box | ({"track_id": track + 1} if ids else {}))
                    if letter == "#":
                        found.append({"label": label, "bounding_box": box["bounding_box"], "confidence": 0.9})
            fields = {"video": video, "frame": 1 + step * frame} | ({"frame_rate": rate} if rate else {})
            frames.append((truth, found, fields))
    return make_dataset(frames)


STREET = {"a": ["##########", "......####", "  #......#", "..........", "#.    .###"], "b": ["...#.."]}


def test_each_track_has_its_wait_and_its_longest_gap(tmp_path):
    dataset = scene(STREET)
    report = po.find_weaknesses(dataset)
    tracks = report.tracks.set_index(["video", "track"]).sort_index()
    names = ["frames", "missed", "first_found_after", "longest_gap", "first_found_after_seconds", "longest_gap_seconds"]
    expected = [
        [10, 0, 0, 0, 0, 0],
        [10, 6, 6, 6, 0.6, 0.6],
        [8, 6, 0, 6, 0, 0.6],
        [10, 10, NAN, 10, NAN, 1],
        [6, 2, 0, 2, 0, 0.2],
        [6, 5, 3, 3, 0.3, 0.3],
    ]
    np.testing.assert_array_equal(tracks[names], expected)
    assert list(tracks.index) == [("a", 1), ("a", 2), ("a", 3), ("a", 4), ("a", 5), ("b", 1)]
    assert report.headline.startswith(
        "Of 6 people in 2 videos, 1 is never found. Of the rest, 1 is found late (after over 0.5 s) and 2 are lost for "
        "long (missed for over 0.5 s on end). Frame by frame, the detector missed 29 of 50 boxes"
    )
    last = report.tracks.iloc[-1]
    assert report.track_view(last).values("id") == last["ids"] == report.track_view(5).values("id")
    with pytest.raises(po.PearlOpsError, match="no track 6"):
        report.track_view(6)

    saved = json.loads(report.save(tmp_path / "r.json").read_text(), parse_constant=pytest.fail)
    assert (saved["track_summary"]["never_found"], len(saved["tracks"])) == (1, 6)
    assert "<td>never</td>" in report.save(tmp_path / "r.html").read_text()
    report.save(tmp_path / "r.tracks.csv")
    rows = csv.DictReader(report.save(tmp_path / "r.tracks.csv").read_text().splitlines())
    assert sorted(int(row["missed"]) for row in rows) == [0, 2, 5, 6, 6, 10]

    by_video = po.explore(dataset, by="video")
    assert by_video.table[["video", "size", "misses", "tracks"]].values.tolist() == [["a", 44, 24, 5], ["b", 6, 5, 1]]
    assert po.explore(dataset, by="track").cells[-1].labels == ("b: 1",)
    assert len(po.explore(dataset, where="video = a and track = 3").view()) == 8
    assert "video" not in report.columns and "track" not in report.columns
    with pytest.raises(po.PearlOpsError, match="has no value 'c'"):
        po.explore(dataset, where="video = c")

    part = po.find_weaknesses(dataset.match({"video": "b", "frame": {"$gt": 2}})).tracks
    assert part[["frames", "first_found_after", "longest_gap"]].values.tolist() == [[4, 1, 2]]


@pytest.mark.parametrize(
    ("letters", "wait", "gap", "opening"),
    [("####", 0, 0, "0 are never found. Of"), ("....", NAN, 20, "1 is never found. 1 of"), ("..#.", 10, 10, "0 are")],
)
def test_one_linked_car_with_labels_on_every_fifth_frame_and_no_rate(letters, wait, gap, opening):
    dataset = scene({"a": [letters]}, rate=None, step=5, ids=False, label="car")
    report = po.find_weaknesses(dataset, objects="vehicle")
    (row,) = report.tracks.itertuples()
    np.testing.assert_array_equal([row.first_found_after, row.longest_gap, row.longest_gap_seconds], [wait, gap, NAN])
    assert row.track == "linked 1" and len(report.track_view(row)) == 4
    assert opening in report.headline and "linked by overlap" in report.headline and "people" not in report.headline
    lost = po.find_weaknesses(dataset, objects="vehicle", error="gap", error_above=10)
    assert (lost.people, lost.misses) == (1, gap > 10) and "over 10 frames" in lost.headline
    assert po.explore(dataset).overall.misses == lost.misses
    with pytest.raises(po.PearlOpsError, match=r"frame rate of a is unknown.*frame_rate"):
        po.check(dataset, [{"max_gap": "1 s"}], objects="vehicle")


def test_stills_have_no_tracks():
    dataset = make_dataset([([{}], [])])
    report = po.find_weaknesses(dataset)
    assert report.tracks.empty and "longest_gap" in report.tracks and report.track_summary is None
    with pytest.raises(po.PearlOpsError, match="need video"):
        po.find_weaknesses(dataset, error="late")


def test_slices_of_late_people_go_by_what_each_track_mostly_is():
    def coat(video, track, frame):
        return {"coat": "dark" if (track < 4) != (frame == 0) else "pale"}

    dataset = scene(dict.fromkeys("abcdefgh", ["..##"] * 4 + ["####"] * 8), rate=2, attributes=coat)
    report = po.find_weaknesses(dataset, error="late", exclude=["position_x"])
    (weak,) = report.slices
    assert (report.people, report.misses, weak.conditions) == (96, 32, {"coat": "dark"})
    assert "32 of 32 people in 8 videos" in weak.details
    assert sorted(weak.view().values("ground_truth.track_id")) == sorted([1, 2, 3, 4] * 8)
    assert len(weak.view("found")) == 0 and not report.out_of_date
    part = po.explore(dataset.match({"video": "a", "frame": 4}), by="coat")
    assert part.table[["size", "misses"]].values.tolist() == [[4, 4], [8, 0]] and len(part.view()) == 12
    assert po.find_weaknesses(dataset, error="late", error_above=1).misses == 0


def test_a_slice_of_tracks_can_be_reviewed():
    dataset, shirts = tagged_dataset(60, accuracy=1, rates=(0.95, 0.05))
    dataset.set_values("video", [f"v{number // 6}" for number in range(60)])
    ids = np.arange(240).reshape(60, 4)
    ids[1] = ids[0]
    dataset.set_values("ground_truth.detections.track_id", ids.tolist())
    report = po.find_weaknesses(dataset, error="late", exclude=["timeofday"])
    review = po.review(dataset, 1, budget=60)
    result = review.answer({item.id: {"shirt": shirts[item.id]} for item in review.page(60)})
    assert (report.people, report.slices[0].conditions, result.verdict) == (236, {"shirt": "red"}, "confirmed")
    (of_boxes,) = po.check(dataset, [{"slice": "shirt = red", "max_miss_rate": 0.2}]).items
    assert "reviewed at random" not in of_boxes.evidence


def test_the_clock_starts_when_a_person_enters_the_slice():
    def growing(video, track, frame):
        return {"bounding_box": [track / 50, 0.1, 0.015, 0.04 if frame < 3 else 0.06]}

    dataset = scene({"a": ["....###"] * 45, "b": ["....###"] * 20 + ["...."] * 20}, attributes=growing)

    def checked(where, **requirement):
        (item,) = po.check(dataset, [{"slice": where, "max_share": "20%"} | requirement]).items
        return item.status, item.evidence

    assert checked("video = a and height >= 50", found_within="0.1 s")[0] == "met"
    assert checked("video = a", found_within="3 frames")[0] == "violated"
    assert checked("video = a", max_gap="400 ms")[0] == "met"
    assert checked("video = a", max_gap="3 frames")[0] == "violated"
    status, evidence = checked("video = b and height >= 50", found_within="0.1 s")
    assert status == "too little data" and evidence.startswith("0 of 40 people in 1 video not found within 0.1 s")
    assert "20 more either way, who left unfound" in evidence
    assert checked("video = b", max_gap="1 s")[0] == "too little data"
    with pytest.raises(po.PearlOpsError, match="not a time with its unit"):
        checked(None, found_within=0.5)
    result = po.check(
        dataset, [{"slice": "video = b", "max_false_positives": 2}, {"slice": "track = 1", "max_miss_rate": 1}]
    )
    assert result.status == "met"


def test_a_slices_examples_show_each_of_its_people_before_one_again():
    dataset = scene({"a": ["." * 60, "..", "#.#"], "b": ["##."]})
    objects = Objects.of(Scope.of(dataset), "ground_truth")
    examples = draw_examples(objects, np.ones(len(objects.ids), bool))
    videos = dict(zip(*dataset.values(["id", "video"]), strict=True))
    assert len(examples) == 8
    assert len({(videos[item["sample_id"]], item["box"][0]) for item in examples}) == 4
