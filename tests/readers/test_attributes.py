import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from pearl_ops import PearlOpsError, load_ontology
from pearl_ops.ontology.loading import PRESETS
from pearl_ops.readers.attributes.mapping import BUILT_IN, read_mapping
from tests.helpers import read, write

CROP = (8, 16)
IMAGES = {"crops/é 1.jpg": CROP, "crops/b.jpg": CROP}
CLEAN = "filename,Sex,Bag Type\ncrops/é 1.jpg,F,NA\ncrops/b.jpg,male,\n"


def cells(*items):
    return np.array(items, object)


def labels(reading):
    return [frame.labels for frame in reading.frames if frame.is_labelled]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        "Our labels, 2026\n;;\n" + CLEAN.replace(",", ";"),
        "Image\n" + CLEAN.replace(",", "\t").replace("/", "\\"),
        CLEAN.replace("filename", "Aufnahme").replace("b.jpg", "B.JPG").replace(",", " , "),
        CLEAN.replace("filename", "FILE NAME").replace(".jpg", ""),
        CLEAN.encode("cp1252"),
        CLEAN.encode("utf-16"),
    ],
)
def test_a_table_however_it_was_saved(tmp_path, text):
    reading = read(write(tmp_path, IMAGES | {"labels.csv": text}))
    assert labels(reading) == [{"gender": "female", "bag_type": "na"}, {"gender": "male"}]
    assert reading.frames[0].original_labels == {"sex": "F", "bag_type": "NA"}


def test_a_spreadsheet_with_a_title(tmp_path):
    rows = [["Survey", None], [None, None], ["File", "Hat"], ["é 1.jpg", 1], ["b.jpg", 0]]
    pd.DataFrame(rows).to_excel(write(tmp_path, IMAGES) / "labels.xlsx", header=False, index=False)
    assert labels(read(tmp_path)) == [{"hat": "yes"}, {"hat": "no"}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,hat\nb.jpg,yes\nc.jpg,no", "line 3: image 'c.jpg' is not under"),
        ("file,hat\nb.jpg,yes,no", "line 2: a cell stands under no column"),
        ("file,hat,Hat\nb.jpg,yes,no", "line 1: two columns are named 'hat'"),
        ("file,hat\nb.jpg,yes\nb.jpg,no", "line 3: b.jpg has other labels in .*line 2"),
        ("b.jpg,yes", "no header row"),
    ],
)
def test_faulty_tables(tmp_path, text, message):
    with pytest.raises(PearlOpsError, match=message):
        read(write(tmp_path, IMAGES | {"labels.csv": text}))


def test_a_mapping_can_be_replaced(tmp_path):
    write(tmp_path / "data", IMAGES | {"labels.csv": "file,kopf\nb.jpg,Mütze"})
    write(tmp_path, {"map.csv": "Column;Value;Dimension;Label\nKopf;mütze;hat;yes"})
    assert labels(read(tmp_path / "data", mapping=tmp_path / "map.csv")) == [{"hat": "yes"}]


def test_pearl_keeps_unobservable_and_inapplicable_apart_from_missing(tmp_path):
    names = [f"Sample_{video}_Night-time_ind_Market_pedestrian{n}.jpg" for video in range(10) for n in range(3)]
    text = "Filename,Age,BagType,Hat,UpperColor\n" + "".join(f"{name},NO#,NA,,Grey\n" for name in names)
    reading = read(write(tmp_path, dict.fromkeys(names, CROP) | {"a.csv": text}))
    assert reading.format == "pearl"
    assert reading.frames[0].attributes == {"video": "0", "weather": "night-time", "country": "IND", "place": "market"}
    assert reading.frames[0].labels == {
        **dict.fromkeys(["age", "age_group"], "not observable"),
        **{"bag_type": "not applicable", "backpack": "no", "upper_color": "gray"},
    }
    sides = {(frame.attributes["video"], frame.split) for frame in reading.frames}
    assert sorted(split for _, split in sides) == ["test"] * 2 + ["train"] * 8


