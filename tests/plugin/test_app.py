import re

import fiftyone as fo
import pytest
from playwright.sync_api import expect

import pearl_ops as po
from pearl_ops.setup.app import report_layout
from tests.helpers import coco, figure, make_dataset, planted_dataset, tagged_dataset, write
from tests.plugin.driver import running_app, running_worker
from tests.readers.test_scenes import LAYOUTS
from tests.workflows.test_video_datasets import video_sample


@pytest.fixture(scope="module")
def running():
    with running_app() as app:
        yield app


@pytest.fixture
def app(running, tmp_path):
    yield running
    running.page.screenshot(path=tmp_path / "last.png")  # to look at after a failure


def test_from_the_form_to_a_slices_people(app, tmp_path, monkeypatch):
    dataset = planted_dataset(lambda person: person["coat"] == "<b>x</b>", images=60)
    page = app.open(dataset)
    app.open_panel("weak_slices")
    expect(page.get_by_text("No report yet")).to_be_visible()
    app.execute(app.open_form("find weak slices"))
    app.dismiss("1 weak slice among")
    dataset.reload()
    (weak,) = po.load_report(dataset).slices
    expect(page.locator(".annotation-text")).to_contain_text("people with coat “<b>x</b>”")

    app.click_plot(".bars .point", at=(0.5, 0.5))
    app.expect_count(weak.size, "patches")
    page.get_by_text(f"Missed {weak.misses}").click()
    app.expect_count(weak.misses, "patches")
    page.get_by_role("button", name="Save as a view").click()
    expect(page.get_by_text("Saved the view").first).to_be_visible()

    monkeypatch.chdir(write(tmp_path, {"gate.yaml": [{"slice": "all", "max_miss_rate": 0.1}]}))
    form = app.open_form("check requirements")
    expect(form.get_by_role("radio", name="The whole dataset (60 images)")).to_be_checked()
    app.fill(form, "gat.yaml")
    expect(form.get_by_text(f"{tmp_path}/gat.yaml is not a file").first).to_be_visible()
    app.execute(form, "gate.yaml")
    app.dismiss(f"missed {po.load_report(dataset).misses} of 240")
    dataset.reload()
    assert [len(dataset.load_saved_view(name)) for name in dataset.list_saved_views()] == [weak.misses]


def test_the_demos_layout_shows_the_grid_and_the_bars(app):
    dataset = planted_dataset(lambda person: person["coat"] == "<b>x</b>", images=60)
    po.find_weaknesses(dataset)
    page = app.open(dataset)
    app.session.spaces = report_layout()
    expect(page.locator(".bars .point")).to_have_count(1)
    app.expect_count(60, "samples")


def test_a_custom_dimension_can_be_filtered_on(app, tmp_path):
    write(tmp_path, {f"{number}.png": figure(shirt) for number, shirt in enumerate(["red", "blue", "blue"])})
    page = app.open(make_dataset([([{"bounding_box": [0, 0, 1, 1]}], [])] * 3, f"{tmp_path}/{{}}.png", (64, 128)))
    app.execute(app.open_form("add a dimension"), "Top", "red, blue", "a person in a {} shirt and dark trousers")
    app.dismiss("Tagged 3 crops with top")
    page.locator("[data-cy=sidebar-field-arrow-enabled-ground_truth]").click()
    page.get_by_placeholder("+ filter by tag_top").click()
    page.get_by_text("red", exact=True).click()
    app.expect_count(1, "sample")


def test_importing_shows_an_error_or_opens_the_dataset(app, tmp_path):
    app.open(make_dataset([([], [])] * 2))
    form = app.open_form("import a dataset")
    app.fill(form, tmp_path / "absent")
    expect(form.get_by_text("does not exist; check the path").first).to_be_visible()
    app.execute(form, write(tmp_path / "notes", {"notes.txt": "nothing"}))
    app.dismiss("holds no annotations")
    form = app.open_form("import a dataset")
    app.fill_in(form, "Name", "from the form")
    app.execute(form, write(tmp_path / "voc", LAYOUTS["voc"]))
    app.expect_count(1, "sample")
    assert fo.load_dataset("from the form").count("ground_truth.detections") == 1


def test_an_audit_of_a_folder_ends_on_its_findings(app, tmp_path):
    write(tmp_path, {"audited/instances.json": coco([{"bbox": [10, 10, 20, 60]}]), "results.json": []})
    page = app.open(make_dataset([([], [])] * 2))
    form = app.open_form("audit a detector")
    app.fill(form, tmp_path / "audited")
    form.get_by_role("combobox").first.click()
    page.get_by_role("option", name="(import a file)").click()
    app.fill_in(form, "File or folder of predictions", tmp_path / "results.json")
    app.execute(form)
    app.dismiss("missed 1 of 1")
    app.expect_count(1, "sample")
    expect(page.locator("[data-cy=panel-tab-weak_slices]")).to_be_visible()
    expect(page.get_by_text("missed 1 of 1").first).to_be_visible()


