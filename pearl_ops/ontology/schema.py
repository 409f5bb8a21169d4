"""An ontology as a user writes it: its keys, and what each may hold."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, field_validator

from pearl_ops.core.defaults import NOT_APPLICABLE, NOT_OBSERVABLE
from pearl_ops.core.files import snake_case
from pearl_ops.core.numbers import number_at
from pearl_ops.core.regions import REGIONS
from pearl_ops.core.validation import FRACTION

FORMAT_VERSION = 1
SUBJECTS = {"person": "a person", "vehicle": "a vehicle", "frame": "a street"}
"""What the default prompts call each."""


def _texts(given: Any) -> list[str]:
    items = given if isinstance(given, list | tuple) else [given]
    if not all(isinstance(item, str | int | float) and str(item).strip() for item in items):
        raise ValueError("an entry is empty or not text; put quotes around text with ':' or '{}'.")
    # Another YAML reader may already have turned yes and no into booleans.
    return [("yes" if item else "no") if isinstance(item, bool) else str(item).strip() for item in items]


def _one_of(choices: Collection[str]) -> BeforeValidator:
    def choose(given: Any) -> str:
        if (text := " ".join(_texts(given)).lower()) not in choices:
            raise ValueError(f"{given!r} is not known; choose from {', '.join(choices)}.")
        return text

    return BeforeValidator(choose)


def _requirements(given: Any) -> dict[str, list[str]]:
    if not isinstance(given, Mapping):
        raise ValueError("it must pair dimensions with values, as in {bag: yes}.")
    return {snake_case(name): _texts(values) for name, values in given.items()}


def _pixels(given: Any) -> float:
    if "%" in str(given) or (height := number_at("the limit", given, units=["px"], unclear=",.")) < 0:
        raise ValueError(f"{given!r} is not a number from 0; write a height in pixels, such as 48.")
    return height


Texts = Annotated[tuple[str, ...], BeforeValidator(_texts)]
Requires = Annotated[dict[str, tuple[str, ...]], BeforeValidator(_requirements)]


class WrittenValue(BaseModel):
    phrases: Texts = ()
    requires: Requires = {}


class WrittenDimension(BaseModel):
    values: dict[str, Any] = {}
    """For each, its phrases or a ``WrittenValue``'s keys."""
    prompts: Texts = ()
    region: Annotated[str, _one_of(REGIONS)] = "whole"
    multi_label: bool = False
    absent: Texts = ()
    requires: Requires = {}
    min_height: Annotated[float, BeforeValidator(_pixels)] = 0.0
    min_brightness: Annotated[float, FRACTION] = 0.0
    min_visibility: Annotated[float, FRACTION] = 0.0
    min_clarity: Annotated[float, FRACTION] = 0.0
    changes: bool = False

    @field_validator("values", mode="before")
    @classmethod
    def _distinct_values(cls, given: Any) -> dict[str, Any]:
        if isinstance(given, str):
            given = [part for part in re.split(r"[,;\n]", given) if part.strip()]
        names = _texts(list(given) if isinstance(given, Mapping) else given)
        for name, count in Counter(map(str.casefold, names)).items():
            if count > 1:
                raise ValueError(f"the value {name!r} appears twice; remove one.")
            if name in (NOT_OBSERVABLE, NOT_APPLICABLE):
                raise ValueError(f"{name!r} is given by the tagger itself; remove it.")
        return dict(zip(names, given.values(), strict=True)) if isinstance(given, Mapping) else dict.fromkeys(names)

    @field_validator("prompts")
    @classmethod
    def _have_a_gap(cls, patterns: tuple[str, ...]) -> tuple[str, ...]:
        if wrong := [pattern for pattern in patterns if "{}" not in pattern]:
            raise ValueError(f"the prompt {wrong[0]!r} is the same for all values; put {{}} where each goes.")
        return patterns


class WrittenOntology(BaseModel):
    version: Any = FORMAT_VERSION
    name: Any = None
    subject: Annotated[str, _one_of(SUBJECTS)] = "person"
    extends: Texts = ()
    dimensions: Any = {}
