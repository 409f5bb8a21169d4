import fiftyone as fo
import pytest
from click.testing import CliRunner

import pearl_ops as po
from pearl_ops.cli import cli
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
    assert "Assuming tags that are right 75%" in report.sensitivity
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
