"""Neighbour cells: points sorted row by row, so that those near a place form a few runs."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sfm.compiler.exact import Real, round_even
from sfm.compiler.jit import inlined, outlined, uint

LAYOUT = np.dtype(
    [
        ("first_column", "i8"),
        ("first_row", "i8"),
        ("columns", "i8"),
        ("rows", "i8"),
        ("columns_per_metre", "f8"),
        ("rows_per_metre", "f8"),
        ("periodic", "?"),
    ],
    align=True,
)


class Cells(NamedTuple):
    x: NDArray[np.float64]  # the points to sort, filled in by the caller
    y: NDArray[np.float64]
    cell: NDArray[np.int32]
    # Cell c holds the points order[starts[c]:starts[c + 1]], in ascending order.
    order: NDArray[np.int32]
    starts: NDArray[np.int32]
    layout: NDArray[np.void]


class Period(NamedTuple):
    length: float  # 0 where x does not wrap
    inverse: float


def period_of(length: float) -> Period:
    return Period(length, 1 / length if length else 0.0)


@inlined
def _most_cells(points: int) -> int:
    return 4 * points + 20_000


def new_cells(points: int) -> Cells:
    floats = (np.zeros(points) for _ in range(2))
    indices = (np.zeros(size, np.int32) for size in (points, points, _most_cells(points)))
    return Cells(*floats, *indices, np.zeros(1, LAYOUT))  # type: ignore[call-arg, arg-type]


@inlined
def nearest_image(dx: Real, period: Period) -> Real:
    return dx - round_even(dx * period.inverse) * period.length


@inlined
def wrapped(x: float, period: Period) -> float:
    """x in [0, length)."""
    if period.length == 0 or 0 <= x < period.length:
        return x
    x -= math.floor(x / period.length) * period.length
    return x if 0 <= x < period.length else 0.0


@outlined
def sort_points(cells: Cells, count: int, width: float, height: float, period: Period) -> None:
    """Counting sort into cells of at least this size, over the points' extent. x must be `wrapped`."""
    layout = cells.layout[0]
    _lay_out(cells, count, width, height, period)
    total = layout.columns * layout.rows
    starts = cells.starts
    for cell in range(total + 2):
        starts[cell] = 0
    for point in range(count):
        column = min(column_of(layout, cells.x[point]), layout.columns - 1)
        cells.cell[point] = row_of(layout, cells.y[point]) * layout.columns + column
    for point in range(count):
        starts[cells.cell[point] + 2] += 1
    running = 0
    for cell in range(2, total + 2):
        running += starts[cell]
        starts[cell] = running
    for point in range(count):
        cell = cells.cell[point] + 1
        cells.order[starts[cell]] = point
        starts[cell] += 1


@inlined
def _lay_out(cells: Cells, count: int, width: float, height: float, period: Period) -> None:
    layout = cells.layout[0]
    left = right = cells.x[0]
    bottom = top = cells.y[0]
    for point in range(count):
        left, right = min(left, cells.x[point]), max(right, cells.x[point])
        bottom, top = min(bottom, cells.y[point]), max(top, cells.y[point])
    layout.periodic = period.length > 0
    # Borders lie on multiples of the size, so that people far away do not change who shares a cell.
    while True:
        if layout.periodic:
            layout.first_column, layout.columns = 0, max(int(period.length / width), 1)
            layout.columns_per_metre = layout.columns / period.length
        else:
            layout.columns_per_metre = 1 / width
            layout.first_column = math.floor(left * layout.columns_per_metre)
            layout.columns = column_of(layout, right) + 1
        layout.rows_per_metre = 1 / height
        layout.first_row = math.floor(bottom * layout.rows_per_metre)
        layout.rows = row_of(layout, top) + 1
        if float(layout.columns) * layout.rows + 2 <= _most_cells(count):
            return
        width, height = 2 * width, (2 * height if 2 * width > height else height)


@inlined
def column_of(layout: np.record, x: float) -> int:
    return math.floor(x * layout.columns_per_metre) - layout.first_column


@inlined
def row_of(layout: np.record, y: float) -> int:
    return math.floor(y * layout.rows_per_metre) - layout.first_row


@inlined
def rows_between(layout: np.record, bottom: float, top: float) -> range:
    return range(max(row_of(layout, bottom), 0), min(row_of(layout, top) + 1, layout.rows))


@inlined
def runs_between(cells: Cells, row: int, left: float, right: float) -> tuple[int, int, int, int]:
    """The bounds in `order` of two runs that hold a row's points from left to right, each at most once.

    The second is empty unless the span crosses a periodic seam.
    """
    layout = cells.layout[0]
    columns, base = layout.columns, row * layout.columns
    first, end = column_of(layout, left), column_of(layout, right) + 1
    beyond = 0
    if first < 0 or end > columns:
        if not layout.periodic or end - first >= columns:
            first, end = (
                (0, columns) if layout.periodic else (min(max(first, 0), columns), max(min(end, columns), 0))
            )
        else:
            turns = first // columns
            first, end = first - turns * columns, end - turns * columns
            end, beyond = min(end, columns), max(end - columns, 0)
    starts = cells.starts
    return (
        starts[uint(base + first)],
        starts[uint(base + end)],
        starts[uint(base)],
        starts[uint(base + beyond)],
    )
