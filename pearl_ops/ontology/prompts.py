"""Spell out a dimension's prompts."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.validation import read_mapping
from pearl_ops.ontology.contrasts import denial, opposites, usual_sights
from pearl_ops.ontology.phrases import Phrase, read_phrase, read_value, region_of
from pearl_ops.ontology.schema import SUBJECTS, Requires, WrittenDimension, WrittenValue

MAX_PROMPTS = 10_000
YES = ("yes", "true", "present", "with")
NO = ("no", "false", "absent", "without", "none", "nothing")


def spell_out(
    name: str, dimension: WrittenDimension, subject: str, place: str
) -> tuple[dict[str, tuple[str, ...]], dict[str, Requires]]:
    """Each value's prompts, which are every pattern with every phrase, and the requirements of those that have any."""
    patterns = dimension.prompts
    made = {} if patterns else _made_from_the_name(name, dimension.values, subject)
    prompts = {}
    requirements = {}
    for value, given in dimension.values.items():
        settings = given if isinstance(given, Mapping) else {"phrases": given or []}
        written = read_mapping(WrittenValue, settings, f"{place}, value {value!r}", skip_blanks=True)
        phrases = written.phrases or (value,)
        if len(dimension.values) * max(len(patterns), 1) * len(phrases) > MAX_PROMPTS:
            raise PearlOpsError(f"{place} has more than the limit of {MAX_PROMPTS:,} prompts; remove some.")
        filled = tuple(pattern.replace("{}", phrase) for pattern in patterns for phrase in phrases)
        prompts[value] = filled or written.phrases or made[value]
        if written.requires:
            requirements[value] = written.requires
    if len(set(prompts.values())) < len(prompts):
        raise PearlOpsError(f"{place}: two values have the same prompts, and could never be told apart; change one.")
    return prompts, requirements


def choose_region(name: str, dimension: WrittenDimension, subject: str) -> str:
    """Where the prompts are made from the name, so is the region: "glasses" are looked for on the head."""
    is_worded = bool(dimension.prompts) or any(dimension.values.values())
    if is_worded or subject != "person" or "region" in dimension.model_fields_set:
        return dimension.region
    if (region := region_of(name)) != "whole":
        return region
    regions = {region_of(value) for value in dimension.values if value.casefold() not in NO}
    return regions.pop() if len(regions) == 1 else "whole"


def _made_from_the_name(name: str, values: Collection[str], subject: str) -> dict[str, tuple[str, ...]]:
    """Values that would be read alike, as "no hat" and "no hood" are, keep their own words."""
    answers = {"1": "yes", "0": "no"} if set(values) == {"0", "1"} else {}
    made = {value: default_prompts(name, answers.get(value, value), subject) for value in values}
    counts = Counter(made.values())
    return {value: own if counts[own] == 1 else _word_for_word(name, value, subject) for value, own in made.items()}


def default_prompts(name: str, value: str, subject: str) -> tuple[str, ...]:
    """For a value that has no phrases of its own. "glasses" and "yes" give "a photo of a person wearing glasses."."""
    answer = value.casefold()
    if answer in YES or answer in NO:
        phrase = read_phrase(name, subject)
        is_present = (answer in YES) != phrase.is_negated
    elif read := read_value(name, value, subject):
        phrase = read
        is_present = not phrase.is_negated
    else:
        return _word_for_word(name, value, subject)
    return _as_prompts([phrase.sentence]) if is_present else _absent(phrase, subject)


def _word_for_word(name: str, value: str, subject: str) -> tuple[str, ...]:
    who = SUBJECTS[subject]
    topic = name.replace("_", " ")
    return f"a photo of {who} with {value} {topic}.", f"a photo of {who}, {value}.", f"{who} whose {topic} is {value}."


def _absent(phrase: Phrase, subject: str) -> tuple[str, ...]:
    if others := opposites(phrase):
        return _as_prompts(others)
    return *_as_prompts(usual_sights(phrase, subject)), f"a photo of {denial(phrase, subject)}."


def _as_prompts(sentences: Iterable[str]) -> tuple[str, ...]:
    return tuple(prompt for sentence in sentences for prompt in (f"a photo of {sentence}.", f"{sentence}."))
