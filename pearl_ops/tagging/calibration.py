"""Make each dimension's confidences true to some labelled crops, without losing the rare values.

Class priors make a probability honest: where 3% wear a hat, most who seem to wear one do not. But the most probable
value is then nearly always "no hat". So the priors go into the confidences only, and the tag is chosen without them.
"""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.model_selection import GroupKFold
from sklearn.utils.class_weight import compute_sample_weight

from pearl_ops.core.arguments import absolute
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.files import check_version, read_json, replacing
from pearl_ops.core.saving import check_replaceable
from pearl_ops.tagging.seen import SeenCrops

FORMAT_VERSION = 2
MIN_LABELS = 20
FOLDS = 5
BINS = 10
CHANCE_DRAWS = 200
BIAS_PENALTY = 0.1  # a wide Gaussian prior, so that a class with no examples keeps a finite bias
MIN_PEOPLE_TO_SHIFT = 10
"""Tags move only between values with this many people each. With fewer, a gain cannot be told from luck."""
CLEAR_GAIN = 2.5
"""In standard errors of the gain in balanced accuracy."""


@dataclass(frozen=True)
class DimensionCalibration:
    """p ∝ exp(log q / temperature + bias), where q is the tagger's own probability."""

    values: list[str]
    temperature: float
    biases: list[float]
    priors: list[float]
    labels: int
    error_before: float
    error_after: float
    """Expected calibration error, cross-validated."""
    is_applied: bool = True
    """False where the fit was not needed, or did worse than none. The figures after are then those before."""
    shifts: list[float | None] | None = None
    """Added to log q to choose the tag, where that clearly gains. A value with ``None`` keeps the tags that it had."""
    balanced_before: float | None = None
    balanced_after: float | None = None
    """Balanced accuracy, cross-validated. Format 1 has neither."""
    left_out: int = 0
    """Labelled crops that were not used, because the tagger was trained on them."""

    @property
    def changes(self) -> str:
        if not self.is_applied:
            return "nothing"
        return "tags and confidences" if self.shifts else "confidences"

    def apply(self, probabilities: np.ndarray) -> np.ndarray:
        if not self.is_applied:
            return probabilities
        return softmax(_log(probabilities) / self.temperature + self.biases, axis=1)

    def preferences(self, probabilities: np.ndarray) -> np.ndarray:
        """Scores whose largest is the tag, from the probabilities before calibration."""
        return _shifted(probabilities, self.shifts) if self.shifts else probabilities


@dataclass(frozen=True)
class Calibration:
    dimensions: dict[str, DimensionCalibration]
    fingerprints: dict[str, str]
    """For each dimension, the model, prompts and rule that it was fitted to."""
    seen: SeenCrops | None = None
    """The crops that it was fitted to. Format 1 has no record of them."""
    skipped: list[str] = field(default_factory=list)
    """The labelled dimensions that had too few usable labels."""

    def table(self) -> pd.DataFrame:
        columns = ["labels", "left_out", "temperature", "error_before", "error_after"]
        columns += ["balanced_before", "balanced_after", "changes"]
        rows = {name: [getattr(item, column) for column in columns] for name, item in self.dimensions.items()}
        return pd.DataFrame.from_dict(rows, "index", columns=columns)

    def __str__(self) -> str:
        lines = [self.table().to_string(float_format="{:.3f}".format)]
        if self.skipped:
            lines.append(f"Too few usable labels to calibrate: {', '.join(self.skipped)}.")
        return "\n".join(lines)

    def to_dict(self) -> dict:
        return {
            "format_version": FORMAT_VERSION,
            "dimensions": {name: asdict(item) for name, item in self.dimensions.items()},
            "fingerprints": self.fingerprints,
            "seen": self.seen.to_dict() if self.seen else None,
            "skipped": self.skipped,
        }

    def without_record(self) -> "Calibration":
        """Enough to tag with, and small whatever the number of crops."""
        return replace(self, seen=None)

    def save(self, path: str | Path) -> None:
        """Write it for ``calibration=`` to read.

        Args:
            path: The JSON file.
        """
        check_replaceable(absolute(path), "calibration")
        with replacing(absolute(path)) as scratch:
            scratch.write_text(json.dumps(self.to_dict(), indent=2), encoding="utf-8")

    @classmethod
    def load(cls, source: "Calibration | dict | str | Path") -> "Calibration":
        if isinstance(source, Calibration):
            return source
        content = source if isinstance(source, dict) else read_json(absolute(source))
        try:
            check_version(content["format_version"], FORMAT_VERSION, source)
            dimensions = {name: _read_dimension(item) for name, item in content["dimensions"].items()}
            seen = SeenCrops.from_dict(content["seen"]) if content.get("seen") else None
            return cls(dimensions, dict(content["fingerprints"]), seen, list(content.get("skipped", [])))
        except (KeyError, TypeError, AttributeError):
            raise PearlOpsError(f"{source} is not a calibration; give a file that calibrate saved.") from None


def _read_dimension(content: dict) -> DimensionCalibration:
    item = DimensionCalibration(**content)
    if item.error_after > item.error_before:  # format 1 kept such a fit
        return replace(item, is_applied=False, error_after=item.error_before)
    return item


def calibration_error(probabilities: np.ndarray, tags: np.ndarray, truth: np.ndarray) -> float:
    """The gap between the tags' confidence and their accuracy, averaged over bins of tag and confidence.

    With the values in one bin, too much trust in "hat" would cancel too little in "no hat".
    """
    return _binned_gap(probabilities[np.arange(len(tags)), tags], tags, tags == truth)


