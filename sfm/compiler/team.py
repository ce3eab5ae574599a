"""Threads that run one kernel side by side and meet at barriers.

They stay in compiled code for many steps, so a meeting costs a fraction of a microsecond, and one compiled
kernel serves every thread count.
"""

import ctypes
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from sfm.compiler.jit import inlined

# Positions in `Team.counters`, a cache line apart.
_ARRIVED, _MEETINGS, _CLAIMED = 0, 16, 32
_SPINS_BEFORE_YIELDING = 200
_LIBC = ctypes.CDLL(None)


class Team(NamedTuple):
    member: int  # 0 does the work that cannot be shared
    size: int
    counters: NDArray[np.int64]


def new_team(size: int) -> list[Team]:
    counters = np.zeros(48, np.int64)
    return [Team(member, size, counters) for member in range(size)]


def run_together(size: int, work: Callable[[Team], None]) -> None:
    leader, *others = new_team(size)
    if not others:
        work(leader)
        return
    # Members whose leader was interrupted before it began would spin for ever.
    with holding_back_ctrl_c():
        # Daemons, since another signal's handler may still raise.
        threads = [threading.Thread(target=work, args=(member,), daemon=True) for member in others]
        for thread in threads:
            thread.start()
            # A scheduler may leave a new thread on its parent's core for longer than the work takes.
            free_cores = os.sched_getaffinity(0) - {_LIBC.sched_getcpu()}
            if thread.native_id and len(free_cores) >= len(others):
                with suppress(OSError):  # it has ended, or a cluster has taken the core away
                    os.sched_setaffinity(thread.native_id, free_cores)
        work(leader)
        for thread in threads:
            thread.join()


@contextmanager
def holding_back_ctrl_c() -> Iterator[None]:
    """It takes effect when the block ends."""
    if threading.current_thread() is not threading.main_thread() or signal.getsignal(signal.SIGINT) is None:
        yield
        return
    heard: list[int] = []
    handler = signal.signal(signal.SIGINT, lambda number, _: heard.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if heard:
            signal.raise_signal(signal.SIGINT)


def _counter(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.gep(context.make_array(signature.args[0])(context, builder, values[0]).data, [values[1]])


@intrinsic
def _add(typing: Any, counters: Any, index: Any, amount: Any) -> Any:
    """Add atomically and return the value before."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.atomic_rmw("add", _counter(context, builder, signature, values), values[2], "acq_rel")

    return types.int64(counters, types.int64, types.int64), emit


@intrinsic
def _read(typing: Any, counters: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load_atomic(_counter(context, builder, signature, values), "acquire", 8)

    return types.int64(counters, types.int64), emit


@intrinsic
def _yield_core(typing: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        kind = ir.FunctionType(ir.IntType(32), [])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "sched_yield"), [])

    return types.none(), emit


@inlined
def meet(team: Team) -> None:
    """Wait for all members; afterwards each sees what the others wrote, and `claim` starts afresh."""
    counters = team.counters
    if team.size == 1:
        counters[_CLAIMED] = 0
        return
    meetings = _read(counters, _MEETINGS)
    if _add(counters, _ARRIVED, 1) == team.size - 1:
        counters[_ARRIVED] = counters[_CLAIMED] = 0
        _add(counters, _MEETINGS, 1)
    spins = 0
    while _read(counters, _MEETINGS) == meetings:
        spins += 1
        if spins > _SPINS_BEFORE_YIELDING:
            _yield_core()


@inlined
def share(team: Team, count: int) -> range:
    """This member's equal part of `range(count)`, for work that costs the same for each item."""
    return range(count * team.member // team.size, count * (team.member + 1) // team.size)


@inlined
def claim(team: Team, count: int, block: int) -> tuple[int, int]:
    """The bounds of the next block of `range(count)` that nobody has taken; empty when all are gone."""
    first = min(_add(team.counters, _CLAIMED, block), count)
    return first, min(first + block, count)
