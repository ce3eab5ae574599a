"""A picture of the crowd at the start of the step, sorted into cells, from which all forces come."""

from sfm.compiler.exact import length
from sfm.compiler.jit import inlined
from sfm.compiler.team import Team, meet, share
from sfm.engine.arrangement import arrange_people
from sfm.engine.cells import sort_points
from sfm.engine.station.setup import EX, EY, RADIUS, REACH, VX, VY, X, Y
from sfm.engine.world import Person, World
from sfm.physics.station.law import Law

_CELL_WIDTH, _CELL_HEIGHT = 0.5, 1.6  # m
_STEPS_PER_ARRANGEMENT = 32
_SHOVE = 0.05  # m that contact may move a body in one step
_NOWHERE = 1e9  # m


@inlined
def step_reach(speed: float, law: Law) -> float:
    return (speed + law.max_acceleration * law.dt) * law.dt + _SHOVE


@inlined
def is_held(world: World, person: Person) -> bool:
    return person.desired_speed == 0 or world.clock[0].time < person.sets_off


def survey(world: World, team: Team) -> None:
    count, cells, crowd = world.clock[0].inside, world.cells, world.work.crowd
    # Bodies that can touch then lie in the same row or the next, as the contact sweeps require.
    height = max(_CELL_HEIGHT, 2 * world.work.top_reach)
    if world.clock[0].step % _STEPS_PER_ARRANGEMENT == 0:
        if team.member == 0:
            arrange_people(world, _CELL_WIDTH, height)
        meet(team)
    for slot in share(team, count):
        cells.x[slot], cells.y[slot] = world.people[slot].x, world.people[slot].y
    meet(team)
    if team.member == 0:
        sort_points(cells, count, _CELL_WIDTH, height, world.period)
        for column in range(crowd.shape[1]):
            crowd[count, column] = _NOWHERE if column == Y else 0.0
    meet(team)
    layout = cells.layout[0]
    part = share(team, layout.columns * layout.rows)
    first, end = cells.starts[part.start], cells.starts[part.stop]
    _order_by_id(world, first, end)
    for index in range(first, end):
        person, row = world.people[cells.order[index]], crowd[index]
        walks = 0.0 if is_held(world, person) else 1.0  # someone held is neither oncoming nor of a stream
        row[X], row[Y], row[VX], row[VY] = person.x, person.y, person.vx, person.vy
        row[EX], row[EY], row[RADIUS] = walks * person.ex, walks * person.ey, person.radius
        row[REACH] = person.radius + step_reach(length(person.vx, person.vy), world.law)


@inlined
def _order_by_id(world: World, first: int, end: int) -> None:
    """Within each cell, so that the order of sums does not depend on who left the far side of the plan."""
    order, cell, people = world.cells.order, world.cells.cell, world.people
    for index in range(first + 1, end):
        slot, at = order[index], index
        while at > first and (cell[order[at - 1]] == cell[slot]) & (
            people[order[at - 1]].id > people[slot].id
        ):
            order[at] = order[at - 1]
            at -= 1
        order[at] = slot
