"""Let a crop's most similar tokens share the rest of the tower's work (token merging, after Bolya et al.)."""

from typing import NamedTuple

import torch
from torch.nn.functional import normalize


class Tokens(NamedTuple):
    hidden: torch.Tensor
    """(crops, tokens, width)."""
    sizes: torch.Tensor
    """How many of the first tokens each one stands for."""
    places: torch.Tensor
    """Which token stands for each of the first ones."""

    @classmethod
    def of(cls, hidden: torch.Tensor) -> "Tokens":
        crops, count, _ = hidden.shape
        return cls(hidden, hidden.new_ones(crops, count), torch.arange(count, device=hidden.device).repeat(crops, 1))

    def merged(self, keys: torch.Tensor, count: int) -> "Tokens":
        """Each even token proposes the odd one with the nearest keys, and the best ``count`` pairs are averaged."""
        crops, before, width = self.hidden.shape
        directions = normalize(keys.mean(dim=1), dim=-1)
        similarity, partners = (directions[:, ::2] @ directions[:, 1::2].mT).max(dim=-1)
        leaving = similarity.topk(count).indices
        own = torch.arange(before, device=keys.device).repeat(crops, 1)
        targets = own.scatter(1, 2 * leaving, 2 * partners.gather(1, leaving) + 1)
        places = ((targets == own).cumsum(dim=1) - 1).gather(1, targets)
        sizes = self.sizes.new_zeros(crops, before - count).scatter_add_(1, places, self.sizes)
        shares = self.hidden * (self.sizes / sizes.gather(1, places))[..., None]
        hidden = shares.new_zeros(*sizes.shape, width).scatter_add_(1, places[..., None].expand_as(shares), shares)
        return Tokens(hidden, sizes, places.gather(1, self.places))

    def unmerged(self) -> torch.Tensor:
        return self.hidden[torch.arange(len(self.hidden))[:, None], self.places]
