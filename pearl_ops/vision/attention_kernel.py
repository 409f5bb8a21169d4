"""Attention over a crop's tokens and the cached ones, in AVX2. At these sizes it is faster than torch's."""

from collections.abc import Callable
from functools import cache

import torch
from llvmlite import ir
from torch.nn.functional import pad

from pearl_ops.vision.cached_padding import Cached, attend
from pearl_ops.vision.llvm import FLOAT, FLOATS, INT64, LANES, Writer, compile_function, floats

TILE_ROWS = 6
TILE_VECTORS = 2
TILE_COLUMNS = TILE_VECTORS * LANES
MOST_TOKENS = 512
"""A head's keys and values are copied to the stack, which must hold them."""


def fast_attend(queries: torch.Tensor, keys: torch.Tensor, values: torch.Tensor, cached: Cached | None) -> torch.Tensor:
    """As ``attend``, for float32 on the CPU, on one thread."""
    crops, heads, tokens, width = queries.shape
    if width % TILE_COLUMNS or tokens > MOST_TOKENS:
        return attend(queries, keys, values, cached)
    nothing = queries.new_empty(1, heads, 0, width)
    cached_keys, cached_values, bias = cached or (nothing, nothing, None)
    count = tokens + cached_keys.shape[2]
    if bias is None:
        bias = queries.new_zeros(1, heads, 1, count)
    bias = pad(bias, (0, -count % TILE_COLUMNS), value=-torch.inf)
    own = [vectors.transpose(1, 2).contiguous() for vectors in (queries, keys, values)]
    outputs = torch.empty_like(own[0])
    arrays = [*own, cached_keys.contiguous(), cached_values.contiguous(), bias.contiguous(), outputs]
    sizes = crops, tokens, cached_keys.shape[2], bias.shape[-1] // TILE_COLUMNS
    _compile(heads, width)(*[array.data_ptr() for array in arrays], *sizes)
    return outputs.transpose(1, 2)


@cache
def _compile(heads: int, width: int) -> Callable[..., None]:
    """outputs = softmax(queries @ keysᵀ / √width + bias) @ values, for TILE_ROWS queries of one head at a time.

    queries, keys, values, outputs  crops × tokens × heads × width
    cached_keys, cached_values      heads × cached × width
    bias                            heads × panels × TILE_COLUMNS: for the tokens, the cached ones, and −∞ to fill up
    """
    code = Writer("attend", arrays=7, sizes=4)
    queries, keys, values, cached_keys, cached_values, bias, outputs, crops, tokens, cached, panels = code.function.args
    vectors = code.flat(panels, TILE_VECTORS)
    places = code.flat(panels, TILE_COLUMNS)
    count = code.add(tokens, cached)
    head_keys = code.array(FLOAT, code.flat(places, width))  # width × places
    head_values = code.array(FLOAT, code.flat(places, width))  # places × width
    weights = code.array(FLOAT, code.flat(places, TILE_ROWS))  # TILE_ROWS × places
    with code.loop(code.flat(vectors, width)) as index:
        code.write(head_keys, index, floats(0))

    def copy(from_keys: ir.Value, from_values: ir.Value, row: ir.Value, place: ir.Value) -> None:
        for channel in map(INT64, range(width)):
            key = code.read(from_keys, FLOAT, code.flat(row, width, channel))
            code.write(head_keys, code.flat(channel, places, place), key)
        for vector in range(width // LANES):
            value = code.read(from_values, FLOATS, code.flat(row, width // LANES, vector))
            code.write(head_values, code.flat(place, width // LANES, vector), value)

    with code.loop(crops) as crop, code.loop(INT64(heads)) as head:

        def row_of(token: ir.Value) -> ir.Value:
            return code.flat(code.flat(crop, tokens, token), heads, head)

        with code.loop(tokens) as token:
            copy(keys, values, row_of(token), token)
        with code.loop(cached) as token:
            copy(cached_keys, cached_values, code.flat(head, cached, token), code.add(tokens, token))

        with code.loop(code.udiv(code.add(tokens, INT64(TILE_ROWS - 1)), INT64(TILE_ROWS))) as tile:
            # A last tile that is not full takes its last token again.
            last = code.sub(tokens, INT64(1))
            taken = [
                code.intrinsic("llvm.smin.i64", INT64, code.flat(tile, TILE_ROWS, n), last) for n in range(TILE_ROWS)
            ]
            query_rows = [code.at(queries, FLOAT, code.flat(row_of(token), width)) for token in taken]
            output_rows = [code.at(outputs, FLOAT, code.flat(row_of(token), width)) for token in taken]
            weight_rows = [code.at(weights, FLOAT, code.flat(places, row)) for row in range(TILE_ROWS)]

            with code.loop(panels) as panel:
                for row, vector, product in _tile(code, query_rows, head_keys, vectors, panel, INT64(width)):
                    added = code.read(bias, FLOATS, code.flat(head, vectors, vector))
                    code.write(weight_rows[row], vector, code.multiply_add(product, floats(width**-0.5), added))
            inverse_sums = [_exponentiate(code, row, vectors) for row in weight_rows]
            with code.loop(INT64(width // TILE_COLUMNS)) as panel:
                for row, vector, product in _tile(code, weight_rows, head_values, INT64(width // LANES), panel, count):
                    code.write(output_rows[row], vector, code.fmul(product, inverse_sums[row]))
    code.ret_void()
    return compile_function(code.function)


def _tile(
    code: Writer, rows: list[ir.Value], matrix: ir.Value, matrix_vectors: ir.Value, panel: ir.Value, depth: ir.Value
) -> list[tuple[int, ir.Value, ir.Value]]:
    """rows @ matrix, for one panel of its columns. Gives each vector of the product after its row and its place."""
    places = [code.flat(panel, TILE_VECTORS, vector) for vector in range(TILE_VECTORS)]
    sums = [[code.variable(floats(0)) for _ in places] for _ in rows]
    with code.loop(depth) as step:
        columns = [code.read(matrix, FLOATS, code.flat(step, matrix_vectors, place)) for place in places]
        for row, row_sums in zip(rows, sums, strict=True):
            factor = code.broadcast(code.read(row, FLOAT, step))
            for column, total in zip(columns, row_sums, strict=True):
                code.store(code.multiply_add(factor, column, code.load(total)), total)
    return [(row, place, code.load(sums[row][at])) for row in range(len(rows)) for at, place in enumerate(places)]


def _exponentiate(code: Writer, logits: ir.Value, vectors: ir.Value) -> ir.Value:
    """Softmax in place, but for the division. Gives what to multiply by."""
    running = code.variable(code.read(logits, FLOATS, 0))
    with code.loop(vectors) as vector:
        code.store(code.maximum(code.load(running), code.read(logits, FLOATS, vector)), running)
    largest = code.across(code.maximum, code.load(running), (1, 2, 4))
    total = code.variable(floats(0))
    with code.loop(vectors) as vector:
        weight = code.exp(code.fsub(code.read(logits, FLOATS, vector), largest))
        code.write(logits, vector, weight)
        code.store(code.fadd(code.load(total), weight), total)
    return code.fdiv(floats(1), code.across(code.fadd, code.load(total), (1, 2, 4)))
