"""Pick training images for a weak slice, and export them."""

import json
from dataclasses import replace

import fiftyone as fo
import numpy as np
import pandas as pd
import pytest
import yaml
from click.testing import CliRunner
from PIL import Image, ImageEnhance, ImageOps

import pearl_ops as po
from pearl_ops.cli import cli
from pearl_ops.workflows.fixing import leaks
from tests.helpers import SHIRTS, figure, make_dataset, write
from tests.plugin.client import form, problems, run
from tests.videos import write_video

pytestmark = pytest.mark.filterwarnings("ignore::pearl_ops.core.errors.PearlOpsWarning")
SIZE = (128, 96)
SMALL, LARGE = [0.125, 0.25, 0.125, 0.25], [0.5, 0.125, 0.25, 0.75]


def scene(seed, boxes=(), shirt="red"):
    """Grey ground that no other seed has, with a figure in each box."""
    ground = np.random.default_rng(seed).integers(60, 200, (6, 8), np.uint8)
    image = Image.fromarray(ground).resize(SIZE, Image.Resampling.BICUBIC).convert("RGB")
    for box in boxes:
        x, y, w, h = np.multiply(box, SIZE * 2).astype(int).tolist()
        image.paste(figure(shirt, size=(w, h)), (x, y))
    return image


def photos(folder, files):
    dataset = fo.Dataset()
    dataset.add_samples([fo.Sample(filepath=str(write(folder, {name: files[name]}) / name)) for name in files])
    return dataset


def names(picked):
    return sorted(path.rpartition("/")[2] for path in picked.table["path"])


def measured_scene(number):
    return scene(number, [LARGE, SMALL] if number % 2 else [LARGE], "blue" if number % 4 < 2 else "red")


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """Of 40 images, every second has a small person, who is missed."""
    folder = write(tmp_path_factory.mktemp("measured"), {f"{n}.png": measured_scene(n) for n in range(40)})
    frames = []
    for number in range(40):
        truth = [{"bounding_box": box} for box in ([LARGE, SMALL] if number % 2 else [LARGE])]
        frames.append((truth, [truth[0] | {"confidence": 0.9}], {"team": "a" if number % 4 < 2 else "b"}))
    report = po.find_weaknesses(make_dataset(frames, f"{folder}/{{}}.png", SIZE), min_size=10, depth=1)
    assert list(report.slices[0].conditions) == ["height"]
    return report


@pytest.fixture(scope="module")
def pool(tmp_path_factory):
    """30 labelled images, of which the first six hold a small person, a car and a crowd too."""
    boxes = [[LARGE, SMALL] if number < 6 else [LARGE] for number in range(30)]
    images = {f"{n}.png": scene(100 + n, own, "red" if n % 5 else "blue") for n, own in enumerate(boxes)}
    others = [{"label": "car", "bounding_box": [0.9, 0.9, 0.2, 0.1]}, {"label": "crowd"}]
    frames = [([{"bounding_box": box} for box in own] + (others if len(own) > 1 else []), None) for own in boxes]
    return make_dataset(frames, f"{write(tmp_path_factory.mktemp('pool'), images)}/{{}}.png", SIZE)


def test_the_slice_comes_first_and_the_rest_is_said_to_be_filling(report, pool):
    picked = po.mine(pool, report.slices[0], count=6)
    assert names(picked) == [f"{number}.png" for number in range(6)] and not picked.notes
    assert sorted(picked.view().values("id")) == sorted(picked.table.index)
    with pytest.warns(po.PearlOpsWarning, match="Only 6 of the 10 probably hold"):
        assert len(po.mine(pool, report.slices[0], count=10).view()) == 10
    with pytest.warns(po.PearlOpsWarning, match="only 4 images"):
        assert len(po.mine(pool.skip(26), "height < 50", report=report).view()) == 4


def test_no_copy_of_a_measured_image_is_picked_nor_two_of_another(report, tmp_path):
    fresh = scene(200, [SMALL])
    files = {
        "renamed.png": measured_scene(1),
        "encoded.jpg": measured_scene(3),
        "resized.jpg": measured_scene(5).resize((80, 60)),
        "turned.png": measured_scene(7).rotate(90, expand=True),
        "brighter.png": ImageEnhance.Brightness(measured_scene(9)).enhance(1.15),
        "broken.png": b"no image",
        "fresh.png": fresh,
        "fresh2.jpg": ImageOps.mirror(fresh).resize((256, 192)),
        "other.png": scene(201, [SMALL]),
    }
    picked = po.mine(photos(tmp_path, files), report.slices[0], field="images")
    assert [name[:5] for name in names(picked)] == ["fresh", "other"]
    assert sorted(picked.left_out.values()) == ["it cannot be read", *[leaks.COPY] * 5]
    with pytest.raises(po.PearlOpsError, match="40 where the report was measured on it"):
        po.mine(fo.load_dataset(report.dataset), report.slices[0])


