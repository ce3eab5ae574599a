"""A simulation that is stepped by hand."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sfm.engine.engine import Engine
from sfm.engine.stalls import find_stall
from sfm.errors import InputError
from sfm.scene.build import build_scene
from sfm.spec.job import checked_job
from sfm.spec.scenario import ScenarioSource

if TYPE_CHECKING:
    import pandas as pd

INITIAL_COLUMNS = ("x", "y", "vx", "vy", "desired_speed", "goal_x", "goal_y")


class Simulation:
    """One scenario in motion. Making it compiles its kernels, or loads them from the cache.

    `initial` replaces the scenario's people with the rows of a file or DataFrame that has INITIAL_COLUMNS.
    """

    _records = False

    def __init__(
        self,
        scenario: ScenarioSource = "walkway",
        *,
        variant: str = "grid",
        threads: int = 1,
        seed: int = 0,
        initial: str | Path | pd.DataFrame | None = None,
    ) -> None:
        self.job = checked_job(scenario, variant, threads, seed)
        columns: Any = initial
        label = "initial"
        if isinstance(initial, str | Path):
            from sfm.tables.delimited import read_columns

            columns, label = read_columns(initial, INITIAL_COLUMNS), str(initial)
        scene = build_scene(self.job.scenario, self.job.seed, columns, label)
        self._engine = Engine(scene, self.job, self.job.scenario.steps_per_frame if self._records else 0)

    @property
    def time(self) -> float:
        """Simulated seconds."""
        return float(self._engine.clock["time"])

    @property
    def steps(self) -> int:
        return int(self._engine.clock["step"])

    @property
    def ended(self) -> bool:
        """Whether everyone has left, or nobody can; further steps then do nothing."""
        return bool(self._engine.clock["ended"])

    def step(self, count: int = 1) -> None:
        """Take `count` steps, also beyond the scenario's n_iter or duration."""
        if isinstance(count, bool) or not isinstance(count, int | np.integer) or count < 0:
            raise InputError(f"step: count = {count!r}: should be a whole number, 0 or more")
        while count > 0 and not self.ended:
            count -= self._engine.advance(int(count))

    def state(self) -> pd.DataFrame:
        """A copy of everyone inside, by id. Its columns are id and INITIAL_COLUMNS."""
        import pandas as pd

        world = self._engine.world
        slots = world.slot_of[world.present[: self._engine.clock["inside"]]]
        state = pd.DataFrame({name: world.people[name][slots] for name in ("id", *INITIAL_COLUMNS)})
        state[["x", "y"]] += world.origin
        state[["goal_x", "goal_y"]] += world.origin
        return state

    def summary(self) -> dict[str, Any]:
        """The content of summary.json, so far."""
        engine, scenario = self._engine, self.job.scenario
        clock, tallies, journeys = engine.clock, engine.world.tallies, engine.world.journeys
        stall = find_stall(engine.world, engine.parameters.stall_seconds)
        return {
            "status": "stalled" if stall else "time_limit" if engine.expects_more() else "finished",
            "demanded": len(journeys),
            "arrived": int(np.isfinite(journeys["left"]).sum()),
            "inside": int(clock["inside"]),
            "waiting": int(clock["waiting"]),
            "simulated_seconds": self.time,
            "steps": self.steps,
            "frame_rate": scenario.frame_rate,
            "person_steps": int(clock["person_steps"]),
            "step_seconds": engine.step_seconds,
            "pairs_evaluated": int(tallies["pairs"].sum()),
            "wall_stops": int(tallies["wall_stops"].sum()),
            "deepest_overlap": float(tallies["deepest_overlap"].max()),
            "stall": stall,
        }
