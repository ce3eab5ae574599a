"""Arithmetic that gives the same bits on every CPU, for floats, lanes and numpy arrays alike.

IEEE 754 fixes the results of + − × ÷ √ and fused multiply-add, but not those of a maths library, so the
functions here are built from those six. Outside compiled code `fma` rounds twice, on every CPU.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, overload, type_callable

from sfm.compiler.jit import inlined
from sfm.compiler.lanes import Lanes, call_llvm, common_type, converted

Real = Any  # a float, lanes of floats, or a numpy array

LOG2_E = 1.4426950408889634
# First the number whose addition rounds to whole numbers. Then 2^r for |r| ≤ 1/2 as a polynomial, highest
# power first, fitted by least squares at Chebyshev nodes.
_TABLE_64 = (
    1.5 * 2.0**52,
    7.041920578708106e-09,
    1.0208527895230734e-07,
    1.3215629647966926e-06,
    1.5252658176685422e-05,
    0.00015403530048100847,
    0.0013333558228441678,
    0.009618129107933845,
    0.05550410866445971,
    0.2402265069590925,
    0.6931471805599497,
    1.0,
)
_TABLE_32 = (
    1.5 * 2.0**23,
    0.0013218650497977033,
    0.009671708586256945,
    0.055508931418097276,
    0.24022237839288937,
    0.6931468557495932,
    1.0,
)


def sqrt(x: Real) -> Real:
    return np.sqrt(x)


def fma(a: Real, b: Real, c: Real) -> Real:
    """a b + c."""
    return a * b + c


def select(condition: Any, if_true: Real, if_false: Real) -> Real:
    """A choice without a branch: both values are computed."""
    return np.where(condition, if_true, if_false)


def spread(like: Real, constant: float) -> Real:
    """`constant` in the width and precision of `like`."""
    return constant


def round_even(x: Real) -> Real:
    return np.rint(x)


def minimum(a: Real, b: Real) -> Real:
    """The smaller, or the other if one is NaN."""
    return np.fmin(a, b)


def maximum(a: Real, b: Real) -> Real:
    return np.fmax(a, b)


def copysign(size: Real, sign: Real) -> Real:
    return np.copysign(size, sign)


def _doubled(x: Real, rounded: Real) -> Real:
    """x · 2ⁿ, where `rounded` is n plus the rounding constant."""
    return np.ldexp(x, np.asarray(rounded - _TABLE_64[0], np.int64))


def _limits(x: Real) -> tuple[float, int]:
    """For x's precision: the most halvings that stay clear of slow subnormals, and the table's size."""
    return 900.0, len(_TABLE_64)


def _constant(like: Real, index: int) -> Real:
    return _TABLE_64[index]


@inlined
def halved(x: Real, rate: float) -> Real:
    """2^(−x · rate) within 3 ulp, for a positive rate and x · rate > −100.

    It levels off at 2⁻⁹⁰⁰ (float32: 2⁻⁷²), which is also its value at NaN.
    """
    most, constants = _limits(x)
    x = minimum(x, most / rate)
    rounded = fma(x, -rate, _constant(x, 0))
    rest = fma(x, -rate, _constant(x, 0) - rounded)
    value = _constant(x, 1)
    for index in range(2, constants):
        value = fma(value, rest, _constant(x, index))
    return _doubled(value, rounded)


@inlined
def exp(x: Real) -> Real:
    """eˣ for x < 69, within (3 + |x|/4) ulp."""
    return halved(-x, LOG2_E)


@inlined
def sin_cos(angle: float) -> tuple[float, float]:
    """Sine and cosine within 2e-15 for |angle| ≤ π: Taylor's series at a quarter, doubled twice."""
    square = angle * angle / 16
    sine = cosine = 1.0
    for n in range(16, 0, -2):
        sine = 1 - sine * square * (1 / (n * (n + 1)))
        cosine = 1 - cosine * square * (1 / (n * (n - 1)))
    sine *= angle / 4
    for _ in range(2):
        sine, cosine = 2 * sine * cosine, (cosine - sine) * (cosine + sine)
    return sine, cosine


