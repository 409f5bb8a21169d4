"""CLIP and SigLIP models through Hugging Face transformers."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import torch
from PIL import Image
from transformers import AutoConfig, AutoImageProcessor, AutoModel, AutoTokenizer

from pearl_ops.core.errors import PearlOpsError
from pearl_ops.vision.cached_padding import CachedPaddingTower
from pearl_ops.vision.interface import Backbone
from pearl_ops.vision.loading import hub_revision, loading, require_all_weights

if TYPE_CHECKING:
    from pearl_ops.vision.lean_tower import LeanTower


class TransformersBackbone(Backbone):
    def __init__(self, name: str, device: torch.device, precision: str) -> None:
        super().__init__(name, device, precision)
        source, _, commit = (name, "", "") if Path(name).exists() else name.partition("@")
        options = {"revision": commit or "main", "trust_remote_code": False}
        with loading(name, "the hub name or folder of a CLIP or SigLIP model"):
            config = AutoConfig.from_pretrained(source, **options)
            if config.model_type not in ("clip", "siglip"):
                raise PearlOpsError(
                    f"Model {name!r} is of type {config.model_type}; give a fixed-resolution CLIP or SigLIP model."
                )
            model, info = AutoModel.from_pretrained(source, dtype=self.dtype, output_loading_info=True, **options)
            require_all_weights(name, info)
            self._tokenizer = AutoTokenizer.from_pretrained(source, **options)
            processor = AutoImageProcessor.from_pretrained(source, **options)
            self.revision = hub_revision(source, commit or "main")
        self.model = model.to(device).eval()
        self.input_side = config.vision_config.image_size
        self.mean_rgb = tuple(processor.image_mean)
        self.std_rgb = tuple(processor.image_std)
        self.resample = Image.Resampling(int(processor.resample))
        self.tower = model.vision_model
        self.pools_regions = config.model_type == "siglip"
        self._max_tokens = config.text_config.max_position_embeddings
        self._fast_tower = self._make_fast_tower()

    def _make_fast_tower(self) -> "CachedPaddingTower | LeanTower | None":
        if not self.pools_regions or self.precision == "exact":
            return None
        if self.precision != "int8":
            return CachedPaddingTower(self.tower, self.pixels)
        from pearl_ops.vision.lean_tower import LeanTower  # it needs llvmlite, which a GPU worker may lack

        return LeanTower(self.tower, self.pixels)

    def fits(self, text: str) -> bool:
        return len(self._tokenizer(text.lower(), verbose=False)["input_ids"]) <= self._max_tokens

    def text_features(self, texts: list[str]) -> torch.Tensor:
        # SigLIP was trained on lower-case text, padded to full length and unmasked. CLIP is indifferent to all three.
        tokens = self._tokenizer(
            [text.lower() for text in texts],
            padding="max_length" if self.pools_regions else True,
            max_length=self._max_tokens,
            truncation=True,
            return_tensors="pt",
        )
        return self.model.get_text_features(input_ids=tokens["input_ids"].to(self.device)).pooler_output

    def image_features(self, crops: Sequence[Image.Image]) -> torch.Tensor:
        return self.model.get_image_features(pixel_values=self.pixels(crops)).pooler_output

    def patch_tokens(self, crops: Sequence[Image.Image]) -> torch.Tensor:
        if self._fast_tower:
            return self._fast_tower.tokens(crops)
        return self.tower(pixel_values=self.pixels(crops)).last_hidden_state

    def pool(self, tokens: torch.Tensor) -> torch.Tensor:
        head = self.model.vision_model.head
        return _pool_unprojected(head, tokens) if self._fast_tower else head(tokens)


def _pool_unprojected(head: Any, tokens: torch.Tensor) -> torch.Tensor:
    """SigLIP's pooling head. It has one fixed query, so that and the pooled token are projected, not every token.

    For each head h, with its query q (d), its key and value maps K and V (d × w), and the tokens X (batch × n × w):

        weights = softmax((q K) Xᵀ)    batch × h × n. The key's bias shifts all logits alike, so it drops out.
        pooled = V (weights X) + bias  batch × h × d

    The default model has h = 12, d = 64, w = 768 and n = 196, so each V maps one vector a crop in place of 196.
    """
    attention = head.attention
    to_query, to_key, to_value = attention.in_proj_weight.unflatten(0, (3, attention.num_heads, -1))
    query_bias, _, value_bias = attention.in_proj_bias.unflatten(0, (3, attention.num_heads, -1))
    query = (to_query @ head.probe.flatten() + query_bias) / attention.head_dim**0.5
    weights = (torch.einsum("hd,hdw->hw", query, to_key) @ tokens.mT).softmax(dim=-1)
    by_head = torch.einsum("bhw,hdw->bhd", weights @ tokens, to_value) + value_bias
    pooled = attention.out_proj(by_head.flatten(1))
    return pooled + head.mlp(head.layernorm(pooled))
