"""`exact` and `primitives` as a GPU's instructions.

numba would widen a float32 that meets a plain number, and NVVM would fuse products into sums. So float32
has a type of its own here, whose every operation is one named instruction.
"""

import math
import operator
from collections.abc import Callable
from itertools import product
from typing import Any

from llvmlite import ir
from numba import cuda, types
from numba.cuda.extending import intrinsic, lower_builtin, models, overload, register_model, type_callable

from sfm.compiler import exact
from sfm.compiler.cuda import primitives
from sfm.compiler.cuda.primitives import VANISHED
from sfm.compiler.exact import Real

_FLOAT = ir.FloatType()
_FOUR = ir.VectorType(_FLOAT, 4)
_INDEX = ir.IntType(32)

Emit = Callable[..., Any]  # (builder, *operands) -> the result


class Single(types.Type):
    def __init__(self) -> None:
        super().__init__("single")


@register_model(Single)
class _SingleModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Single) -> None:
        super().__init__(manager, kind, _FLOAT)


_SINGLE = Single()
_FOUR_SINGLES = types.UniTuple(_SINGLE, 4)


def _common(*kinds: Any) -> Any:
    return _SINGLE if _SINGLE in kinds else types.float64


def _converted(context: Any, builder: Any, kinds: Any, values: Any, target: Any) -> list[Any]:
    plain = types.float32 if target == _SINGLE else target
    pairs = zip(values, kinds, strict=True)
    return [value if kind == target else context.cast(builder, value, kind, plain) for value, kind in pairs]


def _instruction(name: str) -> Emit:
    """`name` is the instruction in PTX; `{}` stands for the precision."""

    def emit(builder: Any, *values: Any) -> Any:
        kind = values[0].type
        precision, register = ("f32", "f") if kind == _FLOAT else ("f64", "d")
        text = f"{name.format(precision)} {', '.join(f'${at}' for at in range(len(values) + 1))};"
        registers = "=" + ",".join(register * (len(values) + 1))
        call = builder.asm(ir.FunctionType(kind, [kind] * len(values)), text, registers, values, False)
        call.attributes.add("readnone")  # so that it may be moved out of a loop
        return call

    return emit


def _lowered(emit: Emit) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, *_converted(context, builder, signature.args, values, _common(*signature.args)))

    return lower


def _define(function: Any, arity: int, emit: Emit, result: Any = _SINGLE) -> None:
    def typer(*kinds: Any) -> Any:
        return result if _SINGLE in kinds else None

    # numba reads the number of operands from the typer's signature.
    type_callable(function)(lambda _: (lambda a: typer(a)) if arity == 1 else (lambda a, b: typer(a, b)))
    for operands in product((Single, types.Number), repeat=arity):
        if Single in operands:
            lower_builtin(function, *operands)(_lowered(emit))


def _floor(builder: Any, x: Any) -> Any:
    whole = builder.asm(ir.FunctionType(_INDEX, [_FLOAT]), "cvt.rmi.s32.f32 $0, $1;", "=r,f", [x], False)
    return builder.sext(whole, ir.IntType(64))


# An instruction that names its rounding is never fused. The approximate ones are good to 2 ulp.
_define(operator.add, 2, _instruction("add.rn.f32"))
_define(operator.sub, 2, _instruction("sub.rn.f32"))
_define(operator.mul, 2, _instruction("mul.rn.f32"))
_define(operator.truediv, 2, _instruction("div.approx.ftz.f32"))
_define(operator.neg, 1, _instruction("neg.f32"))
_define(abs, 1, _instruction("abs.f32"))
_define(operator.le, 2, lambda builder, a, b: builder.fcmp_ordered("<=", a, b), types.boolean)
_define(float, 1, lambda builder, x: builder.fpext(x, ir.DoubleType()), types.float64)
_define(math.floor, 1, _floor, types.int64)


def _function(arity: int, emit: Emit) -> Any:
    """In float32 if any operand is, and else in float64."""

    def typed(*kinds: Any) -> Any:
        return _common(*kinds)(*kinds), _lowered(emit)

    typers = (lambda _, a: typed(a), lambda _, a, b: typed(a, b), lambda _, a, b, c: typed(a, b, c))
    return intrinsic(typers[arity - 1])


