"""What a training run can be told, and the presets."""

import math
from dataclasses import dataclass, fields
from typing import Any

from pearl_ops.core import defaults
from pearl_ops.core.arguments import check_choice
from pearl_ops.core.errors import PearlOpsError

DEPTHS = ("head", "adapters", "full")
CAPTIONS = ("FP", "RP", "CP")
LEARNING_RATES = {"head": 0.0, "adapters": 3e-4, "full": 5e-6}
_PAPER = {
    "depth": "full",
    "train_text": True,
    "scoring": "naive",
    "batch_size": 128,
    "epochs": 300,
    "patience": 300,
    "learning_rate": 5e-4,
    "weight_decay": 0.2,
}
PRESETS: dict[str, dict[str, Any]] = {
    "paper-rn50": _PAPER | {"model": "RN50:openai", "betas": (0.9, 0.999), "epsilon": 1e-8},
    "paper-vit-b32": _PAPER | {"model": "ViT-B-32:openai", "betas": (0.9, 0.98), "epsilon": 1e-6},
}


@dataclass(frozen=True)
class Settings:
    model: str = defaults.TAGGER
    depth: str = "head"
    scoring: str = defaults.SCORING
    balance: bool = True
    """Weight each class by its inverse frequency."""
    validation: float = 0.2
    """The share of identities or videos that is held out."""
    keep_zero_shot: bool = True
    """In the dimensions that training made worse."""
    seed: int = 0

    # The rest is for adapters and full fine-tuning.
    captions: str = "CP"
    attribute_loss: bool = True
    """The paper's L_ar."""
    train_text: bool = False
    epochs: int = 10
    patience: int = 3
    """Stop after this many epochs without a better balanced accuracy."""
    batch_size: int = 16
    """Crops in one contrastive loss, over all processes."""
    accumulate: int = 1
    """Batches in one update."""
    learning_rate: float = 0.0
    weight_decay: float = 0.01
    betas: tuple[float, float] = (0.9, 0.999)
    epsilon: float = 1e-8
    rank: int = 8
    mixed_precision: bool = True
    """Compute in bfloat16, where the hardware has it."""

    @classmethod
    def of(cls, preset: str | None = None, **given: Any) -> "Settings":
        """A preset's settings with the given ones over them. ``None`` leaves a setting as it is."""
        if preset is not None:
            check_choice("preset", preset, PRESETS)
        for name in given:
            check_choice("training setting", name, [item.name for item in fields(cls)])
        chosen = PRESETS.get(preset or "", {}) | {name: value for name, value in given.items() if value is not None}
        for name, spell in {"model": str, "depth": str.lower, "captions": str.upper, "betas": tuple}.items():
            chosen[name] = spell(chosen.get(name, getattr(cls, name)))  # type: ignore[operator]
        check_choice("depth", chosen["depth"], DEPTHS)
        chosen.setdefault("learning_rate", LEARNING_RATES[chosen["depth"]])
        return cls(**chosen)

    def __post_init__(self) -> None:
        check_choice("caption setting", self.captions, CAPTIONS)
        check_choice("scoring rule for training", self.scoring, ("region", "linear", "naive"))
        for name, least in {"epochs": 1, "patience": 1, "batch_size": 2, "accumulate": 1, "rank": 1, "seed": 0}.items():
            if not isinstance(value := getattr(self, name), int) or value < least:
                raise PearlOpsError(f"{name} is {value!r}, but it must be a whole number of at least {least}.")
        if not 0 < self.validation <= 0.5:
            raise PearlOpsError(f"validation is {self.validation}, but it must be over 0 and at most 0.5.")
        if self.depth != "head" and not 0 < self.learning_rate < math.inf:
            raise PearlOpsError(f"learning_rate is {self.learning_rate}, but it must be over 0.")
        if self.train_text and self.depth != "full":
            raise PearlOpsError("Only full fine-tuning trains the text tower; give depth='full', or train_text=False.")
