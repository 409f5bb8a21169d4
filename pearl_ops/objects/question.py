"""What counts as an error."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.matching.roles import Kind
from pearl_ops.report.wording import ERROR_WORDS, Words

WELL_LOCATED_IOU = 0.75


@dataclass(frozen=True)
class Question:
    pred_field: str
    gt_field: str
    iou: float
    confidence: float
    kind: Kind
    error: str = "missed"
    error_below: float | None = None
    error_above: float | None = None

    def __post_init__(self) -> None:
        takes_no_limit = self.error in ("missed", "false_positive") and self.error_below is not None
        if takes_no_limit or (self.error in ERROR_WORDS and self.error_above is not None):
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
        }

    @property
    def words(self) -> Words:
        words = ERROR_WORDS[self.error]
        return words._replace(noun=self.kind.noun) if words.noun == Words().noun else words

    @property
    def least_overlap(self) -> float:
        return WELL_LOCATED_IOU if self.error_below is None else self.error_below

    @property
    def criterion(self) -> str:
        matched = f"at IoU {self.iou:g} and confidence {self.confidence:g}"
        if self.error == "localization":
            return f"with an IoU under {self.least_overlap:g}, of those found {matched}"
        if self.error in ERROR_WORDS:
            return matched
        limits = {"under": self.error_below, "over": self.error_above}
        sides = [f"{word} {limit:g}" for word, limit in limits.items() if limit is not None]
        return f"where {self.error} is {' or '.join(sides) or 'true'}"