def _sqrt(builder: Any, x: Any) -> Any:
    return _instruction("sqrt.approx.ftz.f32" if x.type == _FLOAT else "sqrt.rn.f64")(builder, x)


def _round_even(builder: Any, x: Any) -> Any:
    if x.type != _FLOAT:
        return _instruction("cvt.rni.f64.f64")(builder, x)
    # Two additions, since conversions share the narrow unit that takes roots. Right below 2²².
    large = _FLOAT(1.5 * 2.0**23)
    return _instruction("sub.rn.f32")(builder, _instruction("add.rn.f32")(builder, x, large), large)


_minimum = _function(2, _instruction("min.{}"))
_exp2 = _function(1, _instruction("ex2.approx.ftz.f32"))


def _halved(x: Real, rate: float) -> Real:
    """Only its overload is called."""


@overload(_halved, jit_options={"forceinline": True})
def _typed_halved(x: Real, rate: float) -> Any:
    def in_single(x: Real, rate: float) -> Real:
        # x is NaN at a focus, and rounding may make it negative beside one.
        return _exp2(-_minimum(abs(x * rate), VANISHED))

    def in_double(x: Real, rate: float) -> Real:
        return cuda.libdevice.exp2(-x * rate)

    return in_single if x == _SINGLE else in_double


@intrinsic
def _select(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    kind = _common(if_true, if_false)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(values[0], *_converted(context, builder, signature.args[1:], values[1:], kind))

    return kind(types.boolean, if_true, if_false), emit


def _convert_last(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return _converted(context, builder, signature.args[-1:], values[-1:], signature.return_type)[0]


@intrinsic
def _spread(typing: Any, like: Any, constant: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        # Opaque, or NVVM turns a choice between two spread constants into float64 work for every pair.
        return _instruction("mov.{}")(builder, _convert_last(context, builder, signature, values))

    return _common(like)(like, constant), emit


@intrinsic
def _single(typing: Any, x: Any) -> Any:
    return _SINGLE(x), _convert_last


def _address_of_four(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.gep(builder.bitcast(data, _FOUR.as_pointer()), [values[1]], inbounds=True)


@intrinsic
def _load_four(typing: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        four = builder.load(_address_of_four(context, builder, signature, values), align=16)
        items = [builder.extract_element(four, _INDEX(at)) for at in range(4)]
        return context.make_tuple(builder, _FOUR_SINGLES, items)

    return _FOUR_SINGLES(types.float32[::1], types.int64), emit


@intrinsic
def _store_four(typing: Any, array: Any, index: Any, values: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        four = _FOUR(None)
        for at in range(4):
            four = builder.insert_element(four, builder.extract_value(values[2], at), _INDEX(at))
        builder.store(four, _address_of_four(context, builder, signature, values), align=16)

    return types.none(types.float32[::1], types.int64, _FOUR_SINGLES), emit


@cuda.jit(device=True, forceinline=True)
def _add_atomically(array: Any, index: int, amount: int) -> int:
    return cuda.atomic.add(array, index, amount)


@cuda.jit(device=True, forceinline=True)
def _raise_atomically(array: Any, index: int, least: int) -> None:
    cuda.atomic.max(array, index, least)


LOWERED = {
    exact.sqrt: _function(1, _sqrt),
    exact.fma: _function(3, _instruction("fma.rn.{}")),
    exact.round_even: _function(1, _round_even),
    exact.minimum: _minimum,
    exact.maximum: _function(2, _instruction("max.{}")),
    exact.copysign: _function(
        2, lambda builder, size, sign: _instruction("copysign.{}")(builder, sign, size)
    ),
    exact.select: _select,
    exact.spread: _spread,
    exact.halved: _halved,
    primitives.single: _single,
    primitives.load_four: _load_four,
    primitives.store_four: _store_four,
    primitives.add_atomically: _add_atomically,
    primitives.raise_atomically: _raise_atomically,
}
