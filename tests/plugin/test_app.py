"""The operators and the panel in the real App. One file, because its tests share one App and one page."""

import re

import fiftyone as fo
import pytest
from playwright.sync_api import expect

import pearl_ops as po
from pearl_ops.setup.workers import running_worker
from pearl_ops.store.boxes import read_attributes
from tests.helpers import SHIRTS, coco, figure, make_dataset, planted_dataset, tagged_dataset, write
from tests.plugin.driver import running_app
from tests.readers.test_scenes import LAYOUTS
from tests.test_docs import street_files
from tests.workflows import test_suspects
from tests.workflows.test_discovery import UNNAMED
from tests.workflows.test_keeping import SEVERAL
from tests.workflows.test_video_datasets import video_sample

MARKUP = "<b>x</b>"


@pytest.fixture(scope="module")
def running():
    with running_app() as app:
        yield app


@pytest.fixture
def app(running, tmp_path):
    yield running
    running.page.screenshot(path=tmp_path / "last.png")  # to look at after a failure


def reviewed(dataset):
    dataset.reload()
    return read_attributes(dataset, "ground_truth", ["reviewed_shirt"])["reviewed_shirt"].dropna().to_dict()


def test_from_an_empty_dataset_to_a_finding_a_review_and_a_comparison(app, tmp_path):
    dataset, shirts = tagged_dataset(images=30, path=f"{tmp_path}/{{}}.png", accuracy=0.95, rates=(0.9, 0.03))
    write(tmp_path, {f"{number}.png": (256, 128) for number in range(30)})  # so that only the tags tell them apart
    dataset.clone_sample_field("ground_truth", "baseline")
    dataset.set_field("baseline.detections.confidence", 0.9).save()
    samples = dataset.clone()
    dataset.clear()
    page = app.open(dataset)

    # The App shows no panel until there is an image. This one then offers the next step.
    dataset.add_collection(samples)
    app.refresh()
    app.expect_count(30, "samples")
    panel = app.open_panel()
    panel.get_by_role("button", name="Find weak slices").click()
    app.execute(app.form())
    app.dismiss()
    dataset.reload()
    report = po.load_report(dataset)
    card = panel.get_by_role("article", name=report.slices[0].description)
    expect(card.locator(".po-state")).to_have_text("lead")
    expect(card.locator("svg image")).to_have_count(len(report.slices[0].examples))
    card.click()
    app.expect_count(report.slices[0].size, "patches")

    # A wrong answer is stored, and then undone.
    po.review(dataset, budget=40)
    panel.get_by_role("button", name="Confirm by review").click()
    first = app.answer({person: "blue" if shirt == "red" else "red" for person, shirt in shirts.items()})
    expect(panel.get_by_text("All saved")).to_be_visible()
    page.keyboard.press("Backspace")
    expect(panel.locator(f'[data-card="{first}"]')).to_be_visible()
    expect(panel.get_by_text("All saved")).to_be_visible()
    assert reviewed(dataset) == {}

    # While no save gets through, a held key and a double click answer once each, and a reload loses nothing.
    def hold_saves(route):
        if '"review_cards"' not in route.request.post_data:
            route.fallback()

    page.route("**/operators/execute", hold_saves)
    seen = [app.answer(shirts) for _ in range(5)]
    seen.append(app.on_show())
    panel.get_by_role("button", name=shirts[seen[-1]]).dblclick()
    seen.append(app.on_show())
    key = {"red": "1", "blue": "2"}[shirts[seen[-1]]]
    for _ in range(3):
        page.keyboard.down(key)
    page.keyboard.up(key)
    expect(panel.get_by_text("7 answered")).to_be_visible()
    expect(panel.get_by_text("Saving")).to_be_visible()
    page.goto("about:blank")
    page.unroute("**/operators/execute", hold_saves)
    page.go_back()
    expect(panel.get_by_text("All saved")).to_be_visible()
    assert reviewed(dataset) == {person: shirts[person] for person in seen}

    panel.get_by_role("application").focus()
    seen += [app.answer(shirts) for _ in range(33)]
    expect(panel.locator(".po-state")).to_have_text("confirmed")
    assert reviewed(dataset) == {person: shirts[person] for person in seen}
    app.turn_to("Findings")
    expect(card.locator(".po-state")).to_have_text("confirmed")

    app.turn_to("Compare")
    panel.get_by_role("button", name="Compare detectors").click()
    app.execute(app.form())
    app.dismiss()
    expect(panel.locator(".po-state")).to_have_text(["worse"])
    panel.get_by_role("article", name="all people").click()
    app.expect_count(report.misses, "patches")


