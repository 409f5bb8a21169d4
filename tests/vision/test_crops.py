import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageFilter

from pearl_ops.core.images import load_rgb
from pearl_ops.vision.crops import pad_to_square, pixel_bounds
from pearl_ops.vision.properties import measure_pixels
from tests.helpers import figure


@pytest.mark.parametrize(
    ("box", "bounds"),
    [
        ([0.1, 0.2, 0.3, 0.4], (10, 10, 40, 30)),
        ([-0.1, 0.8, 0.3, 0.4], (0, 40, 20, 50)),
        ([0.1, 0.2, 0, 0.4], None),
        ([1.1, 0.2, 0.3, 0.4], None),
        ([np.nan, 0.2, 0.3, 0.4], None),
    ],
)
def test_boxes_are_clipped(box, bounds):
    assert pixel_bounds(box, (100, 50)) == bounds


def test_padding_keeps_the_shape():
    assert (np.asarray(pad_to_square(Image.new("RGB", (10, 40)), 8))[0, :, 0] == 0).tolist() == [0, 0, 0, 1, 1, 0, 0, 0]


@pytest.mark.parametrize("mode", ["L", "P", "RGBA", "LA", "I;16"])
def test_every_mode_loads_like_its_rgb_equivalent(tmp_path, mode):
    grey = figure().convert("L")
    (Image.fromarray(np.asarray(grey).astype(np.uint16) * 257) if mode == "I;16" else grey.convert(mode)).save(
        tmp_path / "a.png"
    )
    assert np.array_equal(load_rgb(tmp_path / "a.png"), grey.convert("RGB"))


def test_properties_move_the_right_way():
    sharp, dark = measure_pixels(figure()), measure_pixels(figure().point(lambda value: value // 2))
    assert dark == pytest.approx(sharp * [0.5, 0.5, 1], abs=0.02)
    assert measure_pixels(figure().filter(ImageFilter.GaussianBlur(3)))[2] > sharp[2] + 0.3


@pytest.mark.parametrize(
    ("use", "absent"),
    [
        ("po.find_slices, po.Tagger", ["torch", "fiftyone"]),
        ("import pearl_ops.vision.transformers_backend, pearl_ops.vision.detector", ["fiftyone", "open_clip"]),
    ],
)
def test_imports_stay_light(use, absent):
    code = f"import sys, pearl_ops as po\n{use}\nprint([name for name in {absent} if name in sys.modules])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
