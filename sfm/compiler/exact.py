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

_LOG2_E = 1.4426950408889634
# ln 2 in two parts; the first has few digits, so a whole multiple of it is exact in float32 too.
_LN2_HIGH, _LN2_LOW = 0.693145751953125, 1.4286068203094173e-06
# exp(r) = 1 + r (c₁ + r (c₂ + …)) for |r| ≤ ln 2 / 2, by least squares at Chebyshev nodes; highest first.
_SERIES_64 = (
    2.750657467703027e-07,
    2.76397410829949e-06,
    2.480185540376285e-05,
    0.00019841171462634083,
    0.001388888857755986,
    0.008333333384590741,
    0.04166666666798955,
    0.16666666666558005,
    0.4999999999999829,
    1.0000000000000064,
    1.0,
)
_SERIES_32 = (
    0.008261517263940664,
    0.04189877815645895,
    0.1666811483371583,
    0.4999914069303517,
    0.9999995314,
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


def round_even(x: Real) -> Real:
    return np.rint(x)


def _times_power_of_two(x: Real, whole: Real) -> Real:
    return np.ldexp(x, np.asarray(whole, np.int64))


def _exp_constants(x: Real) -> tuple[float, tuple[float, ...]]:
    """Where exp ends, safely above the slow subnormal numbers, and its series."""
    return -600.0, _SERIES_64


@overload(_exp_constants, jit_options={"forceinline": True})
def _typed_exp_constants(x: Real) -> Any:
    constants = (-60.0, _SERIES_32) if getattr(x, "dtype", x) == types.float32 else _exp_constants(x)

    def implementation(x: Real) -> Any:
        return constants

    return implementation


@inlined
def exp(x: Real) -> Real:
    """eˣ within 3 ulp for x < 80; zero below −600 (float32: −60)."""
    lowest, series = _exp_constants(x)
    doublings = round_even(x * _LOG2_E)
    rest = fma(doublings, -_LN2_LOW, fma(doublings, -_LN2_HIGH, x))
    value = fma(rest, series[0], series[1])
    for term in range(2, len(series)):
        value = fma(value, rest, series[term])
    return select(x > lowest, _times_power_of_two(value, doublings), 0.0)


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
    one, two, three = (lambda a: common_type(a), lambda a, b: common_type(a, b), lambda a, b, c: common_type(a, b, c))  # fmt: skip
    type_callable(function)(lambda _: (one, two, three)[arity - 1])

    @lower_builtin(function, types.VarArg(types.Any))
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(converted(context, builder, *pair, signature.return_type) for pair in pairs))


def _add_to_exponent(builder: Any, x: Any, whole: Any) -> Any:
    is_vector = isinstance(x.type, ir.VectorType)
    width, mantissa = (32, 23) if is_vector and x.type.element == ir.FloatType() else (64, 52)
    integer = ir.VectorType(ir.IntType(width), x.type.count) if is_vector else ir.IntType(width)
    # Adding 1.5 × 2^mantissa leaves the whole number in the lowest bits; no CPU lacks a vector add.
    lowest_bits = builder.bitcast(builder.fadd(whole, x.type(1.5 * 2**mantissa)), integer)
    exponent = builder.shl(lowest_bits, integer(mantissa))
    return builder.bitcast(builder.add(builder.bitcast(x, integer), exponent), x.type)


_compile_as(sqrt, 1, lambda builder, x: call_llvm(builder, "sqrt", x))
_compile_as(round_even, 1, lambda builder, x: call_llvm(builder, "rint", x))
_compile_as(fma, 3, lambda builder, *values: call_llvm(builder, "fma", *values))
_compile_as(_times_power_of_two, 2, _add_to_exponent)


@type_callable(select)
def _type_select(context: Any) -> Any:
    return lambda condition, if_true, if_false: common_type(if_true, if_false)


@lower_builtin(select, types.Boolean, types.Any, types.Any)
@lower_builtin(select, Lanes, types.Any, types.Any)
def _lower_select(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    pairs = zip(values[1:], signature.args[1:], strict=True)
    return builder.select(values[0], *(converted(context, builder, *p, signature.return_type) for p in pairs))
