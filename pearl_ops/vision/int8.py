"""Linear layers in 8-bit integers, for x86 processors."""

import torch

# Without VNNI, pairs of products are summed in 16 bits, which 2 × 255 × 64 just fits. Every processor gets the same
# limit, so that they all give the same tags.
WEIGHT_LIMIT = 64
ZERO = 128


class Int8Linear(torch.nn.Module):
    """Each token has its own scale. torch's quantisation has one a batch, so a tag would depend on its batch."""

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach()
        self.bias = 0 if linear.bias is None else linear.bias.detach()
        scales = weight.abs().amax(dim=1).clamp(min=1e-12) / WEIGHT_LIMIT
        packed = torch.ops.onednn.qlinear_prepack((weight / scales[:, None]).round().to(torch.int8), None)
        self.weights = packed, scales, torch.zeros(len(scales), dtype=torch.long)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = inputs.flatten(0, -2)
        scales = torch.maximum(rows.amax(dim=1), -rows.amin(dim=1)).clamp_(min=1e-12)[:, None] / 127
        # Adding 2²³ rounds a float and leaves the result in its lowest byte, in half the time of round() and a cast.
        codes = (rows * scales.reciprocal()).add_(2**23 + ZERO).view(torch.int32).to(torch.uint8)
        products = torch.ops.onednn.qlinear_pointwise(
            codes, 1.0, ZERO, *self.weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return products.mul_(scales).add_(self.bias).unflatten(0, inputs.shape[:-1])


def quantize_blocks(tower: torch.nn.Module) -> None:
    """Replace the transformer blocks' linear layers. Pooling heads read their layers' weights directly, and stay."""
    for name, module in list(tower.named_modules()):
        if "layers." in name or "blocks." in name:
            if type(module) is torch.nn.Linear:
                tower.set_submodule(name, Int8Linear(module))
            elif type(module).__name__ == "GELUTanh":  # within .001 of the exact one, which is four times as fast
                tower.set_submodule(name, torch.nn.GELU())
