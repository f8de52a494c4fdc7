"""A processor's vector of floats, as a value that numba kernels can compute with.

Tag sets are small, and on rows that short both BLAS and the compiler's own vectorising spend most of their
time setting up. Offsets count from the start of a C-contiguous float64 array, and are not checked.
After changing this file, delete numba's cache: it does not notice.
"""

import operator
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 8 if binding.get_host_cpu_features().get("avx512f") else 4
_LLVM_TYPE = ir.VectorType(ir.DoubleType(), WIDTH)
_FLAGS = ("contract", "reassoc", "nsz")


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("Vector")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _LLVM_TYPE)


_VECTOR = _VectorType()


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = signature.args[0]
    assert isinstance(array.dtype, types.Float) and array.layout == "C"
    return builder.gep(context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]])


def _spread(builder: Any, value: Any) -> Any:
    lanes = ir.VectorType(ir.IntType(32), WIDTH)
    first = builder.insert_element(_LLVM_TYPE(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, lanes([0] * WIDTH))


@intrinsic
def load(_typing: Any, array: Any, offset: Any) -> Any:
    """The one operation that also takes a float32 array."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        stored = ir.VectorType(context.get_data_type(array.dtype), WIDTH)
        vector = builder.load(builder.bitcast(address, stored.as_pointer()), align=4)
        return vector if stored == _LLVM_TYPE else builder.fpext(vector, _LLVM_TYPE)

    return _VECTOR(array, types.intp), generate


@intrinsic
def load_spread(_typing: Any, array: Any, offset: Any) -> Any:
    """One value of the array, in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _spread(builder, builder.load(_address(context, builder, signature, arguments)))

    return _VECTOR(array, types.intp), generate


@intrinsic
def spread(_typing: Any, value: Any) -> Any:
    return _VECTOR(types.float64), lambda _context, builder, _signature, arguments: _spread(
        builder, arguments[0]
    )


@intrinsic
def store(_typing: Any, array: Any, offset: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)
        builder.store(arguments[2], builder.bitcast(address, _LLVM_TYPE.as_pointer()), align=8)

    return types.void(array, types.intp, _VECTOR), generate


@intrinsic
def lane_sum(_typing: Any, vector: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.DoubleType(), [ir.DoubleType(), _LLVM_TYPE])
        reduce = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.fadd.v{WIDTH}f64")
        return builder.call(reduce, [ir.DoubleType()(0.0), arguments[0]], fastmath=_FLAGS)

    return types.float64(_VECTOR), generate


@intrinsic
def larger(_typing: Any, left: Any, right: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *arguments), *arguments)

    return _VECTOR(_VECTOR, _VECTOR), generate


def _define(operation: Any, instruction: str) -> None:
    type_callable(operation)(
        lambda _context: lambda left, right: _VECTOR if left == right == _VECTOR else None
    )
    lower_builtin(operation, _VectorType, _VectorType)(
        lambda _context, builder, _signature, arguments: getattr(builder, instruction)(
            *arguments, flags=_FLAGS
        )
    )


_define(operator.add, "fadd")
_define(operator.iadd, "fadd")
_define(operator.mul, "fmul")
