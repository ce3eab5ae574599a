"""Vectors of a fixed number of lanes, as a numba type with the usual operators.

A formula written for floats compiles to vector instructions when it is given lanes. The number of lanes is
part of the program and not of the CPU: LLVM splits or joins registers to fit, so sums keep their order.
"""

import operator
from collections.abc import Callable
from itertools import product
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

_INDEX = ir.IntType(32)


class Lanes(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"{dtype}x{count}")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def common_type(*kinds: Any) -> Any:
    """Lanes if any operand has them: a plain number takes on their width and precision."""
    return next((kind for kind in kinds if isinstance(kind, Lanes)), types.float64)


def converted(context: Any, builder: Any, value: Any, kind: Any, target: Any) -> Any:
    """`value` of type `kind` in the precision of `target`, repeated over its lanes if need be."""
    if not isinstance(target, Lanes):
        return context.cast(builder, value, kind, target)
    vector = context.get_value_type(target)
    if isinstance(kind, Lanes):
        if kind == target:
            return value
        return (builder.fptrunc if target.dtype == types.float32 else builder.fpext)(value, vector)
    first = builder.insert_element(vector(None), context.cast(builder, value, kind, target.dtype), _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, target.count)(None))


def call_llvm(builder: Any, name: str, *values: Any) -> Any:
    """Call the LLVM intrinsic `name` on floats or vectors of one type."""
    kind = values[0].type
    suffix = f"v{kind.count}{kind.element.intrinsic_name}" if isinstance(kind, ir.VectorType) else "f64"
    signature = ir.FunctionType(kind, [kind] * len(values))
    return builder.call(builder.module.declare_intrinsic(f"llvm.{name}.{suffix}", (), signature), values)


def _define(function: Any, arity: int, emit: Callable[..., Any], gives_mask: bool = False) -> None:
    def result(*kinds: Any) -> Any:
        lanes = common_type(*kinds)
        if not isinstance(lanes, Lanes) or any(isinstance(k, Lanes) and k != lanes for k in kinds):
            return None
        return Lanes(types.boolean, lanes.count) if gives_mask else lanes

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = common_type(*signature.args)
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(converted(context, builder, value, kind, lanes) for value, kind in pairs))

    # numba reads the number of operands from the typer's signature.
    type_callable(function)(lambda _: (lambda a: result(a)) if arity == 1 else (lambda a, b: result(a, b)))
    for operands in product((Lanes, types.Number), repeat=arity):
        if Lanes in operands:
            lower_builtin(function, *operands)(lower)


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(symbol, a, b)


_define(operator.add, 2, ir.IRBuilder.fadd)
_define(operator.sub, 2, ir.IRBuilder.fsub)
_define(operator.mul, 2, ir.IRBuilder.fmul)
_define(operator.truediv, 2, ir.IRBuilder.fdiv)
_define(operator.and_, 2, ir.IRBuilder.and_)
_define(operator.or_, 2, ir.IRBuilder.or_)
_define(operator.neg, 1, ir.IRBuilder.fneg)
_define(abs, 1, lambda builder, a: call_llvm(builder, "fabs", a))
for _function, _symbol in ((operator.lt, "<"), (operator.le, "<="), (operator.gt, ">"), (operator.ge, ">=")):
    _define(_function, 2, _comparison(_symbol), gives_mask=True)


def zero_lanes(dtype: Any, count: int) -> Any:
    """A compiled function that returns zeros; they also tell `load` what to load."""
    lanes = Lanes(dtype, count)

    @intrinsic
    def zeros(typing: Any) -> Any:
        return lanes(), lambda context, *_: context.get_constant_null(lanes)

    return zeros


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, stored: Lanes) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), context.get_value_type(stored).as_pointer())


@intrinsic
def load(typing: Any, like: Any, array: Any, index: Any) -> Any:
    """As many items from `array[index]` on as `like` has lanes, in the array's precision. Unchecked."""
    stored = Lanes(array.dtype, like.count)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, values[1], values[2], stored), align=4)

    return stored(like, array, types.int64), emit


@intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write the lanes from `array[index]` on, rounded to the array's precision. Unchecked."""
    stored = Lanes(array.dtype, lanes.count)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        value = converted(context, builder, values[2], lanes, stored)
        builder.store(value, _address(context, builder, array, values[0], values[1], stored), align=4)

    return types.none(array, types.int64, lanes), emit


@intrinsic
def gather(typing: Any, like: Any, table: Any, rows: Any, index: Any, column: Any) -> Any:
    """One column of a table, at the rows listed from `rows[index]` on. Unchecked."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def item(at: int, indices: list[Any]) -> Any:
            kind = signature.args[at]
            array = context.make_array(kind)(context, builder, values[at])
            return builder.load(cgutils.get_item_pointer(context, builder, kind, array, indices))

        vector = context.get_value_type(like)(None)
        for lane in range(like.count):
            row = builder.sext(item(2, [builder.add(values[3], values[3].type(lane))]), values[3].type)
            vector = builder.insert_element(vector, item(1, [row, values[4]]), _INDEX(lane))
        return vector

    return like(like, table, rows, types.int64, types.int64), emit


def _reduction(join: Callable[..., Any]) -> Any:
    @intrinsic
    def reduce(typing: Any, lanes: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            vector, count = values[0], lanes.count
            while count > 1:
                count //= 2
                halves = (ir.VectorType(_INDEX, count)(list(range(at, at + count))) for at in (0, count))
                vector = join(builder, *(builder.shuffle_vector(vector, vector, half) for half in halves))
            return context.cast(
                builder, builder.extract_element(vector, _INDEX(0)), lanes.dtype, types.float64
            )

        return types.float64(lanes), emit

    return reduce


# The sum and the least of the lanes as a float64, joined half upon half.
total = _reduction(ir.IRBuilder.fadd)
least = _reduction(lambda builder, a, b: call_llvm(builder, "minnum", a, b))


@intrinsic
def lane_count(typing: Any, lanes: Any) -> Any:
    return types.int64(lanes), lambda context, *_: context.get_constant(types.int64, lanes.count)


@intrinsic
def lane_numbers(typing: Any, like: Any) -> Any:
    """0, 1, 2, …"""
    return like(like), lambda context, *_: context.get_value_type(like)(list(map(float, range(like.count))))
