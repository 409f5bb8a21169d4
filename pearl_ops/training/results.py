"""Zero-shot against trained, on people that training did not see."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pearl_ops.core.errors import some
from pearl_ops.tagging.checkpoint import Checkpoint
from pearl_ops.tagging.comparison import balanced_accuracy, best_labelled_value
from pearl_ops.training.examples import MIN_CLASS_SIZE, class_weights
from pearl_ops.training.settings import Settings


def judge(zero_shot: pd.DataFrame, trained: pd.DataFrame, labels: np.ndarray, counts: np.ndarray) -> dict[str, Any]:
    """One dimension's record, from held-out probabilities and labels, and the counts of all its labels."""
    held_out = np.bincount(labels[labels >= 0], minlength=len(counts))
    classes: dict[str, dict[str, Any]] = {
        value: {"count": int(count), "weight": float(weight), "held_out": int(size)}
        for value, count, weight, size in zip(zero_shot, counts, class_weights(counts), held_out, strict=True)
    }
    record: dict[str, Any] = {"classes": classes}
    for name, table in {"zero_shot": zero_shot, "trained": trained}.items():
        predicted = best_labelled_value(table, labels) if held_out.any() else labels
        can_judge = (held_out >= MIN_CLASS_SIZE).sum() > 1
        record[name] = balanced_accuracy(labels, predicted, MIN_CLASS_SIZE) if can_judge else None
        for at, figures in enumerate(classes.values()):
            figures[name] = float((predicted[labels == at] == at).mean()) if held_out[at] else None
    return record


def standard_error(record: dict[str, Any]) -> float:
    """The most that it can be for a record's balanced accuracy, which is where each recall is a half."""
    sizes = np.array([item["held_out"] for item in record["classes"].values() if item["held_out"] >= MIN_CLASS_SIZE])
    return float(np.sqrt((0.25 / sizes).sum()) / max(len(sizes), 1))


@dataclass(frozen=True)
class TrainingRun:
    checkpoint: str
    """Its folder, which is a ``model=`` for ``tag`` and ``Tagger``."""
    record: dict[str, Any]

    @staticmethod
    def is_finished(out_dir: Path, settings: Settings) -> bool:
        """Whether the folder holds a checkpoint that was trained with these settings."""
        checkpoint = Checkpoint.find(out_dir)
        return checkpoint is not None and Settings.of(**checkpoint.record["settings"]) == settings

    @property
    def comparison(self) -> pd.DataFrame:
        """Held-out balanced accuracy by dimension, ``zero_shot`` and ``trained``, and which of them was ``kept``."""
        table = pd.DataFrame.from_dict(self.record["scores"], "index")[["zero_shot", "trained", "kept"]]
        return table.astype({"zero_shot": float, "trained": float})

    @property
    def classes(self) -> pd.DataFrame:
        """By dimension and value: labels, weight, held-out labels, and recall zero-shot and trained."""
        scores = self.record["scores"]
        tables = {name: pd.DataFrame.from_dict(item["classes"], "index") for name, item in scores.items()}
        table = pd.concat(tables, names=["dimension", "value"]).astype({"zero_shot": float, "trained": float})
        return table[table["count"] > 0]

    @property
    def history(self) -> list[dict[str, Any]]:
        return self.record["history"]

    @property
    def headline(self) -> str:
        table = self.comparison.dropna()
        if table.empty:
            return f"No dimension had two values with {MIN_CLASS_SIZE} held-out labels to judge by; label more."
        kept = table["trained"].where(table["kept"] == "trained", table["zero_shot"])
        fallen = self.comparison.query("kept != 'trained'").index
        return (
            f"Mean balanced accuracy on held-out people: {table['zero_shot'].mean():.3f} zero-shot, "
            f"{kept.mean():.3f} now." + (f" These stay zero-shot: {some(fallen, 12)}." if len(fallen) else "")
        )

    def __str__(self) -> str:
        tables = [table.to_string(float_format="{:.3f}".format, na_rep="") for table in (self.classes, self.comparison)]
        return "\n\n".join([*tables, *self.record["notes"], f"{self.headline}\nThe checkpoint is {self.checkpoint}."])