def fit_dimension(probabilities: pd.DataFrame, truth: np.ndarray, groups: np.ndarray) -> DimensionCalibration:
    """``truth`` holds column positions. Crops of one group stay in one fold."""
    scores = probabilities.to_numpy()
    tags = scores.argmax(axis=1)
    groups = pd.factorize(groups)[0]
    people = pd.Series(groups).groupby(truth).nunique()
    common = people.index[people >= MIN_PEOPLE_TO_SHIFT].to_numpy()

    # Judge each crop by fits that did not see its group.
    calibrated = np.empty_like(scores)
    shifted_tags = tags.copy()
    for train, test in GroupKFold(FOLDS).split(scores, groups=groups):
        sharpness, biases = _fit(scores[train], truth[train])
        calibrated[test] = softmax(_log(scores[test]) * sharpness + biases, axis=1)
        shifted_tags[test] = _shifted(scores[test], _fit_shifts(scores[train], truth[train], common)).argmax(axis=1)

    # Keep only what helped.
    error_before = calibration_error(scores, tags, truth)
    is_shifted = _gains_clearly(tags, shifted_tags, truth, groups)
    is_shifted = is_shifted and calibration_error(calibrated, shifted_tags, truth) <= error_before
    new_tags = shifted_tags if is_shifted else tags
    error_after = calibration_error(calibrated, new_tags, truth)
    is_needed = is_shifted or error_before > _error_by_chance(scores.max(axis=1), tags, groups)
    is_applied = is_needed and error_after <= error_before

    sharpness, biases = _fit(scores, truth)
    return DimensionCalibration(
        values=list(probabilities.columns),
        temperature=1 / sharpness,
        biases=biases.tolist(),
        priors=(np.bincount(truth, minlength=scores.shape[1]) / len(truth)).tolist(),
        labels=len(truth),
        error_before=error_before,
        error_after=error_after if is_applied else error_before,
        is_applied=is_applied,
        shifts=_fit_shifts(scores, truth, common) if is_shifted else None,
        balanced_before=_balanced_accuracy(tags, truth),
        balanced_after=_balanced_accuracy(new_tags, truth),
    )


def _fit(probabilities: np.ndarray, truth: np.ndarray, weights: np.ndarray | float = 1.0) -> tuple[float, np.ndarray]:
    """The likeliest inverse temperature and biases."""
    logs = _log(probabilities)

    def loss(parameters: np.ndarray) -> float:
        log_likelihood = log_softmax(logs * np.exp(parameters[0]) + parameters[1:], axis=1)[range(len(truth)), truth]
        penalty = BIAS_PENALTY * (parameters[1:] ** 2).sum() + parameters[0] ** 2 / 2
        return float(penalty - (weights * log_likelihood).sum())

    best = minimize(loss, np.zeros(1 + logs.shape[1]), method="L-BFGS-B").x
    return float(np.exp(best[0])), best[1:]


def _fit_shifts(probabilities: np.ndarray, truth: np.ndarray, common: np.ndarray) -> list[float | None]:
    """Biases of the ``common`` values as if they were equally frequent, which undo only the model's own leaning."""
    shifts: list[float | None] = [None] * probabilities.shape[1]
    common = np.intersect1d(common, truth)
    if len(common) < 2:
        return shifts
    rows = np.isin(truth, common)
    positions = np.searchsorted(common, truth[rows])
    sharpness, biases = _fit(probabilities[rows][:, common], positions, compute_sample_weight("balanced", positions))
    for value, bias in zip(common, biases, strict=True):
        shifts[value] = float(bias / sharpness)
    return shifts


def _shifted(probabilities: np.ndarray, shifts: list[float | None]) -> np.ndarray:
    """The shifted values are ranked anew, and the best keeps the score of their best, so no other value loses a tag."""
    columns = [at for at, shift in enumerate(shifts) if shift is not None]
    result = probabilities.copy()
    if columns:
        logits = _log(probabilities[:, columns]) + [shifts[at] for at in columns]
        against_best = np.exp(logits - logits.max(axis=1, keepdims=True))
        result[:, columns] = against_best * probabilities[:, columns].max(axis=1, keepdims=True)
    return result


def _binned_gap(confidence: np.ndarray, tags: np.ndarray, is_right: np.ndarray) -> float:
    cells = tags * BINS + np.minimum((confidence * BINS).astype(int), BINS - 1)
    return float(np.abs(np.bincount(cells, is_right - confidence)).sum() / len(confidence))


def _error_by_chance(confidence: np.ndarray, tags: np.ndarray, groups: np.ndarray) -> float:
    """The error that perfect confidences exceed in a tenth of such samples. Under it, a fit would only add noise."""
    rng = np.random.default_rng(0)
    count = groups.max() + 1
    errors = [_binned_gap(confidence, tags, rng.random(count)[groups] < confidence) for _ in range(CHANCE_DRAWS)]
    return float(np.quantile(errors, 0.9))


def _balanced_accuracy(tags: np.ndarray, truth: np.ndarray) -> float:
    return float(np.average(tags == truth, weights=compute_sample_weight("balanced", truth)))


def _gains_clearly(before: np.ndarray, after: np.ndarray, truth: np.ndarray, groups: np.ndarray) -> bool:
    """Whether balanced accuracy rises by more than chance explains, with each group as one piece of evidence."""
    weights = compute_sample_weight("balanced", truth)
    change = (after == truth).astype(float) - (before == truth)
    by_group = np.bincount(groups, change * weights)
    # A rare value may have lost none of its few people by luck, so count one more as lost.
    is_affected = np.isin(truth, before[before != after])
    by_group = np.append(by_group, -np.bincount(groups, weights * is_affected).max())
    return bool(by_group.sum() > CLEAR_GAIN * np.sqrt((by_group**2).sum()))


def _log(probabilities: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(probabilities, 1e-30))
