"""Find the head, the top and the trousers among a crop's patch tokens, wherever they are.

The pooling head turns even a single token into an embedding, which says what that patch shows. So each patch is
scored against a few prompts, and a part's embedding is pooled from the patches that show it. Those of a bag, a
bicycle or the ground are left out, and those near the box's sides, where neighbours stand, count less.
"""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from PIL import Image
from torch.nn.functional import avg_pool2d

from pearl_ops.vision.part_prompts import IS_OF_PART, SHARPNESS

PROBE_LENGTH = 10
"""About a quarter of a token's length. The result hardly depends on it."""
CONTEXT = {"crown": 0.3, "torso": 0.3, "legs": 0.1}
"""The weight of the whole crop in a part's embedding. It steadies a part of few patches, but lends the top's colour."""
SIDEWAYS_SPREAD = 0.3
"""The standard deviation of the weight across a box, as a share of its width."""


class PartFinder:
    def __init__(
        self, pool: Callable[[torch.Tensor], torch.Tensor], token: torch.Tensor, prompts: np.ndarray, scale: float
    ) -> None:
        """``token`` is any one of the model's, for its width, type and device."""
        # On one token the head is nearly linear. Its linear part costs a thousandth of running it on every token.
        probes = PROBE_LENGTH * torch.eye(len(token), dtype=token.dtype, device=token.device)[:, None]
        forward = pool(probes).float()
        backward = pool(-probes).float()
        self._slopes = (forward - backward) / (2 * PROBE_LENGTH)
        self._intercept = (forward + backward).mean(dim=0) / 2
        self._prompts = torch.tensor(prompts, device=token.device).T * scale * SHARPNESS
        self._slopes_by_prompt = self._slopes @ self._prompts
        self._is_of_part = torch.tensor(IS_OF_PART, dtype=torch.float32, device=token.device)

    def weights(self, tokens: torch.Tensor, crops: Sequence[Image.Image]) -> torch.Tensor:
        """(batch, parts, tokens), summing to 1 over the tokens."""
        tokens = tokens.float()
        side = round(tokens.shape[1] ** 0.5)

        # The embeddings' lengths vary little, so the centre column's stand for all.
        centre = tokens[:, side // 2 :: side] @ self._slopes + self._intercept
        length = centre.norm(dim=-1).mean(dim=-1)[:, None, None]
        logits = (tokens @ self._slopes_by_prompt + self._intercept @ self._prompts) / length
        shown = (logits.softmax(dim=-1) @ self._is_of_part).mT.unflatten(-1, (side, side))

        # A lone patch is more often a mistake than a part.
        around = avg_pool2d(shown, kernel_size=3, stride=1, padding=1)
        weights = (shown * around + 1e-12) * _centrality(crops, side).to(tokens.device)[:, None]
        return weights.flatten(2) / weights.sum(dim=(2, 3))[..., None]


def _centrality(crops: Sequence[Image.Image], side: int) -> torch.Tensor:
    """(batch, rows, columns): 1 on a crop's upright centre line, falling towards its sides, and 0 on the padding."""
    sizes = torch.tensor([crop.size for crop in crops], dtype=torch.float32)
    filled = (sizes / sizes.amax(dim=1, keepdim=True)).clamp(min=2 / side)
    centres = (torch.arange(side) + 0.5) / side - 0.5
    x = centres / filled[:, :1]
    y = centres / filled[:, 1:]
    by_column = (x.abs() < 0.5) * torch.exp(-((x / SIDEWAYS_SPREAD) ** 2) / 2)
    return (y.abs() < 0.5)[:, :, None] * by_column[:, None]
