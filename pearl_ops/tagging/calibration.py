"""Fit each dimension's temperature and class priors to some labelled crops."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.model_selection import GroupKFold

from pearl_ops.arguments import absolute
from pearl_ops.errors import PearlOpsError
from pearl_ops.files import check_version, read_json, replacing

FORMAT_VERSION = 1
MIN_LABELS = 20
FOLDS = 5
BIAS_PENALTY = 0.1  # a wide Gaussian prior, so that a class with no examples keeps a finite bias


@dataclass(frozen=True)
class DimensionCalibration:
    """p ∝ exp(log q / temperature + bias), where q is the zero-shot probability."""

    values: list[str]
    temperature: float
    biases: list[float]
    priors: list[float]
    labels: int
    error_before: float
    error_after: float
    """Expected calibration error, cross-validated."""

    def apply(self, probabilities: np.ndarray) -> np.ndarray:
        return softmax(_log(probabilities) / self.temperature + self.biases, axis=1)


@dataclass(frozen=True)
class Calibration:
    dimensions: dict[str, DimensionCalibration]
    fingerprints: dict[str, str]
    """For each dimension, the model, prompts and rule that it was fitted to."""

    def table(self) -> pd.DataFrame:
        columns = ["labels", "temperature", "error_before", "error_after"]
        return pd.DataFrame.from_dict({name: asdict(item) for name, item in self.dimensions.items()}, "index")[columns]

    def __str__(self) -> str:
        return self.table().to_string(float_format="{:.3f}".format)

    def to_dict(self) -> dict:
        return {"format_version": FORMAT_VERSION, **asdict(self)}

    def save(self, path: str | Path) -> None:
        with replacing(absolute(path)) as scratch:
            scratch.write_text(json.dumps(self.to_dict(), indent=2), encoding="utf-8")

    @classmethod
    def load(cls, source: "Calibration | dict | str | Path") -> "Calibration":
        if isinstance(source, Calibration):
            return source
        content = source if isinstance(source, dict) else read_json(absolute(source))
        try:
            check_version(content["format_version"], FORMAT_VERSION, source)
            dimensions = {name: DimensionCalibration(**item) for name, item in content["dimensions"].items()}
            return cls(dimensions, dict(content["fingerprints"]))
        except (KeyError, TypeError, AttributeError):
            raise PearlOpsError(f"{source} is not a calibration; give a file that calibrate saved.") from None


def calibration_error(probabilities: np.ndarray, truth: np.ndarray, bins: int = 10) -> float:
    """The gap between the top value's confidence and its accuracy, averaged over bins of confidence."""
    confidence, is_right = probabilities.max(axis=1), probabilities.argmax(axis=1) == truth
    cells = np.minimum((confidence * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(cells, is_right - confidence)).sum() / len(truth))


def fit_dimension(probabilities: pd.DataFrame, truth: np.ndarray, groups: np.ndarray) -> DimensionCalibration:
    """``truth`` holds column positions. Crops of one group stay in one fold."""
    scores = probabilities.to_numpy()
    held_out = np.empty_like(scores)
    for train, test in GroupKFold(FOLDS).split(scores, groups=groups):
        sharpness, biases = _fit(scores[train], truth[train])
        held_out[test] = softmax(_log(scores[test]) * sharpness + biases, axis=1)
    sharpness, biases = _fit(scores, truth)
    return DimensionCalibration(
        values=list(probabilities.columns),
        temperature=1 / sharpness,
        biases=biases.tolist(),
        priors=(np.bincount(truth, minlength=scores.shape[1]) / len(truth)).tolist(),
        labels=len(truth),
        error_before=calibration_error(scores, truth),
        error_after=calibration_error(held_out, truth),
    )


def _fit(probabilities: np.ndarray, truth: np.ndarray) -> tuple[float, np.ndarray]:
    logs = _log(probabilities)

    def loss(parameters: np.ndarray) -> float:
        log_likelihood = log_softmax(logs * np.exp(parameters[0]) + parameters[1:], axis=1)[range(len(truth)), truth]
        return float(-log_likelihood.sum() + BIAS_PENALTY * (parameters[1:] ** 2).sum() + parameters[0] ** 2 / 2)

    best = minimize(loss, np.zeros(1 + logs.shape[1]), method="L-BFGS-B").x
    return float(np.exp(best[0])), best[1:]


def _log(probabilities: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(probabilities, 1e-30))
