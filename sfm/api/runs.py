"""A whole run of a scenario, and its results."""

from __future__ import annotations

import importlib
import os
import shutil
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import shapely

from sfm.api.simulation import Simulation
from sfm.errors import InputError
from sfm.spec.job import checked_job
from sfm.spec.scenario import Scenario, ScenarioSource
from sfm.tables.atomic import replacing
from sfm.tables.provenance import versions
from sfm.tables.recording import BYTES_PER_ROW, TRAJECTORY, people_table, rows_table, trajectory_writer
from sfm.tables.store import read_footer, read_json, read_table, write_json, write_table

if TYPE_CHECKING:
    import pandas as pd

Progress = Callable[[int, int], None]  # steps taken, and the most that the run takes


class Run:
    """The results in a run's folder. Tables are read when first asked for."""

    def __init__(self, folder: str | Path | None) -> None:
        self.folder = None if folder is None else Path(folder)

    @cached_property
    def trajectory(self) -> pd.DataFrame:
        return read_table(self._file("trajectory.parquet"))

    @cached_property
    def people(self) -> pd.DataFrame:
        return read_table(self._file("people.parquet"))

    @cached_property
    def summary(self) -> dict[str, Any]:
        return read_json(self._file("summary.json"))

    @cached_property
    def facts(self) -> dict[str, Any]:
        """How the run was made: the trajectory's footer."""
        return read_footer(self._file("trajectory.parquet"))

    def to_pedpy(self, floor: str | None = None) -> tuple[Any, Any]:
        """PedPy's TrajectoryData and WalkableArea."""
        # By name, so that an edit to the readers does not change the digest of a simulation's source.
        return importlib.import_module("sfm.tables.exports").to_pedpy(self, floor=floor)

    def _file(self, name: str) -> Path:
        assert self.folder is not None, "a run in memory holds all its results"
        return self.folder / name


def run(
    scenario: ScenarioSource = "walkway",
    *,
    variant: str = "grid",
    threads: int = 1,
    seed: int = 0,
    initial: str | Path | pd.DataFrame | None = None,
    out: str | Path | None = None,
    progress: Progress | None = None,
) -> Run:
    """Simulate a scenario to its end. The results stream to the folder `out`, or else stay in memory."""
    job = checked_job(scenario, variant, threads, seed)
    folder = None if out is None else Path(out)
    if initial is None:
        _check_room(job.scenario, job.scenario.n_p or 0, folder)
    recording = _Recording(
        job.scenario, variant=job.variant, threads=job.threads, seed=job.seed, initial=initial
    )
    _check_room(job.scenario, recording.staying(), folder)
    facts, result = recording.facts(), Run(folder)
    if initial is not None:
        facts["initial"] = str(initial) if isinstance(initial, str | Path) else "DataFrame"
    if folder is None:
        parts = [TRAJECTORY.empty_table()]
        recording.play(lambda rows: parts.append(rows_table(rows, copy=True)), progress)
        result.trajectory, result.people = pa.concat_tables(parts).to_pandas(), recording.people().to_pandas()
        result.summary, result.facts = recording.summary(), facts
        return result
    # All three are complete before the first takes its name; the summary is the last to.
    with (
        replacing(folder / "summary.json") as summary,
        replacing(folder / "people.parquet") as people,
        replacing(folder / "trajectory.parquet") as trajectory,
    ):
        with trajectory_writer(trajectory, facts) as writer:
            recording.play(lambda rows: writer.write_table(rows_table(rows)), progress)
        write_table(people, recording.people(), facts)
        write_json(summary, recording.summary())
    return result


class _Recording(Simulation):
    _records = True

    def play(self, write: Callable[[dict[str, Any]], None], progress: Progress | None) -> None:
        engine, steps = self._engine, self.job.scenario.steps
        while self.steps < steps and not self.ended:
            if engine.clock["paused"]:
                write(engine.take_frames())
            engine.advance(steps - self.steps)
            if progress:
                progress(self.steps, steps)
        if engine.clock["rows"]:
            write(engine.take_frames())

    def staying(self) -> int:
        """How many people are in every frame."""
        scene = self._engine.scene
        routeless = [index for index, crowd in enumerate(scene.crowds) if not crowd.route]
        return int((np.isin(scene.roster["crowd"], routeless) & (scene.roster["due"] <= 0)).sum())

    def people(self) -> pa.Table:
        scene = self._engine.scene
        return people_table(scene.roster, [crowd.name for crowd in scene.crowds], self._engine.world.journeys)

    def facts(self) -> dict[str, Any]:
        scene, job = self._engine.scene, self.job

        def wkt(area: shapely.Geometry) -> str:
            return shapely.to_wkt(
                shapely.transform(area, lambda xy: xy + scene.origin), rounding_precision=-1
            )

        return {
            "frame_rate": job.scenario.frame_rate,
            "scenario": job.scenario.resolved(),
            "seed": job.seed,
            "variant": job.variant,
            "threads": job.threads,
            "source_digest": job.source_digest(),
            "versions": versions(),
            "walkable_wkt": wkt(scene.walkable),
            "places": {place.name: wkt(place.area) for place in scene.places},
            "period": scene.period,
        }


def _check_room(scenario: Scenario, people: int, folder: Path | None) -> None:
    """Refuse a trajectory that cannot fit, counting only the people who never leave."""
    every = scenario.steps_per_frame
    rows = people * (scenario.steps // every + 1) if every else 0
    if folder is None:
        # Six columns of eight bytes, once for Arrow and once for pandas.
        needed, free = 96 * rows, os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        where = "memory"
    else:
        existing = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
        if not existing.is_dir():
            raise InputError(f"out = {str(folder)!r}: {existing} is a file, not a folder")
        needed, free, where = BYTES_PER_ROW * rows, shutil.disk_usage(existing).free, f"disk at {folder}"
    if needed > free:
        raise InputError(
            f"n_p = {people}, n_iter = {scenario.steps}, record_every = {every}: the trajectory needs about "
            f"{needed / 1e9:,.1f} GB, and the {where} has {free / 1e9:,.1f} GB; raise record_every, or set it to 0"
        )
