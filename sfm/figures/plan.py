"""A floor plan with its places, crowds and ways, and the fault in it if there is one."""

import textwrap

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection
from matplotlib.figure import Figure
from shapely.plotting import plot_line, plot_polygon

from sfm.figures.style import PALETTE, new_figure
from sfm.scene.journeys import Journeys
from sfm.scene.outlines import PlanError, parts
from sfm.scene.routes import Routes
from sfm.scene.scene import Place, Scene

_SOLID, _EXIT, _WAYPOINT, _FAULT = "#C8C8C8", "#009E73", "#CC79A7", "#D55E00"
_CROWDS = [colour for colour in PALETTE if colour not in (_EXIT, _WAYPOINT, _FAULT)]
_MOST_BODIES = 20_000  # of a crowd
_MOST_WAYS = 12
_MOST_NAMES = 40


def draw_floor(axes: Axes, walkable: shapely.Geometry, origin: tuple[float, float] = (0, 0)) -> None:
    """White floor on grey solid, on axes in metres. `origin` is added to the floor's coordinates."""
    floor = _moved(walkable, origin)
    plot_polygon(shapely.orient_polygons(floor), axes, False, facecolor="white", edgecolor="black", zorder=0)
    _frame(axes, floor)
    axes.set_facecolor(_SOLID)


def draw_places(axes: Axes, places: tuple[Place, ...], origin: tuple[float, float] = (0, 0)) -> None:
    for place in places:
        area, colour = _moved(place.area, origin), _EXIT if place.is_exit else _WAYPOINT
        plot_polygon(area, axes, False, facecolor=colour, edgecolor=colour, alpha=0.35, zorder=1)
        if len(places) <= _MOST_NAMES:
            box = {"boxstyle": "round,pad=0.15", "color": "white", "alpha": 0.8}
            x, y = area.representative_point().coords[0]
            axes.text(x, y, _short(place.name), ha="center", va="center", fontsize=8, bbox=box, zorder=5)


def plan_figure(title: str, scene: Scene | None, routes: Routes | None, fault: PlanError | None) -> Figure:
    """What `sfm check` draws. A fault may leave no routes to draw, or no scene."""
    outline = fault.outline if fault else None
    extent = outline if scene is None else scene.walkable
    left, bottom, right, top = shapely.bounds(extent)
    height = float(np.clip(8 * (top - bottom) / max(right - left, 1e-9), 1.5, 8))
    figure, axes = new_figure(size=(9, height + 1.6))
    axes.set_title(textwrap.fill(title, 95), color=_FAULT if fault else "black")
    if scene is None:
        for part in parts(outline):
            if part.length:
                plot_line(part.boundary if part.area else part, axes, False, color="black", linewidth=1)
        _frame(axes, outline)
    else:
        draw_floor(axes, scene.walkable, scene.origin)
        draw_places(axes, scene.places, scene.origin)
        _draw_crowds(axes, scene, routes)
    if fault and fault.where:
        axes.plot(*fault.where, "o", ms=18, mfc="none", mec=_FAULT, mew=2.5, zorder=6, clip_on=False)
        axes.autoscale()
    return figure


def _draw_crowds(axes: Axes, scene: Scene, routes: Routes | None) -> None:
    handles, names = [], []
    for index, crowd in enumerate(scene.crowds):
        people = scene.roster[scene.roster["crowd"] == index]
        if not len(people):
            continue
        colour = _CROWDS[index % len(_CROWDS)]
        starts = crowd.spots if len(crowd.spots) else np.column_stack([people["x"], people["y"]])
        shown = starts[:_MOST_BODIES] + scene.origin
        if len(crowd.spots) or not people["radius"].any():
            axes.plot(*shown.T, ".", color=colour, ms=2.5, zorder=3)
        else:
            sizes = 2 * people["radius"][:_MOST_BODIES]
            bodies = EllipseCollection(
                sizes, sizes, 0, units="xy", offsets=shown, facecolor=colour, alpha=0.6
            )
            bodies.set_offset_transform(axes.transData)
            axes.add_collection(bodies)
        for walk in Journeys(scene, routes).sample(index, _MOST_WAYS) if routes else ():
            axes.plot(*(walk + scene.origin).T, color=colour, lw=0.8, zorder=2)
        handles += axes.plot([], [], "o", color=colour)
        names.append(f"{_short(crowd.name)} ({len(people):,})")
    if 0 < len(names) <= _MOST_NAMES:
        axes.figure.legend(handles, names, loc="outside lower center", ncols=min(len(names), 4))


def _frame(axes: Axes, shape: shapely.Geometry) -> None:
    left, bottom, right, top = shape.bounds
    margin = 0.02 * max(right - left, top - bottom)
    axes.set(xlim=(left - margin, right + margin), ylim=(bottom - margin, top + margin))
    axes.set(aspect="equal", xlabel="x (m)", ylabel="y (m)")
    axes.ticklabel_format(useOffset=False, style="plain")
    axes.grid(False)


def _moved(shape: shapely.Geometry, origin: tuple[float, float]) -> shapely.Geometry:
    return shapely.transform(shape, lambda points: points + origin)


def _short(name: str) -> str:
    return name if len(name) <= 30 else f"{name[:29]}…"
