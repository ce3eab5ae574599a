"""What an experiment is run on."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from sfm.api.runs import Run, run
from sfm.spec.scenario import Parameters, load_scenario


@dataclass(frozen=True)
class Subject:
    """A model with its constants, as a scenario gives them."""

    model: str = "station"
    preset: str | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)

    @property
    def constants(self) -> Parameters:
        return load_scenario(self._keys()).constants

    def with_parameters(self, values: Mapping[str, Any]) -> Self:
        return replace(self, parameters={**self.parameters, **values})

    def run(self, scene: Mapping[str, Any], seed: int, frame_seconds: float) -> Run:
        """Simulate the rest of a scenario in memory, with a frame about every `frame_seconds`."""
        steps_per_frame = max(round(frame_seconds / self.constants.dt), 1)
        return run({**self._keys(), **scene, "record_every": steps_per_frame}, seed=seed)

    def _keys(self) -> dict[str, Any]:
        return {"model": self.model, "preset": self.preset, "parameters": dict(self.parameters)}
