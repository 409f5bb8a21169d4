"""Crops that are cut off, share their box, or show only a silhouette."""

import json

import numpy as np
import pytest
from PIL import Image, ImageDraw

from pearl_ops import PearlOpsError, Tagger, load_ontology
from pearl_ops.ontology.loading import EARLIER
from pearl_ops.tagging.calibration import Calibration, DimensionCalibration
from pearl_ops.vision.properties import measure_clarity
from tests.helpers import figure

COLORS = {"values": ["red", "blue"], "min_clarity": 0.14}
FOUND = {
    "dimensions": {
        "shirt": COLORS | {"prompts": ["a {} shirt", "{} clothes"], "region": "torso"},
        "trousers": COLORS | {"prompts": ["{} trousers", "{} clothes"], "region": "legs"},
    }
}


def in_fog(crop):
    return Image.blend(crop, Image.new("RGB", crop.size, (170, 170, 170)), 0.95)


def test_parts_are_found_in_someone_who_lies_down_or_is_cut_off():
    crops = [figure(), figure().rotate(90, expand=True), figure("blue", "red").crop((0, 0, 64, 90))]
    tags = Tagger(FOUND).label(crops, abstain=False)
    assert tags.to_numpy().tolist() == [["red", "blue"], ["red", "blue"], ["blue", "red"]]


def test_legs_that_are_cut_off_are_not_observable(real_data):
    with Image.open(real_data("pennfudan") / "PNGImages/FudanPed00001.png") as photo:
        person = photo.convert("RGB").crop((159, 181, 302, 431))
    tags = Tagger(FOUND).label([person, person.crop((20, 0, 143, 95))])
    assert (tags == "not observable").to_numpy().tolist() == [[False, False], [False, True]]


def test_a_silhouette_in_fog_is_not_observable_unless_a_guess_is_asked_for():
    tagger = Tagger(FOUND)
    assert tagger.label([figure(), in_fog(figure())])["shirt"].tolist() == ["red", "not observable"]
    assert tagger.label([in_fog(figure())], abstain=False)["shirt"][0] in ("red", "blue")


def test_clarity_is_not_contrast():
    against_the_sky = Image.new("RGB", (64, 128), (230, 230, 230))
    ImageDraw.Draw(against_the_sky).rectangle((14, 2, 50, 126), (110, 110, 110))
    assert measure_clarity(against_the_sky) < 0.14 < measure_clarity(figure().point(lambda value: value // 8))
    assert 0 <= measure_clarity(Image.new("RGB", (1, 1))) <= 1


def test_any_shape_of_crop_has_finite_parts(tiny_model):
    crops = [figure(size=size) for size in ((1, 1), (1, 300), (300, 1), (64, 128))]
    vectors = Tagger(FOUND, tiny_model).embed(crops)
    assert np.linalg.norm(vectors["legs"], axis=1) == pytest.approx(1, abs=1e-3)


def test_a_calibration_of_a_presets_earlier_prompts_brings_them_back(tiny_model):
    earlier = Tagger(EARLIER / "pedestrian.yaml", tiny_model, dimensions=["sleeves"])
    fitted = {"sleeves": DimensionCalibration(["short", "long"], 2.0, [0.0, 0.0], [0.5, 0.5], 50, 0.2, 0.1)}
    calibration = Calibration(fitted, {"sleeves": earlier.fingerprint("sleeves")})
    tagger = Tagger("pedestrian", tiny_model, dimensions=["sleeves"], calibration=calibration)
    stored = load_ontology(json.loads(tagger.record["ontology"])).dimensions["sleeves"]
    assert stored.wording == earlier.ontology.dimensions["sleeves"].wording
    with pytest.raises(PearlOpsError, match="calibrate it again"):
        Tagger({"dimensions": {"sleeves": ["short", "long"]}}, tiny_model, calibration=calibration)
