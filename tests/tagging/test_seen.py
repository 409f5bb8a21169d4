from PIL import Image

from pearl_ops.tagging.seen import Crops, SeenCrops
from pearl_ops.vision.crops import WHOLE_IMAGE
from pearl_ops.vision.encoder import CropSource
from tests.helpers import write

# As checkpoints hold it: a grey 4×8 crop, the left half of /images/a.png, and "identity 7".
STORED = {
    "format_version": 1,
    "boxes": {"7e65d2c2504aa7bb": [[0, 0, 0.5, 1]]},
    "pixels": ["10aea10d2fbb5875"],
    "folders": [],
    "people": {"24c55f8792d52a0b": {"hat": ["no"]}},
}


def test_a_stored_record_still_recognises_its_pixels_boxes_and_people(tmp_path):
    write(tmp_path, {"same.png": Image.new("RGB", (4, 8), "gray"), "other.png": Image.new("RGB", (8, 4), "gray")})
    rows = [
        (CropSource(str(tmp_path / "same.png"), WHOLE_IMAGE), None, True),
        (CropSource(str(tmp_path / "other.png"), WHOLE_IMAGE), "identity 7", True),
        (CropSource(str(tmp_path / "other.png"), WHOLE_IMAGE), "identity 8", False),
        (CropSource("/images/a.png", (0, 0, 0.5, 1)), None, True),
        (CropSource("/images/a.png", (0.5, 0, 0.5, 1)), None, False),
    ]
    sources, people, expected = zip(*rows, strict=True)
    assert tuple(SeenCrops.from_dict(STORED).contains(Crops(sources, people, {}))) == expected


def test_a_track_whose_label_changes_is_still_the_same_person_in_the_same_folder():
    people = [f"video a track {number}" for number in range(10)]

    def crops(folder, frame, poses):
        return Crops(
            [CropSource(f"/{folder}/{frame}{name}.png", WHOLE_IMAGE) for name in people], people, {"pose": poses}
        )

    seen = SeenCrops.of(crops("a", 1, ["sitting", "standing"] * 5))
    assert seen.contains(crops("a", 2, ["standing", "sitting"] * 5)).all()
    assert not seen.contains(crops("b", 2, ["standing", "sitting"] * 5)).any()
