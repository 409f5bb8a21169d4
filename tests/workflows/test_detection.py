"""Any detector fills a field: a folder, a zoo name, or a model object."""

from types import SimpleNamespace

import fiftyone as fo
import numpy as np
import pytest
import transformers
from fiftyone import zoo
from fiftyone.utils.transformers import convert_transformers_model

import pearl_ops as po
from pearl_ops.core.options import Offered, parameters_of
from pearl_ops.store.prediction_field import origins_of
from pearl_ops.workflows.ingest.detectors import check_detector
from tests.helpers import figure, write
from tests.vision.test_detector import save_random_detector

SIZES = [(64, 128), (200, 100), (64, 128), (90, 90), (64, 128)]
ZOO_NAME = "yolov8n-coco-torch"


class Plain(fo.Model):
    """As little as a user might write. It has no threshold, and counts its passes."""

    media_type = "image"

    def __init__(self, left=0.1):
        self.left = left
        self.passes = []

    def predict(self, image):
        self.passes.append(1)
        return self.boxes(image)

    def boxes(self, image):
        box = [self.left, 0.1, 0.2, image.shape[0] / 200]
        scores = {"person": 0.9, "car": 0.2, "dog": 0.01}
        found = [fo.Detection(label=label, bounding_box=box, confidence=score) for label, score in scores.items()]
        return fo.Detections(detections=found)


class Configured(Plain):
    ragged_batches = False
    is_open = False

    def __init__(self, fails_after=None, **settings):
        super().__init__()
        self.config = SimpleNamespace(**{"confidence_thresh": 0.5} | settings)
        self.fails_after = fails_after

    def __enter__(self):
        self.is_open = True

    def __exit__(self, *error):
        self.is_open = False

    def predict_all(self, images):
        self.passes.append(len(images))
        return [self.boxes(image) for image in images]

    def boxes(self, image):
        assert self.is_open
        if self.fails_after is not None and len(self.passes) > self.fails_after:
            raise RuntimeError("out of memory")
        found = super().boxes(image).detections
        return fo.Detections(detections=[box for box in found if box.confidence >= self.config.confidence_thresh])


@pytest.fixture
def dataset(tmp_path):
    pictures = {f"{n}.png": figure("red" if n else "blue", size=size) for n, size in enumerate(SIZES)}
    write(tmp_path, pictures)
    dataset = fo.Dataset()
    dataset.add_samples([fo.Sample(filepath=str(tmp_path / name)) for name in pictures], progress=False)
    return dataset


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return save_random_detector(tmp_path_factory.mktemp("detector"))


def assert_same_boxes(dataset, field, other):
    assert dataset.count(f"{field}.detections")
    assert dataset.values(f"{field}.detections.label") == dataset.values(f"{other}.detections.label")
    for name in ("bounding_box", "confidence"):
        found, expected = (np.concatenate(dataset.values(f"{side}.detections.{name}")) for side in (field, other))
        np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize("kind", [Plain, Configured])
def test_every_class_is_kept_down_to_the_least_confidence(dataset, kind):
    assert po.detect(dataset, model=kind()).boxes == 10
    assert dataset.count_values("predictions.detections.label") == {"person": 5, "car": 5}
    (origin,) = origins_of(dataset, "predictions")
    assert origin.pop("revision")
    assert origin == {"model": kind.__name__, "is_object": True, "min_confidence": 0.05, "classes": "all"}


def test_a_failure_leaves_the_model_as_it_was_and_a_rerun_does_the_rest(dataset):
    with pytest.raises(po.PearlOpsError, match=r"'Configured' failed \(out of memory\)"):
        po.detect(dataset, model=(model := Configured(fails_after=2)))
    assert model.config.confidence_thresh == 0.5
    assert not model.is_open
    assert po.detect(dataset, model=Configured(confidence_thresh=0.7)).images == 3


def test_a_model_that_counts_its_passes_is_still_the_same_model(dataset):
    po.detect(dataset.limit(2), model=(model := Plain()))
    assert po.detect(dataset.limit(3), model=model).images == 1
    assert po.detect(dataset, model=Plain()).images == 2
    model.left = 0.3
    with pytest.raises(po.PearlOpsError, match="already holds other boxes"):
        po.detect(dataset, model=model)


def test_other_settings_or_another_file_of_weights_make_another_model(dataset, tmp_path):
    weights = write(tmp_path, {"best.onnx": "first"}) / "best.onnx"
    po.detect(dataset, model=Configured(model_path=str(weights), size=640))
    assert origins_of(dataset, "predictions")[0]["model"] == "best.onnx (Configured)"
    with pytest.raises(po.PearlOpsError, match="already holds other boxes"):
        po.detect(dataset, model=Configured(model_path=str(weights), size=320))
    weights.write_text("retrained")
    with pytest.raises(po.PearlOpsError, match="already holds other boxes"):
        po.detect(dataset, model=Configured(model_path=str(weights), size=640))


