"""The memory and time to ask of a cluster for a job. Generous, since too little ends the job."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sfm.spec.job import Job
from sfm.spec.scenario import Walkway

_BASE_MB = 1500  # two Snakemake processes, the libraries and the compiler
_BASE_MINUTES = 5  # start-up, and compiling on a kind of CPU that the cache has not met
_MARGIN = 3  # for a slower node

_BYTES_A_PERSON = 1000
_PERSON_STEP_SECONDS = {"helbing": 2e-7, "station": 2e-6}
_PAIR_SECONDS = {"baseline": 3e-8, "numpy": 8e-8}
_VECTOR_PAIR_SECONDS = 7e-9
_NEIGHBOURHOOD = 150  # m² in which a neighbour grid looks for pairs of `helbing`
_PLAN_DENSITY = 4  # people/m², since a floor plan may jam
_ROW_SECONDS = 1e-7

_READ_SECONDS_A_MB = 0.1
_UNPACKED = 10  # bytes in memory for a byte of a table
_STREAMED_MB = 3000  # the most that reading a trajectory takes


class Needs(NamedTuple):
    mem_mb: int
    minutes: int


def needs(simulations: Iterable[Job], laps: int, input_bytes: Mapping[str, int]) -> Needs:
    """For a job that reads these files, and runs each of its simulations `laps` times."""
    simulations = list(simulations)
    streamed = [size / 1e6 for name, size in input_bytes.items() if name.endswith("trajectory.parquet")]
    read_mb = sum(input_bytes.values()) / 1e6
    memory = (
        max(map(_people, simulations), default=0) * _BYTES_A_PERSON / 1e6
        + min(_UNPACKED * max(streamed, default=0), _STREAMED_MB)
        + _UNPACKED * (read_mb - sum(streamed))
    )
    seconds = laps * sum(map(_seconds, simulations)) + read_mb * _READ_SECONDS_A_MB
    return Needs(_BASE_MB + math.ceil(memory), _BASE_MINUTES + round(_MARGIN * seconds / 60))


def is_small(needs: Needs) -> bool:
    """Whether waiting in a queue would take longer than the work."""
    return needs.minutes <= 2 * _BASE_MINUTES


def _people(job: Job) -> int:
    scenario = job.scenario
    if scenario.crowds:
        return sum(scenario.size_of(crowd) for crowd in scenario.crowds)
    return scenario.n_p or 0


def _seconds(job: Job) -> float:
    """On one core: threads are not counted on, since they gain little in a small crowd."""
    scenario, every = job.scenario, job.scenario.steps_per_frame
    pairs = _partners(job) * _PAIR_SECONDS.get(job.variant, _VECTOR_PAIR_SECONDS)
    recording = _ROW_SECONDS / every if every else 0
    return _people(job) * scenario.steps * (_PERSON_STEP_SECONDS[scenario.model] + pairs + recording)


def _partners(job: Job) -> float:
    """The pairs that are evaluated for one person."""
    scenario, people = job.scenario, _people(job)
    if job.implementation.all_pairs:
        return people
    area = math.prod((scenario.walkway or Walkway()).size(people))
    return min(people, _NEIGHBOURHOOD * (_PLAN_DENSITY if scenario.crowds else people / area))
