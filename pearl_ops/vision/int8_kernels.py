"""An 8-bit matrix product for x86 processors, which LLVM compiles when it is first needed.

With only AVX2, the sums stay in 16 bits through a block of 96 inputs. They cannot overflow. Of every four inputs, the
first two go to one sum and the last two to another, so each sum is the dot product of half a block of inputs with half
a block of weights. That is at most the product of their lengths, and the scales keep those within ``INPUT_LENGTH`` and
``WEIGHT_LENGTH``. A sum may wrap around on its way, but ends right.
"""

import math
from collections.abc import Callable
from functools import cache

from llvmlite import ir

from pearl_ops.vision.byte_sums import ByteSums
from pearl_ops.vision.llvm import (
    BYTES,
    FLOAT,
    FLOATS,
    INT8,
    INT32,
    INT64,
    LANES,
    Writer,
    compile_function,
    floats,
)

BLOCK = 96
STEPS = BLOCK // 4
TILE_ROWS = 6
TILE_VECTORS = 2
"""A tile's sums take 12 registers, of AVX2's 16."""
INPUT_LIMIT = 127
WEIGHT_LIMIT = 64
"""One pair of products, 2 × 255 × 64, just fits in 16 bits."""
ZERO = 128
"""The instruction wants its inputs unsigned."""
INPUT_LENGTH = 177.5
WEIGHT_LENGTH = 177.5
"""Rounding 48 numbers adds less than 3.5 to their length, and 181 × 181 is under 2¹⁵."""
CACHE_LINE = ir.ArrayType(INT8, 64)


def _gelu(code: Writer, x: ir.Value) -> ir.Value:
    """Its tanh form, as x / (1 + exp(−√(8/π) (x + .044715 x³)))."""
    factor = -math.sqrt(8 / math.pi)
    exponent = code.fmul(x, code.multiply_add(code.fmul(x, x), floats(0.044715 * factor), floats(factor)))
    return code.fdiv(x, code.fadd(code.exp(exponent), floats(1)))


@cache
def compile_quantize(*, gelu: bool) -> Callable[..., None]:
    """Round each block of each row to bytes, with a scale of its own. With ``gelu``, apply that first.

    inputs  float32  rows × blocks × BLOCK
    codes   uint8    tiles × blocks × TILE_ROWS × BLOCK
    scales  float32  tiles × blocks × TILE_ROWS
    """
    code = Writer("quantize", arrays=3, sizes=2)
    inputs, codes, scales, rows, blocks = code.function.args
    vectors = BLOCK // LANES
    with code.loop(rows) as row, code.loop(blocks) as block:
        source = code.at(inputs, FLOATS, code.flat(code.flat(row, blocks, block), vectors))
        values = [code.read(source, FLOATS, vector) for vector in range(vectors)]
        if gelu:
            values = [_gelu(code, value) for value in values]

        # The scale is the least that keeps every input, and each half's length, within its limit.
        largest = floats(0)
        squares = floats(0)
        for value in values:
            largest = code.maximum(largest, code.intrinsic("llvm.fabs.v8f32", FLOATS, value))
            squares = code.multiply_add(value, value, squares)
        lengths = code.intrinsic("llvm.sqrt.v8f32", FLOATS, code.across(code.fadd, squares, (1, 4)))
        scale = code.maximum(code.fmul(largest, floats(1 / INPUT_LIMIT)), code.fmul(lengths, floats(1 / INPUT_LENGTH)))
        scale = code.fadd(code.across(code.maximum, scale, (1, 2, 4)), floats(1e-12))

        tile = code.udiv(row, INT64(TILE_ROWS))
        place = code.flat(code.flat(tile, blocks, block), TILE_ROWS, code.urem(row, INT64(TILE_ROWS)))
        code.write(scales, place, code.extract_element(scale, INT32(0)))
        inverse = code.fdiv(floats(1), scale)
        for vector, value in enumerate(values):
            # Adding 2²³ rounds a float and leaves the result in its lowest byte.
            rounded = code.bitcast(code.multiply_add(value, inverse, floats(2**23 + ZERO)), BYTES)
            code.write(codes, code.flat(place, vectors, vector), code.pick(rounded, range(0, 4 * LANES, 4)))
    code.ret_void()
    return compile_function(code.function)


