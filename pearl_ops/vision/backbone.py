"""The small interface that both backends implement, and the choice between them."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from safetensors.torch import load_file
from torch.nn.functional import normalize

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.regions import BODY_REGIONS
from pearl_ops.vision.crops import crop_region, is_upright, pad_to_square
from pearl_ops.vision.int8 import quantize_blocks
from pearl_ops.vision.loading import (
    GELU,
    QUICK_GELU,
    at_home,
    choose_device,
    choose_precision,
    dtype_of,
    files_digest,
    loading,
)

OPENAI_NAME = re.compile(r"ViT-[BL]/\d+(@336px)?(-quickgelu)?", re.IGNORECASE)


class Backbone(ABC):
    """An image-text model that gives unit-length embeddings of texts, crops and body regions."""

    model: Any
    tower: torch.nn.Module
    """The part of ``model`` that sees images."""
    revision: str
    input_side: int
    mean_rgb: Sequence[float]
    std_rgb: Sequence[float]
    resample: Image.Resampling
    pools_regions: bool
    """Whether it ends in attention pooling, which can be run again over one region's tokens."""
    caveat: str = ""
    """What had to be assumed to load it."""
    load_float32: Callable[[], "Backbone"] | None = None
    """Set where float16 was our choice and not the user's: the model that takes over a batch which overflows."""

    def __init__(self, name: str, device: torch.device, precision: str) -> None:
        self.name = name
        self.device = device
        self.precision = precision
        self.dtype = dtype_of(precision)

    @abstractmethod
    def fits(self, text: str) -> bool:
        """Whether the text is within the token limit."""

    @abstractmethod
    def text_features(self, texts: list[str]) -> torch.Tensor: ...

    @abstractmethod
    def image_features(self, crops: Sequence[Image.Image]) -> torch.Tensor: ...

    @abstractmethod
    def patch_tokens(self, crops: Sequence[Image.Image]) -> torch.Tensor:
        """(batch, rows × columns, width). Called only where ``pools_regions``."""

    @abstractmethod
    def pool(self, tokens: torch.Tensor) -> torch.Tensor:
        """The pooling head. Called only where ``pools_regions``."""

    @property
    def logit_scale(self) -> float:
        return self.model.logit_scale.detach().float().exp().item()

    @property
    def identity(self) -> str:
        """Everything about the model that changes an embedding."""
        preprocessing = self.input_side, self.mean_rgb, self.resample.name
        return "|".join(map(str, (type(self).__name__, self.revision, self.precision, self.dtype, *preprocessing)))

    def pixels(self, crops: Sequence[Image.Image]) -> torch.Tensor:
        squares = np.stack([np.asarray(pad_to_square(crop, self.input_side, self.resample)) for crop in crops])
        mean, std = (torch.tensor(values, device=self.device) for values in (self.mean_rgb, self.std_rgb))
        return ((torch.from_numpy(squares).to(self.device) / 255 - mean) / std).permute(0, 3, 1, 2).to(self.dtype)

    def region_features(self, crops: Sequence[Image.Image], regions: Sequence[str]) -> dict[str, torch.Tensor]:
        """A pooling model gives every region from one pass through its tower. Others take a pass for each."""
        if not self.pools_regions:
            return {name: _unit(self.image_features([crop_region(crop, name) for crop in crops])) for name in regions}
        tokens = self.patch_tokens(crops)
        pooled = {}
        side = round(tokens.shape[1] ** 0.5)
        for name in dict.fromkeys(["whole", *regions]):
            top, bottom = (round(edge * side) * side for edge in BODY_REGIONS[name])
            pooled[name] = _unit(self.pool(tokens[:, top:bottom]))
        upright = torch.tensor([[is_upright(crop)] for crop in crops], device=self.device)
        return {name: torch.where(upright, values, pooled["whole"]) for name, values in pooled.items()}

    @torch.inference_mode()
    def encode_texts(self, texts: list[str]) -> np.ndarray:
        features = _unit(self.text_features(texts))
        if not features.isfinite().all():
            return self._after_overflow().encode_texts(texts)
        return features.cpu().numpy()

    @torch.inference_mode()
    def encode_crops(self, crops: Sequence[Image.Image], regions: Sequence[str]) -> dict[str, np.ndarray]:
        """Embeddings by region. Those that cost almost nothing come unasked, so that the cache has them later."""
        features = self.region_features(crops, list(BODY_REGIONS) if self.pools_regions else regions)
        if not all(values.isfinite().all() for values in features.values()):
            return self._after_overflow().encode_crops(crops, regions)
        return {name: values.cpu().numpy() for name, values in features.items()}

    def _after_overflow(self) -> "Backbone":
        """An embedding that is not finite would give every crop its dimension's first value."""
        if self.load_float32:
            return self.load_float32()
        problem = f"Model {self.name!r} gives embeddings that are not finite in {self.precision}"
        if self.dtype == torch.float16:
            raise PearlOpsError(f"{problem}; give precision 'bfloat16' or 'float32' (precision=, --precision).")
        raise PearlOpsError(f"{problem}; its weights may be damaged, so download or train it again.")


