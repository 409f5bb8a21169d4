"""Bytes, numbers, tables and YAML, as people and their programs save them."""

import tempfile
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pearl_ops import PearlOpsError, load_ontology
from pearl_ops.core.files import read_text
from pearl_ops.core.numbers import number
from pearl_ops.matching.roles import Kind, Role
from pearl_ops.readers.lines import split_fields
from tests.helpers import read, write

CROPS = {f"{name}.jpg": (8, 16) for name in "abcd"}


def labels_of(folder, cells, column="hat"):
    rows = "".join(f"{name};{cell}\n" for name, cell in zip(CROPS, cells, strict=False))
    frames = read(write(folder, CROPS | {"labels.csv": f"file;{column}\n{rows}"})).frames
    return [frame.labels.get(column) for frame in frames[: len(cells)]]


@given(
    text=st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeffï")),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_unicode_text_comes_back(text, encoding):
    with tempfile.TemporaryDirectory() as folder:
        assert read_text(write(Path(folder), {"a": text.encode(encoding)}) / "a") == text


@pytest.mark.parametrize("text", ["ж", "file\nй.jpg", "한", "Ã©"])
def test_short_utf8_is_not_taken_for_another_encoding(tmp_path, text):
    assert read_text(write(tmp_path, {"a": text}) / "a") == text


@pytest.mark.parametrize("content", ["ab".encode("utf-16")[:-1], "ab".encode("utf-16-le"), b"\xef\xbb\xbfcaf\xe9"])
def test_what_cannot_be_decoded_names_the_file_and_the_remedy(tmp_path, content):
    with pytest.raises(PearlOpsError, match=r"a\.csv is .*as UTF-8"):
        read_text(write(tmp_path, {"a.csv": content}) / "a.csv")


def test_a_quoted_number_is_one_field():
    assert number(split_fields('1,2,"1,200.5",4')[2]) == 1200.5
    with pytest.raises(ValueError, match="not a number"):
        number(split_fields('1,2,"1,200",4')[2])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,0", "0,0", "nan"], ["yes", "no", None]),
        (["WAHR", "FALSCH", "#N/A"], ["yes", "no", None]),
        (["Y", "0", "true", "NA"], ["yes", "no", "yes", None]),
        (["1", "-1"], ["yes", "no"]),
        (["1", "0", "-1", "unsure"], ["yes", "no", None, None]),
        (["yes", "no", "NA"], ["yes", "no", "na"]),
        (["Cap.", "none", "cap?", "#DIV/0!"], ["cap", "none", None, None]),
        (["wool\xa0 cap", "ＣＡＰ", "-"], ["wool cap", "cap", None]),
        ([unicodedata.normalize("NFD", "béret"), "béret"], ["béret", "béret"]),
    ],
)
def test_cells_become_labels(tmp_path, cells, expected):
    assert labels_of(tmp_path, cells) == expected


def test_a_table_that_pandas_saved_twice(tmp_path):
    text = ",Unnamed: 0,file,identity,hat\n0,0,12,7.0,1.0\n1,1,13,,0.0\n2,2,14,-1.0,\n"
    frames = read(write(tmp_path, {f"0000{n}.jpg": (8, 16) for n in (12, 13, 14)} | {"a.csv": text})).frames
    assert [(frame.path.stem, frame.attributes, frame.labels) for frame in frames] == [
        ("000012", {"identity": "7"}, {"hat": "yes"}),
        ("000013", {}, {"hat": "no"}),
        ("000014", {}, {}),
    ]


def test_splits_identities_and_names_as_people_type_them(tmp_path):
    text = "file,split,identity,hat\na\xa0b.jpg,Train.,José,1\nb.jpg,ｔｒａｉｎ,Jose\u0301,0\n"
    frames = read(write(tmp_path, {"a b.jpg": (8, 16), "b.jpg": (8, 16), "a.csv": text})).frames
    assert [(frame.split, frame.attributes) for frame in frames] == [("train", {"identity": "José"})] * 2


def test_rows_of_units_and_totals_are_left_out_and_noted(tmp_path):
    reading = read(write(tmp_path, CROPS | {"a.csv": "file,hat,height\n,-,cm\na.jpg,1,170\nTotal,1,170\n"}))
    assert [frame.path.name for frame in reading.frames if frame.is_labelled] == ["a.jpg"]
    assert sum("units or totals" in line for line in reading.summary()) == 2


def test_upar_with_lists_queries_and_other_spellings(tmp_path):
    files = {
        "train.csv": "# IMAGE,GENDER FEMALE,UPPERBODY COLOR BLACK\na.jpg,1.0,1e0\n",
        "val.csv": "# image\nb.jpg\nabsent.jpg\n",
        "queries.csv": "# Gender-Female,UpperBody-Color-Black\n1,1\n",
    }
    first, second, *_ = read(write(tmp_path, CROPS | files)).frames
    assert (first.split, first.labels) == ("train", {"gender": "female", "upper_color": "black"})
    assert (second.split, second.is_labelled) == ("val", False)


def test_a_mapping_without_rows_is_refused(tmp_path):
    write(
        tmp_path, {"map.csv": "column,value,dimension,label\n", "data/a.csv": "file,hat\na.jpg,1", "data/a.jpg": (8, 8)}
    )
    with pytest.raises(PearlOpsError, match=r"map\.csv has no rows"):
        read(tmp_path / "data", mapping=tmp_path / "map.csv")


def test_yaml_with_nulls_anchors_units_and_pasted_blanks(tmp_path):
    text = (
        "dimensions:\n"
        "  Bére\u0301t: &usual\n    values:\xa0{red: null, blue: ~}\n    min_height: 48 px\n    min_visibility: 50%\n"
        "  scarf:\n    <<: *usual\n    min_height: 60\n"
    )
    dimensions = load_ontology(write(tmp_path, {"o.yaml": text}) / "o.yaml").dimensions
    assert [(name, item.min_height, item.min_visibility) for name, item in dimensions.items()] == [
        ("bérét", 48, 0.5),
        ("scarf", 60, 0.5),
    ]
    assert dimensions["scarf"].prompts["red"][0] == "a photo of a person wearing a red scarf."


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dimensions:\n\ta: [x, y]", "line 2: .*indent with spaces"),
        ("dimensions:\n  a:\n    values: [x, y]\n    min_height: 1,200", "thousands or decimals"),
        ("dimensions:\n  a:\n    values: [x, y]\n    min_height: 20%", "not a number from 0"),
    ],
)
def test_unclear_yaml_is_refused(tmp_path, text, message):
    with pytest.raises(PearlOpsError, match=message):
        load_ontology(write(tmp_path, {"o.yaml": text}) / "o.yaml")


@pytest.mark.parametrize(
    ("label", "person_labels", "role"),
    [
        ("Person?", None, Role.IGNORED),
        ("person?", ["person"], Role.IGNORED),
        ("person?", ["person?"], Role.COUNTED),
        ("car?", None, Role.OTHER),
        ("human.pedestrian.police_officer", None, Role.COUNTED),
        ("human.pedestrian.personal_mobility", None, Role.IGNORED),
        ("human.pedestrian.wheelchair", ["human.pedestrian.wheelchair"], Role.COUNTED),
    ],
)
def test_doubtful_people_are_neither_hit_nor_miss(label, person_labels, role):
    assert Kind.of("person", person_labels).role_of(label) is role