@pytest.fixture(scope="module")
def planted():
    """With two reports. A third of the predictions are too faint for the newer."""
    dataset = planted_dataset(lambda person: person["coat"] == MARKUP, images=60)
    boxes = dataset.values("predictions.detections.confidence")
    scores = [[0.9 if position % 3 else 0.6 for position in range(len(row))] for row in boxes]
    dataset.set_values("predictions.detections.confidence", scores)
    return dataset, po.find_weaknesses(dataset), po.find_weaknesses(dataset, confidence=0.7)


def test_findings_follow_the_keyboard_the_slider_and_an_edit(app, planted, tmp_path, monkeypatch):
    dataset, report, stricter = planted
    dataset = dataset.clone()
    (weak,) = report.slices
    page = app.open(dataset)
    panel = app.open_panel()
    everyone = panel.get_by_role("region", name="Everyone")
    expect(everyone).to_contain_text(f"{stricter.misses} of 240")
    app.choose("Report", re.compile("^predictions: people missed at confidence 0.5 "))
    expect(everyone).to_contain_text(f"{report.misses} of 240")
    card = panel.get_by_role("article")
    expect(card.locator(".po-title")).to_have_text(f"People with coat “{MARKUP}”")

    slider = panel.get_by_role("slider", name="Threshold")
    expect(slider).to_be_enabled()
    slider.press("End")
    expect(everyone).to_contain_text("240 of 240")
    expect(card).to_contain_text(f"{weak.size} of {weak.size} missed")
    slider.press("Home")

    card.get_by_role("button").press("Enter")
    app.expect_count(weak.size, "patches")
    card.get_by_role("button", name=f"Missed {weak.misses}").press("Enter")
    app.expect_count(weak.misses, "patches")
    card.get_by_role("button", name="Save as a view").press("Enter")
    expect(page.get_by_text("Saved the view").first).to_be_visible()

    monkeypatch.chdir(write(tmp_path, {"gate.yaml": [{"slice": "all", "max_miss_rate": 0.1}]}))
    form = app.open_form("check requirements")
    expect(form.get_by_role("radio", name="The whole dataset (60 images)")).to_be_checked()
    app.fill(form, "gat.yaml")
    expect(form.get_by_text(f"{tmp_path}/gat.yaml is not a file").first).to_be_visible()
    app.execute(form, "gate.yaml")
    app.dismiss(f"{report.misses} of 240")
    dataset.reload()
    (saved,) = map(dataset.load_saved_view, dataset.list_saved_views())
    assert len(saved) == weak.misses

    dataset.delete_labels(ids=[saved.first().id], fields="ground_truth")
    expect(panel.get_by_role("alert")).to_contain_text("out of date")
    panel.get_by_role("button", name="Run again").click()
    app.execute(app.form())
    app.dismiss()
    expect(everyone).to_contain_text(f"{report.misses - 1} of 239")
    expect(panel.get_by_role("alert")).to_have_count(0)


