"""Asking for memory before it is needed, where the order of access gives the CPU no hint."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

AHEAD = 24  # turns of a short loop; as many as hide the wait for memory

_FLAG = ir.IntType(32)


@intrinsic(prefer_literal=True)
def prefetch(typing: Any, whole: Any, part: Any) -> Any:
    """Start to load a record's field, named by a constant, or an array's item, which may lie past its end."""
    is_field = isinstance(whole, types.Record)
    if is_field and not isinstance(part, types.StringLiteral):
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        if is_field:
            address = builder.gep(values[0], [_FLAG(0), _FLAG(whole.offset(part.literal_value))])
        else:
            address = builder.gep(context.make_array(whole)(context, builder, values[0]).data, [values[1]])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _FLAG, _FLAG, _FLAG])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        # For reading, into the nearest cache, as data.
        builder.call(function, [builder.bitcast(address, cgutils.voidptr_t), _FLAG(0), _FLAG(3), _FLAG(1)])

    return types.none(whole, part if is_field else types.int64), emit
