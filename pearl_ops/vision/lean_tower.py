"""Cached padding, cut down further for int8 on a processor, where every token's arithmetic shows in the time.

A crop that barely reaches into a pair of columns is narrowed to leave them free. Fewer padding tokens are computed, and
each head attends to only the padding's keys that matter to it. Each thread takes whole crops.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import torch
from PIL import Image
from torch.nn.functional import linear

from pearl_ops.vision.attention_kernel import fast_attend
from pearl_ops.vision.cached_padding import (
    MIN_COLUMNS,
    Cached,
    Padding,
    choose_computed,
    project,
    reference_crops,
    run_layer,
    variation,
)

CROPS_AT_ONCE = 4
STATE_TOKENS = 6
KEPT_KEYS = 21
"""With the merged key, six columns and the state tokens make 112 keys, which fill whole vectors."""

Item = TypeVar("Item")
Result = TypeVar("Result")


class LeanTower:
    def __init__(self, tower: Any, to_pixels: Callable[[Sequence[Image.Image]], torch.Tensor]) -> None:
        self._tower = tower
        self._to_pixels = to_pixels
        self._patch = tower.config.patch_size
        self._side = tower.config.image_size // self._patch
        self._paddings: dict[int, Padding] = {}

    def columns_of(self, crop: Image.Image) -> int:
        """The fewest centre columns that the crop overhangs by at most half a column on each side."""
        spare = (self._side * max(crop.height - crop.width, 0) + crop.height) // (2 * crop.height)
        return self._side - 2 * min(spare, max(self._side - MIN_COLUMNS, 0) // 2)

    def narrowed(self, crop: Image.Image) -> Image.Image:
        """Squeezed into its columns, by a seventh at most. Cutting its edges off could lose a bag or a hand."""
        columns = self.columns_of(crop)
        if columns == self._side or crop.width * self._side <= crop.height * columns:
            return crop
        return crop.resize((columns * self._patch, self._side * self._patch), Image.Resampling.BILINEAR)

    def tokens(self, crops: Sequence[Image.Image]) -> torch.Tensor:
        widths = torch.tensor([self.columns_of(crop) for crop in crops])
        unmeasured = [columns for columns in widths.unique().tolist() if columns not in self._paddings]
        self._paddings.update(zip(unmeasured, _on_threads(self._measure_padding, unmeasured), strict=True))

        at_once = min(CROPS_AT_ONCE, math.ceil(len(crops) / torch.get_num_threads()))
        groups = [rows for columns in widths.unique() for rows in (widths == columns).nonzero()[:, 0].split(at_once)]
        tokens = _on_threads(self._run, [[crops[row] for row in rows.tolist()] for rows in groups])
        return torch.cat(tokens)[torch.cat(groups).argsort()]

    def _run(self, same_width: Sequence[Image.Image]) -> torch.Tensor:
        padding = self._paddings[self.columns_of(same_width[0])]
        hidden = torch.cat([self._embed(self.narrowed(crop), padding.computed) for crop in same_width])
        for layer, cached in zip(self._tower.encoder.layers, padding.cached, strict=True):
            hidden, _ = run_layer(layer, hidden, cached, fast_attend)
        tokens = padding.tokens.repeat(len(hidden), 1, 1)
        tokens[:, padding.computed] = self._tower.post_layernorm(hidden)
        return tokens

    def _embed(self, crop: Image.Image, positions: torch.Tensor) -> torch.Tensor:
        """The tower's first step, for some patches. A batch would change the last bit, which int8 magnifies."""
        embeddings = self._tower.embeddings
        grid = self._to_pixels([crop])[0].unfold(1, self._patch, self._patch).unfold(2, self._patch, self._patch)
        patches = grid.movedim(0, 2)[positions // self._side, positions % self._side].flatten(1)
        embedded = linear(patches, embeddings.patch_embedding.weight.flatten(1), embeddings.patch_embedding.bias)
        return (embedded + embeddings.position_embedding(positions))[None]

    def _references(self, columns: int) -> list[Image.Image]:
        """As wide as the crops that use this padding. The squeezed ones among those fill their columns."""
        figures = reference_crops(0.5)
        widths = torch.linspace(columns - 1, columns + 1, len(figures)).clamp(max=columns) * self._patch
        return [
            figure.resize((round(width), self._side * self._patch), Image.Resampling.BILINEAR)
            for figure, width in zip(figures, widths.tolist(), strict=True)
        ]

    def _measure_padding(self, columns: int) -> Padding:
        layers = self._tower.encoder.layers
        everywhere = torch.arange(self._side**2)
        if columns == self._side:
            return Padding(everywhere, [None] * len(layers), torch.zeros(1, len(everywhere), layers[0].embed_dim))
        hidden = torch.cat([self._embed(crop, everywhere) for crop in self._references(columns)])
        seen = []
        spread = torch.zeros(len(everywhere))
        for layer in layers:
            queries = project(layer.self_attn, layer.self_attn.q_proj, layer.layer_norm1(hidden))
            hidden, (keys, values) = run_layer(layer, hidden)
            seen.append((queries, keys.mean(dim=0), values.mean(dim=0)))
            spread += variation(hidden)
        is_computed = choose_computed(spread, self._side, columns, STATE_TOKENS)
        return Padding(
            is_computed.nonzero()[:, 0],
            [merge_keys(queries, keys, values, is_computed) for queries, keys, values in seen],
            self._tower.post_layernorm(hidden).mean(dim=0, keepdim=True),
        )


def merge_keys(queries: torch.Tensor, keys: torch.Tensor, values: torch.Tensor, is_computed: torch.Tensor) -> Cached:
    """For each head, keep the padding's keys that draw the most attention, and merge the others into one.

    The merged key and value are means, weighted by attention. A bias gives that key the attention that they all drew.

    Args:
        queries: (crops, heads, tokens, width), of the reference crops.
        keys: (heads, tokens, width), as are the values.
    """
    queries = queries[:, :, is_computed] / queries.shape[-1] ** 0.5
    logits = queries @ keys.mT
    drawn = logits.softmax(dim=-1).mean(dim=(0, 2))[:, ~is_computed].clamp(min=1e-20)
    kept = drawn.topk(min(KEPT_KEYS, drawn.shape[1] - 1)).indices
    others = drawn.scatter(1, kept, 0)
    total = others.sum(dim=1, keepdim=True)

    def merged(vectors: torch.Tensor) -> torch.Tensor:
        padding = vectors[:, ~is_computed]
        return torch.cat([padding.take_along_dim(kept[..., None], dim=1), (others / total)[:, None] @ padding], dim=1)

    keys = merged(keys)
    unbiased = ((queries @ keys[:, -1:].mT)[..., 0] - logits.logsumexp(dim=-1)).exp().mean(dim=(0, 2))
    bias = torch.zeros(1, len(keys), 1, queries.shape[2] + keys.shape[1])
    bias[0, :, 0, -1] = (total[:, 0] / unbiased.clamp(min=1e-30)).log()
    return Cached(keys[None], merged(values)[None], bias)


def _on_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Share torch's threads out among the items. Each gets one, so its result is the same however many there are."""
    threads = torch.get_num_threads()
    try:
        with ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            return list(pool.map(torch.inference_mode()(work), items))
    finally:
        torch.set_num_threads(threads)  # the workers' setting would otherwise pass to threads that start later
