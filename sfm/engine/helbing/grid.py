"""Variants `grid` and `grid32`: the pairs within reach, on vector instructions.

A source acts within an ellipse about the middle of its stride, so sources are sorted by that middle.
"""

from sfm.compiler.exact import sqrt
from sfm.compiler.jit import inlined, uint
from sfm.compiler.team import Team, meet, share
from sfm.engine.arrangement import arrange_people
from sfm.engine.cells import rows_between, runs_between, sort_points, wrapped
from sfm.engine.helbing.setup import MAX_RUNS, machinery, set_source, stride_of
from sfm.engine.helbing.vector import doubles, singles, sum_forces
from sfm.engine.world import Machinery, Needs, World

_GROUP_SIZE = 0.5  # m; people this close share one search
_PAIRS_PER_ARRANGEMENT = 600  # a person; every step in a jam, every twentieth in free flow


def assemble(needs: Needs) -> Machinery:
    stage = pair_forces32 if needs.precision == "float32" else pair_forces64
    return machinery(needs, [sort_sources, stage], all_pairs=False)


def sort_sources(world: World, team: Team) -> None:
    clock, cells = world.clock[0], world.cells
    pairs = 0
    for tally in world.tallies:
        pairs += tally.pairs
    width, height = _cell_size(world, pairs - clock.pairs_before_step)
    due = clock.step == 0 or pairs - clock.pairs_at_arrangement > _PAIRS_PER_ARRANGEMENT * clock.inside
    meet(team)
    if team.member == 0:
        clock.pairs_before_step = pairs
        if due:
            clock.pairs_at_arrangement = pairs
            arrange_people(world, width, height)
    meet(team)
    _bound_strides(world, team)
    meet(team)
    if team.member == 0:
        sort_points(cells, clock.inside, width, height, world.period)
    meet(team)
    for index in share(team, clock.inside):
        set_source(world, index, world.people[cells.order[index]])


@inlined
def _cell_size(world: World, last_pairs: int) -> tuple[float, float]:
    """Thin rows fit the ellipse better, but each costs a look-up; the last step tells the density."""
    radius = world.work.reach + world.work.half_stride / 4
    neighbours = max(last_pairs / max(world.clock[0].inside, 1), 16.0)
    rows = min(max(0.7 * sqrt(neighbours), 2.0), 20.0)
    # No thinner than the rows that a search can touch have runs to spare.
    height = max(
        2 * radius / rows, (2 * (radius + world.work.half_stride) + 2 * _GROUP_SIZE) / (MAX_RUNS / 2 - 4)
    )
    return max(0.7 * rows / neighbours, 0.02) * radius, height


@inlined
def _bound_strides(world: World, team: Team) -> None:
    """List the middles of the strides, and bound the half strides c: the largest c², and the largest
    |c_x| (|c_x| + |c_y|) and |c_y| (|c_x| + |c_y|), whose diagonal matrix exceeds every c cᵀ."""
    square = in_x = in_y = 0.0
    for slot in share(team, world.clock[0].inside):
        person = world.people[slot]
        sx, sy = stride_of(world, person)
        world.cells.x[slot], world.cells.y[slot] = wrapped(person.x + sx / 2, world.period), person.y + sy / 2
        cx, cy = abs(sx) / 2, abs(sy) / 2
        square, in_x, in_y = (
            max(square, cx * cx + cy * cy),
            max(in_x, cx * (cx + cy)),
            max(in_y, cy * (cx + cy)),
        )
    bounds = world.work.half_strides[team.member]
    bounds[0], bounds[1], bounds[2] = square, in_x, in_y


@inlined
def _search_axes(world: World, team: Team) -> tuple[float, float]:
    """Half-axes of an ellipse that holds every source's ellipse, whose matrix is b² I + c cᵀ."""
    square = in_x = in_y = 0.0
    for member in range(team.size):
        bounds = world.work.half_strides[member]
        square, in_x, in_y = max(square, bounds[0]), max(in_x, bounds[1]), max(in_y, bounds[2])
    if in_x + in_y > 2 * square:
        in_x = in_y = square
    return sqrt(world.work.reach**2 + in_x), sqrt(world.work.reach**2 + in_y)


def pair_forces64(world: World, team: Team) -> None:
    batch = world.work.batch64[team.member]
    sum_forces(world, team, doubles(), batch, _GROUP_SIZE, _list_runs, _search_axes(world, team))


def pair_forces32(world: World, team: Team) -> None:
    batch = world.work.batch32[team.member]
    sum_forces(world, team, singles(), batch, _GROUP_SIZE, _list_runs, _search_axes(world, team))


@inlined
def _list_runs(world: World, team: Team, first: int, end: int, axes: tuple[float, float]) -> int:
    """Write the runs of sources whose middle lies within the search ellipse of anyone in [first, end)."""
    layout, bounds, people = world.cells.layout[0], world.work.runs[team.member], world.people
    axis_x, axis_y = axes
    left = right = people[uint(first)].x
    bottom = top = people[uint(first)].y
    for slot in range(uint(first + 1), uint(end)):
        left, right = min(left, people[slot].x), max(right, people[slot].x)
        bottom, top = min(bottom, people[slot].y), max(top, people[slot].y)
    height, written = 1 / layout.rows_per_metre, 0
    for row in rows_between(layout, bottom - axis_y, top + axis_y):
        floor = (row + layout.first_row) * height
        away = max(floor - top, bottom - floor - height, 0.0)
        chord = axis_x / axis_y * sqrt(max(axis_y * axis_y - away * away, 0.0))
        start, stop, seam_start, seam_stop = runs_between(world.cells, row, left - chord, right + chord)
        bounds[uint(written)], bounds[uint(written + 1)] = start, stop
        written += 2 * (start < stop)
        if seam_start < seam_stop:
            bounds[uint(written)], bounds[uint(written + 1)] = seam_start, seam_stop
            written += 2
    return written // 2
