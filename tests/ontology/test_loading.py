import pytest
from hypothesis import given
from hypothesis import strategies as st

from pearl_ops import PearlOpsError, load_ontology
from pearl_ops.ontology.loading import PRESETS
from tests.helpers import write


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_survives_saving(tmp_path, preset):
    ontology = load_ontology(preset)
    ontology.save(tmp_path / "copy.yaml")
    assert load_ontology(tmp_path / "copy.yaml") == ontology


def test_the_presets_hold_what_is_promised():
    pedestrian = load_ontology("pedestrian").dimensions
    assert pedestrian["age"].values == ["child", "adult", "old"]
    assert len(pedestrian["upper_color"].values) == len(pedestrian["lower_color"].values) == 11
    assert len(load_ontology("pearl").dimensions) == 25
    assert {"skin_tone", "goatee", "viewpoint", "wheelchair", *pedestrian} <= load_ontology("odd").dimensions.keys()


def test_a_dimension_added_to_vehicles_is_worded_for_vehicles():
    dimensions = load_ontology("vehicle").add("trailer", ["yes", "no"]).dimensions
    assert list(dimensions) == ["type", "color", "viewpoint", "trailer"]
    assert {item.region for item in dimensions.values()} == {"whole"}
    assert dimensions["trailer"].prompts["yes"][0] == "a photo of a vehicle with a trailer."


def test_yes_and_no_are_values_and_requirements_come_first(tmp_path):
    text = "dimensions:\n  Bag Type:\n    values: Tote; Sack\n    requires: {bag: yes}\n  bag: [yes, no]"
    ontology = load_ontology(write(tmp_path, {"mine.yaml": text}) / "mine.yaml")
    assert [(name, item.values) for name, item in ontology.select(["bag_type"]).dimensions.items()] == [
        ("bag", ["yes", "no"]),
        ("bag_type", ["Tote", "Sack"]),
    ]


def test_prompts_are_patterns_times_phrases():
    added = load_ontology("face").add("pet", {"dog": ["a dog", "a {pup}"], "cat": None}, prompts=["with {}", "{}!"])
    assert added.dimensions["pet"].prompts == {
        "dog": ("with a dog", "with a {pup}", "a dog!", "a {pup}!"),
        "cat": ("with cat", "cat!"),
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dimensions:\n  a: [x, y\n  b: c", "o.yaml, line 3: not valid YAML"),
        ("dimensions:\n  a: [x, y]\n  a: [z, w]", "line 3: .*'a' appears twice"),
        ("dimension: {}", "'dimension' is not a setting"),
        ("", "must be a mapping"),
        ("version: 2\ndimensions: {a: [x, y]}", "format version 2"),
        ("dimensions: {a: [x]}", "dimension 'a' has 1 values"),
        ("dimensions: {a: [x, X]}", "'x' appears twice"),
        ("dimensions: {a: [x, not observable]}", "given by the tagger itself"),
        ("dimensions: {a: {values: [x, y], region: leg}}", "dimension 'a', region: 'leg' is not known"),
        ("dimensions: {a: {values: [x, y], multi_label: maybe}}", "'a', multi_label: 'maybe' .*give yes or no"),
        ("dimensions: {a: {values: {x: {phrase: p}, y: q}}}", "'a', value 'x': .*'phrase' is not a setting"),
        ("extends: [faces]", "extends: 'faces' is not known; choose from face"),
        ("dimensions: {a: {values: [x, y], prompts: [a photo]}}", "put {} where each goes"),
        ("dimensions: {a: {values: [x, y], min_visibility: 50}}", "not a number from 0 to 1"),
        ("dimensions: {a: {values: [x, y], requires: {b: x}}}", "'b' is no single-choice dimension"),
        ("dimensions: {b: [x, y], a: {values: [x, y], requires: {b: z}}}", "'b' has no value 'z'"),
        ("dimensions: {a: {values: [x, y], requires: {a: x}}}", "a requires a"),
    ],
)
def test_a_faulty_ontology_is_refused_with_the_place(tmp_path, text, message):
    with pytest.raises(PearlOpsError, match=message):
        load_ontology(write(tmp_path, {"o.yaml": text}) / "o.yaml")


KEYS = st.sampled_from(["values", "prompts", "region", "requires", "phrases", "multi_label", "min_height", "a", "{}"])


@given(st.recursive(KEYS | st.none() | st.booleans(), lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner)))
def test_any_structure_loads_or_is_refused(settings):
    try:
        assert load_ontology({"dimensions": {"a": settings}}).dimensions["a"].values
    except PearlOpsError as error:
        assert "dimension 'a'" in str(error)
