"""What a crop shows when the answer is no.

These models hardly read a negation, and a bare "a person" beats any more specific sentence on some crops and loses on
others. So "no" is worded as what would be seen in the thing's place.
"""

from collections.abc import Iterable

from pearl_ops.ontology.phrases import Phrase, read_phrase, region_of, split
from pearl_ops.ontology.schema import SUBJECTS

USUAL = {
    "head": ("short hair", "dark hair", "a face"),
    "upper": ("a shirt", "a t shirt", "a jacket"),
    "lower": ("pants", "jeans"),
    "whole": ("walking", "carrying nothing", "clothes"),
}
"""What most people show in each region."""

INSTEAD = {
    "a man": ("a woman",),
    "a woman": ("a man",),
    "an adult": ("a child",),
    "a young person": ("an old person",),
    "a person standing": ("a person sitting", "a person lying down"),
}
"""For what is itself usual, and so cannot be set against the usual."""

SCALES = (
    ("long", "short"),
    ("dark", "light"),
    ("black", "white", "gray", "red", "yellow", "green", "blue", "brown"),
)
EVERYONE_HAS = {"person", "vehicle", "hair", "sleeves", "shirt", "top", "pants", "trousers", "shoes", "clothes"}
"""Whoever has no long hair has short hair, but whoever has no red umbrella need not have a blue one."""


def opposites(phrase: Phrase) -> list[str]:
    """Sentences of which one holds wherever the phrase does not. For most phrases there are none."""
    if phrase.sentence in INSTEAD:
        return list(INSTEAD[phrase.sentence])
    words = split(phrase.sentence)
    for scale in SCALES:
        if len(words) > 2 and words[-2] in scale and words[-1] in EVERYONE_HAS:
            others = [other for other in scale if other != words[-2]]
            return [" ".join([*words[:-2], other, words[-1]]) for other in others]
    return []


def usual_sights(phrase: Phrase, subject: str) -> list[str]:
    """The bare subject, and what its kind usually shows where the phrase looks."""
    asked = split(phrase.sentence)[-1]
    usual = USUAL[region_of(phrase.sentence)] if subject == "person" else ()
    return [SUBJECTS[subject], *_sentences([text for text in usual if split(text)[-1] != asked], subject)]


def denial(phrase: Phrase, subject: str) -> str:
    who = SUBJECTS[subject]
    if phrase.thing:
        return f"{who} without {phrase.thing}"
    return f"{who} {'who' if subject == 'person' else 'that'} is not {phrase.sentence.removeprefix(f'{who} ')}"


def _sentences(texts: Iterable[str], subject: str) -> list[str]:
    return [read_phrase(text, subject).sentence for text in texts]
