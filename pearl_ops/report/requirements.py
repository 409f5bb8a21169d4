"""A file of requirements on a detector."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pearl_ops.core.errors import PearlOpsError, some
from pearl_ops.core.files import check_version, read_yaml, snake_case
from pearl_ops.core.nesting import check_content
from pearl_ops.slices.parsing import SliceLike, parse_number

FORMAT_VERSION = 1
LIMITS = ("max_miss_rate", "max_false_positives", "no_regression_from")
TOLERANCES = ("tolerance", "false_positive_tolerance")
DEFAULT_TOLERANCE = 0.02
TOLERATED_AN_IMAGE = 0.1
TOLERATED_SHARE = 0.2

RequirementsLike = str | Path | Mapping[str, Any] | Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class _Stated:
    place: str
    slice: SliceLike


@dataclass(frozen=True)
class MissLimit(_Stated):
    limit: float


@dataclass(frozen=True)
class FalsePositiveLimit(_Stated):
    limit: float
    """On average in an image."""


@dataclass(frozen=True)
class NoRegression(_Stated):
    baseline: str
    tolerance: float
    false_positive_tolerance: float | None

    def tolerated_false_positives(self, of_baseline: float) -> float:
        """How many more an image, where the baseline makes so many."""
        if self.false_positive_tolerance is not None:
            return self.false_positive_tolerance
        return max(TOLERATED_AN_IMAGE, TOLERATED_SHARE * of_baseline)


Requirement = MissLimit | FalsePositiveLimit | NoRegression


def load_requirements(given: RequirementsLike) -> list[Requirement]:
    origin = given if isinstance(given, str | Path) else "The requirements"
    content = read_yaml(Path(given).expanduser()) if isinstance(given, str | Path) else given
    check_content(content, str(origin))
    if isinstance(content, Mapping):
        content = _known_keys(content, ("version", "requirements"), str(origin))
        check_version(content.get("version", 1), FORMAT_VERSION, origin)
        content = content.get("requirements")
    if not content or not isinstance(content, list | tuple):
        raise PearlOpsError(f"{origin} lists no requirements; write a list, each with a slice and a max_miss_rate.")
    return [one for number, item in enumerate(content, 1) for one in _parse(item, f"{origin}, requirement {number}")]


def _known_keys(item: Any, keys: Sequence[str], place: str) -> dict[str, Any]:
    if not isinstance(item, Mapping):
        raise PearlOpsError(f"{place}: {item!r} has no keys; give it {some(keys)}.")
    named = {snake_case(key): value for key, value in item.items()}
    if unknown := [key for key in named if key not in keys]:
        raise PearlOpsError(f"{place}: unknown key {unknown[0]!r}; choose from {some(keys)}.")
    return named


def _parse(item: Any, place: str) -> list[Requirement]:
    item = _known_keys(item, ("slice", *LIMITS, *TOLERANCES), place)
    where = " and ".join(map(str, item["slice"])) if isinstance(item.get("slice"), list) else item.get("slice")

    def fraction(name: str) -> float:
        if not 0 <= (number := parse_number(item[name], f"{place}: {name}")) <= 1:
            raise PearlOpsError(f"{place}: {name} is {item[name]}; write a fraction such as 0.2, or 20%.")
        return number

    def per_image(name: str) -> float:
        if (number := parse_number(item[name], f"{place}: {name}")) < 0 or "%" in str(item[name]):
            raise PearlOpsError(f"{place}: {name} is {item[name]}; write a number of boxes an image, such as 0.5.")
        return number

    requirements: list[Requirement] = []
    if "max_miss_rate" in item:
        requirements.append(MissLimit(place, where, fraction("max_miss_rate")))
    if "max_false_positives" in item:
        requirements.append(FalsePositiveLimit(place, where, per_image("max_false_positives")))
    if item.get("no_regression_from"):
        tolerance = fraction("tolerance") if "tolerance" in item else DEFAULT_TOLERANCE
        more_false = per_image("false_positive_tolerance") if "false_positive_tolerance" in item else None
        requirements.append(NoRegression(place, where, str(item["no_regression_from"]), tolerance, more_false))
    elif not requirements or item.keys() & {"no_regression_from", *TOLERANCES}:
        raise PearlOpsError(
            f"{place}: give max_miss_rate, max_false_positives, or a field in no_regression_from with any tolerance."
        )
    return requirements