def test_explore_and_coverage_draw_only_what_is_chosen(app, planted):
    dataset, report, _ = planted
    app.open(dataset)
    panel = app.open_panel()
    app.choose("Report", re.compile("confidence 0.5 "))
    app.turn_to("Explore")
    expect(panel.get_by_role("region", name="Rates")).to_contain_text(f"{report.misses} of 240")
    app.choose("Along", "coat")
    expect(panel.locator(".po-bar-label")).to_have_text(["$a", MARKUP, "=1+1", "a.b"])
    app.choose("Along", "weather")
    expect(panel.locator(".po-bar-label")).to_have_text(["$rain", "sun"])
    panel.get_by_role("button", name=re.compile("^sun")).click()
    app.expect_count(4 * dataset.count_values("weather")["sun"], "patches")

    counts = report.coverage.table("weather", "coat")
    app.choose("And along", "coat")
    app.turn_to("Findings")
    app.turn_to("Explore")
    expect(panel.locator("button.po-cell")).to_have_count(8)
    panel.get_by_role("button", name=f"$rain, {MARKUP}:").click()
    app.expect_count(int(counts.loc["$rain", MARKUP]), "patches")

    app.turn_to("Explore", "Coverage")
    app.choose("Columns", "weather")
    app.choose("Rows", "coat")
    expect(panel.get_by_role("rowheader")).to_have_text(["$a", MARKUP, "=1+1", "a.b"])
    app.choose("Rows", "weather")
    expect(panel.get_by_role("rowheader")).to_have_text(["$rain", "sun"])
    app.type_in("Fewest people", "500")
    rainy = int(counts.loc["$rain"].sum())
    panel.get_by_role("button", name=f"$rain, $rain: {rainy} {500 - rainy} short").click()
    app.expect_count(rainy, "patches")


def test_a_custom_dimension_can_be_filtered_on(app, tmp_path):
    write(tmp_path, {f"{number}.png": figure(shirt) for number, shirt in enumerate(["red", "blue", "blue"])})
    page = app.open(make_dataset([([{"bounding_box": [0, 0, 1, 1]}], [])] * 3, f"{tmp_path}/{{}}.png", (64, 128)))
    form = app.open_form("add a dimension")
    app.fill_in(form, "Prompts", "a person in a {} shirt and dark trousers")
    app.execute(form, "Top", "red, blue")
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
    app.dismiss("is ready")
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
    app.dismiss("1 of 1")
    app.expect_count(1, "sample")
    expect(app.panel.get_by_role("region", name="Everyone")).to_contain_text("1 of 1")


def test_an_attribute_dataset_shows_its_people_its_labels_and_its_tags_quality(app, tiny_model, tmp_path):
    coats = ["long", "short", "none", MARKUP]
    images = {f"{n:02d}.png": figure("red" if n % 2 else "blue", size=(64, 110 + n)) for n in range(24)}
    rows = "".join(f"{name},{coats[n % 4]},{'ab'[n % 2] if n < 8 else ''}\n" for n, name in enumerate(images))
    crops = po.import_dataset(write(tmp_path, images | {"labels.csv": "file,coat,team\n" + rows}))
    dimensions = {"coat": {"values": coats}, "team": {"values": ["a", "b"]}}
    po.tag(crops, ontology={"name": "own", "dimensions": dimensions}, model=tiny_model, abstain=False)
    page = app.open(crops)
    for field in ("label_coat", "label_team", "tag_coat", "filepath"):
        expect(page.locator(f"[data-cy=checkbox-{field}] input")).not_to_be_checked()

    panel = app.open_panel()
    app.turn_to("Tags")
    expect(panel.get_by_role("region", name="coat")).to_contain_text(MARKUP)
    panel.get_by_role("region", name="team").get_by_role("button", name="(no label) 16").click()
    app.expect_count(16, "samples")

    app.turn_to("Tags", "Quality")
    panel.get_by_role("button", name="Evaluate tags").click()
    app.execute(app.form())
    app.dismiss()
    expect(panel.get_by_role("rowheader")).to_have_text(coats)
    app.choose("Dimension", "team")
    expect(panel.get_by_role("rowheader")).to_have_text(["a", "b"])
    cell = panel.locator("button.po-cell").last
    cell.click()
    app.expect_count(int(cell.inner_text()), "sample")

    app.turn_to("Tags", "Cosines")
    expect(panel.locator(".po-scatter circle")).to_have_count(24)
    panel.get_by_role("slider").press("Enter")
    app.expect_count(1, "sample")
    app.turn_to("Tags", "One crop")
    panel.get_by_role("button", name="Score the crop").click()
    expect(panel.get_by_role("region", name="Chart").locator(".po-bar-label")).to_have_text(["team: a", "team: b"])


