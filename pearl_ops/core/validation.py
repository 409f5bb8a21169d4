"""Validate with pydantic, and report its first complaint with the place and the remedy."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, BeforeValidator, TypeAdapter, ValidationError

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import snake_case
from pearl_ops.core.numbers import number_at

Valid = TypeVar("Valid")
Model = TypeVar("Model", bound=BaseModel)
WANTED = {"bool": "yes or no", "int": "a whole number", "float": "a number"}
"""By the first word of pydantic's error type."""


def _fraction(given: Any) -> float:
    if not 0 <= (fraction := number_at("the limit", given, units=["%"])) <= 1:
        raise ValueError(f"{given!r} is not a number from 0 to 1; write a fraction such as 0.2, or 20%.")
    return fraction


FRACTION = BeforeValidator(_fraction)


def validated(kind: type[Valid], content: Any, place: str) -> Valid:
    """A validator's own ``ValueError`` is quoted as it is, so it should end in the remedy."""
    try:
        return TypeAdapter(kind).validate_python(content)
    except ValidationError as error:
        first = error.errors()[0]
    where = ", ".join([place, *map(str, first["loc"][:1])])
    if first["type"] == "value_error":
        raise PearlOpsError(f"{where}: {first['ctx']['error'].args[0]}")
    if wanted := WANTED.get(first["type"].partition("_")[0]):
        raise PearlOpsError(f"{where}: {first['input']!r} cannot be used; give {wanted}.")
    raise PearlOpsError(f"{where}: {first['input']!r} cannot be used ({first['msg'].lower()}); correct it.")


def read_mapping(model: type[Model], given: Any, place: str, *, skip_blanks: bool = False) -> Model:
    """A mapping that a user wrote, with its keys in any spelling."""
    keys = model.model_fields
    if not isinstance(given, Mapping):
        raise PearlOpsError(f"{place} must be a mapping with the keys {', '.join(keys)}.")
    if unknown := [key for key in given if snake_case(key) not in keys]:
        raise PearlOpsError(f"{place}: the unknown key {unknown[0]!r} is not a setting; choose from {', '.join(keys)}.")
    named = {snake_case(key): value for key, value in given.items() if not (skip_blanks and value in (None, ""))}
    return validated(model, named, place)
