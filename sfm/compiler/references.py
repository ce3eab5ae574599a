"""Named tuples passed by address.

numba passes a tuple as all its members: some 500 arguments for a world, in every call. That is most of the
time that compiling takes. A reference is one argument, and reads like the tuple that it refers to.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_getattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import intrinsic, models, register_model

_INDEX = ir.IntType(32)
_LARGE = 5  # members from which a nested tuple is referred to as well


class Reference(types.Type):
    def __init__(self, target: Any) -> None:
        self.target = target
        super().__init__(f"&{target}")

    def member(self, name: str) -> Any:
        kind = self.target[self.target.fields.index(name)]
        return Reference(kind) if isinstance(kind, types.BaseNamedTuple) and len(kind) >= _LARGE else kind


@register_model(Reference)
class _ReferenceModel(models.PrimitiveModel):
    def __init__(self, manager: Any, reference: Reference) -> None:
        super().__init__(manager, reference, manager.lookup(reference.target).get_value_type().as_pointer())


@infer_getattr
class _Members(AttributeTemplate):
    key = Reference

    def generic_resolve(self, reference: Reference, name: str) -> Any:
        return reference.member(name) if name in reference.target.fields else None


@lower_getattr_generic(Reference)
def _read_member(context: Any, builder: Any, reference: Reference, address: Any, name: str) -> Any:
    member = builder.gep(address, [_INDEX(0), _INDEX(reference.target.fields.index(name))], inbounds=True)
    return member if isinstance(reference.member(name), Reference) else _load_constant(builder, member)


def _load_constant(builder: Any, address: Any) -> Any:
    """Word by word, telling LLVM that no store changes them."""
    kind = address.type.pointee
    if not isinstance(kind, ir.Aggregate):
        word = builder.load(address)
        word.set_metadata("invariant.load", builder.module.add_metadata([]))
        return word
    whole = kind(None)
    for index in range(len(kind.elements)):
        part = _load_constant(builder, builder.gep(address, [_INDEX(0), _INDEX(index)], inbounds=True))
        whole = builder.insert_value(whole, part, index)
    return whole


@intrinsic
def reference_to(typing: Any, value: Any) -> Any:
    """Valid until the calling function returns; only stages, which it cannot inline, may read through it."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return cgutils.alloca_once_value(builder, values[0])

    return Reference(value)(value), emit