def test_a_scheduled_training_appears_and_its_checkpoint_tags(app, teams, tiny_model, tmp_path):
    crops = teams[0].clone()
    po.train(crops, ontology=teams[1], model=tiny_model, out_dir=tmp_path / "earlier")
    page = app.open(crops)
    panel = app.open_panel()
    app.turn_to("Tags", "Training")
    panel.get_by_role("button", name="New").click()
    form = app.form()
    app.fill(form, tmp_path / "later", teams[1])
    app.fill_in(form, "Tagging model", tiny_model)
    expect(form.get_by_role("row", name="team b 20 1.33")).to_be_visible()
    app.schedule(form)
    expect(panel.get_by_role("region", name="Train").get_by_role("button", name="Cancel")).to_be_visible()
    with running_worker():
        expect(panel.get_by_role("alert")).to_contain_text("Train a tagger: finished")
    runs = panel.get_by_role("combobox", name="Run")
    expect(runs).to_have_text(str(tmp_path / "later"))

    app.choose("Run", str(tmp_path / "earlier"))
    with page.expect_response(lambda reply: '"event":"training"' in (reply.request.post_data or "")):
        expect(runs).to_have_text(str(tmp_path / "earlier"))
    expect(runs).to_have_text(str(tmp_path / "earlier"))
    panel.get_by_role("button", name="Tag with this model").click()
    app.execute(app.form())
    app.dismiss("Tagged 60 crops")
    crops.reload()
    assert crops.values("tag_team.label") == crops.values("label_team.label")


def test_a_discovery_is_mined_verified_and_made_a_dimension(app, tiny_model, tmp_path):
    dataset, _ = tagged_dataset(60, f"{tmp_path}/{{}}.png", accuracy=1, rates=(0.9, 0.05))
    po.tag(dataset, ontology=SHIRTS, model=tiny_model)
    weak = po.find_weaknesses(dataset, exclude=UNNAMED, discover=True, depth=1).discovered[0]
    dataset.clone_sample_field("ground_truth", "retrained")
    dataset.set_field("retrained.detections.confidence", 0.9).save()
    files, _ = street_files("pool", seed=0)
    pool = po.import_dataset(write(tmp_path, files) / "pool", name="a pool")
    app.open(dataset)
    panel = app.open_panel()
    card = panel.get_by_role("article", name=weak.description)
    card.click()
    app.expect_count(weak.size, "patches")

    card.get_by_role("button", name="Mine examples").click()
    form = app.form()
    app.choose_in(form, "Pool", pool.name)
    app.fill_in(form, "Count", 5)
    app.execute(form)
    app.dismiss("Saved them as the view")
    pool.reload()
    assert [len(pool.load_saved_view(name)) for name in pool.list_saved_views()] == [5]

    app.turn_to("Fix", "Mine and verify")
    panel.get_by_role("button", name="Verify", exact=True).click()
    expect(card.locator(".po-state")).to_have_text("fixed")

    app.turn_to("Findings")
    card.get_by_role("button", name="Make it a dimension").click()
    app.execute(app.form())
    app.dismiss("Tagged 240 crops")


