"""JuPedSim at its best: no trajectory writer, no Python between steps, and each model's own time step."""

import time

import jupedsim

from sfm.bench.scenes import DESIRED_SPEED, RADIUS, Floor
from sfm.bench.timing import Lap

_MODELS = {
    "social_force": (jupedsim.SocialForceModel, jupedsim.SocialForceModelAgentParameters),
    "collision_free_speed": (
        jupedsim.CollisionFreeSpeedModel,
        jupedsim.CollisionFreeSpeedModelAgentParameters,
    ),
}


def start(floor: Floor, model: str, dt: float) -> jupedsim.Simulation:
    kind, agent = _MODELS[model]
    simulation = jupedsim.Simulation(model=kind(), geometry=floor.walkable, dt=dt)
    for stream in floor.streams:
        stage = simulation.add_exit_stage(stream.exit)
        route = {
            "stage_id": stage,
            "journey_id": simulation.add_journey(jupedsim.JourneyDescription([stage])),
        }
        for x, y in stream.positions:
            simulation.add_agent(agent(position=(x, y), radius=RADIUS, desired_speed=DESIRED_SPEED, **route))
    return simulation


def lap(simulation: jupedsim.Simulation, steps: int) -> Lap:
    """Anyone who leaves during the lap is counted for all of it, which favours JuPedSim."""
    people = simulation.agent_count()
    begun = time.perf_counter()
    simulation.iterate(steps)
    return Lap(time.perf_counter() - begun, steps * simulation.delta_time(), steps * people, 0)
