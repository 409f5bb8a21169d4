"""The options for masks and partial results reach the import from the command line and from an operator."""

import fiftyone as fo
import numpy as np
import pytest
from PIL import Image

from tests.helpers import make_dataset, write
from tests.plugin.test_operators import execute
from tests.test_cli import run

pytestmark = pytest.mark.filterwarnings("ignore::pearl_ops.PearlOpsWarning")


def test_several_mask_values_from_the_command_line(tmp_path):
    pixels = np.zeros((100, 200), np.uint8)
    for value in (1, 2, 3):
        pixels[20:60, 40 * value : 40 * value + 15] = value
    write(tmp_path, {"truth/a.png": Image.fromarray(pixels), "photos/a.jpg": (200, 100)})
    values = ["--class-id", 1, "--class-id", 2, "--ignore-id", 3]
    run("import", tmp_path / "truth", "--images", tmp_path / "photos", "--name", "several-values", *values)
    assert fo.load_dataset("several-values").values("ground_truth.detections.label") == [["person", "person", "ignore"]]


def test_partial_results_from_the_command_line_and_an_operator(tmp_path):
    dataset = make_dataset([([{}], None, {"video": video, "frame": 1}) for video in ("east", "west")])
    write(tmp_path, {"east.txt": "0,1,101,101,100,200,0.9"})
    run("import-predictions", dataset.name, tmp_path, "--field", "a", "--partial", "--first-frame", 0)
    execute("import_predictions", dataset, path=str(tmp_path), field="b", partial=True, first_frame=0)
    for field in "ab":
        assert dataset.values(f"{field}.detections.confidence") == [[0.9], None]