def test_a_suspect_label_is_reviewed_and_leaves_the_rates(app, tiny_model, tmp_path):
    write(tmp_path, {f"{number}.png": test_suspects.scene(number) for number in range(30)})
    dataset = test_suspects.street(30, f"{tmp_path}/{{}}.png")
    before = po.find_weaknesses(dataset, depth=1)
    suspects = po.suspect_labels(dataset, model=tiny_model)
    page = app.open(dataset)
    panel = app.open_panel()
    app.turn_to("Fix", "Check labels")
    card = panel.get_by_role("article", name=suspects.titles["duplicate"])
    card.get_by_role("button", name="Review these").click()
    assert app.on_show() == suspects.of_kind("duplicate")["label_id"].iloc[0]
    page.keyboard.press("1")
    expect(panel.get_by_text("Label errors so far: 1.")).to_be_visible()

    app.turn_to("Findings")
    panel.get_by_role("button", name="Run again").click()
    app.execute(app.form())
    app.dismiss()
    expect(panel.get_by_role("region", name="Everyone")).to_contain_text(f"{before.misses - 1} of {before.people - 1}")


def test_a_dimension_is_previewed_and_labelled_by_key(app, tiny_model, tmp_path):
    dataset, shirts = tagged_dataset(2, f"{tmp_path}/{{}}.png")
    po.tag(dataset, ontology=SHIRTS, model=tiny_model)
    app.open(dataset)
    panel = app.open_panel()
    app.turn_to("Tags", "Your own")
    app.type_in("Name", "red shirt")
    panel.get_by_role("button", name="Preview").click()
    red = list(shirts.values()).count("red")
    expect(panel.get_by_role("heading", level=4)).to_contain_text([f"yes · {red} tagged", f"no · {8 - red} tagged"])

    app.choose("Dimension", "shirt")
    panel.get_by_role("button", name="Start labelling").click()
    expect(panel.get_by_role("application")).to_be_in_viewport(ratio=0.9)
    seen = [app.answer(shirts) for _ in range(3)]
    expect(panel.get_by_text("All saved")).to_be_visible()
    assert reviewed(dataset) == {person: shirts[person] for person in seen}


def test_a_review_takes_several_values_or_none(app, tmp_path):
    dataset, _ = tagged_dataset(30, f"{tmp_path}/{{}}.png", rates=(0.9, 0.03))
    po.tag(dataset, ontology=SEVERAL)
    assert po.find_weaknesses(dataset, depth=1, exclude=["brightness", "contrast", "blur"]).slices
    page = app.open(dataset)
    panel = app.open_panel()
    app.turn_to("Review")
    answers = {}
    for keys, values in ((["1", "2", "Enter"], ["red", "blue"]), (["="], [])):
        person = app.on_show()
        answers[person] = values
        for key in keys:
            page.keyboard.press(key)
        expect(panel.locator(f'[data-card="{person}"]')).to_have_count(0)
    expect(panel.get_by_text("All saved")).to_be_visible()
    assert reviewed(dataset) == answers


def test_a_track_has_a_timeline_and_opens_as_a_clip(app, tmp_path):
    dataset = fo.Dataset()
    # Without it, the App needs ffmpeg.
    stated = {"frame_width": 256, "frame_height": 128, "frame_rate": 10, "total_frame_count": 12, "duration": 1.2}
    samples = [video_sample(tmp_path, number, metadata=fo.VideoMetadata(**stated)) for number in range(3)]
    for frame in range(4, 7):
        samples[0].frames[frame]["predictions"].detections.pop(0)
    dataset.add_samples(samples, progress=False)
    po.find_weaknesses(dataset, gt_field="frames.detections")
    app.open(dataset)
    track = app.open_panel().get_by_role("button", name="drive0, track 1 missed in 3 of 12 frames")
    expect(track.locator("rect[data-found]")).to_have_count(3)
    missed = track.locator("rect[data-found=false]")
    assert (missed.get_attribute("x"), missed.get_attribute("width")) == ("25%", "25%")
    expect(track.locator("svg image")).to_be_visible()
    track.click()
    app.expect_count(1, "clip")