@pytest.mark.parametrize(
    ("settings", "batch_size", "passes"),
    [
        ({}, None, [1, 1, 1, 1, 1]),
        ({"using_gpu": True}, None, [3, 1, 1]),
        ({}, 2, [2, 1, 1, 1]),
        ({"ragged_batches": True}, 8, [1, 1, 1, 1, 1]),
    ],
)
def test_images_of_one_size_share_a_pass(dataset, settings, batch_size, passes):
    model = Configured()
    vars(model).update(settings)
    po.detect(dataset, model=model, batch_size=batch_size)
    assert model.passes == passes
    heights = [boxes[0][3] for boxes in dataset.values("predictions.detections.bounding_box")]
    assert heights == [height / 200 for _, height in SIZES]


def test_an_unreadable_image_does_not_cost_its_batch(dataset, tmp_path):
    write(tmp_path, {"2.png": "no image"})
    with pytest.warns(po.PearlOpsWarning, match=r"partial.*2\.png"):
        result = po.detect(dataset, model=Configured(), batch_size=4)
    assert (result.images, result.unmatched) == (4, [str(tmp_path / "2.png")])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"boxes": lambda _: fo.Classification(label="cat")}, "gives Classification and no boxes"),
        ({"boxes": lambda _: None, "has_logits": True}, "no boxes"),
        ({"boxes": lambda _: fo.Detections(detections=[fo.Detection(label="cat")])}, "four finite numbers"),
        ({"media_type": "video"}, "does not take images"),
    ],
)
def test_a_model_without_boxes_writes_nothing(dataset, changes, message):
    members = {name: staticmethod(value) if callable(value) else value for name, value in changes.items()}
    with pytest.raises(po.PearlOpsError, match=message):
        po.detect(dataset, model=type("Other", (Plain,), members)())
    assert not dataset.has_field("predictions")
    assert not dataset.list_runs()


def test_bad_arguments_are_named(dataset):
    with pytest.raises(po.PearlOpsError, match="A dict is not a detector"):
        po.detect(dataset, model={})
    with pytest.raises(po.PearlOpsError, match="batch_size is 0"):
        po.detect(dataset, model=Plain(), batch_size=0)
    with pytest.raises(po.PearlOpsError, match="fraction from 0 to 1"):
        po.detect(dataset, model=Plain(), min_confidence=5)


def test_the_same_weights_give_the_same_boxes_however_they_are_given(dataset, folder):
    po.detect(dataset, "by_folder", folder)
    raw = transformers.AutoModelForObjectDetection.from_pretrained(folder).train()
    po.detect(dataset, "raw", raw, batch_size=4)
    assert raw.training
    wrapped = convert_transformers_model(raw)
    wrapped.config.confidence_thresh = 0.99
    wrapped.preprocess = False
    po.detect(dataset, "wrapped", wrapped)
    assert (wrapped.config.confidence_thresh, wrapped.preprocess) == (0.99, False)
    assert_same_boxes(dataset, "raw", "by_folder")
    assert_same_boxes(dataset, "wrapped", "by_folder")

    assert po.detect(dataset, "raw", raw).images == 0
    next(raw.parameters()).data += 0.01
    with pytest.raises(po.PearlOpsError, match="already holds other boxes"):
        po.detect(dataset, "wrapped", wrapped)


def test_a_zoo_name_is_loaded_from_the_zoo_and_recorded(dataset, monkeypatch):
    monkeypatch.setattr(zoo, "load_zoo_model", lambda name, **settings: Configured(**settings))
    parameters = parameters_of(po.detect)
    assert parameters["model"].type is str
    assert parameters["model"].option.offered is Offered.FORM
    parameters["model"].option.check(ZOO_NAME)
    with pytest.raises(po.PearlOpsError, match="is a classifier"):
        check_detector("resnet18-imagenet-torch")
    po.detect(dataset, model=ZOO_NAME, device="cpu")
    (origin,) = origins_of(dataset, "predictions")
    assert origin["model"] == ZOO_NAME
    assert "is_object" not in origin


@pytest.mark.parametrize("done", [2, 5])
def test_a_field_of_people_only_is_resumed_and_stays_known_as_such(dataset, folder, done):
    po.detect(dataset.limit(done), model=folder)
    (key,) = dataset.list_runs()
    config = dataset.get_run_info(key).config
    (current,) = config.settings["origins"]
    earlier = {name: current[name] for name in ("model", "revision", "min_confidence")}
    config.settings["origins"] = [earlier]
    dataset.update_run_config(key, config)

    assert po.detect(dataset, model=folder).images == 5 - done
    assert earlier in origins_of(dataset, "predictions")
    po.detect(dataset.limit(1), model=folder, overwrite=True)
    assert earlier in origins_of(dataset, "predictions")
    assert po.detect(dataset, model=folder, overwrite=True).images == 5
    assert origins_of(dataset, "predictions") == [current]


def test_overwriting_an_emptied_field_forgets_what_filled_it(dataset):
    po.detect(dataset, model=Plain())
    dataset.clear_sample_field("predictions")
    po.detect(dataset, model=Configured(), overwrite=True)
    assert [origin["model"] for origin in origins_of(dataset, "predictions")] == ["Configured"]
