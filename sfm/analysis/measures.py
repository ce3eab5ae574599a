"""All measures of one trajectory, taken together in one pass (and a second for lanes)."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias, Unpack

import numpy as np
import pandas as pd
import shapely

from sfm.analysis import lanes
from sfm.analysis.areas import AreaMeter, area_summary, fundamental_diagram
from sfm.analysis.journeys import TrackMeter, journey_summary
from sfm.analysis.lines import LineMeter, line_summary, n_t_curve
from sfm.analysis.maps import MapMeter
from sfm.analysis.motion import SPEED_STEP, Meter, Window, feed, window_of
from sfm.analysis.references import fruin_bands, level_of_service
from sfm.analysis.regions import Region, repeated
from sfm.analysis.strays import StrayMeter
from sfm.analysis.voronoi import VoronoiMeter
from sfm.errors import InputError
from sfm.tables.shapes import Shape, area_of, line_of
from sfm.tables.trajectory import Reading, Source, Trajectory, open_trajectory

EXTRAS = ("voronoi", "lanes", "maps", "journeys")
TABLES = ("areas", "fundamental", "crossings", "lines", "outside", *EXTRAS)
_FASTEST_WALK = 8.0  # m/s

Shapes: TypeAlias = Shape | Mapping[str, Shape] | None


@dataclass(frozen=True)
class Analysis:
    """`summary` holds JSON types, with None for what could not be measured. Tables are in long form."""

    summary: dict[str, Any]
    tables: dict[str, pd.DataFrame] = field(repr=False)
    walkable: shapely.Geometry | None = field(repr=False)


def analyse(
    source: Source,
    *,
    areas: Shapes = None,
    lines: Shapes = None,
    frames: Window = None,
    extras: Collection[str] = EXTRAS,
    bands: str = "walkway",
    cell: float | None = None,
    speed_step: int = SPEED_STEP,
    **reading: Unpack[Reading],
) -> Analysis:
    """Measure a Run, a run's folder, a trajectory file or a DataFrame.

    `areas` and `lines` are one shape or shapes by name, added to those of a run's scenario. `frames` is
    (first, last), both included. `extras=()` measures only classic density, speed and flow.
    """
    fruin_bands(bands)
    if unknown := set(extras) - set(EXTRAS):
        raise InputError(f"extras = {min(unknown)!r}: choose from {', '.join(EXTRAS)}")
    trajectory = open_trajectory(source, **reading).on_one_floor()
    window = window_of(trajectory, frames)
    survey = _Survey(trajectory, window, bands, extras)
    survey.place(areas, lines, cell)
    feed(trajectory, survey.meters(), speed_step)
    summary = {
        "source": trajectory.name,
        "status": trajectory.status,
        "stalled": trajectory.status == "stalled",
        "floor": trajectory.floor,
        "frame_rate": trajectory.frame_rate,
        "frames": [window[0], window[-1]] if window else None,
        "people": len(trajectory.ids),
        "rows": trajectory.rows,
        "bands": bands.lower(),
        "speed_step": speed_step,
        **survey.results(),
    }
    tables = {name: _stacked(parts) for name, parts in survey.tables.items()}
    return Analysis(_as_json(summary), tables, trajectory.walkable)


class _Survey:
    """The meters of one analysis, and what they find."""

    def __init__(self, trajectory: Trajectory, window: range, bands: str, extras: Collection[str]) -> None:
        self.trajectory, self.window, self.bands, self.extras = trajectory, window, bands, extras
        self.tables: dict[str, list[pd.DataFrame]] = {}
        self.notes: list[str] = []
        if trajectory.status == "stalled":
            self.notes.append("the run stalled, so these figures include people who were stuck")
        if not trajectory.rows:
            self.notes.append("the trajectory has no rows: nobody walked, or record_every was 0")

    def place(self, areas: Shapes, lines: Shapes, cell: float | None) -> None:
        trajectory, window, extras = self.trajectory, self.window, self.extras
        walkable, period = trajectory.walkable, trajectory.period
        self.areas = {name: area_of(shape, key) for name, key, shape in self._named(areas, "area")}
        self.lines = {name: line_of(shape, key) for name, key, shape in self._named(lines, "line")}
        with_cells = self.areas if "voronoi" in extras else {}
        if with_cells and walkable is None:
            self.notes.append("Voronoi measures need the walkable area (--walkable)")
            with_cells = {}
        if not self.areas and not self.lines and walkable is not None:
            self.areas = {"walkable": walkable}
            if period:
                self.lines = {"middle": shapely.LineString([(period / 2, y) for y in walkable.bounds[1::2]])}
        regions = {name: Region(area, period) for name, area in self.areas.items()}
        self.classic = {name: AreaMeter(trajectory, region, window) for name, region in regions.items()}
        self.voronoi = {name: VoronoiMeter(trajectory, area, window) for name, area in with_cells.items()}
        self.headings = {
            name: lanes.HeadingMeter(trajectory, regions[name]) for name in regions if "lanes" in extras
        }
        self.counters = {name: LineMeter(trajectory, line) for name, line in self.lines.items()}
        self.tracks = TrackMeter(trajectory)
        self.map = MapMeter(trajectory, window, cell, self.bands) if "maps" in extras else None
        self.strays = StrayMeter(trajectory) if walkable is not None else None

    def _named(self, given: Shapes, kind: str) -> list[tuple[str, str, Shape]]:
        """The scenario's shapes and the given ones, each with its name and the key to blame."""
        own = self.trajectory.facts.get("scenario", {}).get("measure", {}).get(f"{kind}s", {})
        named = {
            name: (f"{self.trajectory.name}: measure.{kind}s.{name}", shape) for name, shape in own.items()
        }
        if isinstance(given, Mapping):
            named |= {
                str(name): (f"{kind} {name}" if name != kind else kind, shape)
                for name, shape in given.items()
            }
        elif given is not None:
            named[kind] = (kind, given)
        return [(name, *rest) for name, rest in named.items()]

    def meters(self) -> list[Meter]:
        single = [meter for meter in (self.tracks, self.map, self.strays) if meter is not None]
        named: list[Meter] = [
            *self.classic.values(),
            *self.voronoi.values(),
            *self.headings.values(),
            *self.counters.values(),
        ]
        return [*single, *named]

    def results(self) -> dict[str, Any]:
        counted = {
            name: lanes.LaneMeter(self.trajectory, meter, self.window)
            for name, meter in self.headings.items()
        }
        if counted := {name: meter for name, meter in counted.items() if meter.is_counterflow}:
            feed(self.trajectory, counted.values())
        results: dict[str, Any] = {
            "areas": {name: self._area(name, counted.get(name)) for name in self.areas},
            "lines": {name: self._line(name) for name in self.lines},
        }
        if "journeys" in self.extras:
            results["journeys"] = journey_summary(self._keep("journeys", self.tracks.table()))
        if self.map is not None:
            self._keep("maps", self.map.table())
        if self.strays is not None:
            results["outside"] = self._outside(self.strays)
        self._check_tracks()
        return results | {"notes": self.notes}

    def _keep(self, name: str, table: pd.DataFrame, **labels: str) -> pd.DataFrame:
        for key, label in labels.items():
            table.insert(0, key, label)
        self.tables.setdefault(name, []).append(table)
        return table

    def _area(self, name: str, counted: lanes.LaneMeter | None) -> dict[str, Any]:
        area, walkable = self.areas[name], self.trajectory.walkable
        series = self._keep("areas", self.classic[name].table(), area=name)
        series["level"] = level_of_service(series["density"], self.bands)
        self._keep("fundamental", fundamental_diagram(series), method="classic", area=name)
        summary = area_summary(series, self.bands) | {"voronoi_density": None, "voronoi_speed": None}
        if name in self.voronoi:
            cells = self._keep("voronoi", self.voronoi[name].table(), area=name)
            self._keep("fundamental", fundamental_diagram(cells), method="voronoi", area=name)
            summary |= {"voronoi_density": cells["density"].mean(), "voronoi_speed": cells["speed"].mean()}
        if counted is not None:
            table = self._keep("lanes", counted.table(), area=name)
            summary |= {column: table[column].mean() for column in lanes.COLUMNS}
        if self.trajectory.rows and not series["count"].any():
            self.notes.append(f"nobody is ever in area {name!r}; shapes are in metres")
        elif walkable is not None:
            off = (
                1
                - area.intersection(repeated(walkable, self.trajectory.period, *area.bounds[::2])).area
                / area.area
            )
            if off > 0.01:
                self.notes.append(f"{off:.0%} of area {name!r} is not walkable, which lowers its densities")
        return summary | {"size": area.area, "wkt": area.wkt}

    def _line(self, name: str) -> dict[str, Any]:
        line, crossed = self.lines[name], self._keep("crossings", self.counters[name].table(), line=name)
        self._keep("lines", n_t_curve(self.trajectory, crossed, self.window), line=name)
        return line_summary(self.trajectory, line, crossed, self.window) | {"wkt": line.wkt}

    def _outside(self, strays: StrayMeter) -> dict[str, Any]:
        if not strays.count:
            return {"rows": 0, "first": []}
        first = self._keep("outside", strays.table()).head(10).to_dict("records")
        self.notes.append(
            f"{strays.count:,} of {self.trajectory.rows:,} positions lie outside the walkable area and have "
            "no Voronoi cell; the first is person {id} in frame {frame}, at ({x:g}, {y:g})".format(**first[0])
        )
        return {"rows": strays.count, "first": first}

    def _check_tracks(self) -> None:
        trajectory, tracks = self.trajectory, self.tracks.tracks
        if len(trajectory.floors) <= 1 and (missing := self.tracks.missing_rows()):
            self.notes.append(f"tracks have gaps of {missing:,} rows in all, which densities do not count")
        seconds = (tracks["last"] - tracks["first"]).sum() / trajectory.frame_rate
        if not trajectory.facts and (distance := tracks["distance"].sum()) > _FASTEST_WALK * seconds:
            self.notes.append(
                f"people move at {distance / seconds:.3g} m/s; check the unit, the frame rate and the columns"
            )


def _stacked(parts: list[pd.DataFrame]) -> pd.DataFrame:
    return parts[0] if len(parts) == 1 else pd.concat(parts, ignore_index=True)


def _as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_json(item) for key, item in value.items()}
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value
