"""How well tags agree with labels, with intervals that treat one person's crops as one piece of evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pearl_ops.core.defaults import NOT_APPLICABLE, NOT_OBSERVABLE
from pearl_ops.tagging.seen import describe_excluded, only_excluded

DRAWS = 1000
DRAWS_AT_ONCE = 50
LEFT_OUT = -1


class Estimate(NamedTuple):
    """A figure and its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return "n/a" if np.isnan(self.value) else f"{self.value:.3f} ({self.low:.2f}–{self.high:.2f})"


class Labelled(NamedTuple):
    """One dimension's values, and each crop's label and tag."""

    values: Sequence[str]
    truth: Sequence[Any]
    predicted: Sequence[Any]
    excluded: Sequence[str] | np.ndarray | None = None
    """Each crop's reason why it may not be scored, or "" where it may."""


@dataclass(frozen=True)
class DimensionScores:
    values: list[str]
    confusion: list[list[int]]
    """A row for each label and a column for each tag, with a last column for "not applicable"."""
    accuracy: Estimate
    balanced_accuracy: Estimate
    precision: dict[str, Estimate]
    recall: dict[str, Estimate]
    f1: dict[str, Estimate]
    left_out: dict[str, int]
    """Crops that were not scored, by reason."""

    @property
    def scored(self) -> int:
        return int(np.sum(self.confusion))

    @property
    def precision_of_yes(self) -> Estimate | None:
        """In a yes-or-no dimension. Where "yes" is rare, a high accuracy can go with mostly false alarms."""
        return self.precision["yes"] if sorted(self.values) == ["no", "yes"] else None

    def by_class(self) -> pd.DataFrame:
        columns = {"precision": self.precision, "recall": self.recall, "f1": self.f1}
        table = pd.DataFrame(
            {name: {value: str(item) for value, item in column.items()} for name, column in columns.items()}
        )
        return table.assign(labels=np.sum(self.confusion, axis=1))


@dataclass(frozen=True)
class TagScores:
    dimensions: dict[str, DimensionScores]
    mean_balanced_accuracy: Estimate
    mean_accuracy: Estimate
    """The field's mA: the mean over binary attributes of (true-positive rate + true-negative rate) / 2."""
    instance: dict[str, Estimate]
    """Accuracy, precision and recall of each crop's set of attributes, averaged, and the F1 of the last two."""
    unmeasured: dict[str, dict[str, int]] = field(default_factory=dict)
    """The dimensions whose labelled crops were all excluded, with their number by reason."""

    def excluded(self) -> dict[str, dict[str, int]]:
        """For each dimension, the labelled crops that were left out because the tagger learned from them."""
        left_out = {name: item.left_out for name, item in self.dimensions.items()} | self.unmeasured
        return {name: counts for name, all_counts in left_out.items() if (counts := only_excluded(all_counts))}

    def table(self) -> pd.DataFrame:
        rows = {
            name: {
                "scored": item.scored,
                "left out": sum(item.left_out.values()),
                "accuracy": str(item.accuracy),
                "balanced accuracy": str(item.balanced_accuracy),
                "precision of yes": str(item.precision_of_yes or ""),
            }
            for name, item in self.dimensions.items()
        }
        return pd.DataFrame.from_dict(rows, "index")

    def __str__(self) -> str:
        instance = ", ".join(f"{name} {estimate}" for name, estimate in self.instance.items())
        means = f"Mean balanced accuracy {self.mean_balanced_accuracy}; mA {self.mean_accuracy}"
        lines = [self.table().to_string(), means, f"Instance {instance}"]
        if excluded := self.excluded():
            lines.append(describe_excluded(excluded))
        if self.unmeasured:
            lines.append(f"No crop is left to measure {', '.join(self.unmeasured)}.")
        return "\n".join(lines)

    def to_dict(self) -> dict[str, Any]:
        """For JSON, with each estimate as [value, low, high] and ``None`` where it is undefined."""

        def plain(item: Any) -> Any:
            if isinstance(item, dict):
                return {key: plain(value) for key, value in item.items()}
            return [None if np.isnan(x) else x for x in item] if isinstance(item, Estimate) else item

        return plain(asdict(self))


