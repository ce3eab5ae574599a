"""Asking for memory before it is needed, where the order of access gives the CPU no hint."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

AHEAD = 24  # turns of a short loop; as many as hide the wait for memory

_LINE = 64  # bytes
_FLAG = ir.IntType(32)


@intrinsic(prefer_literal=True)
def prefetch(typing: Any, array: Any, index: Any, field: Any = None) -> Any:
    """Start to load an item, which may lie past the array's end, or only the field that a constant names."""
    if not isinstance(field, types.StringLiteral | types.Omitted | None):
        return None
    if isinstance(field, types.StringLiteral):
        offsets = [array.dtype.offset(field.literal_value)]
    else:
        size = getattr(array.dtype, "size", 1)
        offsets = sorted({*range(0, size, _LINE), size - 1})

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        item = builder.gep(context.make_array(array)(context, builder, values[0]).data, [values[1]])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _FLAG, _FLAG, _FLAG])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for offset in offsets:
            address = builder.gep(builder.bitcast(item, cgutils.voidptr_t), [_FLAG(offset)])
            builder.call(
                function, [address, _FLAG(0), _FLAG(3), _FLAG(1)]
            )  # to read, into any cache, as data

    return types.none(array, types.int64, field or types.Omitted(None)), emit
