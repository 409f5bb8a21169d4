"""A trained tagger on disk: a description in JSON, and its heads and any fine-tuned weights as safetensors."""

import json
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file
from scipy.special import softmax

from pearl_ops.core import defaults
from pearl_ops.core.errors import PearlOpsError, one_line
from pearl_ops.core.files import check_version, read_json
from pearl_ops.ontology.loading import OntologyLike, load_ontology
from pearl_ops.ontology.model import Ontology
from pearl_ops.tagging.seen import TRAINED, Exposure, SeenCrops

FORMAT_VERSION = 2
DESCRIPTION = "checkpoint.json"
HEADS = "heads.safetensors"
TOWER = "tower.safetensors"
SEEN = "seen.json"


@dataclass(frozen=True)
class Head:
    """A linear classifier on a region's embedding followed by the whole crop's."""

    values: list[str]
    region: str
    weights: np.ndarray
    bias: np.ndarray

    def revise(self, zero_shot: pd.DataFrame, features: np.ndarray) -> pd.DataFrame:
        return self.share_out(zero_shot, features.astype(float) @ self.weights + self.bias)

    def share_out(self, zero_shot: pd.DataFrame, logits: np.ndarray) -> pd.DataFrame:
        """The values that it was trained on share their probability anew. The others keep their zero-shot one."""
        known = [at for at, value in enumerate(self.values) if value in zero_shot]
        columns = [self.values[at] for at in known]
        revised = zero_shot.copy()
        if known:
            shares = softmax(logits[:, known], axis=1)
            revised[columns] = shares * zero_shot[columns].to_numpy().sum(axis=1, keepdims=True)
        return revised


@dataclass(frozen=True)
class Checkpoint:
    ontology: Ontology
    model: str
    revision: str
    heads: Mapping[str, Head]
    """Dimensions without one are tagged zero-shot."""
    record: dict[str, Any] = field(default_factory=dict)
    """The settings, class counts, scores and history of its training."""
    folder: Path | None = None
    seen: SeenCrops | None = None
    """The crops that trained and validated it. Format 1 has no record of them."""

    def exposures(self, ontology: Ontology, dimension: str) -> list[Exposure]:
        """Its crops, if they shaped this dimension or one that it requires. To keep zero-shot is their choice too."""
        trained = {*self.heads, *self.record.get("scores", {})}
        if trained & ontology.select([dimension]).dimensions.keys():
            return [Exposure.of(TRAINED, self.seen)]
        return []

    @property
    def tower(self) -> Path | None:
        return self.folder / TOWER if self.folder and self.record.get("is_tuned") else None

    @classmethod
    def find(cls, model: str | Path) -> "Checkpoint | None":
        """The checkpoint that a ``model=`` names, be it by its folder, its run's folder or its description."""
        path = Path(model).expanduser()
        for description in (path / DESCRIPTION, path / "checkpoint" / DESCRIPTION, path):
            if description.name == DESCRIPTION and description.is_file():
                return cls._load(description.resolve().parent)
        return None

    @classmethod
    def _load(cls, folder: Path) -> "Checkpoint":
        content = read_json(folder / DESCRIPTION)
        try:
            check_version(content["format_version"], FORMAT_VERSION, folder / DESCRIPTION)
            arrays = load_file(folder / HEADS)
            heads = {
                name: Head(head["values"], head["region"], arrays[f"{name}.weights"], arrays[f"{name}.bias"])
                for name, head in content["heads"].items()
            }
            ontology = load_ontology(content["ontology"])
            seen = None
            if content.get("records_crops"):
                seen = SeenCrops.from_dict(json.loads((folder / SEEN).read_bytes()))
            loaded = cls(ontology, content["model"], content["revision"], heads, content["record"], folder, seen)
            if loaded.tower:
                loaded.tower.stat()
        except (KeyError, TypeError, OSError, SafetensorError, json.JSONDecodeError, RecursionError) as error:
            raise PearlOpsError(
                f"The checkpoint {folder} is incomplete or damaged ({one_line(error)}); copy its whole folder again."
            ) from error
        return loaded

    def save(self, folder: Path, tower: Mapping[str, np.ndarray] | None = None) -> None:
        """The folder appears whole or not at all, in the place of any that was there."""
        scratch, retired = (folder.with_name(f".{state}-{folder.name}") for state in ("partial", "old"))
        content = {
            "format_version": FORMAT_VERSION,
            "model": self.model,
            "revision": self.revision,
            "heads": {name: {"values": head.values, "region": head.region} for name, head in self.heads.items()},
            "record": self.record | {"is_tuned": bool(tower)},
            "records_crops": self.seen is not None,
            "ontology": self.ontology.to_dict(),
        }
        arrays = {
            f"{name}.{part}": np.ascontiguousarray(getattr(head, part), np.float32)
            for name, head in self.heads.items()
            for part in ("weights", "bias")
        }
        try:
            for leftover in (scratch, retired):
                shutil.rmtree(leftover, ignore_errors=True)
            scratch.mkdir(parents=True)
            (scratch / DESCRIPTION).write_text(json.dumps(content, indent=1), encoding="utf-8")
            save_file(arrays, scratch / HEADS)
            if self.seen:
                (scratch / SEEN).write_text(json.dumps(self.seen.to_dict()), encoding="utf-8")
            if tower:
                save_file(dict(tower), scratch / TOWER)
            if folder.exists():
                folder.rename(retired)
            scratch.rename(folder)
        except (OSError, SafetensorError) as error:
            raise PearlOpsError(f"{folder} cannot be written ({one_line(error)}); free some disk.") from error
        shutil.rmtree(retired, ignore_errors=True)


def ontology_for(ontology: OntologyLike | None, model: str | Path) -> Ontology:
    """The one given, else the checkpoint's, else the default."""
    if ontology is None and (checkpoint := Checkpoint.find(model)):
        return checkpoint.ontology
    return load_ontology(defaults.ONTOLOGY if ontology is None else ontology)
