"""Stages: functions `(world, team) -> None` that are compiled apart and called by address.

The step loop takes a list of addresses, so that variants and models share the compiled code of the stages
that they have in common, and a run compiles only those that it uses.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numba
from numba import types
from numba.extending import intrinsic

from sfm.compiler.jit import compiled_for
from sfm.compiler.references import Reference
from sfm.compiler.team import Team, new_team

Stage = Callable[[Any, Team], None]


def types_of(world: Any, *more: Any) -> tuple[Any, ...]:
    """The types of the arguments `world, team, *more`."""
    return tuple(numba.typeof(value) for value in (world, new_team(1)[0], *more))


@cache
def stage_address(stage: Stage, argument_types: tuple[Any, ...]) -> int:
    result = compiled_for(stage, (Reference(argument_types[0]), argument_types[1]), no_cpython_wrapper=True)
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


@intrinsic
def call_stage(typing: Any, address: Any, world: Any, team: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        convention = context.call_conv
        kind = convention.get_function_type(types.none, (world, team))
        stage = builder.inttoptr(values[0], kind.as_pointer())
        convention.call_function(builder, stage, types.none, (world, team), values[1:])

    return types.none(address, world, team), emit
