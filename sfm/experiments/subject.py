"""What an experiment is run on."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sfm.api.runs import Run, run
from sfm.spec.scenario import load_scenario


@dataclass(frozen=True)
class Subject:
    """A model with its constants, as a scenario gives them."""

    model: str = "station"
    preset: str | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def run(self, scene: Mapping[str, Any], seed: int, frame_seconds: float) -> Run:
        """Simulate the rest of a scenario in memory, with a frame about every `frame_seconds`."""
        keys = {"model": self.model, "preset": self.preset, "parameters": dict(self.parameters)}
        steps_per_frame = max(round(frame_seconds / load_scenario(keys).constants.dt), 1)
        return run({**keys, **scene, "record_every": steps_per_frame}, seed=seed)
