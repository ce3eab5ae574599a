"""The forces on a group of people from runs of sources, on vector instructions."""

from typing import Any

from numba import types

from sfm.compiler.exact import Real, fma, halved, spread
from sfm.compiler.jit import inlined
from sfm.compiler.lanes import lane_count, load, store, total, zero_lanes
from sfm.compiler.team import Team
from sfm.engine.cells import nearest_image
from sfm.engine.helbing.setup import BATCH
from sfm.engine.world import World
from sfm.physics.helbing import Repulsion, ellipse, push

# Two 128-bit registers, or one of 256 bits. More would spill on Arm and waste lanes in a thin crowd.
doubles, singles = zero_lanes(types.float64, 4), zero_lanes(types.float32, 8)

BLOCK = 16  # people that a thread takes at once; groups end there, whatever the number of threads
_FAR = 30_000.0  # m; where the sources that fill up the last vector stand


@inlined
def sum_forces(world: World, team: Team, zero: Real, batch: Any, first: int, end: int, runs: int) -> None:
    """Set the force on the people in slots [first, end) from the first `runs` runs of `work.runs`.

    Sources are copied to `batch` as their nearest images, relative to the group's first person, so that
    float32 loses no digits however large the plan.
    """
    sources, bounds, people = world.work.sources, world.work.runs[team.member], world.people
    x, y = people[first].x, people[first].y
    for slot in range(first, end):
        people[slot].fx = people[slot].fy = 0.0
    run, source, pairs = 0, bounds[0], 0
    while run < runs:
        held = 0
        while run < runs and held < BATCH:
            count = min(bounds[2 * run + 1] - source, BATCH - held)
            for at in range(0, count, lane_count(zero)):
                dx = nearest_image(load(zero, sources[0], source + at) - x, world.period)
                store(batch[0], held + at, dx)
                store(batch[1], held + at, load(zero, sources[1], source + at) - y)
                store(batch[2], held + at, load(zero, sources[2], source + at))
                store(batch[3], held + at, load(zero, sources[3], source + at))
            held, source = held + count, source + count
            if source == bounds[2 * run + 1]:
                run += 1
                source = bounds[2 * run]
        store(batch[1], held, spread(zero, _FAR))
        for slot in range(first, end):
            person = people[slot]
            fx, fy = _sum_batch(
                zero, batch, held, person.x - x, person.y - y, person.ex, person.ey, world.law.people
            )
            person.fx, person.fy = person.fx + fx, person.fy + fy
        pairs += held
    world.tallies[team.member].pairs += (end - first) * max(pairs - 1, 0)


@inlined
def _sum_batch(
    zero: Real, batch: Any, count: int, x: float, y: float, ex: float, ey: float, law: Repulsion
) -> tuple[float, float]:
    # Each turn finishes one vector of pairs and starts the next: the roots of one hide behind the exp of
    # the other, which the CPU cannot arrange by itself across so many instructions.
    fx = fy = zero
    shape = _ellipses(zero, batch, 0, x, y)
    for at in range(lane_count(zero), count, lane_count(zero)):
        following = _ellipses(zero, batch, at, x, y)
        size, ux, uy = push(shape, ex, ey, law, halved)
        fx, fy, shape = fma(size, ux, fx), fma(size, uy, fy), following
    size, ux, uy = push(shape, ex, ey, law, halved)
    return total(fma(size, ux, fx)), total(fma(size, uy, fy))


@inlined
def _ellipses(zero: Real, batch: Any, at: int, x: float, y: float) -> tuple[Real, Real, Real, Real]:
    rx, ry = x - load(zero, batch[0], at), y - load(zero, batch[1], at)
    return ellipse(rx, ry, load(zero, batch[2], at), load(zero, batch[3], at))


@inlined
def group_end(world: World, first: int, end: int, width: float, height: float) -> int:
    """The first slot whose person stands further than this from the one in slot `first`.

    Within a group all take the same image of a source, so it also ends where that could be a wrong one.
    """
    if world.period.length > 0:
        width = min(width, world.period.length / 2 - world.work.reach - 2 * world.work.half_stride)
    leader, slot = world.people[first], first + 1
    while (
        slot < end
        and abs(world.people[slot].x - leader.x) < width
        and abs(world.people[slot].y - leader.y) < height
    ):
        slot += 1
    return slot
