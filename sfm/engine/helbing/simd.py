"""Variants `simd` and `simd32`: every pair, on vector instructions."""

from sfm.compiler.jit import inlined
from sfm.compiler.team import Team, meet, share
from sfm.engine.arrangement import arrange_people
from sfm.engine.helbing.setup import machinery, set_source
from sfm.engine.helbing.vector import doubles, singles, sum_forces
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
    batch = world.work.batch64[team.member]
    sum_forces(world, team, doubles(), batch, _GROUP_SIZE, _everyone, None)


def pair_forces32(world: World, team: Team) -> None:
    batch = world.work.batch32[team.member]
    sum_forces(world, team, singles(), batch, _GROUP_SIZE, _everyone, None)


@inlined
def _everyone(world: World, team: Team, first: int, end: int, search: None) -> int:
    world.work.runs[team.member, 0], world.work.runs[team.member, 1] = 0, world.clock[0].inside
    return 1