def test_a_measured_video_is_left_out_whole_and_frames_are_exported_as_images(tmp_path):
    def shots(*seeds):
        return [scene(seed, [LARGE]) for seed in seeds for _ in range(4)]

    def videos(**films):
        dataset = fo.Dataset()
        paths = [write_video(tmp_path / f"{name}.mp4", frames) for name, frames in films.items()]
        sizes = {"frame_width": SIZE[0], "frame_height": SIZE[1], "frame_rate": 10}
        counts = [fo.VideoMetadata(total_frame_count=len(frames), **sizes) for frames in films.values()]
        dataset.add_samples([fo.Sample(filepath=str(p), metadata=m) for p, m in zip(paths, counts, strict=True)])
        return dataset

    measured = videos(measured=shots(1, 2))
    video = measured.first()
    for number in (1, 2, 3):  # so the second shot has no labels
        for field in ("ground_truth", "predictions"):
            box = fo.Detection(label="person", bounding_box=LARGE, confidence=0.9)
            video.frames[number][field] = fo.Detections(detections=[box])
    video.save()
    report = po.find_weaknesses(measured)

    pool = videos(recut=[frame.resize((96, 72)) for frame in shots(2, 3)], fresh=shots(4, 5, 6))
    picked = po.mine(pool, "height > 1", report=report, field="images")
    assert names(picked) == [f"fresh.mp4#frame={number}" for number in (1, 5, 9)]
    assert list(picked.left_out.values()) == [leaks.SAME_VIDEO] * 8
    assert sorted(picked.view().values("frame_number")) == [1, 5, 9]
    with Image.open(picked.export(tmp_path / "out") / "images/proposed/fresh_000005.jpg") as written:
        assert np.abs(np.subtract(written, scene(5, [LARGE]), dtype=float)).mean() < 6
    still = photos(tmp_path, {"still.png": scene(2, [LARGE]), "new.png": scene(7)})
    assert names(po.mine(still, "height > 1", report=report, field="images")) == ["new.png"]