@inlined
def length(x: Real, y: Real) -> Real:
    return sqrt(fma(x, x, y * y))


def _compile_as(function: Any, arity: int, emit: Callable[..., Any]) -> None:
    # numba reads the number of operands from the typer's signature.
    typers = (lambda a: common_type(a), lambda a, b: common_type(a, b), lambda a, b, c: common_type(a, b, c))
    type_callable(function)(lambda _: typers[arity - 1])

    @lower_builtin(function, types.VarArg(types.Any))
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(converted(context, builder, *pair, signature.return_type) for pair in pairs))


def _add_to_exponent(builder: Any, x: Any, rounded: Any) -> Any:
    is_vector = isinstance(x.type, ir.VectorType)
    width, mantissa = (32, 23) if is_vector and x.type.element == ir.FloatType() else (64, 52)
    integer = ir.VectorType(ir.IntType(width), x.type.count) if is_vector else ir.IntType(width)
    # Rounding has left n in the lowest bits.
    exponent = builder.shl(builder.bitcast(rounded, integer), integer(mantissa))
    return builder.bitcast(builder.add(builder.bitcast(x, integer), exponent), x.type)


_compile_as(sqrt, 1, lambda builder, x: call_llvm(builder, "sqrt", x))
_compile_as(round_even, 1, lambda builder, x: call_llvm(builder, "rint", x))
_compile_as(minimum, 2, lambda builder, *values: call_llvm(builder, "minnum", *values))
_compile_as(maximum, 2, lambda builder, *values: call_llvm(builder, "maxnum", *values))
_compile_as(copysign, 2, lambda builder, *values: call_llvm(builder, "copysign", *values))
_compile_as(fma, 3, lambda builder, *values: call_llvm(builder, "fma", *values))
_compile_as(_doubled, 2, _add_to_exponent)


@type_callable(select)
def _type_select(context: Any) -> Any:
    def typer(condition: Any, if_true: Any, if_false: Any) -> Any:
        doubles = Lanes(types.float64, condition.count) if isinstance(condition, Lanes) else types.float64
        return common_type(if_true, if_false, doubles)

    return typer


@lower_builtin(select, types.Boolean, types.Any, types.Any)
@lower_builtin(select, Lanes, types.Any, types.Any)
def _lower_select(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    pairs = zip(values[1:], signature.args[1:], strict=True)
    return builder.select(values[0], *(converted(context, builder, *p, signature.return_type) for p in pairs))


@type_callable(spread)
@type_callable(_constant)
def _type_spread(context: Any) -> Any:
    return lambda like, constant: common_type(like)


@lower_builtin(spread, types.Any, types.Any)
def _lower_spread(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return converted(context, builder, values[1], signature.args[1], signature.return_type)


def _is_single(kind: Any) -> bool:
    return isinstance(kind, Lanes) and kind.dtype == types.float32


@overload(_limits, jit_options={"forceinline": True})
def _typed_limits(x: Real) -> Any:
    limits = (72.0, len(_TABLE_32)) if _is_single(x) else _limits(x)

    def implementation(x: Real) -> Any:
        return limits

    return implementation


class _VolatileLoad(ir.LoadInstr):
    def descr(self, text: list[str]) -> None:
        text.append(f"load volatile {self.type}, ptr {self.operands[0].get_reference()}\n")


@lower_builtin(_constant, types.Any, types.Integer)
def _lower_constant(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """Arm's vector fma overwrites its addend. Copying a constant from a register takes a slot of the vector
    unit and loading it does not, so lanes load it anew each time."""
    kind = context.get_value_type(signature.return_type)
    numbers = _TABLE_32 if _is_single(signature.return_type) else _TABLE_64
    rows = ir.ArrayType(kind, len(numbers))([kind(number) for number in numbers])
    table = context.insert_unique_const(builder.module, f"table.{signature.return_type}", rows)
    address = builder.gep(table, [values[1].type(0), values[1]])
    if not isinstance(signature.return_type, Lanes):
        return builder.load(address)
    loaded = _VolatileLoad(builder.block, address)
    builder._insert(loaded)
    return loaded
