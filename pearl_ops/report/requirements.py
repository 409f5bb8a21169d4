"""A file of requirements on a detector, and how each of them fared."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pearl_ops.errors import PearlOpsError, some
from pearl_ops.files import check_version, read_yaml, snake_case
from pearl_ops.slices.parsing import SliceLike, parse_number

FORMAT_VERSION = 1
KEYS = ("slice", "max_miss_rate", "no_regression_from", "tolerance")
DEFAULT_TOLERANCE = 0.02
MET, VIOLATED, TOO_LITTLE_DATA = "met", "violated", "too little data"
# 1 and 2 are bad input and bad usage.
EXIT_CODES = {VIOLATED: 3, TOO_LITTLE_DATA: 4, MET: 0}

RequirementsLike = str | Path | Mapping[str, Any] | Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Requirement:
    place: str
    slice: SliceLike
    limit: float
    """The highest miss rate or, against a baseline, the highest rise in it."""
    baseline: str | None = None

    def judge(self, interval: tuple[float, float]) -> str:
        if interval[1] <= self.limit:
            return MET
        return VIOLATED if interval[0] > (0 if self.baseline else self.limit) else TOO_LITTLE_DATA


@dataclass(frozen=True)
class Checked:
    description: str
    status: str
    evidence: str


@dataclass(frozen=True)
class CheckResult:
    items: list[Checked]
    notes: list[str]

    @property
    def status(self) -> str:
        return next(status for status in EXIT_CODES if any(item.status == status for item in self.items))

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.status]

    def __str__(self) -> str:
        lines = [f"{item.status.upper()}: {item.description}: {item.evidence}." for item in self.items]
        return "\n".join([*lines, *(f"Note: {note}" for note in self.notes), f"Result: {self.status}."])


def load_requirements(given: RequirementsLike) -> list[Requirement]:
    origin = given if isinstance(given, str | Path) else "The requirements"
    content = read_yaml(Path(given).expanduser()) if isinstance(given, str | Path) else given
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
    item, requirements = _known_keys(item, KEYS, place), []
    where = " and ".join(map(str, item["slice"])) if isinstance(item.get("slice"), list) else item.get("slice")

    def fraction(name: str) -> float:
        if not 0 <= (number := parse_number(item.get(name, DEFAULT_TOLERANCE), f"{place}: {name}")) <= 1:
            raise PearlOpsError(f"{place}: {name} is {item[name]}; write a fraction such as 0.2, or 20%.")
        return number

    if "max_miss_rate" in item:
        requirements.append(Requirement(place, where, fraction("max_miss_rate")))
    if item.get("no_regression_from"):
        requirements.append(Requirement(place, where, fraction("tolerance"), str(item["no_regression_from"])))
    elif not requirements or "tolerance" in item:
        raise PearlOpsError(f"{place}: give a max_miss_rate, or no_regression_from with any tolerance.")
    return requirements
