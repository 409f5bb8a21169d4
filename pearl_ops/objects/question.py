"""What counts as an error."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.matching.roles import Kind
from pearl_ops.report.wording import ERROR_WORDS, TRACK_ERRORS, Words

WELL_LOCATED_IOU = 0.75


def check_threshold(confidence: float | None, fppi: float | None = None, name: str = "confidence") -> None:
    """As a user gives it."""
    if confidence is not None and fppi is not None:
        raise PearlOpsError(f"Both set the threshold, so give only one of them ({name}=, fppi=).")
    for what, value in {name: confidence, "fppi": fppi}.items():
        if value is not None and not (isinstance(value, Real) and math.isfinite(value)):
            raise PearlOpsError(f"{what} is {value!r}, but it must be a finite number.")


@dataclass(frozen=True)
class Question:
    pred_field: str
    gt_field: str
    iou: float
    confidence: float | None
    """``None`` until ``thresholds.with_threshold`` has chosen it."""
    kind: Kind
    error: str = "missed"
    error_below: float | None = None
    error_above: float | None = None
    fppi: float | None = None
    """The false positives an image that set the confidence, if they do."""
    reason: str = field(default="", compare=False)
    """Why the confidence is what it is, unless it was given or is the usual one."""
    emptied: tuple[str, ...] = field(default=(), compare=False)
    """Of the videos that the confidence was set on, those in which it leaves no box."""

    def __post_init__(self) -> None:
        takes_below = self.error not in ("missed", "false_positive", *TRACK_ERRORS)
        takes_above = self.error not in ERROR_WORDS or self.error in TRACK_ERRORS
        if self.error in TRACK_ERRORS and self.error_above is not None and not 0 <= self.error_above < math.inf:
            raise PearlOpsError(f"error_above is {self.error_above!r}; give a time of 0 or more.")
        if (self.error_below is not None and not takes_below) or (self.error_above is not None and not takes_above):
            raise PearlOpsError(f"The error {self.error!r} takes no such threshold; leave it out, or name a column.")

    @classmethod
    def from_settings(cls, stored: Mapping[str, Any]) -> "Question":
        fields = stored["pred_field"], stored["gt_field"]
        errors = stored["error"], stored["error_below"], stored["error_above"]
        return cls(*fields, stored["iou"], stored["confidence"], Kind.from_settings(stored), *errors)

    @property
    def settings(self) -> dict[str, Any]:
        """A stored result's identity hashes these, in this order. So a new one is left out while it has its default."""
        return {
            "pred_field": self.pred_field,
            "gt_field": self.gt_field,
            "iou": self.iou,
            "confidence": self.confidence,
            **self.kind.settings,
            "error": self.error,
            "error_below": self.error_below,
            "error_above": self.error_above,
            **({} if self.fppi is None else {"fppi": self.fppi}),
        }

    @property
    def threshold(self) -> float:
        assert self.confidence is not None
        return self.confidence

    @property
    def threshold_words(self) -> str:
        return f"confidence {self.threshold:g}" + (f" ({self.reason})" if self.reason else "")

    @property
    def words(self) -> Words:
        words = ERROR_WORDS[self.error]
        return words._replace(noun=self.kind.noun) if words.noun == Words().noun else words

    @property
    def least_overlap(self) -> float:
        return WELL_LOCATED_IOU if self.error_below is None else self.error_below

    @property
    def criterion(self) -> str:
        matched = f"at IoU {self.iou:g} and {self.threshold_words}"
        if self.error == "localization":
            return f"with an IoU under {self.least_overlap:g}, of those found {matched}"
        if self.error in ERROR_WORDS:
            return matched
        limits = {"under": self.error_below, "over": self.error_above}
        sides = [f"{word} {limit:g}" for word, limit in limits.items() if limit is not None]
        return f"where {self.error} is {' or '.join(sides) or 'true'}"
