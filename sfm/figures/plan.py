"""A floor, on axes in metres."""

import shapely
from matplotlib.axes import Axes
from shapely.plotting import plot_polygon

_SOLID = "#C8C8C8"


def draw_floor(axes: Axes, floor: shapely.Geometry) -> None:
    """White floor on grey solid."""
    plot_polygon(shapely.orient_polygons(floor), axes, False, facecolor="white", edgecolor="black", zorder=0)
    frame(axes, floor)
    axes.set_facecolor(_SOLID)


def frame(axes: Axes, shape: shapely.Geometry) -> None:
    left, bottom, right, top = shape.bounds
    margin = 0.02 * max(right - left, top - bottom)
    axes.set(xlim=(left - margin, right + margin), ylim=(bottom - margin, top + margin))
    axes.set(aspect="equal", xlabel="x (m)", ylabel="y (m)")
    axes.ticklabel_format(useOffset=False, style="plain")
    axes.grid(False)
