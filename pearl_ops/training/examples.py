"""Labelled crops, their class weights, and their split for validation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.ontology.model import Ontology
from pearl_ops.tagging.seen import Crops
from pearl_ops.vision.encoder import CropSource

MIN_LABELS = 20
MIN_GROUPS = 5
MIN_CLASS_SIZE = 5
"""A class with fewer labels can be neither learned by a head nor judged."""
MIN_CLASS_GROUPS = 3
"""From fewer people or videos, a head learns those and not the class, and their large weight spoils the others."""


@dataclass(frozen=True)
class Examples:
    sources: Sequence[CropSource]
    labels: Mapping[str, np.ndarray]
    """For each dimension, each crop's position among its values, or −1 where it has no label."""
    groups: np.ndarray
    """Each crop's identity, video or image."""
    people: np.ndarray | None = None
    """A name for each crop's person that holds beyond this dataset, or ``None``."""

    def __len__(self) -> int:
        return len(self.sources)

    def subset(self, rows: Sequence[int] | np.ndarray) -> "Examples":
        labels = {name: positions[rows] for name, positions in self.labels.items()}
        people = None if self.people is None else self.people[rows]
        return Examples([self.sources[row] for row in rows], labels, self.groups[rows], people)

    def crops(self, ontology: Ontology) -> Crops:
        people = [None] * len(self) if self.people is None else self.people.tolist()
        return Crops.labelled(self.sources, people, self.labels, ontology.dimensions)

    def counts(self, ontology: Ontology) -> dict[str, np.ndarray]:
        return {
            name: np.bincount(positions[positions >= 0], minlength=len(ontology.dimensions[name].values))
            for name, positions in self.labels.items()
        }

    def learnable_classes(self, name: str) -> np.ndarray:
        groups = pd.Series(self.groups).groupby(self.labels[name]).agg(["size", "nunique"]).drop(-1, errors="ignore")
        return groups.index[(groups["size"] >= MIN_CLASS_SIZE) & (groups["nunique"] >= MIN_CLASS_GROUPS)].to_numpy()

    def trainable(self) -> "Examples":
        """Only the dimensions that have enough labels to learn from and to validate on."""
        labels = {
            name: positions
            for name, positions in self.labels.items()
            if len(known := positions[positions >= 0]) >= MIN_LABELS and len(set(known)) > 1
            if len(set(self.groups[positions >= 0])) >= MIN_GROUPS
        }
        if not labels:
            raise PearlOpsError(
                f"Too few labels: no dimension has {MIN_LABELS} labelled crops, of two values or more and from "
                f"{MIN_GROUPS} people or videos; label or review more."
            )
        has_label = np.any([positions >= 0 for positions in labels.values()], axis=0)
        return replace(self, labels=labels).subset(np.flatnonzero(has_label))

    def folds(self, share: float, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
        """Training and validation rows, with each group on one side. The folds' validation rows cover all crops."""
        codes = pd.factorize(self.groups)[0]
        splitter = GroupKFold(min(round(1 / share), codes.max() + 1), shuffle=True, random_state=seed)
        return list(splitter.split(codes, groups=codes))


def class_weights(counts: np.ndarray) -> np.ndarray:
    """inv = total / (C · counts), then w = inv / Σinv · C, over the C classes that have examples. Others get 0.

    Counts of 90 and 10 give 0.2 and 1.8.
    """
    classes = np.count_nonzero(counts)
    inverse = np.divide(counts.sum(), classes * counts, out=np.zeros(len(counts)), where=counts > 0)
    return inverse / inverse.sum() * classes if classes else inverse


def loss_weights(counts: np.ndarray, balance: bool) -> np.ndarray:
    """The class weights, scaled to average 1 over the examples, so that balancing does not shrink the loss."""
    weights = class_weights(counts) if balance else np.ones(len(counts))
    return weights * counts.sum() / max(weights @ counts, 1e-12)


def class_table(examples: Examples, ontology: Ontology) -> pd.DataFrame:
    """``count`` and ``weight`` by dimension and value."""
    tables = {
        name: pd.DataFrame({"count": counts, "weight": class_weights(counts)}, ontology.dimensions[name].values)
        for name, counts in examples.counts(ontology).items()
    }
    return pd.concat(tables, names=["dimension", "value"])
