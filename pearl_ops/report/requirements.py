"""A file of requirements on a detector."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import check_version, read_yaml
from pearl_ops.core.nesting import check_content
from pearl_ops.core.numbers import number_at
from pearl_ops.core.validation import FRACTION, read_mapping
from pearl_ops.report.tracks import Duration
from pearl_ops.slices.parsing import SliceLike

FORMAT_VERSION = 1
DEFAULT_TOLERANCE = 0.02
TOLERATED_AN_IMAGE = 0.1
TOLERATED_SHARE = 0.2
TOLERATED_PEOPLE = 0.05
OF_BASELINES = {"no_regression_from", "tolerance", "min_improvement", "false_positive_tolerance", "baseline_confidence"}

RequirementsLike = str | Path | Mapping[str, Any] | Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class _Stated:
    place: str
    slice: SliceLike
    _: KW_ONLY
    confidence: float | None = None
    fppi: float | None = None
    """Either sets the detector's threshold for this requirement alone."""


@dataclass(frozen=True)
class MissLimit(_Stated):
    limit: float


@dataclass(frozen=True)
class FalsePositiveLimit(_Stated):
    limit: float
    """On average in an image."""


@dataclass(frozen=True)
class TimeLimit(_Stated):
    limit: Duration
    share: float
    """Of the tracks, which may go over it."""


class WaitLimit(TimeLimit):
    """From a track's first box in the slice until it is found."""


class GapLimit(TimeLimit):
    """Of misses on end."""


@dataclass(frozen=True)
class NoRegression(_Stated):
    baseline: str
    tolerance: float
    """Below 0, it is a fall that is demanded."""
    false_positive_tolerance: float | None
    baseline_confidence: float | None = None

    def tolerated_false_positives(self, of_baseline: float) -> float:
        """How many more an image, where the baseline makes so many."""
        if self.false_positive_tolerance is not None:
            return self.false_positive_tolerance
        return max(TOLERATED_AN_IMAGE, TOLERATED_SHARE * of_baseline)


Requirement = MissLimit | FalsePositiveLimit | TimeLimit | NoRegression


def _boxes_an_image(given: Any) -> float:
    if "%" in str(given) or (boxes := number_at("the limit", given)) < 0:
        raise ValueError(f"{given} is not a count; write a number of boxes an image, such as 0.5.")
    return boxes


def _score(given: Any) -> float:
    return number_at("the threshold", given)


def _duration(given: Any) -> Duration:
    written = re.fullmatch(r"\s*([\d.,]+)\s*(ms|s|secs?|seconds?|frames?)\s*", str(given).lower())
    if written is None:
        raise ValueError(f"{given!r} is not a time with its unit; write it like 0.5 s, 500 ms or 5 frames.")
    amount = number_at("the limit", written[1])
    if written[2].startswith("frame"):
        return Duration(amount, "frames")
    return Duration(amount / 1000 if written[2] == "ms" else amount, "seconds")


class _WrittenFile(BaseModel):
    version: Any = FORMAT_VERSION
    requirements: Any = None


class _Written(BaseModel):
    slice: Any = None
    max_miss_rate: Annotated[float | None, FRACTION] = None
    max_false_positives: Annotated[float | None, BeforeValidator(_boxes_an_image)] = None
    found_within: Annotated[Duration | None, BeforeValidator(_duration)] = None
    max_gap: Annotated[Duration | None, BeforeValidator(_duration)] = None
    max_share: Annotated[float, FRACTION] = TOLERATED_PEOPLE
    confidence: Annotated[float | None, BeforeValidator(_score)] = None
    fppi: Annotated[float | None, BeforeValidator(_boxes_an_image)] = None
    no_regression_from: Any = None
    baseline_confidence: Annotated[float | None, BeforeValidator(_score)] = None
    tolerance: Annotated[float, FRACTION] = DEFAULT_TOLERANCE
    min_improvement: Annotated[float | None, FRACTION] = None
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
    if item.found_within is not None:
        requirements.append(WaitLimit(place, where, item.found_within, item.max_share))
    if item.max_gap is not None:
        requirements.append(GapLimit(place, where, item.max_gap, item.max_share))
    if "max_share" in item.model_fields_set and item.found_within is None and item.max_gap is None:
        raise PearlOpsError(f"{place}: max_share is the share that may fail found_within or max_gap; give one of them.")
    if item.no_regression_from:
        if item.min_improvement is not None and (item.min_improvement == 0 or "tolerance" in item.model_fields_set):
            raise PearlOpsError(f"{place}: give a min_improvement over 0, or a tolerance, but not both.")
        tolerances = -item.min_improvement if item.min_improvement else item.tolerance, item.false_positive_tolerance
        baseline = str(item.no_regression_from)
        requirements.append(NoRegression(place, where, baseline, *tolerances, item.baseline_confidence))
    elif not requirements or item.model_fields_set & OF_BASELINES:
        raise PearlOpsError(
            f"{place}: give max_miss_rate, max_false_positives, or a field in no_regression_from with any tolerance. "
            "For tracks, give found_within or max_gap, with any max_share."
        )
    if item.confidence is not None and item.fppi is not None:
        raise PearlOpsError(f"{place}: confidence and fppi both set the threshold; give only one of them.")
    return [replace(one, confidence=item.confidence, fppi=item.fppi) for one in requirements]
