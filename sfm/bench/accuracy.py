"""How far a variant is from another, over single steps: in longer runs chaos would swamp it."""

import numpy as np
import pandas as pd

from sfm.api.simulation import Simulation
from sfm.bench.timing import start
from sfm.spec.job import Job


def step_errors(job: Job, reference: Job) -> pd.DataFrame:
    """From each state that `reference` passes through, both take one step. Errors are |Δv| in m/s."""
    leader = start(reference)
    errors = []
    for _ in range(reference.scenario.steps):
        shared = leader.state()
        errors.append(np.hypot(*(_next_velocity(job, shared) - _next_velocity(reference, shared)).T))
        leader.step(1)
    error = np.concatenate(errors)
    row = {
        "variant": job.variant,
        "n_p": job.scenario.n_p,
        "n_iter": reference.scenario.steps,
        "median_error": np.median(error),
        "rms_error": np.sqrt(np.mean(error**2)),
        "max_error": error.max(),
    }
    return pd.DataFrame([row])


def _next_velocity(job: Job, state: pd.DataFrame) -> np.ndarray:
    simulation = Simulation(job.scenario, variant=job.variant, initial=state)
    simulation.step(1)
    return simulation.state()[["vx", "vy"]].to_numpy()
