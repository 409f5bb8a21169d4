"""The small interface that both backends implement, and the choice between them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch.nn.functional import normalize

from pearl_ops.regions import BODY_REGIONS
from pearl_ops.vision.crops import crop_region, is_upright, pad_to_square
from pearl_ops.vision.loading import choose_device, choose_dtype


class Backbone(ABC):
    """An image-text model that gives unit-length embeddings of texts, crops and body regions."""

    revision: str
    input_side: int
    mean_rgb: Sequence[float]
    std_rgb: Sequence[float]
    resample: Image.Resampling
    logit_scale: float
    pools_regions: bool
    """Whether it ends in attention pooling, which can be run again over one region's tokens."""

    def __init__(self, name: str, device: torch.device, dtype: torch.dtype) -> None:
        self.name, self.device, self.dtype = name, device, dtype

    @abstractmethod
    def text_features(self, texts: list[str]) -> torch.Tensor: ...

    @abstractmethod
    def image_features(self, pixels: torch.Tensor) -> torch.Tensor: ...

    @abstractmethod
    def patch_tokens(self, pixels: torch.Tensor) -> torch.Tensor:
        """(batch, rows × columns, width). Called only where ``pools_regions``."""

    @abstractmethod
    def pool(self, tokens: torch.Tensor) -> torch.Tensor:
        """The pooling head. Called only where ``pools_regions``."""

    @property
    def identity(self) -> str:
        """Everything about the model that changes an embedding."""
        parts = type(self).__name__, self.revision, self.dtype, self.input_side, self.mean_rgb, self.resample.name
        return "|".join(map(str, parts))

    def pixels(self, crops: Sequence[Image.Image]) -> torch.Tensor:
        squares = np.stack([np.asarray(pad_to_square(crop, self.input_side, self.resample)) for crop in crops])
        mean, std = (torch.tensor(values, device=self.device) for values in (self.mean_rgb, self.std_rgb))
        return ((torch.from_numpy(squares).to(self.device) / 255 - mean) / std).permute(0, 3, 1, 2).to(self.dtype)

    @torch.inference_mode()
    def encode_texts(self, texts: list[str]) -> np.ndarray:
        return _unit(self.text_features(texts))

    @torch.inference_mode()
    def encode_crops(self, crops: Sequence[Image.Image], regions: Sequence[str]) -> dict[str, np.ndarray]:
        """Embeddings by region. A pooling model gives every region from one pass; others take a pass for each."""
        if not self.pools_regions:
            return {
                region: _unit(self.image_features(self.pixels([crop_region(crop, region) for crop in crops])))
                for region in regions
            }
        tokens = self.patch_tokens(self.pixels(crops))
        side = round(tokens.shape[1] ** 0.5)
        pooled = {
            region: _unit(self.pool(tokens[:, round(top * side) * side : round(bottom * side) * side]))
            for region, (top, bottom) in BODY_REGIONS.items()
        }
        upright = np.array([[is_upright(crop)] for crop in crops])
        return {region: np.where(upright, values, pooled["whole"]) for region, values in pooled.items()}


def _unit(features: torch.Tensor) -> np.ndarray:
    return normalize(features.float(), dim=-1).cpu().numpy()


def load_backbone(model: str | Path, *, device: str | None = None, precision: str = "auto") -> Backbone:
    """Load a model by name or path. ``docs/tagging.md`` lists the spellings. The last one loaded is kept."""
    chosen = choose_device(device)
    name = str(model)
    local = Path(name.rpartition(":")[2])
    files = [local, *local.glob("*.*")] if local.exists() else []
    return _load(name, chosen, choose_dtype(chosen, precision), tuple(file.stat().st_mtime_ns for file in files))


@lru_cache(maxsize=1)
def _load(name: str, device: torch.device, dtype: torch.dtype, _modified_ns: tuple[int, ...]) -> Backbone:
    # Each backend is imported only when asked for: GPU workers often have just one of the two libraries.
    path = Path(name)
    is_hub_name = "/" in name and ":" not in name and path.suffix not in (".pt", ".pth", ".bin", ".safetensors")
    if (path / "open_clip_config.json").is_file() or not (is_hub_name or path.is_dir()):
        from pearl_ops.vision.open_clip_backend import OpenClipBackbone

        return OpenClipBackbone(name, device, dtype)
    from pearl_ops.vision.transformers_backend import TransformersBackbone

    return TransformersBackbone(name, device, dtype)
