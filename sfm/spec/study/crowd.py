"""The crowd study: density, speed and flow on the walkway, from free flow to a jam."""

from typing import Self

from pydantic import model_validator

from sfm.spec.base import KeyProblem, NonNegative, Seed
from sfm.spec.study.walkway import Axis, Cell, Iterations, People, VariantName, WalkwayStudy, check_variants


class CrowdStudy(WalkwayStudy):
    n_p: Axis[People]
    n_iter: Iterations
    seeds: Axis[Seed]
    variant: VariantName = "grid"
    warm_up: NonNegative  # s

    def cells(self) -> list[Cell]:
        return [Cell(self.variant, n_p, self.n_iter, seed) for n_p in self.n_p for seed in self.seeds]

    def job_count(self) -> int:
        return 2 * len(self.n_p) * len(self.seeds)  # each run is simulated, then measured

    @model_validator(mode="after")
    def _has_frames_to_measure(self) -> Self:
        check_variants("variant", [self.variant], self.scenario.model)
        every = self.scenario.steps_per_frame
        if every == 0:
            raise KeyProblem("scenario.record_every", 0, "the statistics need recorded frames")
        last_frame = self.n_iter // every / self.scenario.frame_rate
        if self.warm_up >= last_frame:
            problem = f"leaves nothing to measure: n_iter = {self.n_iter} ends at {last_frame:g} s"
            raise KeyProblem("warm_up", self.warm_up, problem)
        return self
