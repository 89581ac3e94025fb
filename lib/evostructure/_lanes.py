"""Eight floats that a kernel handles as one number, for loops too short for LLVM to vectorise.

Lanes take +, -, * and / with each other and with numbers.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

WIDTH = 8
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)


class _Lanes(types.Type):
    pass


_LANES = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


@intrinsic
def read(_: Any, array: Any, row: Any) -> Any:
    """A row of a contiguous float64 array that has `WIDTH` columns."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_row(context, builder, array, *arguments), align=8)

    return _LANES(array, types.intp), emit


@intrinsic
def write(_: Any, array: Any, row: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _row(context, builder, array, *arguments[:2]), align=8)

    return types.void(array, types.intp, _LANES), emit


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes, by halves."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (sums,) = arguments
        for distance in (4, 2, 1):
            partners = _shuffle(builder, sums, [lane ^ distance for lane in range(WIDTH)])
            sums = builder.fadd(sums, partners)
        return builder.extract_element(sums, ir.IntType(32)(0))

    return types.float64(_LANES), emit


def _row(context: Any, builder: Any, kind: Any, array: Any, row: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [row])


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), WIDTH)(order))


def _define(function: Callable, instruction: Callable) -> None:
    """Make a function of two numbers work lane by lane. A plain number fills all the lanes."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def spread(value: Any) -> Any:
            first = builder.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
            return _shuffle(builder, first, [0] * WIDTH)

        return instruction(builder, *(v if v.type == _VECTOR else spread(v) for v in arguments))

    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        return _LANES(*(kind if kind == _LANES else types.float64 for kind in (a, b))), emit

    overload(function)(lambda a, b: (lambda a, b: apply(a, b)) if _LANES in (a, b) else None)


_define(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=["contract"]))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=["contract"]))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=["contract"]))
_define(operator.truediv, ir.IRBuilder.fdiv)
_define(min, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", b, a), b, a))
_define(max, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", b, a), b, a))