def test_market_reads_columns_by_name_and_leaves_junk_unlabelled(tmp_path):
    train = {"gender": [2, 1], "upred": [2, 1], "image_index": cells("0002", "0007")}
    test = {"image_index": cells("0001"), "upred": [1], "gender": [1]}
    names = ["train/0002_c1s1_1.jpg.jpg", "test/0001_c3s1_1.jpg", "test/-1_c1s1_1.jpg", "test/0000_c1s1_1.jpg"]
    write(tmp_path, {f"bounding_box_{name}": CROP for name in names})
    savemat(tmp_path / "market_attribute.mat", {"market_attribute": {"train": train, "test": test}})
    found = [(frame.split, frame.attributes.get("identity"), frame.labels) for frame in read(tmp_path).frames]
    assert found == [
        *[("test", None, {})] * 2,
        ("test", "0001", {"gender": "male"}),
        ("train", "0002", {"gender": "female", "upper_color": "red"}),
    ]


def test_peta(tmp_path):
    files = {
        "CUHK/archive/Label.txt": "0001.png personalMale accessoryHat footwearSneakers\r\n",
        "VIPeR/archive/Label.txt": "1 personalFemale upperBodyRed upperBodyBlue lowerBodyGrey\r\n\r\n",
    }
    images = dict.fromkeys(["CUHK/archive/0001.png", "VIPeR/archive/1_a.bmp", "VIPeR/archive/1_b.bmp"], CROP)
    man, woman, again = read(write(tmp_path, files | images)).frames
    assert man.original_labels == {"attributes": ["personalMale", "accessoryHat", "footwearSneaker"]}
    assert (man.labels["hat"], woman.labels["hat"], woman.labels["lower_color"]) == ("yes", "no", "gray")
    assert "upper_color" not in woman.labels
    assert (woman.attributes, woman.split) == (again.attributes, again.split)


def test_pa100k(tmp_path):
    content = {"attributes": cells("Female", "AgeOver60"), "train_images_name": cells("b.jpg"), "train_label": [[1, 1]]}
    content |= {"test_images_name": cells("é 1.jpg"), "test_label": [[0, 0]]}
    savemat(write(tmp_path, IMAGES) / "annotation.mat", content)
    found = [(frame.split, frame.labels) for frame in read(tmp_path).frames]
    assert found == [("train", {"gender": "female", "age": "old"}), ("test", {"gender": "male"})]


@pytest.mark.parametrize(
    ("keys", "partition"),
    [
        (("name", "attribute", "data", "partition_attribute"), {"train_index": [2], "test_index": [1]}),
        (("imagesname", "attribute_eng", "label", "partion"), {"trainval": [2], "test": [1]}),
    ],
)
def test_rap_leaves_uncertain_labels_out(tmp_path, keys, partition):
    values = cells("b.jpg", "é 1.jpg"), cells("Femal", "hs-Hat"), [[2, 1], [1, 0]], cells(partition, partition)
    savemat(write(tmp_path, IMAGES) / "RAP_annotation.mat", {"RAP_annotation": dict(zip(keys, values, strict=True))})
    found = [(frame.split, frame.labels) for frame in read(tmp_path).frames]
    assert found == [("test", {"hat": "yes"}), ("train", {"gender": "female", "hat": "no"})]


def test_upar_is_not_one_hot(tmp_path):
    text = "# image,Gender-Female,UpperBody-Color-Black,UpperBody-Color-Grey\ncrops/b.jpg,1,0,1\ncrops/é 1.jpg,0,1,1"
    reading = read(write(tmp_path, IMAGES | {"annotations/train.csv": text}))
    assert (reading.format, reading.frames[0].split) == ("upar", "train")
    assert labels(reading) == [{"gender": "female", "upper_color": "gray"}, {"gender": "male"}]


def test_celeba(tmp_path):
    files = {"Anno/list_attr_celeba.txt": "1\nMale No_Beard \nb.jpg  1 -1\n", "Anno/identity_CelebA.txt": "b.jpg 9"}
    frame = read(write(tmp_path, IMAGES | files | {"Eval/list_eval_partition.txt": "b.jpg 1"})).frames[0]
    assert (frame.labels, frame.split, frame.attributes) == (
        {"gender": "male", "beard": "yes"},
        "val",
        {"identity": "9"},
    )


@pytest.mark.parametrize("path", sorted(BUILT_IN.glob("*.csv")), ids=lambda path: path.stem)
def test_built_in_mappings_speak_the_presets_language(path):
    presets = [load_ontology(preset).dimensions for preset in PRESETS]
    for rule in read_mapping(path):
        values = {value for own in presets if rule.dimension in own for value in own[rule.dimension].values}
        assert values, rule
        assert rule.label in values | {"*", "other", "not observable", "not applicable"}, rule
