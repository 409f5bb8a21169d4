"""The small interface that both backends implement."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch.nn.functional import normalize

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.core.regions import BODY_REGIONS, FOUND_PARTS, REGIONS
from pearl_ops.vision.crops import crop_region, is_upright, pad_to_square
from pearl_ops.vision.encoder import encode_texts
from pearl_ops.vision.loading import dtype_of
from pearl_ops.vision.part_prompts import PROMPTS
from pearl_ops.vision.parts import CONTEXT, PartFinder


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
    tower_version: str = ""
    """Set where our own arithmetic replaces the tower's, and changed whenever that does."""
    load_float32: Callable[[], "Backbone"] | None = None
    """Set where float16 was our choice and not the user's: the model that takes over a batch which overflows."""

    def __init__(self, name: str, device: torch.device, precision: str) -> None:
        self.name = name
        self.device = device
        self.precision = precision
        self.dtype = dtype_of(precision)
        self._part_finder: PartFinder | None = None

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

    @property
    def crop_identity(self) -> str:
        """As ``identity``, with what changes only a crop's embedding. Cached prompts outlive such a change."""
        return self.identity + self.tower_version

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
        for name in dict.fromkeys(["whole", *(name for name in regions if name in BODY_REGIONS)]):
            top, bottom = (round(edge * side) * side for edge in BODY_REGIONS[name])
            pooled[name] = _unit(self.pool(tokens[:, top:bottom]))
        upright = torch.tensor([[is_upright(crop)] for crop in crops], device=self.device)
        features = {name: torch.where(upright, values, pooled["whole"]) for name, values in pooled.items()}
        if FOUND_PARTS.keys() & regions:
            features |= self._part_features(tokens, crops, pooled["whole"])
        return features

    def _part_features(
        self, tokens: torch.Tensor, crops: Sequence[Image.Image], whole: torch.Tensor
    ) -> dict[str, torch.Tensor]:
        with torch.no_grad(), torch.autocast(self.device.type, enabled=False):
            if self._part_finder is None:
                # A model in training is no longer the one that its identity names, so it keeps out of the cache.
                is_fixed = torch.is_inference_mode_enabled()
                prompts = encode_texts(PROMPTS, self) if is_fixed else self.encode_texts(PROMPTS)
                self._part_finder = PartFinder(self.pool, tokens[0, 0].to(self.dtype), prompts, self.logit_scale)
            weights = self._part_finder.weights(tokens, crops)
        means = weights.to(tokens.dtype) @ tokens
        pooled = _unit(self.pool(means.flatten(0, 1)[:, None])).unflatten(0, means.shape[:2])
        return {part: _unit(pooled[:, at] + CONTEXT[part] * whole) for at, part in enumerate(FOUND_PARTS)}

    @torch.inference_mode()
    def encode_texts(self, texts: list[str]) -> np.ndarray:
        features = _unit(self.text_features(texts))
        if not features.isfinite().all():
            return self._after_overflow().encode_texts(texts)
        return features.cpu().numpy()

    @torch.inference_mode()
    def encode_crops(self, crops: Sequence[Image.Image], regions: Sequence[str]) -> dict[str, np.ndarray]:
        """Embeddings by region. Those that cost almost nothing come unasked, so that the cache has them later."""
        features = self.region_features(crops, REGIONS if self.pools_regions else regions)
        if not all(values.isfinite().all() for values in features.values()):
            return self._after_overflow().encode_crops(crops, regions)
        return {name: values.cpu().numpy() for name, values in features.items()}

    def _after_overflow(self) -> "Backbone":
        """An embedding that is not finite would give every crop its dimension's first value."""
        if self.load_float32:
            return self.load_float32()
        problem = f"Model {self.name!r} gives embeddings that are not finite in {self.precision}"
        if self.dtype == torch.float16:
            raise PearlOpsError(f"{problem}; give precision 'bfloat16' or 'float32' (precision=).")
        raise PearlOpsError(f"{problem}; its weights may be damaged, so download or train it again.")


def _unit(features: torch.Tensor) -> torch.Tensor:
    return normalize(features.float(), dim=-1)
