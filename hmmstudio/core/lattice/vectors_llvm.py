"""The machine code for the operations of `vectors`, where their meaning is given. No algorithm is here.

Each intrinsic returns its signature, and a function that writes its LLVM instructions.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from hmmstudio.core.lattice.vector_width import WIDTH

_LLVM_TYPE = ir.VectorType(ir.DoubleType(), WIDTH)
_FLAGS = ("contract", "reassoc", "nsz")  # full fastmath would assume that nothing is infinite, and log 0 is


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("Vector")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _LLVM_TYPE)


_VECTOR = _VectorType()


def type_of(name: str) -> Any:
    """numba's type for one of the intrinsics below."""
    # This module is imported in the middle of a compilation, which has not yet seen what it registers.
    cpu_target.typing_context.refresh()
    cpu_target.target_context.refresh()
    return cpu_target.typing_context.resolve_value_type(globals()[name])


def _pointer(context: Any, builder: Any, row_type: Any, row: Any, start: Any) -> Any:
    """The address of row[start], as a pointer to WIDTH of the row's elements."""
    assert row_type.ndim == 1 and row_type.layout == "C"
    data = context.make_array(row_type)(context, builder, row).data
    stored = ir.VectorType(context.get_data_type(row_type.dtype), WIDTH)
    return builder.bitcast(builder.gep(data, [start]), stored.as_pointer())


@intrinsic
def load(_typing: Any, row_type: Any, _start: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        vector = builder.load(_pointer(context, builder, row_type, *arguments), align=4)
        if row_type.dtype == types.float32:
            return builder.fpext(vector, _LLVM_TYPE)
        return vector

    return _VECTOR(row_type, types.intp), generate


@intrinsic
def store(_typing: Any, row_type: Any, _start: Any, _vector: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        row, start, vector = arguments
        builder.store(vector, _pointer(context, builder, row_type, row, start), align=8)

    return types.void(row_type, types.intp, _VECTOR), generate


@intrinsic
def spread(_typing: Any, _value: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        first_lane = builder.insert_element(_LLVM_TYPE(ir.Undefined), *arguments, ir.IntType(32)(0))
        all_from_first = ir.VectorType(ir.IntType(32), WIDTH)([0] * WIDTH)
        return builder.shuffle_vector(first_lane, first_lane, all_from_first)

    return _VECTOR(types.float64), generate


@intrinsic
def larger(_typing: Any, _left: Any, _right: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *arguments), *arguments)

    return _VECTOR(_VECTOR, _VECTOR), generate


@intrinsic
def lane_sum(_typing: Any, _vector: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.DoubleType(), [ir.DoubleType(), _LLVM_TYPE])
        reduce = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.fadd.v{WIDTH}f64")
        return builder.call(reduce, [ir.DoubleType()(0.0), *arguments], fastmath=_FLAGS)

    return types.float64(_VECTOR), generate


def _define_operator(operation: Any, instruction: str) -> None:
    def result_type(left: Any, right: Any) -> Any:
        if left == right == _VECTOR:
            return _VECTOR
        return None

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments, flags=_FLAGS)

    type_callable(operation)(lambda _context: result_type)
    lower_builtin(operation, _VectorType, _VectorType)(generate)


_define_operator(operator.add, "fadd")
_define_operator(operator.iadd, "fadd")
_define_operator(operator.mul, "fmul")