def _unit(features: torch.Tensor) -> torch.Tensor:
    return normalize(features.float(), dim=-1)


def load_backbone(
    model: str | Path, *, device: str | None = None, precision: str = "auto", tuned: Path | None = None
) -> Backbone:
    """Load a model by name or path. ``docs/tagging.md`` lists the spellings. The last two loaded are kept.

    Args:
        tuned: a safetensors file of weights that replace some of the model's.
    """
    model = at_home(model)
    chosen = choose_device(device)
    local = Path(model.rpartition(":")[2])
    files = ([local, *local.glob("*.*")] if local.exists() else []) + ([tuned] if tuned else [])
    modified_ns = tuple(file.stat().st_mtime_ns for file in files)
    resolved = choose_precision(chosen, precision, model)
    may_widen = precision == "auto" and resolved == "float16"
    return _load(model, chosen, resolved, may_widen, tuned, modified_ns)


def load_revision(model: str, revision: str, *, device: str | None, precision: str) -> Backbone:
    """The very weights that a checkpoint was trained on, even if the hub's have moved on."""
    backbone = load_backbone(model, device=device, precision=precision)
    if backbone.revision != revision and _is_hub_name(model) and not Path(model).exists():
        backbone = load_backbone(f"{model.partition('@')[0]}@{revision}", device=device, precision=precision)
    if backbone.revision != revision and (restated := _with_recorded_activation(model, revision, backbone.revision)):
        backbone = load_backbone(restated, device=device, precision=precision)
    if backbone.revision != revision:
        raise PearlOpsError(
            f"Model {model!r} has changed since the checkpoint was trained; restore it, or train again."
        )
    return backbone


def _with_recorded_activation(model: str, recorded: str, loaded: str) -> str | None:
    """A name that runs an open_clip file as it ran when a checkpoint was trained on its embeddings."""
    architecture, _, digest = recorded.partition("@")
    if not digest or digest != loaded.partition("@")[2]:
        return None
    path = model if Path(model).is_file() else model.partition(":")[2]
    if architecture.endswith(QUICK_GELU):
        return f"{architecture}:{path}"
    return f"{architecture}{GELU}:{path}"


def _is_hub_name(name: str) -> bool:
    if OPENAI_NAME.fullmatch(name):
        return False
    return "/" in name and ":" not in name and Path(name).suffix not in (".pt", ".pth", ".bin", ".safetensors")


@lru_cache(maxsize=2)
def _load(
    name: str, device: torch.device, precision: str, may_widen: bool, tuned: Path | None, _modified_ns: tuple
) -> Backbone:
    backbone = create_backbone(name, device, precision)
    if tuned:
        with loading(str(tuned), "a checkpoint as train wrote it"):
            if unknown := backbone.model.load_state_dict(load_file(tuned), strict=False).unexpected_keys:
                raise ValueError(f"{name} has no {unknown[0]}")
        backbone.revision += f"+{files_digest(tuned)}"
    if precision == "int8":
        quantize_blocks(backbone.tower)
    if may_widen:
        backbone.load_float32 = partial(load_backbone, name, device=str(device), precision="float32", tuned=tuned)
    return backbone


def create_backbone(name: str, device: torch.device, precision: str) -> Backbone:
    """A copy of the model that nothing else uses."""
    # Each backend is imported only when asked for: GPU workers often have just one of the two libraries.
    path = Path(name)
    if (path / "open_clip_config.json").is_file() or not (_is_hub_name(name) or path.is_dir()):
        from pearl_ops.vision.open_clip_backend import OpenClipBackbone

        return OpenClipBackbone(name, device, precision)
    from pearl_ops.vision.transformers_backend import TransformersBackbone

    return TransformersBackbone(name, device, precision)
