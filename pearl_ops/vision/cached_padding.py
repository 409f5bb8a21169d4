"""Run a SigLIP tower on the columns that a standing person fills, and reuse what the grey padding would compute.

The padding cannot simply be dropped, because the model keeps global state there. So the few padding tokens that vary
most with the picture are still computed, and the others' keys and values are averages over fixed drawn inputs. Nothing
depends on a crop's batch or dataset.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFilter
from torch.nn.functional import scaled_dot_product_attention

REFERENCE_CROPS = 8
STATE_TOKENS = 12
MIN_COLUMNS = 6
CROPS_PER_THREAD = {torch.float32: 4, torch.bfloat16: 8, torch.float16: 8}
"""With more at once, the allocator returns each layer's memory to the system and has to fault it in again."""


class Cached(NamedTuple):
    """What stands in one layer for the tokens that are not computed."""

    keys: torch.Tensor
    values: torch.Tensor
    bias: torch.Tensor | None = None
    """Added to the logits: of the computed tokens' keys, and then of these."""


class Padding(NamedTuple):
    computed: torch.Tensor
    cached: Sequence[Cached | None]
    """For each layer."""
    tokens: torch.Tensor
    """The mean output at every position."""


class CachedPaddingTower:
    def __init__(self, tower: Any, to_pixels: Callable[[Sequence[Image.Image]], torch.Tensor]) -> None:
        self._tower = tower
        self._to_pixels = to_pixels
        self._side = tower.config.image_size // tower.config.patch_size
        self._paddings: dict[int, Padding] = {}

    def columns_of(self, crop: Image.Image) -> int:
        """How many centre columns of the square the crop touches."""
        spare = math.floor(self._side * max(1 - crop.width / crop.height, 0) / 2)
        return self._side - 2 * min(spare, max(self._side - MIN_COLUMNS, 0) // 2)

    def tokens(self, crops: Sequence[Image.Image]) -> torch.Tensor:
        pixels = self._to_pixels(crops)
        widths = torch.tensor([self.columns_of(crop) for crop in crops])
        tokens = pixels.new_empty(len(crops), self._side**2, self._tower.config.hidden_size)
        at_once = CROPS_PER_THREAD[pixels.dtype] * torch.get_num_threads() if pixels.is_cpu else len(crops)
        for columns in widths.unique().tolist():
            for rows in (widths == columns).nonzero()[:, 0].to(pixels.device).split(at_once):
                tokens[rows] = self._run(self._tower.embeddings(pixels[rows]), columns)
        return tokens

    def _run(self, embedded: torch.Tensor, columns: int) -> torch.Tensor:
        layers = self._tower.encoder.layers
        if columns == self._side:
            for layer in layers:
                embedded, _ = run_layer(layer, embedded)
            return self._tower.post_layernorm(embedded)
        if columns not in self._paddings:
            self._paddings[columns] = self._measure_padding(columns)
        padding = self._paddings[columns]
        hidden = embedded[:, padding.computed]
        for layer, cached in zip(layers, padding.cached, strict=True):
            hidden, _ = run_layer(layer, hidden, cached)
        tokens = padding.tokens.repeat(len(hidden), 1, 1)
        tokens[:, padding.computed] = self._tower.post_layernorm(hidden)
        return tokens

    def _measure_padding(self, columns: int) -> Padding:
        hidden = self._tower.embeddings(self._to_pixels(reference_crops((columns - 1) / self._side)))
        means = []
        spread = torch.zeros(hidden.shape[1], device=hidden.device)
        for layer in self._tower.encoder.layers:
            hidden, (keys, values) = run_layer(layer, hidden)
            means.append((keys.mean(dim=0, keepdim=True), values.mean(dim=0, keepdim=True)))
            spread += variation(hidden)
        is_computed = choose_computed(spread, self._side, columns, STATE_TOKENS)
        return Padding(
            is_computed.nonzero()[:, 0],
            [Cached(keys[:, :, ~is_computed], values[:, :, ~is_computed]) for keys, values in means],
            self._tower.post_layernorm(hidden).mean(dim=0, keepdim=True),
        )


def variation(hidden: torch.Tensor) -> torch.Tensor:
    """How much each token varies over some crops, against the median token."""
    variance = hidden.float().var(dim=0).sum(dim=-1)
    return variance / variance.median()


def choose_computed(spread: torch.Tensor, side: int, columns: int, state_tokens: int) -> torch.Tensor:
    """Whether each token is computed: those of the centre columns, and those of the padding that vary most."""
    spare = (side - columns) // 2
    column = torch.arange(len(spread), device=spread.device) % side
    is_computed = (column >= spare) & (column < side - spare)
    is_computed[spread.masked_fill(is_computed, 0).topk(state_tokens).indices] = True
    return is_computed


def project(attention: Any, projection: torch.nn.Module, normed: torch.Tensor) -> torch.Tensor:
    """(crops, heads, tokens, width)"""
    return projection(normed).unflatten(-1, (attention.num_heads, -1)).transpose(1, 2)


def attend(queries: torch.Tensor, keys: torch.Tensor, values: torch.Tensor, cached: Cached | None) -> torch.Tensor:
    if cached is None:
        return scaled_dot_product_attention(queries, keys, values)
    keys = torch.cat([keys, cached.keys.expand(len(keys), -1, -1, -1)], dim=2)
    values = torch.cat([values, cached.values.expand(len(values), -1, -1, -1)], dim=2)
    return scaled_dot_product_attention(queries, keys, values, cached.bias)


def run_layer(
    layer: Any, hidden: torch.Tensor, cached: Cached | None = None, attend: Callable[..., torch.Tensor] = attend
) -> tuple[torch.Tensor, tuple[torch.Tensor, torch.Tensor]]:
    """A SigLIP encoder layer whose tokens also attend to ``cached`` keys and values. Also gives their own."""
    attention = layer.self_attn
    normed = layer.layer_norm1(hidden)
    queries, keys, values = (
        project(attention, projection, normed) for projection in (attention.q_proj, attention.k_proj, attention.v_proj)
    )
    hidden = hidden + attention.out_proj(attend(queries, keys, values, cached).transpose(1, 2).flatten(2))
    return hidden + layer.mlp(layer.layer_norm2(hidden)), (keys, values)


def reference_crops(aspect_ratio: float) -> list[Image.Image]:
    """Blurred, noisy figures on plain ground: enough like people for the padding's sake, and the same everywhere."""
    rng, crops = np.random.RandomState(0), []  # the legacy generator's stream is frozen across NumPy releases
    for _ in range(REFERENCE_CROPS):
        ground, hair, shirt, trousers = (
            tuple(rng.randint(20, 200) + rng.randint(0, spread, 3)) for spread in (20, 10, 55, 30)
        )
        image = Image.new("RGB", (64, 128), ground)
        draw = ImageDraw.Draw(image)
        for box in ((11, 28, 18, 70), (46, 28, 53, 70), (24, 4, 40, 26)):
            draw.ellipse(box, (170, 130, 110))
        draw.ellipse((23, 3, 41, 17), hair)
        draw.rounded_rectangle((15, 25, 49, 68), 7, shirt)
        for hip in (25, 39):
            draw.line((hip, 66, hip + rng.randint(-7, 8), 122), trousers, 12)
        noisy = np.clip(np.asarray(image) + rng.normal(0, 25, (128, 64, 1)), 0, 255).astype(np.uint8)
        crops.append(
            Image.fromarray(noisy).filter(ImageFilter.GaussianBlur(1)).resize((round(128 * aspect_ratio), 128))
        )
    return crops
