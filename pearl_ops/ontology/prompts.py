"""Spell out a dimension's prompts."""

from collections.abc import Mapping

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.validation import read_mapping
from pearl_ops.ontology.schema import SUBJECTS, Requires, WrittenDimension, WrittenValue

MAX_PROMPTS = 10_000


def spell_out(
    name: str, dimension: WrittenDimension, subject: str, place: str
) -> tuple[dict[str, tuple[str, ...]], dict[str, Requires]]:
    """Each value's prompts, which are every pattern with every phrase, and the requirements of those that have any."""
    patterns = dimension.prompts
    prompts = {}
    requirements = {}
    for value, given in dimension.values.items():
        settings = given if isinstance(given, Mapping) else {"phrases": given or []}
        written = read_mapping(WrittenValue, settings, f"{place}, value {value!r}", skip_blanks=True)
        phrases = written.phrases or (value,)
        if len(dimension.values) * max(len(patterns), 1) * len(phrases) > MAX_PROMPTS:
            raise PearlOpsError(f"{place} has more than the limit of {MAX_PROMPTS:,} prompts; remove some.")
        filled = tuple(pattern.replace("{}", phrase) for pattern in patterns for phrase in phrases)
        prompts[value] = filled or written.phrases or default_prompts(name, value, subject)
        if written.requires:
            requirements[value] = written.requires
    if len(set(prompts.values())) < len(prompts):
        raise PearlOpsError(f"{place}: two values have the same prompts, and could never be told apart; change one.")
    return prompts, requirements


def default_prompts(name: str, value: str, subject: str) -> tuple[str, ...]:
    thing = name.replace("_", " ")
    who = SUBJECTS[subject]
    if value.lower() == "no":  # "without a hat" mostly means "hat" to these models
        return f"a photo of {who}.", f"{who}."
    if value.lower() == "yes":
        return f"a photo of {who} with {thing}.", f"{who} with a {thing}."
    return f"a photo of {who} with {value} {thing}.", f"a photo of {who}, {value}.", f"{who} whose {thing} is {value}."
