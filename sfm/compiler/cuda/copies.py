"""Copies of plain functions for a device. What is registered for the CPU's compiler does not reach them."""

import dis
from collections.abc import Callable
from types import FunctionType
from typing import Any

from numba import cuda

_item: Any = None  # in each copy of `_for_each`, its function


def _for_each(count: int, arguments: tuple[Any, ...]) -> None:
    index = cuda.grid(1)
    while index < count:  # a range with a step would divide
        _item(index, *arguments)
        index += cuda.gridsize(1)


def looping(item: Any, name: str) -> Any:
    """A kernel's body, which calls `item(index, *arguments)` for each index below a count."""
    return _copy(_for_each, name, {"_item": item})


def rebuilt(function: Any, replace: Callable[[Any], Any]) -> Any:
    """A copy in which each function that it names is replaced."""
    names = [step.argval for step in dis.get_instructions(function) if step.opname == "LOAD_GLOBAL"]
    named = {name: function.__globals__.get(name) for name in names}
    replaced = {name: replace(value) for name, value in named.items() if isinstance(value, FunctionType)}
    return _copy(function, function.__name__, replaced)


def _copy(function: Any, name: str, replaced: dict[str, Any]) -> Any:
    copy = FunctionType(function.__code__, function.__globals__ | replaced, name)
    copy.__qualname__ = name
    return copy
