"""What a training run can be told, and the presets."""

import math
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import BeforeValidator, WrapValidator

from pearl_ops.core import defaults
from pearl_ops.core.arguments import check_choice
from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.options import Offered, Option, Picks, parameters_of
from pearl_ops.core.validation import validated
from pearl_ops.tagging.checkpoint import Checkpoint
from pearl_ops.vision.model_names import check_backbone_name

DEPTHS = ("head", "adapters", "full")
CAPTIONS = ("FP", "RP", "CP")
SCORINGS = ("region", "linear", "naive")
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


def refuse_checkpoint(model: str) -> None:
    if Checkpoint.find(model):
        raise PearlOpsError(f"{model} is a checkpoint; train from its base model, on all your labels.")


def _check_base_model(model: str) -> None:
    refuse_checkpoint(model)
    check_backbone_name(model)


# A resume file knows its run by the settings' repr, in which 0 and 0.0 differ.
_KEEP_INT = WrapValidator(lambda value, validate: value if type(value) is int else validate(value))


@dataclass(frozen=True)
class Settings:
    """Make one with ``of``, which checks it. The fields' names and order are part of a resume file's identity."""

    model: Annotated[
        str,
        BeforeValidator(str),
        Option(
            "The base model: a hub name, a file or a folder.",
            "Tagging model",
            offered=Offered.FORM,
            picks=Picks.NAME_OR_PATH,
            check=_check_base_model,
        ),
    ] = defaults.TAGGER
    depth: Annotated[
        str,
        BeforeValidator(lambda depth: str(depth).lower()),
        Option("A head, adapters, or the full model.", "What to train", offered=Offered.FORM, suggestions=DEPTHS),
    ] = "head"
    scoring: Annotated[
        str, Option("The zero-shot rule that training starts from.", "Scoring rule", choices=SCORINGS)
    ] = defaults.SCORING
    balance: Annotated[
        bool, Option("So that rare values count.", "Weight each class by its inverse frequency", offered=Offered.FORM)
    ] = True
    validation: Annotated[float, Option("The share of identities or videos that is held out, at most 0.5.")] = 0.2
    keep_zero_shot: Annotated[bool, Option("Stay zero-shot in the dimensions that training made worse.")] = True
    seed: Annotated[int, Option("The same seed gives the same result.", least=0)] = 0

    # The rest is for adapters and full fine-tuning.
    captions: Annotated[
        str,
        BeforeValidator(lambda captions: str(captions).upper()),
        Option("FP lists all attributes, RP some, and CP is a sentence.", offered=Offered.FORM, suggestions=CAPTIONS),
    ] = "CP"
    attribute_loss: Annotated[
        bool, Option("A cross-entropy for each dimension.", "Add the attribute loss, L_ar", offered=Offered.FORM)
    ] = True
    train_text: Annotated[bool, Option("At full depth, train the text tower too.", offered=Offered.SHELL)] = False
    epochs: Annotated[
        int, Option("The most passes over the crops.", "At most this many epochs", offered=Offered.FORM, least=1)
    ] = 10
    patience: Annotated[int, Option("Stop after this many epochs without a better balanced accuracy.", least=1)] = 3
    batch_size: Annotated[
        int, Option("Crops in one contrastive loss, over all processes.", offered=Offered.FORM, least=2)
    ] = 16
    accumulate: Annotated[int, Option("Batches in one update.", offered=Offered.SHELL, least=1)] = 1
    learning_rate: Annotated[float | None, Option("By default one that suits the depth.", offered=Offered.FORM)] = None
    weight_decay: Annotated[float, _KEEP_INT, Option("AdamW's weight decay.", offered=Offered.SHELL, least=0.0)] = 0.01
    betas: Annotated[tuple[float, float], Option("AdamW's two betas.", offered=Offered.PYTHON)] = (0.9, 0.999)
    epsilon: Annotated[float, Option("AdamW's epsilon.", offered=Offered.PYTHON, least=0.0)] = 1e-8
    rank: Annotated[int, Option("The rank of the LoRA adapters.", offered=Offered.SHELL, least=1)] = 8
    mixed_precision: Annotated[bool, Option("Use bfloat16 where the hardware has it.", offered=Offered.SHELL)] = True

    @property
    def rate(self) -> float:
        """The learning rate in effect."""
        return LEARNING_RATES[self.depth] if self.learning_rate is None else self.learning_rate

    @classmethod
    def of(cls, preset: str | None = None, **given: Any) -> "Settings":
        """A preset's settings with the given ones over them. ``None`` leaves a setting as it is."""
        if preset is not None:
            check_choice("preset", preset, PRESETS)
        parameters = parameters_of(cls)
        for name in given:
            check_choice("training setting", name, parameters)
        chosen = PRESETS.get(preset or "", {}) | {name: value for name, value in given.items() if value is not None}
        settings = validated(cls, chosen, "The training settings")
        for name, parameter in parameters.items():
            parameter.check(getattr(settings, name))
        check_choice("depth", settings.depth, DEPTHS)
        check_choice("caption setting", settings.captions, CAPTIONS)
        if not 0 < settings.validation <= 0.5:
            raise PearlOpsError(f"validation is {settings.validation}, but it must be over 0 and at most 0.5.")
        if settings.depth != "head" and not 0 < settings.rate < math.inf:
            raise PearlOpsError(f"learning_rate is {settings.rate}, but it must be over 0.")
        if settings.train_text and settings.depth != "full":
            raise PearlOpsError("Only full fine-tuning trains the text tower; give depth='full', or train_text=False.")
        return replace(settings, learning_rate=settings.rate)  # checkpoints and resume files hold the number
