"""Linear layers in 8-bit integers, for x86 processors."""

import math
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
from torch.nn.functional import pad

from pearl_ops.vision.byte_sums import ByteSums, fastest_sums
from pearl_ops.vision.int8_kernels import (
    BLOCK,
    STEPS,
    TILE_ROWS,
    TILE_VECTORS,
    WEIGHT_LENGTH,
    WEIGHT_LIMIT,
    ZERO,
    compile_multiply,
    compile_quantize,
)

VERSION = 4
"""Part of the cache's key. Raise it with any change here, in the kernels or in ``lean_tower`` that moves a result."""


class Int8Linear(torch.nn.Module):
    """Each token has scales of its own, so that its result does not depend on its batch.

    Args:
        gelu: whether to apply GELU to the inputs first, which costs little while they are rounded.
        sums: the instructions to use, by default this processor's fastest.
    """

    def __init__(self, linear: torch.nn.Linear, *, gelu: bool = False, sums: ByteSums | None = None) -> None:
        super().__init__()
        sums = sums or fastest_sums()
        self._columns = TILE_VECTORS * sums.lanes
        self.in_features = linear.in_features
        self.out_features = linear.out_features
        self._blocks = math.ceil(self.in_features / BLOCK)
        self._panels = math.ceil(self.out_features / self._columns)
        self._quantize = compile_quantize(gelu=gelu)
        self._multiply = compile_multiply(sums)

        # The kernels work on whole blocks and panels, so zeros fill up the last ones.
        self._spare_inputs = -self.in_features % BLOCK
        spare_outputs = -self.out_features % self._columns
        weight = pad(linear.weight.detach().float(), (0, self._spare_inputs, 0, spare_outputs)).contiguous()
        bias = torch.zeros(self.out_features) if linear.bias is None else linear.bias.detach().float()

        lengths = _sum_halves(weight.square()).amax(dim=(1, 2)).sqrt()
        scales = torch.maximum(weight.abs().amax(dim=1) / WEIGHT_LIMIT, lengths / WEIGHT_LENGTH).clamp(min=1e-12)
        rounded = (weight / scales[:, None]).round_()
        scales = (weight * rounded).sum(dim=1) / rounded.square().sum(dim=1).clamp(min=1)  # refitted to the rounding
        starts = sums.start(-ZERO * _sum_halves(rounded).int())
        self._packed = (
            rounded.to(torch.int8).view(-1, self._columns, self._blocks * STEPS, 4).transpose(1, 2).contiguous(),
            starts.view(self._panels, self._columns, self._blocks, -1).transpose(1, 2).contiguous(),
            scales,
            pad(bias, (0, spare_outputs)),
        )

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        # The kernels take bare addresses, and would read past the end of anything else.
        if inputs.shape[-1] != self.in_features or inputs.dtype != torch.float32 or not inputs.is_cpu:
            raise ValueError(f"Expected rows of {self.in_features} CPU floats, not {inputs.type()} {inputs.shape}.")
        rows = inputs.contiguous().view(-1, self.in_features)
        threads = torch.get_num_threads()
        if not len(rows):
            outputs = rows.new_empty(0, self.out_features)
        elif threads == 1:
            outputs = self._run(rows)
        else:
            with ThreadPoolExecutor(threads) as pool:
                outputs = torch.cat(list(pool.map(self._run, rows.chunk(threads))))
        return outputs.view(*inputs.shape[:-1], self.out_features)

    def _run(self, rows: torch.Tensor) -> torch.Tensor:
        if self._spare_inputs:
            rows = pad(rows, (0, self._spare_inputs)).contiguous()
        count, width = rows.shape
        tiles = math.ceil(count / TILE_ROWS)
        codes = rows.new_empty(tiles * TILE_ROWS, width, dtype=torch.uint8)
        scales = rows.new_zeros(tiles * TILE_ROWS, self._blocks)
        outputs = rows.new_empty(tiles * TILE_ROWS, self._panels * self._columns)
        self._quantize(*_addresses(rows, codes, scales), count, self._blocks)
        self._multiply(*_addresses(codes, scales, *self._packed, outputs), tiles, self._blocks, self._panels)
        return outputs[:count, : self.out_features]


def quantize_blocks(tower: torch.nn.Module) -> None:
    """Replace the transformer blocks' linear layers. Pooling heads read their layers' weights directly, and stay."""
    modules: list[Any] = list(tower.modules())
    for layer in modules:
        if type(layer).__name__ == "SiglipEncoderLayer" and layer.mlp.config.hidden_act == "gelu_pytorch_tanh":
            layer.mlp.activation_fn = torch.nn.Identity()
            layer.mlp.fc2 = Int8Linear(layer.mlp.fc2, gelu=True)
    for name, module in list(tower.named_modules()):
        if "layers." in name or "blocks." in name:
            if type(module) is torch.nn.Linear:
                tower.set_submodule(name, Int8Linear(module))
            elif type(module).__name__ == "GELUTanh":  # within .001 of the exact one, which is four times as fast
                tower.set_submodule(name, torch.nn.GELU())


def _sum_halves(values: torch.Tensor) -> torch.Tensor:
    """(rows, blocks, 2): the sum over each half of each block, as the kernels split it."""
    return values.view(len(values), -1, STEPS, 4).sum(dim=2).unflatten(-1, (2, 2)).sum(dim=-1)


def _addresses(*tensors: torch.Tensor) -> list[int]:
    return [tensor.data_ptr() for tensor in tensors]
