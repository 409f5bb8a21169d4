"""Turn a crop's labels into a caption, in the three settings of Vijay et al. (WACV 2025)."""

import re
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.ontology.model import Dimension

Attributes = Sequence[tuple[Dimension, str]]


def listed(attributes: Attributes, who: str = "a person") -> str:
    """A photo of a person with Gender Female, Age Young and Hair Long."""
    parts = [f"{dimension.name} {value}".replace("_", " ").title() for dimension, value in attributes]
    return f"A photo of {who} with {_joined(parts)}."


def contextual(attributes: Attributes, who: str = "a person") -> str:
    """A photo of a person: a woman, with long hair and wearing a red shirt."""
    parts = []
    for dimension, value in attributes:
        phrase = re.sub(rf"^(a photo of )?({who}\b)?", "", dimension.prompts[value][0].strip(), flags=re.I)
        parts.append(phrase.strip(" .,") or f"with {value} {dimension.name.replace('_', ' ')}")
    return f"A photo of {who}: {_joined(parts)}."


def _joined(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def split_to_fit(attributes: Attributes, write: Callable[[Attributes], str], fits: Callable[[str], bool]) -> list[str]:
    """Captions within the token limit that hold every attribute between them. A tokenizer would cut the end off."""
    if fits(caption := write(attributes)):
        return [caption]
    if len(attributes) == 1:
        raise PearlOpsError(f"The caption {caption!r} is over the model's token limit; shorten that value or prompt.")
    half = len(attributes) // 2
    return split_to_fit(attributes[:half], write, fits) + split_to_fit(attributes[half:], write, fits)


def draw_caption(
    attributes: Attributes, setting: str, fits: Callable[[str], bool], rng: np.random.Generator, subject: str = "person"
) -> str:
    """FP lists all attributes, RP a random subset, and CP words them all. Of a split caption, one part is drawn."""
    if setting == "RP":
        kept = rng.permutation(len(attributes))[: rng.integers(1, len(attributes) + 1)]
        attributes = [attributes[position] for position in sorted(kept)]
    write = partial(contextual if setting == "CP" else listed, who="a vehicle" if subject == "vehicle" else "a person")
    parts = split_to_fit(attributes, write, fits)
    return parts[rng.integers(len(parts))]
