from dataclasses import replace

import fiftyone as fo
import numpy as np
import pytest
from click.testing import CliRunner

import pearl_ops as po
from pearl_ops.cli import cli
from pearl_ops.workflows.signoff.review_files import export_page, import_answers
from tests.helpers import tagged_dataset


@pytest.fixture
def reported(tmp_path):
    dataset, shirts = tagged_dataset(path=f"{tmp_path}/{{}}.png")
    return dataset, shirts, po.find_weaknesses(dataset, exclude=["brightness", "contrast", "blur"])


def answer(review, shirts, count):
    return review.answer({item.id: {"shirt": shirts[item.id]} for item in review.page(count)})


def test_a_review_survives_a_restart_corrects_the_rate_and_feeds_the_rest(reported, tmp_path):
    dataset, shirts, report = reported
    assert report.slices[0].conditions == {"shirt": "red"}
    assert "tags to be right 75% of the time, which is a guess" in report.sensitivity
    first = answer(po.review(dataset), shirts, 50)
    assert (first.verdict, first.more_needed) == ("undecided", 150)
    result = answer(po.review(fo.load_dataset(dataset.name, reload=True), 1), shirts, 150)
    assert (result.reviewed, result.verdict) == (200, "confirmed")
    assert result.interval[0] < 0.6 < result.interval[1]
    assert report.slices[0].miss_rate < result.rate

    again = po.find_weaknesses(dataset, exclude=["brightness", "contrast", "blur"])
    assert again.slices[0].review == result
    assert (again.power.basis, again.tag_quality["shirt"]["scored"]) == ("measured", 200)
    assert "Confirmed" in again.save(tmp_path / "report.html").read_text()
    assert po.evaluate_tags(dataset, eval_key=None).dimensions["shirt"].scored == 200
    for key in dataset.list_runs():
        dataset.delete_run(key)
    assert dataset.count("ground_truth.detections.reviewed_shirt") == 200


def test_a_slice_that_only_the_tags_make_is_refuted(reported):
    dataset, shirts, _ = reported
    unrelated = {item_id: ("red", "blue")[number // 4 % 2] for number, item_id in enumerate(shirts)}
    assert answer(po.review(dataset), unrelated, 200).verdict == "refuted"


def test_what_cannot_be_reviewed(reported):
    dataset, _, _ = reported
    review = po.review(dataset, "Shirt = RED and position_x < 0,5")
    assert len(review.queue) == 200
    with pytest.raises(po.PearlOpsError, match="'green' is no value of 'shirt'"):
        review.answer({review.page()[0].id: {"shirt": "green"}})
    with pytest.raises(po.PearlOpsError, match="nothing to review"):
        po.review(dataset, "height < 500")


def test_a_review_in_a_spreadsheet(reported, tmp_path):
    dataset, shirts, _ = reported
    CliRunner().invoke(cli, ["review", dataset.name, "--export", tmp_path / "out"], catch_exceptions=False)
    crops = sorted((tmp_path / "out").glob("*.jpg"))
    rows = "".join(f"{crop.name};{shirts[crop.stem[5:]].upper()}\r\n\r\n" for crop in crops)
    (tmp_path / "saved.csv").write_text(f"My review\r\nFile;Shirt\r\n{rows}", "utf-8-sig")
    said = CliRunner().invoke(cli, ["review", dataset.name, "--answers", tmp_path / "saved.csv"]).output
    assert "Confirmed: the slice is weak. Corrected by 200 reviews" in said


def test_no_answer_is_taken_from_a_tag(reported, tmp_path):
    dataset, shirts, _ = reported
    review = po.review(dataset)
    sheet = export_page(review, tmp_path / "out", 4)
    header, *rows = sheet.read_text("utf-8-sig").splitlines()
    assert all(row.endswith(".jpg,") for row in rows)
    with pytest.raises(po.PearlOpsError, match="has no answers"):
        import_answers(review, sheet)
    with pytest.raises(po.PearlOpsError, match="'shirt' has no answer"):
        review.answer({review.queue[0].id: {"shirt": None}})

    sheet.write_text("\n".join([header, f"{rows[0]}Can't tell", f"{rows[1]}{shirts[review.queue[1].id]}", *rows[2:]]))
    assert import_answers(review, sheet).reviewed == 2
    assert review.page()[0].id == review.queue[2].id


def test_a_reviewer_who_cannot_tell_confirms_nothing(reported):
    dataset, shirts, _ = reported
    result = answer(po.review(dataset), dict.fromkeys(shirts, "can't tell"), 200)
    assert (result.reviewed, result.verdict) == (200, "undecided")


def test_a_typed_slice_pays_for_the_others_that_could_have_been_typed():
    """With right tags, 52% of the red shirts are missed and 30% of the blue: notable alone, but not among 600."""
    dataset, shirts = tagged_dataset(images=100, accuracy=1, rates=(0.52, 0.3))
    rng = np.random.default_rng(0)
    for number in range(30):
        dataset.set_values(f"noise{number}", rng.choice(list("abcdefghijklmnopqrst"), 100).tolist())
    assert po.find_weaknesses(dataset).slices == []
    review = po.review(dataset, "shirt = red", budget=400)
    result = answer(review, shirts, 400)
    assert result.verdict == "undecided" and result.more_needed == 0
    assert replace(review, lead=replace(review.lead, p_adjusted=0.01)).result().verdict == "confirmed"
