"""The instructions that multiply bytes and add them up. Both kinds give the same sums, so the same embeddings."""

from abc import ABC, abstractmethod

import torch
from llvmlite import binding, ir

from pearl_ops.vision.llvm import BYTES, INT32, INTS, LANES, SHORTS, Writer


class ByteSums(ABC):
    """Each lane of a vector adds up the products of four unsigned inputs and four signed weights."""

    lanes: int
    running: ir.Type
    """The type of a sum while it grows."""

    @abstractmethod
    def start(self, halves: torch.Tensor) -> torch.Tensor:
        """A running sum's first value, from those of the first two and the last two of the four, on the last axis."""

    @abstractmethod
    def add(self, code: Writer, running: ir.Value, inputs: ir.Value, weights: ir.Value) -> ir.Value: ...

    @abstractmethod
    def finish(self, code: Writer, running: ir.Value) -> ir.Value:
        """In 32 bits."""


class Avx2Sums(ByteSums):
    """AVX2 multiplies bytes in pairs, into 16 bits.

    The libraries then widen every result, with a second multiplication as costly as the first. Here a lane keeps two
    sums of 16 bits through a whole block. ``int8_kernels`` says why they fit.
    """

    lanes = LANES
    running = SHORTS

    def start(self, halves: torch.Tensor) -> torch.Tensor:
        return halves.to(torch.int16)

    def add(self, code: Writer, running: ir.Value, inputs: ir.Value, weights: ir.Value) -> ir.Value:
        as_bytes = [code.bitcast(vector, BYTES) for vector in (inputs, weights)]
        return code.add(running, code.intrinsic("llvm.x86.avx2.pmadd.ub.sw", SHORTS, *as_bytes))

    def finish(self, code: Writer, running: ir.Value) -> ir.Value:
        return code.intrinsic("llvm.x86.avx2.pmadd.wd", INTS, running, SHORTS([1] * 2 * LANES))


class VnniSums(ByteSums):
    """AVX-512's VNNI does it all in one instruction, on vectors twice as long."""

    lanes = 2 * LANES
    running = ir.VectorType(INT32, lanes)

    def start(self, halves: torch.Tensor) -> torch.Tensor:
        return halves.sum(dim=-1, keepdim=True, dtype=torch.int32)

    def add(self, code: Writer, running: ir.Value, inputs: ir.Value, weights: ir.Value) -> ir.Value:
        return code.intrinsic("llvm.x86.avx512.vpdpbusd.512", self.running, running, inputs, weights)

    def finish(self, code: Writer, running: ir.Value) -> ir.Value:
        return running


AVX2 = Avx2Sums()
VNNI = VnniSums()


def fastest_sums() -> ByteSums:
    return VNNI if binding.get_host_cpu_features().get("avx512vnni") else AVX2
