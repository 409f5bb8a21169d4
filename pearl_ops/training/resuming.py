"""The state of a fine-tuning run after an epoch, in one file that is replaced whole."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from pearl_ops.core.errors import PearlOpsError, one_line
from pearl_ops.core.files import check_version, replacing

FORMAT_VERSION = 1
FILE_NAME = "resume.safetensors"


@dataclass
class State:
    path: Path
    identity: str
    """Of the settings and the examples. A run resumes only its own state."""
    weights: dict[str, torch.nn.Parameter]
    optimizer: torch.optim.Optimizer
    history: list[dict[str, Any]] = field(default_factory=list)
    best: dict[str, torch.Tensor] = field(default_factory=dict)

    def save(self) -> None:
        tensors = {f"best/{name}": values for name, values in self.best.items()}
        for name, weights in self.weights.items():
            parts = {"now": weights.detach(), **self.optimizer.state.get(weights, {})}
            tensors |= {f"{part}/{name}": values.contiguous() for part, values in parts.items()}
        about = {"format_version": str(FORMAT_VERSION), "identity": self.identity, "history": json.dumps(self.history)}
        try:
            with replacing(self.path) as scratch:
                save_file(tensors, scratch, about)
        except SafetensorError as error:
            raise PearlOpsError(f"{self.path} cannot be written ({one_line(error)}); free some disk.") from error

    def restore(self) -> None:
        remedy = "choose another out_dir, or start afresh (overwrite=True)"
        try:
            with safe_open(self.path, "pt") as file:
                about = file.metadata()
        except SafetensorError as error:
            raise PearlOpsError(f"{self.path} is damaged ({one_line(error)}); {remedy}.") from error
        check_version(about["format_version"], FORMAT_VERSION, self.path)
        if about["identity"] != self.identity:
            raise PearlOpsError(f"{self.path.parent} holds an unfinished run with other settings or labels; {remedy}.")
        self.history = json.loads(about["history"])
        for key, values in load_file(self.path).items():
            part, name = key.split("/", 1)
            weights = self.weights[name]
            if part == "best":
                self.best[name] = values
            elif part == "now":
                weights.data.copy_(values)
            else:
                self.optimizer.state[weights][part] = values if part == "step" else values.to(weights.device)
