"""A file of requirements on a detector."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import check_version, read_yaml
from pearl_ops.core.nesting import check_content
from pearl_ops.core.numbers import number_at
from pearl_ops.core.validation import FRACTION, read_mapping
from pearl_ops.slices.parsing import SliceLike

FORMAT_VERSION = 1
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


def _boxes_an_image(given: Any) -> float:
    if "%" in str(given) or (boxes := number_at("the limit", given)) < 0:
        raise ValueError(f"{given} is not a count; write a number of boxes an image, such as 0.5.")
    return boxes


class _WrittenFile(BaseModel):
    version: Any = FORMAT_VERSION
    requirements: Any = None


class _Written(BaseModel):
    slice: Any = None
    max_miss_rate: Annotated[float | None, FRACTION] = None
    max_false_positives: Annotated[float | None, BeforeValidator(_boxes_an_image)] = None
    no_regression_from: Any = None
    tolerance: Annotated[float, FRACTION] = DEFAULT_TOLERANCE
    false_positive_tolerance: Annotated[float | None, BeforeValidator(_boxes_an_image)] = None


def load_requirements(given: RequirementsLike) -> list[Requirement]:
    origin = str(given) if isinstance(given, str | Path) else "The requirements"
    content = read_yaml(Path(given).expanduser()) if isinstance(given, str | Path) else given
    check_content(content, origin)
    if isinstance(content, Mapping):
        file = read_mapping(_WrittenFile, content, origin)
        check_version(file.version, FORMAT_VERSION, origin)
        content = file.requirements
    if not content or not isinstance(content, list | tuple):
        raise PearlOpsError(f"{origin} lists no requirements; write a list, each with a slice and a max_miss_rate.")
    return [one for number, item in enumerate(content, 1) for one in _parse(item, f"{origin}, requirement {number}")]


def _parse(given: Any, place: str) -> list[Requirement]:
    item = read_mapping(_Written, given, place)
    where = " and ".join(map(str, item.slice)) if isinstance(item.slice, list) else item.slice
    requirements: list[Requirement] = []
    if item.max_miss_rate is not None:
        requirements.append(MissLimit(place, where, item.max_miss_rate))
    if item.max_false_positives is not None:
        requirements.append(FalsePositiveLimit(place, where, item.max_false_positives))
    if item.no_regression_from:
        baseline = str(item.no_regression_from)
        requirements.append(NoRegression(place, where, baseline, item.tolerance, item.false_positive_tolerance))
    elif not requirements or item.model_fields_set & {"no_regression_from", "tolerance", "false_positive_tolerance"}:
        raise PearlOpsError(
            f"{place}: give max_miss_rate, max_false_positives, or a field in no_regression_from with any tolerance."
        )
    return requirements