def encode(item: Labelled) -> tuple[np.ndarray, np.ndarray, dict[str, int]]:
    """Positions among the values, with ``LEFT_OUT`` on both sides for crops that are not scored, and the reasons."""
    positions = {value.casefold(): position for position, value in enumerate(item.values)}
    truth = np.full(len(item.truth), LEFT_OUT)
    predicted = np.full(len(item.truth), LEFT_OUT)
    reasons = []
    for row, (label, tag) in enumerate(zip(item.truth, item.predicted, strict=True)):
        label = ("yes" if label else "no") if isinstance(label, bool) else label
        if label is None or label in ("", NOT_OBSERVABLE, NOT_APPLICABLE):
            reasons.append(f"labelled {label}" if label else "no label")
        elif str(label).strip().casefold() not in positions:
            reasons.append("label outside the ontology")
        elif item.excluded is not None and item.excluded[row]:
            reasons.append(item.excluded[row])
        elif tag in (None, NOT_OBSERVABLE):
            reasons.append(f"tagged {tag}" if tag else "no tag")
        else:
            truth[row] = positions[str(label).strip().casefold()]
            predicted[row] = positions.get(str(tag).casefold(), len(item.values))
    return truth, predicted, {reason: reasons.count(reason) for reason in sorted(set(reasons))}


def score_tags(
    labelled: Mapping[str, Labelled], groups: Sequence[Any], *, min_class_size: int = 1, seed: int = 0
) -> TagScores | None:
    """``None`` where no crop has both a label and a tag.

    Intervals come from a Bayesian bootstrap over ``groups``. Each class's row of the confusion matrix gets half a
    right and half a wrong answer as a prior, so that ten of ten does not read as certainty.

    Args:
        min_class_size: balanced accuracy and mA leave out classes with fewer labels.
    """
    encoded = {name: encode(item) for name, item in labelled.items()}
    unscored = {name: left_out for name, (truth, _, left_out) in encoded.items() if (truth == LEFT_OUT).all()}
    encoded = {name: item for name, item in encoded.items() if name not in unscored}
    if not encoded:
        return None
    codes = pd.factorize(np.asarray(groups, dtype=object))[0]
    dimensions = {}
    balanced = []
    attribute_means = []
    set_sizes = np.zeros((3, len(codes)))
    for name, (truth, predicted, left_out) in encoded.items():
        values = list(labelled[name].values)
        rows = truth != LEFT_OUT
        count = len(values)
        confusion = _confusion_draws(truth, predicted, codes, count, seed)
        support = confusion[0].sum(axis=1)

        # Each of these is draws × values.
        right = confusion.diagonal(axis1=1, axis2=2)
        labels = confusion.sum(axis=2)
        tags = confusion.sum(axis=1)[:, :count]
        total = labels.sum(axis=1, keepdims=True)
        large = support >= min(max(min_class_size, 1), support.max())
        recall = _ratio(right, labels)
        specificity = _ratio(total - labels - tags + right, total - labels)
        balanced.append(recall[:, large].mean(axis=1))
        by_class = {"precision": _ratio(right, tags), "recall": recall, "f1": _ratio(2 * right, labels + tags)}
        dimensions[name] = DimensionScores(
            values,
            confusion[0].round().astype(int).tolist(),
            _estimate(right.sum(axis=1) / total[:, 0]),
            _estimate(balanced[-1]),
            **{metric: dict(zip(values, map(_estimate, draws.T), strict=True)) for metric, draws in by_class.items()},
            left_out=left_out,
        )
        # As binary attributes: "yes" alone for a yes-or-no dimension, and each value of any other.
        is_attribute = np.array([value != "no" or sorted(values) != ["no", "yes"] for value in values] + [False])
        attribute_means += list(((recall + specificity) / 2).T[is_attribute[:-1] & large & (support < support.sum())])
        in_truth = rows & is_attribute[truth]
        in_tags = rows & is_attribute[predicted]
        set_sizes += [in_truth & (truth == predicted), in_truth, in_tags]
    is_scored = np.any([truth != LEFT_OUT for truth, _, _ in encoded.values()], axis=0)
    mean_accuracy = np.mean(attribute_means, axis=0) if attribute_means else np.full(DRAWS + 1, np.nan)
    instance = _instance_metrics(set_sizes[:, is_scored], codes[is_scored], seed)
    unmeasured = {name: counts for name, left_out in unscored.items() if (counts := only_excluded(left_out))}
    return TagScores(dimensions, _estimate(np.mean(balanced, axis=0)), _estimate(mean_accuracy), instance, unmeasured)


