import pytest
from hypothesis import given
from hypothesis import strategies as st

from pearl_ops import PearlOpsError, load_ontology


def made(name, values=("yes", "no"), subject="person", **settings):
    ontology = load_ontology({"subject": subject, "dimensions": {name: {"values": values, **settings}}})
    (dimension,) = ontology.dimensions.values()
    return dimension


@pytest.mark.parametrize(
    ("typed", "sentence"),
    [
        ("wearing glasses", "a person wearing glasses"),
        ("glasses", "a person wearing glasses"),
        ("has_umbrella", "a person with an umbrella"),
        ("hasUmbrella", "a person with an umbrella"),
        ("pushing a bicycle", "a person pushing a bicycle"),
        ("pushes bicycle", "a person pushing a bicycle"),
        ("barefoot", "a barefoot person"),
        ("Is the person wearing a hat?", "a person wearing a hat"),
        ("is_child", "a child"),
        ("police officer", "a police officer"),
        ("child seat", "a person with a child seat"),
        ("shopping bag", "a person with a shopping bag"),
        ("long hair", "a person with long hair"),
        ("in wheelchair", "a person in a wheelchair"),
        ("looking at phone", "a person looking at a phone"),
        ("in front of a wall", "a person in front of a wall"),
        ("person_has_dog", "a person with a dog"),
        ("wears uniform", "a person wearing a uniform"),
        ("a person partly hidden by a car", "a person partly hidden by a car"),
    ],
)
def test_a_noun_or_a_phrase_becomes_a_sentence(typed, sentence):
    assert made(typed).prompts["yes"][0] == f"a photo of {sentence}."


@pytest.mark.parametrize(
    ("name", "values", "sentences"),
    [
        ("hair_color", "black, blond", ["a person with black hair", "a person with blond hair"]),
        ("posture", "standing, sitting", ["a person standing", "a person sitting"]),
        ("bag type", "backpack, handbag", ["a person with a backpack", "a person with a handbag"]),
        ("carrying", "phone, a cup", ["a person carrying a phone", "a person carrying a cup"]),
        ("age", "child, old", ["a child", "an old person"]),
        ("color", "black, white", ["a person wearing black", "a person wearing white"]),
        ("upper_color", "red, blue", ["a person wearing a red top", "a person wearing a blue top"]),
        ("team", "a, b", ["a person with a team", "a person with b team"]),
    ],
)
def test_other_values_are_read_within_the_name(name, values, sentences):
    assert [prompts[0] for prompts in made(name, values).prompts.values()] == [f"a photo of {s}." for s in sentences]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("helmet", "true, false"),
        ("helmet", "Present, Absent"),
        ("helmet", "1, 0"),
        ("helmet", "helmet, no helmet"),
        ("helmet", "with helmet, without helmet"),
        ("no helmet", "no, yes"),
        ("not wearing a helmet", "no, yes"),
    ],
)
def test_every_way_to_ask_gives_the_same_prompts(name, values):
    assert list(made(name, values).prompts.values()) == list(made("helmet").prompts.values())


@pytest.mark.parametrize(
    ("typed", "instead", "never"),
    [
        ("is_female", "a man", "a person"),
        ("long hair", "a person with short hair", "a person"),
        ("red shirt", "a person wearing a blue shirt", "a person wearing a red shirt"),
        ("red umbrella", "a person carrying nothing", "a person with a blue umbrella"),
        ("jacket", "a person wearing a t shirt", "a person wearing a jacket"),
    ],
)
def test_no_is_what_would_be_seen_instead(typed, instead, never):
    prompts = made(typed).prompts["no"]
    assert f"{instead}." in prompts
    assert f"{never}." not in prompts


def test_the_region_follows_the_name_unless_anything_else_is_given():
    assert [made(name).region for name in ("glasses", "skirt", "holding a hat")] == ["head", "lower", "whole"]
    assert made("kind", "cap, helmet, none").region == "head"
    assert made("glasses", region="whole").region == made("glasses", prompts=["glasses: {}"]).region == "whole"


def test_a_vehicle_is_not_worded_as_a_person():
    assert made("parked", subject="vehicle").prompts["yes"][0] == "a photo of a parked vehicle."
    assert not any("person" in text for text in made("roof box", subject="vehicle").prompts["no"])


WORDS = st.sampled_from(["a", "is", "no", "has", "person", "wearing", "in", "red", "hat", "type", "up", "眼镜", "%"])
TEXTS = st.lists(WORDS, min_size=1, max_size=4).map(" ".join)


@given(TEXTS, st.just(["yes", "no"]) | st.lists(TEXTS, min_size=2, max_size=3, unique=True))
def test_any_words_give_prompts_that_tell_the_values_apart(name, values):
    if not name.strip("% "):
        with pytest.raises(PearlOpsError, match="name is empty"):
            made(name, values)
    else:
        assert len(set(made(name, values).prompts.values())) == len(values)