@cache
def compile_multiply(sums: ByteSums) -> Callable[..., None]:
    """outputs = (codes × scales) @ (weights × weight_scales)ᵀ + bias, for a panel of TILE_VECTORS vectors at a time.

    codes, scales        as ``compile_quantize`` lays them out
    weights              int8     panels × blocks × STEPS × a panel's columns × 4
    starts               running sums, panels × blocks × a panel's columns: what cancels ZERO in each
    weight_scales, bias  float32  panels × a panel's columns
    outputs              float32  tiles × TILE_ROWS × panels × a panel's columns
    """
    code = Writer("multiply", arrays=7, sizes=3)
    codes, scales, weights, starts, weight_scales, bias, outputs, tiles, blocks, panels = code.function.args
    fours = ir.VectorType(INT32, sums.lanes)
    results = ir.VectorType(FLOAT, sums.lanes)
    vectors = range(TILE_VECTORS)
    cells = [(row, vector) for row in range(TILE_ROWS) for vector in vectors]
    prefetched_lines = sums.lanes // 4
    with code.loop(panels) as panel, code.loop(tiles) as tile:
        totals = {cell: code.variable(floats(0, sums.lanes)) for cell in cells}
        with code.loop(blocks) as block:
            of_tile = code.flat(tile, blocks, block)
            of_panel = code.flat(panel, blocks, block)
            block_codes = code.at(codes, INT32, code.flat(of_tile, TILE_ROWS * STEPS))
            block_weights = code.at(weights, fours, code.flat(of_panel, STEPS * TILE_VECTORS))
            # Weights come from main memory, so each tile fetches a share of the next panel's.
            upcoming = code.at(block_weights, fours, code.flat(blocks, STEPS * TILE_VECTORS))
            for line in range(prefetched_lines):
                code.prefetch(code.at(upcoming, CACHE_LINE, code.flat(tile, prefetched_lines, line)))
            first = [code.read(starts, sums.running, code.flat(of_panel, TILE_VECTORS, vector)) for vector in vectors]
            running = {(row, vector): code.variable(first[vector]) for row, vector in cells}

            # Nearly all the time goes here: four inputs of each row, times four weights of each column.
            with code.loop(INT64(STEPS)) as step:
                columns = [code.read(block_weights, fours, code.flat(step, TILE_VECTORS, vector)) for vector in vectors]
                for row in range(TILE_ROWS):
                    four = code.read(code.at(block_codes, INT32, step), INT32, row * STEPS)
                    repeated = code.broadcast(four, sums.lanes)
                    for vector in vectors:
                        slot = running[row, vector]
                        code.store(sums.add(code, code.load(slot), repeated, columns[vector]), slot)

            for row, vector in cells:
                product = code.sitofp(sums.finish(code, code.load(running[row, vector])), results)
                scale = code.broadcast(code.read(scales, FLOAT, code.flat(of_tile, TILE_ROWS, row)), sums.lanes)
                total = totals[row, vector]
                code.store(code.multiply_add(product, scale, code.load(total)), total)

        for row, vector in cells:
            column = code.flat(panel, TILE_VECTORS, vector)
            weight_scale = code.read(weight_scales, results, column)
            result = code.multiply_add(code.load(totals[row, vector]), weight_scale, code.read(bias, results, column))
            place = code.flat(code.flat(tile, TILE_ROWS, row), code.flat(panels, TILE_VECTORS), column)
            code.write(outputs, place, result)
    code.ret_void()
    return compile_function(code.function)
