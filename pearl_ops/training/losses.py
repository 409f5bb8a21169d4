"""The two terms of the loss of Vijay et al. (WACV 2025)."""

from collections.abc import Mapping, Sequence

import torch
from torch.nn.functional import cross_entropy


def contrastive_loss(logits: torch.Tensor, captions: Sequence[str]) -> torch.Tensor:
    """(L_image→text + L_text→image) / 2, of (images, captions) logits. Equal captions are no negatives."""
    is_same = torch.tensor([[one == other for other in captions] for one in captions], device=logits.device)
    logits = logits.masked_fill(is_same.fill_diagonal_(False), -torch.inf)
    targets = torch.arange(len(captions), device=logits.device)
    return (cross_entropy(logits, targets) + cross_entropy(logits.T, targets)) / 2


def attribute_loss(
    logits: Mapping[str, torch.Tensor], labels: Mapping[str, torch.Tensor], weights: Mapping[str, torch.Tensor]
) -> torch.Tensor:
    """L_ar: each dimension's mean of w[label] · −log softmax(logits)[label], averaged over dimensions.

    A label of −1 is masked. Dividing by the count, and not by the batch's own weights, keeps a batch without a rare
    class from getting its full weight back.
    """
    counts = torch.stack([(labels[name] >= 0).sum() for name in logits])
    sums = torch.stack(
        [cross_entropy(logits[name], labels[name], weights[name], ignore_index=-1, reduction="sum") for name in logits]
    )
    return (sums / counts.clamp(min=1)).sum() / (counts > 0).sum().clamp(min=1)
