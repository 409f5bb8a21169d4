"""Write functions on x86 vectors, and have LLVM compile them for this processor."""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from llvmlite import binding, ir

LANES = 8
INT8, INT16, INT32, INT64 = (ir.IntType(bits) for bits in (8, 16, 32, 64))
FLOAT = ir.FloatType()
BYTES = ir.VectorType(INT8, 4 * LANES)
SHORTS = ir.VectorType(INT16, 2 * LANES)
INTS = ir.VectorType(INT32, LANES)
FLOATS = ir.VectorType(FLOAT, LANES)


def compile_function(function: ir.Function) -> Callable[..., None]:
    """The result takes addresses and sizes, and releases the interpreter's lock while it runs."""
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    features = binding.get_host_cpu_features().flatten()
    machine = binding.Target.from_default_triple().create_target_machine(binding.get_host_cpu_name(), features, opt=3)
    module = binding.parse_assembly(str(function.module))
    passes = binding.create_new_module_pass_manager()
    passes.add_sroa_pass()  # moves the variables into registers
    passes.run(module, binding.create_pass_builder(machine, binding.create_pipeline_tuning_options()))
    engine = binding.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    signature = ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * len(function.args))
    compiled = signature(engine.get_function_address(function.name))
    vars(compiled)["engine"] = engine  # it owns the machine code
    return compiled


class Writer(ir.IRBuilder):
    """Writes one function, whose arguments are arrays and then sizes."""

    def __init__(self, name: str, arrays: int, sizes: int) -> None:
        signature = ir.FunctionType(ir.VoidType(), [ir.PointerType()] * arrays + [INT64] * sizes)
        super().__init__(ir.Function(ir.Module(), signature, name).append_basic_block())

    def variable(self, value: ir.Value) -> ir.Value:
        with self.goto_entry_block():
            slot = self.alloca(value.type)
        self.store(value, slot)
        return slot

    def array(self, kind: ir.Type, size: ir.Value) -> ir.Value:
        """On the stack. Call it outside any loop."""
        slot = self.alloca(kind, size)
        slot.align = 64
        slot.type = ir.PointerType()  # untyped, as the arguments are
        return slot

    @contextmanager
    def loop(self, count: ir.Value) -> Iterator[ir.Value]:
        """``for index in range(count)``"""
        counter = self.variable(INT64(0))
        body = self.append_basic_block()
        after = self.append_basic_block()
        self.cbranch(self.icmp_signed(">", count, INT64(0)), body, after)
        self.position_at_end(body)
        index = self.load(counter)
        yield index
        following = self.add(index, INT64(1))
        self.store(following, counter)
        self.cbranch(self.icmp_signed("<", following, count), body, after)
        self.position_at_end(after)

    def flat(self, outer: ir.Value, size: ir.Value | int, inner: ir.Value | int = 0) -> ir.Value:
        """outer × size + inner"""
        return self.add(self.mul(outer, _index(size)), _index(inner))

    def at(self, array: ir.Value, kind: ir.Type, index: ir.Value | int) -> ir.Value:
        return self.gep(array, [_index(index)], source_etype=kind)

    def read(self, array: ir.Value, kind: ir.Type, index: ir.Value | int) -> ir.Value:
        return self.load(self.at(array, kind, index), typ=kind, align=1)

    def write(self, array: ir.Value, index: ir.Value | int, value: ir.Value) -> None:
        self.store(value, self.at(array, value.type, index), align=1)

    def pick(self, vector: ir.Value, lanes: Sequence[int]) -> ir.Value:
        return self.shuffle_vector(vector, vector, ir.VectorType(INT32, len(lanes))(list(lanes)))

    def broadcast(self, value: ir.Value, lanes: int = LANES) -> ir.Value:
        return self.pick(self.insert_element(ir.VectorType(value.type, lanes)(None), value, INT32(0)), [0] * lanes)

    def across(self, combine: Callable, vector: ir.Value, distances: Sequence[int]) -> ir.Value:
        """Combine each lane with its partner at each distance in turn. With 1, 2 and 4, that takes in all lanes."""
        for distance in distances:
            vector = combine(vector, self.pick(vector, [lane ^ distance for lane in range(LANES)]))
        return vector

    def intrinsic(self, name: str, result: ir.Type, *arguments: ir.Value) -> ir.Value:
        signature = ir.FunctionType(result, [argument.type for argument in arguments])
        function = self.module.globals.get(name) or ir.Function(self.module, signature, name)
        return self.call(function, arguments)

    def maximum(self, first: ir.Value, second: ir.Value) -> ir.Value:
        return self.intrinsic("llvm.x86.avx.max.ps.256", FLOATS, first, second)

    def multiply_add(self, first: ir.Value, second: ir.Value, addend: ir.Value) -> ir.Value:
        return self.intrinsic(f"llvm.fma.v{first.type.count}f32", first.type, first, second, addend)

    def exp(self, x: ir.Value) -> ir.Value:
        """As (1 + u + u²/2)⁶⁴, with u = x / 64. Where x is not positive, that is within .0001."""
        u = self.maximum(floats(-1), self.fmul(x, floats(1 / 64)))  # below −1, the parabola would rise again
        power = self.multiply_add(u, self.multiply_add(u, floats(0.5), floats(1)), floats(1))
        for _ in range(6):
            power = self.fmul(power, power)
        return power

    def prefetch(self, address: ir.Value) -> None:
        """Start to bring it into the second-level cache. An address outside any array is harmless."""
        self.intrinsic("llvm.prefetch.p0", ir.VoidType(), address, INT32(0), INT32(2), INT32(1))


def _index(value: ir.Value | int) -> ir.Value:
    return INT64(value) if isinstance(value, int) else value


def floats(value: float, lanes: int = LANES) -> ir.Value:
    return ir.VectorType(FLOAT, lanes)([float(value)] * lanes)
