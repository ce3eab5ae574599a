"""Variants `simd` and `simd32`: every pair, on vector instructions."""

from typing import Any

import numpy as np

from sfm.compiler.exact import Real
from sfm.compiler.jit import inlined
from sfm.compiler.team import Team, claim, meet, share
from sfm.engine.arrangement import arrange_people
from sfm.engine.helbing.setup import machinery, set_source
from sfm.engine.helbing.vector import BLOCK, doubles, group_end, singles, sum_forces
from sfm.engine.world import Machinery, Needs, World

_GROUP_SIZE = 16.0  # m; float32 resolves this to a micrometre
_STEPS_PER_ARRANGEMENT = 4


def assemble(needs: Needs) -> Machinery:
    stage = pair_forces32 if needs.precision == "float32" else pair_forces64
    return machinery(needs, [list_sources, stage], all_pairs=True)


def list_sources(world: World, team: Team) -> None:
    clock = world.clock[0]
    if clock.step % _STEPS_PER_ARRANGEMENT == 0:
        if team.member == 0:
            arrange_people(world, 0.5, _GROUP_SIZE)
        meet(team)
    for slot in share(team, clock.inside):
        set_source(world, slot, world.people[slot])


def pair_forces64(world: World, team: Team) -> None:
    _pair_forces(world, team, doubles(), world.work.batch64[team.member])


def pair_forces32(world: World, team: Team) -> None:
    _pair_forces(world, team, singles(), world.work.batch32[team.member])


@inlined
def _pair_forces(world: World, team: Team, zero: Real, batch: Any) -> None:
    count = world.clock[0].inside
    world.work.runs[team.member, 0], world.work.runs[team.member, 1] = 0, count
    first, end = claim(team, count, 2 * BLOCK)
    while first < end:
        last = group_end(world, first, end, _GROUP_SIZE, _GROUP_SIZE)
        sum_forces(world, team, zero, batch, first, last, np.int64(1))
        first, end = (last, end) if last < end else claim(team, count, 2 * BLOCK)
