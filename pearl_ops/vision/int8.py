"""Linear layers in 8-bit integers, for processors with VNNI instructions."""

import torch


class Int8Linear(torch.nn.Module):
    """Each token has its own scale. torch's quantisation has one a batch, so a tag would depend on its batch."""

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        weight = linear.weight.detach().float()
        scales = weight.abs().amax(dim=1).clamp(min=1e-12) / 127
        self.weight = (weight / scales[:, None]).round().to(torch.int8)
        self.scales, self.bias = scales, linear.bias.detach().float()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = inputs.flatten(0, -2)
        scales = rows.abs().amax(dim=1, keepdim=True).float().clamp(min=1e-12) / 127
        products = torch._int_mm((rows / scales).round_().to(torch.int8), self.weight.T)
        outputs = (products * scales).mul_(self.scales).add_(self.bias)
        return outputs.to(inputs.dtype).unflatten(0, inputs.shape[:-1])


def quantize_blocks(tower: torch.nn.Module) -> None:
    """Replace the transformer blocks' linear layers. Pooling heads read their layers' weights directly, and stay."""
    for name, module in list(tower.named_modules()):
        if type(module) is torch.nn.Linear and ("layers." in name or "blocks." in name):
            tower.set_submodule(name, Int8Linear(module))
