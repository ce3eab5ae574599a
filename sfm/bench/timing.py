"""How our own simulations are timed: stepping only, without set-up, compilation or writing."""

from typing import NamedTuple

from sfm.api.simulation import Simulation
from sfm.spec.job import Job


class Lap(NamedTuple):
    """The work done in one timed stretch of steps."""

    seconds: float
    simulated_seconds: float
    person_steps: int
    pairs_evaluated: int


def start(job: Job) -> Simulation:
    return Simulation(job.scenario, variant=job.variant, threads=job.threads, seed=job.seed)


def lap(simulation: Simulation, steps: int) -> Lap:
    """Take `steps` more steps, timed by the simulation's own clock."""
    before = simulation.summary()
    simulation.step(steps)
    after = simulation.summary()
    keys = ("step_seconds", "simulated_seconds", "person_steps", "pairs_evaluated")
    return Lap(*(after[key] - before[key] for key in keys))


def repeated_runs(job: Job, repeats: int) -> list[Lap]:
    """The whole run again and again from the same start, so that each repeat does the same work."""
    return [lap(start(job), job.scenario.steps) for _ in range(repeats)]