def test_the_rest_of_a_measured_sequence_is_left_out(tmp_path):
    write(tmp_path, {f"{number}.png": scene(number) for number in range(6)})
    frames = [([{}], [{"confidence": 0.9}], {"video": "ab"[number // 4], "frame": number}) for number in range(6)]
    dataset = make_dataset(frames, f"{tmp_path}/{{}}.png", SIZE)
    report = po.find_weaknesses(dataset.limit(2))
    assert names(po.mine(dataset, "height > 1", report=report)) == ["4.png", "5.png"]


def test_picks_spread_over_scenes(report, tmp_path):
    """Eight images share their ground, and differ only in where a person stands."""
    alike = [scene(300, [[0.1 * step, 0.5, 0.125, 0.25]]) for step in range(8)]
    write(tmp_path, {f"{n}.png": image for n, image in enumerate([*alike, scene(301), scene(302), scene(303)])})
    pool = make_dataset([([{"bounding_box": SMALL}], None)] * 11, f"{tmp_path}/{{}}.png", SIZE)
    assert {"8.png", "9.png", "10.png"} < set(names(po.mine(pool, report.slices[0], count=4)))


def test_people_are_found_without_a_detector_and_their_boxes_are_marked(report, tiny_model, tmp_path):
    """Random weights can tell a figure from the ground, but not its size. The benchmark measures that."""
    files = {f"{n}.png": scene(400 + n, [LARGE, SMALL] if n < 3 else []) for n in range(20)}
    pool = photos(tmp_path / "pool", files)
    picked = po.mine(pool, "height > 1", count=3, report=report, model=tiny_model)
    assert names(picked) == ["0.png", "1.png", "2.png"]

    # A detector that runs afterwards tightens the boxes that it finds, and the others stay.
    found = fo.Detections(detections=[fo.Detection(label="person", bounding_box=LARGE, confidence=0.8)])
    picked.view().limit(1).set_values("predictions", [found])
    content = json.loads((picked.export(tmp_path / "coco", "coco") / "labels.json").read_text())
    assert all(box["proposed"] for box in content["annotations"])
    assert {box["proposed_by"] for box in content["annotations"]} == {"detector", "image-text model"}
    assert {path.name for path in (picked.export(tmp_path / "yolo") / "labels").iterdir()} == {"proposed"}
    assert len(po.import_dataset(tmp_path / "yolo", name="proposed")) == 3


def test_a_field_that_the_pool_lacks_is_learned_from_the_report(report, pool, tiny_model):
    picked = po.mine(pool, "team = a", count=3, report=report, model=tiny_model)
    assert "sought by their looks" in str(picked) and (picked.table["score"] > 0).all()
    stated = pool.clone()
    stated.set_values("team", ["a" if number in (7, 8) else "b" for number in range(30)])
    assert names(po.mine(stated, "team = a", count=2, report=report)) == ["7.png", "8.png"]


def test_tags_and_phrases_find_a_shirt_in_untagged_crops(labelled_crops, report, tmp_path):
    discovered = replace(report.slices[0], phrase="wearing a blue shirt", about="person")
    measured = fo.Dataset()
    measured.add_samples([fo.Sample(filepath=path, wrong=True) for path in labelled_crops.values("filepath")[9:13]])
    measured.set_values("wrong", [True, False] * 2)
    po.tag(measured, ontology=SHIRTS)
    report = po.find_weaknesses(measured, error="wrong")
    files = {}
    for number in range(6):
        person = figure("blue" if number < 2 else "red", "red")
        ground = scene(number).resize(person.size)
        files[f"{number}.png"] = Image.composite(ground, person, person.convert("L").point(lambda v: 255 * (v == 190)))
    pool = photos(tmp_path, files)
    for which in ("shirt = blue", "blue shirt", discovered):
        assert names(po.mine(pool, which, count=2, report=report)) == ["0.png", "1.png"]
    assert not pool.has_field("tag_shirt")


def test_an_export_keeps_every_label_and_overwrites_nothing(report, pool, tmp_path):
    small = pool.filter_labels("ground_truth", fo.ViewField("bounding_box")[3] < 0.5)
    picked = po.mine(small, report.slices[0], count=2)
    with pytest.warns(po.PearlOpsWarning, match="lacks 2 boxes of crowds"):
        folder = picked.export(tmp_path / "yolo", classes=["truck", "person"])
    assert yaml.safe_load((folder / "dataset.yaml").read_text())["names"] == {0: "truck", 1: "person", 2: "car"}
    assert np.loadtxt(next(folder.glob("labels/train/*.txt"))).tolist() == [
        [1, 0.625, 0.5, 0.25, 0.75],
        [1, 0.1875, 0.375, 0.125, 0.25],
        [2, 0.95, 0.95, 0.1, 0.1],
    ]
    with pytest.raises(po.PearlOpsError, match="not an empty folder"):
        picked.export(folder, "coco")

    picked.export(tmp_path / "coco", "coco")
    loaded = fo.Dataset.from_dir(str(tmp_path / "coco"), fo.types.COCODetectionDataset, label_types="detections")
    assert loaded.count_values("ground_truth.detections.label") == {"person": 4, "car": 2, "crowd": 2}
    assert loaded.distinct("ground_truth.detections.proposed") == [False]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["coco", "yolo"]


def test_weights_give_the_slice_its_share_and_measured_images_none(report, pool, tmp_path):
    training = pool.skip(3).clone()
    training.add_collection(fo.load_dataset(report.dataset).limit(2).select_fields("ground_truth"))
    picked = po.mine(pool.limit(3), report.slices[0], count=3)
    weights = pd.read_csv(picked.export(tmp_path / "out", training=training, share=0.5) / "weights.csv")
    assert weights["weight"].value_counts().to_dict() == {1: 24, 4: 6, 0: 2}
    assert all((tmp_path / "out" / name).is_file() for name in weights["image"]) and weights["mined"].sum() == 3


def test_bad_requests_name_their_remedy(report, pool):
    for which, given, said in [
        ("a hat", None, "Give the report"),
        (9, report, "a rank among"),
        (" ", report, "no slice"),
    ]:
        with pytest.raises(po.PearlOpsError, match=said):
            po.mine(pool, which, report=given)


def test_the_command_and_the_operator(report, pool, tmp_path):
    arguments = ["mine", pool.name, "--report-dataset", report.dataset, "--count", "2", "--export", str(tmp_path / "a")]
    output = CliRunner().invoke(cli, arguments, catch_exceptions=False).output
    assert "Picked 2 images of 30" in output and len(list(tmp_path.glob("a/images/train/*"))) == 2
    assert len(pool.load_saved_view(pool.list_saved_views()[0])) == 2

    assert "no report yet" in problems(form("mine", pool))["cannot_run"]
    measured = fo.load_dataset(report.dataset)
    assert form("mine", measured)["which"].view.choices[0].label == f"1. {report.slices[0].description}"
    assert "Picked 3 images" in run("mine", measured, {"pool": pool.name, "count": 3})