def test_quality_and_distribution_panels_lead_to_crops(app, labelled_crops):
    page = app.open(labelled_crops)
    app.execute(app.open_form("evaluate tags"))
    app.dismiss("Mean balanced accuracy: 0.955")
    app.click_plot(".hm image", at=(0.75, 0.75))
    app.expect_count(10, "samples")
    page.get_by_text("Cosines", exact=True).click()
    app.click_plot(".scatterlayer .point")
    app.expect_count(1, "sample")
    page.get_by_text("One crop", exact=True).click()
    page.get_by_role("button", name="Score the crop").click()
    expect(page.locator(".js-plotly-plot .bars .point")).to_have_count(2)

    app.open(labelled_crops.clone())
    app.open_panel("label_distribution")
    app.click_plot(".bars .point")
    app.expect_count(11, "samples")


def test_a_worker_trains_from_the_form_and_its_checkpoint_tags(app, teams, tiny_model, tmp_path):
    crops = teams[0].clone()
    page = app.open(crops)
    form = app.open_form("train a tagger")
    app.fill(form, tmp_path / "run", teams[1])
    app.fill_in(form, "Tagging model", tiny_model)
    expect(form.get_by_role("row", name="team b 20 1.33")).to_be_visible()
    app.schedule(form)
    app.open_panel("training")
    expect(page.get_by_text("No worker is running")).to_be_visible()
    with running_worker():
        page.get_by_role("button", name="Tag with this model").click()
    app.execute(page.locator("[data-cy=operators-prompt-modal]"))
    app.dismiss("Tagged 60 crops")
    crops.reload()
    assert crops.values("tag_team.label") == crops.values("label_team.label")


def test_a_review_is_completed(app, tmp_path):
    dataset, shirts = tagged_dataset(images=30, path=f"{tmp_path}/{{}}.png", accuracy=0.95)
    po.find_weaknesses(dataset, exclude=["brightness", "contrast", "blur"], depth=1)
    queue = po.review(dataset, budget=60).queue[:60]
    page = app.open(dataset)
    app.open_panel("weak_slices")
    app.click_plot(".bars .point")
    page.get_by_role("button", name="Confirm by review").click()
    for start in range(0, 60, 20):
        expect(page.get_by_text(f"Corrected by {start} reviews" if start else "Nobody is reviewed")).to_be_visible()
        for position, item in enumerate(queue[start : start + 20]):
            answer = page.get_by_role("combobox").nth(position + 2)  # after the saved views and the slice
            expect(answer).not_to_have_text(re.compile("red|blue"))
            answer.click()
            page.get_by_role("option", name=shirts[item.id]).click()
        page.get_by_role("button", name="Save, and next page").click()
    expect(page.get_by_text("Confirmed: the slice is weak. Corrected by 60 reviews")).to_be_visible()
    boxes = [box for sample in dataset.select_fields("ground_truth") for box in sample.ground_truth.detections]
    assert all(box["reviewed_shirt"] == shirts[box.id] for box in boxes if box.id in {item.id for item in queue})


def test_a_track_opens_as_a_clip(app, tmp_path):
    dataset = fo.Dataset()
    # Without it, the App needs ffmpeg.
    stated = {"frame_width": 256, "frame_height": 128, "frame_rate": 10, "total_frame_count": 12, "duration": 1.2}
    samples = [video_sample(tmp_path, number, metadata=fo.VideoMetadata(**stated)) for number in range(3)]
    dataset.add_samples(samples, progress=False)
    po.find_weaknesses(dataset, gt_field="frames.detections")
    page = app.open(dataset)
    app.open_panel("weak_slices")
    expect(page.get_by_text("Of 12 people in 3 videos, 5 are never found")).to_be_visible()
    page.get_by_role("combobox").last.click()
    page.get_by_role("option", name="drive1, track 4: missed in 12 of 12 frames").click()
    app.expect_count(1, "clip")


def test_coverage_exploring_and_comparing_lead_to_people(app):
    dataset, _ = tagged_dataset()
    dataset.clone_sample_field("ground_truth", "baseline")
    dataset.set_field("baseline.detections.confidence", 0.9).save()
    report = po.find_weaknesses(dataset)
    page = app.open(dataset)
    app.open_panel("coverage_map")
    app.click_plot(".hm image", at=(0.75, 0.75))
    app.expect_count(int(report.coverage.table("shirt", "timeofday").loc["blue", "night"]), "patches")

    app.open_panel("explore")
    page.get_by_placeholder("age = child").fill("shirt = red")
    page.wait_for_timeout(1000)
    page.get_by_role("button", name="Apply").click()
    app.expect_count(report.slices[0].size, "patches")

    app.open(dataset.clone())
    app.execute(app.open_form("compare detectors"))
    app.dismiss("Slices: 1 worse")
    app.click_plot(".bars .point")
    app.expect_count(report.misses, "patches")
