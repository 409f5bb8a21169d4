"""Read an ontology from a preset, a YAML file or a dict, and refuse a faulty one with the place and the cause."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from pearl_ops.core.defaults import NOT_APPLICABLE, NOT_OBSERVABLE
from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.core.files import check_version, read_yaml, snake_case
from pearl_ops.core.nesting import check_content
from pearl_ops.core.regions import BODY_REGIONS
from pearl_ops.ontology.model import FORMAT_VERSION, Dimension, Ontology, Requirements

PRESETS = {path.stem: path for path in sorted((Path(__file__).parent / "presets").glob("*.yaml"))}
OntologyLike = Ontology | Mapping[str, Any] | str | Path
LIMITS = {"min_height": math.inf, "min_brightness": 1, "min_visibility": 1}
DIMENSION_KEYS = ("values", "prompts", "region", "multi_label", "absent", "requires", *LIMITS)
MAX_PROMPTS = 10_000
MAX_PROMPTS_IN_ALL = 100_000


def load_ontology(ontology: OntologyLike) -> Ontology:
    """A preset's name, a YAML file's path, or the same content as a dict."""
    if isinstance(ontology, Ontology):
        return ontology
    if isinstance(ontology, Mapping):
        check_content(ontology, "The ontology")
        return _ontology(ontology, "The ontology", "custom")
    path = PRESETS.get(str(ontology).lower(), Path(ontology).expanduser())
    if not path.is_file():
        raise PearlOpsError(f"There is no ontology {str(ontology)!r}; give a YAML file or one of {', '.join(PRESETS)}.")
    return _ontology(read_yaml(path), str(path), path.stem)


def _ontology(content: Any, place: str, name: str) -> Ontology:
    content = _settings(content, place, ("version", "name", "subject", "extends", "dimensions"))
    check_version(content.get("version", FORMAT_VERSION), FORMAT_VERSION, place)
    subject = _choice(content.get("subject", "person"), f"{place}, subject", ["person", "frame"])
    dimensions: dict[str, Dimension] = {}
    extends = _texts(content.get("extends", []), f"{place}, extends")
    extends = [_choice(preset, f"{place}, extends", list(PRESETS)) for preset in extends]
    presets = {preset: load_ontology(preset) for preset in set(extends)}
    for preset in extends:
        dimensions |= presets[preset].dimensions
    own = content.get("dimensions", {})
    if not isinstance(own, Mapping) or not (own or dimensions):
        raise PearlOpsError(f"{place} has no dimensions; under 'dimensions', give each name and its values.")
    names = [snake_case(written) for written in own]
    counts = Counter(names)
    prompts = 0
    for key, (written, settings) in zip(names, own.items(), strict=True):
        at = f"{place}, dimension {written!r}"
        if not key or counts[key] > 1 or key.endswith("_confidence"):
            raise PearlOpsError(f"{at}: the name is empty, repeated or ends in 'confidence'; choose another.")
        dimensions[key] = _dimension(key, settings, at, subject)
        prompts += sum(map(len, dimensions[key].prompts.values()))
        if prompts > MAX_PROMPTS_IN_ALL:
            raise PearlOpsError(f"{place} has more than the limit of {MAX_PROMPTS_IN_ALL:,} prompts; remove some.")
    return Ontology(snake_case(content.get("name", name)) or "custom", _in_order(dimensions, place), subject)


def _dimension(name: str, settings: Any, place: str, subject: str) -> Dimension:
    if isinstance(settings, list | tuple | str):
        settings = {"values": settings}
    settings = _settings(settings, place, DIMENSION_KEYS)
    multi_label = _choice(settings.get("multi_label", False), f"{place}, multi_label", ["yes", "no", "true", "false"])
    is_multi = multi_label in ("yes", "true")
    values = _values(settings.get("values", []), place, least=1 if is_multi else 2)
    patterns = _texts(settings.get("prompts", []), f"{place}, prompts")
    if wrong := [pattern for pattern in patterns if "{}" not in pattern]:
        raise PearlOpsError(f"{place}: the prompt {wrong[0]!r} is the same for all values; put {{}} where each goes.")
    prompts = {}
    value_requires = {}
    for value, detail in values.items():
        at = f"{place}, value {value!r}"
        detail = _settings(detail, at, ("phrases", "requires")) if isinstance(detail, Mapping) else {"phrases": detail}
        phrases = _texts(detail.get("phrases") or [], at)
        if len(values) * len(patterns or [""]) * len(phrases or [""]) > MAX_PROMPTS:
            raise PearlOpsError(f"{place} has more than the limit of {MAX_PROMPTS:,} prompts; remove some.")
        filled = [pattern.replace("{}", phrase) for pattern in patterns for phrase in phrases or [value]]
        prompts[value] = tuple(filled or phrases or _default_prompts(name, value, subject))
        if requirements := _requirements(detail.get("requires", {}), at):
            value_requires[value] = requirements
    if len(set(prompts.values())) < len(prompts):
        raise PearlOpsError(f"{place}: two values have the same prompts, and could never be told apart; change one.")
    absent = _texts(settings.get("absent", []), f"{place}, absent") or _default_prompts(name, "no", subject)
    return Dimension(
        name,
        prompts,
        region=_choice(settings.get("region", "whole"), f"{place}, region", list(BODY_REGIONS)),
        multi_label=is_multi,
        absent=tuple(absent) if is_multi else (),
        requires=_requirements(settings.get("requires", {}), place),
        value_requires=value_requires,
        **{key: _limit(settings.get(key, 0), f"{place}, {key}", most) for key, most in LIMITS.items()},
    )


def _default_prompts(name: str, value: str, subject: str) -> list[str]:
    thing = name.replace("_", " ")
    who = "a person" if subject == "person" else "a street"
    if value.lower() == "no":  # "without a hat" mostly means "hat" to these models
        return [f"a photo of {who}.", f"{who}."]
    if value.lower() == "yes":
        return [f"a photo of {who} with {thing}.", f"{who} with a {thing}."]
    return [
        f"a photo of {who} with {value} {thing}.",
        f"a photo of {who}, {value}.",
        f"{who} whose {thing} is {value}.",
    ]


def _values(given: Any, place: str, least: int) -> dict[str, Any]:
    if isinstance(given, str):
        given = [part for part in re.split(r"[,;\n]", given) if part.strip()]
    names = _texts(list(given) if isinstance(given, Mapping) else given, f"{place}, values")
    folded = [name.casefold() for name in names]
    if len(names) < least:
        raise PearlOpsError(f"{place} has {len(names)} values; give at least {least}.")
    if repeated := [name for name, count in Counter(folded).items() if count > 1]:
        raise PearlOpsError(f"{place}: the value {repeated[0]!r} appears twice; remove one.")
    if reserved := {NOT_OBSERVABLE, NOT_APPLICABLE} & set(folded):
        raise PearlOpsError(f"{place}: {reserved.pop()!r} is given by the tagger itself; remove it from the values.")
    return dict(zip(names, given.values(), strict=True)) if isinstance(given, Mapping) else dict.fromkeys(names)


def _in_order(dimensions: dict[str, Dimension], place: str) -> dict[str, Dimension]:
    for name, dimension in dimensions.items():
        for requirements in (dimension.requires, *dimension.value_requires.values()):
            for parent, values in requirements.items():
                if parent not in dimensions or dimensions[parent].multi_label:
                    raise PearlOpsError(f"{place}, dimension {name!r}: {parent!r} is no single-choice dimension here.")
                if unknown := [value for value in values if value not in dimensions[parent].prompts]:
                    raise PearlOpsError(
                        f"{place}, dimension {name!r}: {parent!r} has no value {unknown[0]!r}; "
                        f"choose from {some(dimensions[parent].values, 20)}."
                    )
    graph = {name: sorted(dimension.parents) for name, dimension in dimensions.items()}
    try:
        return {name: dimensions[name] for name in TopologicalSorter(graph).static_order()}
    except CycleError as error:
        raise PearlOpsError(f"{place}: {' requires '.join(reversed(error.args[1]))}; break the circle.") from None


def _requirements(given: Any, place: str) -> Requirements:
    if not isinstance(given, Mapping):
        raise PearlOpsError(f"{place}: 'requires' must pair dimensions with values, as in {{bag: yes}}.")
    return {snake_case(name): tuple(_texts(values, f"{place}, requires")) for name, values in given.items()}


def _settings(given: Any, place: str, known: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise PearlOpsError(f"{place} must be a mapping with the keys {', '.join(known)}.")
    if unknown := [key for key in given if snake_case(key) not in known]:
        raise PearlOpsError(f"{place}: {unknown[0]!r} is not a setting; choose from {', '.join(known)}.")
    return {snake_case(key): value for key, value in given.items() if value not in (None, "")}


def _texts(given: Any, place: str) -> list[str]:
    items = given if isinstance(given, list | tuple) else [given]
    if not all(isinstance(item, str | int | float) and str(item).strip() for item in items):
        raise PearlOpsError(f"{place}: an entry is empty or not text; put quotes around text with ':' or '{{}}'.")
    # Another YAML reader may already have turned yes and no into booleans.
    return [("yes" if item else "no") if isinstance(item, bool) else str(item).strip() for item in items]


def _choice(given: Any, place: str, choices: list[str]) -> str:
    if (text := " ".join(_texts(given, place)).lower()) not in choices:
        raise PearlOpsError(f"{place}: {given!r} is not known; choose from {', '.join(choices)}.")
    return text


def _limit(given: Any, place: str, most: float) -> float:
    """A height in pixels, or a fraction, which may be written as a percentage."""
    is_fraction = most == 1
    text = str(given).strip()
    if not is_fraction and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text) and isinstance(given, str):
        raise PearlOpsError(f"{place}: the mark in {given!r} could set off thousands or decimals; leave it out.")
    written = re.fullmatch(r"(\d*\.?\d+(?:e[-+]?\d+)?)\s*(%|px)?", text.replace(",", "."), re.IGNORECASE)
    limit = math.nan
    if written and written[2] in (None, "%" if is_fraction else "px"):
        limit = float(written[1]) / 100 if written[2] == "%" else float(written[1])
    if not (math.isfinite(limit) and limit <= most):
        raise PearlOpsError(f"{place}: {given!r} is not a number from 0{' to 1' if is_fraction else ''}; correct it.")
    return limit