def _confusion_draws(truth: np.ndarray, predicted: np.ndarray, groups: np.ndarray, count: int, seed: int) -> np.ndarray:
    """The confusion matrix, then that of each resample: (1 + DRAWS) × ``count`` labels × (``count`` + 1) tags.

    A resample is Σ weight(group) · matrix(group) + Gamma(prior). With three values, the prior of the first one's row
    is ``[0.5, 0.25, 0.25, 0]``: half a right answer, half a wrong one, and nothing for "not applicable".
    """
    rows = truth != LEFT_OUT
    cells = (truth * (count + 1) + predicted)[rows]
    by_group = csr_array((np.ones(len(cells)), (groups[rows], cells)), shape=(groups.max() + 1, count * (count + 1)))
    confusion = _resample(by_group, seed).reshape(-1, count, count + 1)
    prior = np.where(np.eye(count, count + 1), 0.5, 0.5 / (count - 1))
    prior[:, count] = 0
    prior[confusion[0].sum(axis=1) == 0] = 0
    confusion[1:] += np.random.default_rng(seed + 1).gamma(prior, size=confusion[1:].shape)
    return confusion


def _instance_metrics(set_sizes: np.ndarray, groups: np.ndarray, seed: int) -> dict[str, Estimate]:
    """From the sizes of each crop's sets of attributes: those labelled, those tagged, and those that are both.

    accuracy = both / either, precision = both / tagged, recall = both / labelled. A crop with nothing in either set
    (no hat, and tagged so) is right. One with nothing tagged has no precision, and one with nothing labelled no recall.
    """
    both, labelled, tagged = set_sizes
    accuracy = _mean_draws(np.nan_to_num(_ratio(both, labelled + tagged - both), nan=1.0), groups, seed)
    precision = _mean_draws(_ratio(both, tagged), groups, seed)
    recall = _mean_draws(_ratio(both, labelled), groups, seed)
    f1 = np.where((precision == 0) | (recall == 0), 0.0, _ratio(2 * precision * recall, precision + recall))
    draws = {"accuracy": accuracy, "precision": precision, "recall": recall, "f1": f1}
    return {name: _estimate(item) for name, item in draws.items()}


def _mean_draws(values: np.ndarray, groups: np.ndarray, seed: int) -> np.ndarray:
    """The mean of the values that are defined, then that of each resample."""
    by_group = np.column_stack([np.bincount(groups, np.nan_to_num(values)), np.bincount(groups, ~np.isnan(values))])
    sums, counts = _resample(by_group, seed).T
    return _ratio(sums, counts)


def _resample(by_group: Any, seed: int) -> np.ndarray:
    """The column sums, then a row for each random weighting of the groups. One seed weights all dimensions alike."""
    rng = np.random.default_rng(seed)
    count = by_group.shape[0]
    draws = [rng.exponential(size=(DRAWS_AT_ONCE, count)) @ by_group for _ in range(DRAWS // DRAWS_AT_ONCE)]
    return np.vstack([np.ones(count) @ by_group, *draws])


def _ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return np.divide(part, whole, out=np.full(np.shape(part), np.nan), where=whole > 1e-12)


def _estimate(draws: np.ndarray) -> Estimate:
    if np.isnan(value := float(draws[0])):
        return Estimate(value, value, value)
    low, high = np.nanquantile(draws, [0.025, 0.975])
    return Estimate(value, min(float(low), value), max(float(high), value))
