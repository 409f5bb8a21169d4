"""A detector's boxes are on the picture, whatever its processor pads it to."""

import copy

import fiftyone as fo
import numpy as np
import pytest
import torch
import transformers
from PIL import Image

import pearl_ops as po
from pearl_ops import PearlOpsError
from pearl_ops.core import defaults
from pearl_ops.matching.boxes import match
from pearl_ops.vision.detector import Detector
from tests.helpers import figure, write

FITTED = {"size": {"max_height": 96, "max_width": 96}, "do_pad": True}
PADDED = FITTED | {"pad_size": {"height": 96, "width": 128}}
BOX = [0.1, 0.2, 0.3, 0.6]


def save_detector(folder, processor, centre_and_size):
    """A tiny detector that always gives this box."""
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.YolosConfig(**sizes, image_size=[96, 96], num_detection_tokens=1, id2label={0: "person"})
    model = transformers.YolosForObjectDetection(config)
    last = model.bbox_predictor.layers[-1]
    last.weight.data.zero_()
    last.bias.data = torch.logit(centre_and_size)
    for part in (model, processor):
        part.save_pretrained(folder)
    return str(folder)


def save_random_detector(folder, settings=FITTED, seed=0):
    """A tiny detector whose six boxes depend on the picture."""
    torch.manual_seed(seed)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.YolosConfig(
        **sizes, image_size=[96, 96], num_detection_tokens=6, id2label={0: "person", 1: "car"}, initializer_range=0.2
    )
    for part in (transformers.YolosForObjectDetection(config), transformers.YolosImageProcessor(**settings)):
        part.save_pretrained(folder)
    return str(folder)


def training_target(processor, picture):
    """What transformers would teach a detector to answer for ``BOX``."""
    pixels = np.multiply(BOX, picture.size * 2).tolist()
    annotations = {"image_id": 0, "annotations": [{"bbox": pixels, "category_id": 0, "area": 1, "iscrowd": 0}]}
    return processor(images=picture, annotations=annotations, return_tensors="pt")["labels"][0]["boxes"][0]


@pytest.mark.parametrize("size", [(300, 100), (100, 200)])
@pytest.mark.parametrize(
    ("kind", "settings"),
    [("Yolos", PADDED), ("Detr", PADDED), ("Yolos", FITTED), ("Yolos", PADDED | {"do_pad": False})],
)
def test_a_detector_that_learned_its_target_gives_the_labelled_box(tmp_path, kind, settings, size):
    processor = getattr(transformers, f"{kind}ImageProcessor")(**settings)
    picture = Image.new("RGB", size)
    detector = Detector(save_detector(tmp_path, processor, training_target(processor, picture)))
    (found,) = detector.predict(picture, min_confidence=0)
    assert found.relative_xywh == pytest.approx(BOX, abs=1e-4)


def test_detection_does_not_resume_from_squashed_boxes(tmp_path):
    processor = transformers.YolosImageProcessor(**PADDED)
    picture = Image.new("RGB", (300, 100))
    folder = save_detector(tmp_path / "model", processor, training_target(processor, picture))
    dataset = fo.Dataset()
    dataset.add_sample(fo.Sample(filepath=str(write(tmp_path, {"a.png": picture}) / "a.png")))
    squashing = Detector(folder)
    squashing.undoes_padding = False
    po.detect(dataset, model=squashing, min_confidence=0)

    with pytest.raises(PearlOpsError, match="already holds other boxes"):
        po.detect(dataset, model=folder, min_confidence=0)
    po.detect(dataset, model=folder, min_confidence=0, overwrite=True)
    assert dataset.first().predictions.detections[0].bounding_box == pytest.approx(BOX, abs=1e-4)


def test_the_original_detr_looks_past_padding_and_is_not_rescaled(street, tmp_path):
    settings = {"size": {"max_height": 480, "max_width": 480}, "pad_size": {"height": 480, "width": 480}}
    transformers.AutoImageProcessor.from_pretrained(defaults.DETECTOR, **settings).save_pretrained(tmp_path)
    for name in ("config.json", "model.safetensors"):
        (tmp_path / name).symlink_to(transformers.utils.cached_file(defaults.DETECTOR, name))
    padded = Detector(str(tmp_path))
    unpadded = copy.copy(padded)
    unpadded._processor = transformers.AutoImageProcessor.from_pretrained(tmp_path, do_pad=False)
    picture = Image.open(next(street.glob("images/*")))
    found, expected = (
        np.array([item.relative_xywh for item in detector.predict(picture, min_confidence=confidence)])
        for detector, confidence in ((padded, 0.3), (unpadded, 0.9))
    )
    assert len(expected) and match(expected, found[:0], found, np.ones(len(found)), 0.5).person_found.all()


def test_damaged_weights_are_not_a_detector_that_finds_nobody(tmp_path):
    folder = save_detector(tmp_path, transformers.YolosImageProcessor(**FITTED), torch.full((4,), torch.nan))
    with pytest.raises(PearlOpsError, match="not finite"):
        Detector(folder).predict(figure(), min_confidence=0)


@pytest.mark.parametrize(("settings", "passes"), [(FITTED, [2, 1, 1]), (PADDED, [4])])
def test_a_batch_gives_each_picture_its_own_boxes(tmp_path, settings, passes):
    detector = Detector(save_random_detector(tmp_path, settings))
    pictures = [figure(size=(64, 128)), figure(size=(300, 100)), figure("blue", size=(64, 128)), figure(size=(90, 90))]
    alone = [detector.predict(picture, min_confidence=0) for picture in pictures]
    sizes = []
    detector._model.register_forward_hook(lambda _model, _inputs, outputs: sizes.append(len(outputs.logits)))
    together = detector.predict_all(pictures, min_confidence=0)

    assert sizes == passes
    assert alone[0] != alone[2]
    for found, expected in zip(together, alone, strict=True):
        assert [box.label for box in found] == [box.label for box in expected]
        numbers = [[[*box.relative_xywh, box.confidence] for box in boxes] for boxes in (found, expected)]
        np.testing.assert_allclose(*numbers, atol=1e-4)
