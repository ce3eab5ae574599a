"""People as they act on others, sorted into neighbour cells by the middle of their strides.

The cells cover the whole plane by repeating: column c and c + `columns` are one, and likewise rows. So their
size follows from the forces' reach alone, however large the plan. People far apart may share a cell, where
they meet at their true distance.

Each function with an index first is one item of a kernel. They are listed in the order of their launches.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from sfm.compiler.cuda.primitives import add_atomically, load_four, raise_atomically, single, store_four
from sfm.compiler.exact import Real, length
from sfm.physics.helbing import stride

TILE = 32  # cells whose starts one thread writes
GROUP = 256  # tiles
COUNTERS = 256  # that share one tally, since atomic operations on one address take turns

_FEWEST_ROWS = 16  # a search meets at most 10, and must meet none twice
_CELLS_A_PERSON = 4


class Layout(NamedTuple):
    columns: int  # both are powers of two
    rows: int
    columns_per_metre: float
    rows_per_metre: float


class Counts(NamedTuple):
    """Of people in each cell, tile and group. All but those of tiles are zero between steps."""

    cells: Any
    tiles: Any
    groups: Any
    half_strides: Any  # mm; COUNTERS of them, the largest of which exceeds everyone's


class Listing(NamedTuple):
    """By slot."""

    sources: Any  # see `store_source`
    cell: Any
    ticket: Any  # how many reached the cell's counter before, which differs from run to run


def lay_out(
    reach: float, half_stride: float, size: tuple[float, float], period: float, people: int
) -> Layout:
    """For a plan of this length and width. `half_stride` is the longest that can occur."""
    radius, (along, across) = max(math.hypot(reach, half_stride / 2), 0.5), size  # of a usual search
    # Thinner rows would fit the circle better, but leave more of a warp idle.
    columns_per_metre, rows_per_metre = 4 / radius, 2 / radius
    columns = max(_power_of_two((period or along + 2 * radius) * columns_per_metre), TILE // _FEWEST_ROWS)
    rows = max(_power_of_two((across + 2 * radius) * rows_per_metre), _FEWEST_ROWS)
    if period:  # a whole number of repeats, so that all images of a person fall into one cell
        columns_per_metre = columns / period
    while columns * rows > max(_power_of_two(_CELLS_A_PERSON * people), _FEWEST_ROWS**2):
        columns, rows = (columns // 2, rows) if columns > rows else (columns, rows // 2)
    return Layout(columns, rows, columns_per_metre, rows_per_metre)


def _power_of_two(least: float) -> int:
    return 1 << max(math.ceil(least) - 1, 0).bit_length()


def new_counts(cells: int) -> Counts:
    sizes = (cells, cells // TILE, math.ceil(cells / (TILE * GROUP)), COUNTERS)
    return Counts._make(np.zeros(size, np.int32) for size in sizes)


def new_listing(slots: int) -> Listing:
    return Listing(np.zeros(8 * slots, np.float32), np.zeros(slots, np.int32), np.zeros(slots, np.int32))


def split(x: float) -> tuple[Real, Real]:
    """Whole metres, and a rest from 1 to 2 m. Their differences are exact in float32 and never underflow."""
    whole = math.floor(x) - 1
    return single(whole), single(x - whole)


def store_source(sources: Any, index: int, place: tuple[Real, ...], motion: tuple[Real, ...]) -> None:
    """`place` is x and y, each `split`. `motion` is the stride and the desired direction."""
    store_four(sources, 2 * index, place)
    store_four(sources, 2 * index + 1, motion)


def load_source(sources: Any, index: int) -> tuple[tuple[Real, ...], tuple[Real, ...]]:
    return load_four(sources, 2 * index), load_four(sources, 2 * index + 1)


def list_source(
    slot: int, people: Any, look_ahead: float, layout: Layout, listing: Listing, counts: Counts
) -> None:
    person = people[slot]
    x, y, ex, ey = person.x, person.y, person.ex, person.ey
    sx, sy = stride(person.vx, person.vy, ex, ey, look_ahead)
    store_source(listing.sources, slot, split(x) + split(y), (single(sx), single(sy), single(ex), single(ey)))
    column = int(math.floor((x + sx / 2) * layout.columns_per_metre)) & (layout.columns - 1)
    row = int(math.floor((y + sy / 2) * layout.rows_per_metre)) & (layout.rows - 1)
    cell = row * layout.columns + column
    listing.cell[slot], listing.ticket[slot] = cell, add_atomically(counts.cells, cell, 1)
    raise_atomically(counts.half_strides, slot % COUNTERS, int(500 * length(sx, sy)) + 1)


def count_tile(tile: int, counts: Counts, reach: float, radius: Any) -> None:
    """The first also sets the radius about a person that holds the middle of every source that matters."""
    people = _sum(counts.cells, tile * TILE, (tile + 1) * TILE)
    counts.tiles[tile] = people
    add_atomically(counts.groups, tile // GROUP, people)
    if tile == 0:
        longest = 0
        for counter in range(COUNTERS):
            longest = max(longest, counts.half_strides[counter])
        radius[0] = length(reach, longest / 1000)  # half of the long axis of their ellipse
        for counter in range(COUNTERS):  # apart, so that no load waits for a store
            counts.half_strides[counter] = 0


def start_tile(tile: int, counts: Counts, starts: Any) -> None:
    """Cell c will hold the sorted sources from starts[c] up to starts[c + 1]."""
    group = tile // GROUP
    before = _sum(counts.groups, 0, group) + _sum(counts.tiles, group * GROUP, tile)
    for cell in range(tile * TILE, (tile + 1) * TILE):
        before += counts.cells[cell]
        starts[cell + 1], counts.cells[cell] = before, 0


def _sum(counts: Any, first: int, end: int) -> int:
    total = 0
    for index in range(first, end):
        total += counts[index]
    return total


def join_cell(slot: int, listing: Listing, starts: Any, members: Any, groups: Any) -> None:
    cell = listing.cell[slot]
    index, group = starts[cell] + listing.ticket[slot], cell // (TILE * GROUP)
    members[index] = slot
    if index == starts[group * TILE * GROUP]:
        groups[group] = 0


def sort_source(slot: int, listing: Listing, starts: Any, members: Any, sources: Any, slots: Any) -> None:
    """Within a cell by slot and not by ticket, so that every run sums its forces in the same order."""
    cell = listing.cell[slot]
    index = starts[cell]
    for member in range(starts[cell], starts[cell + 1]):
        index += members[member] < slot
    place, motion = load_source(listing.sources, slot)
    store_source(sources, index, place, motion)
    slots[index] = slot
