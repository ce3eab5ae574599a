"""The whole config: its files merged, checked, and held against the limits before any job starts."""

import io
import shutil
from collections.abc import Iterable, Mapping
from itertools import accumulate
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator
from ruamel.yaml import YAML

from sfm.errors import InputError
from sfm.spec.base import BYTES_PER_ROW, AnyCase, KeyProblem, Section, suggestion, validate
from sfm.spec.documents import parse_settings, read_document
from sfm.spec.scenario import SHIPPED
from sfm.spec.study.calibration import Calibration
from sfm.spec.study.crowd import CrowdStudy
from sfm.spec.study.designs import DesignsStudy
from sfm.spec.study.peers import Peers
from sfm.spec.study.scaling import Scaling
from sfm.spec.study.scenarios import ScenariosStudy
from sfm.spec.study.validation import Validation
from sfm.spec.study.walkway import Listed, WalkwayStudy

MAX_JOBS = 100_000
DEFAULTS = SHIPPED.parent / "config.yaml"
RESULTS = Path("results")


class Config(Section):
    """Every key but `studies` is one study, with a target of the same name."""

    studies: Listed[Annotated[str, AnyCase]]  # those that plain `snakemake` runs
    scaling: Scaling
    crowd: CrowdStudy
    scenarios: ScenariosStudy = Field(default_factory=ScenariosStudy)
    designs: DesignsStudy
    validation: Validation
    peers: Peers
    calibrate: Calibration

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        known = [name for name in type(self).model_fields if name != "studies"]
        for name in self.studies:
            if name not in known:
                raise KeyProblem("studies", name, f"no such study; {suggestion(name, known)}")
        jobs = {name: getattr(self, name).job_count() for name in known}
        if (total := sum(jobs.values())) > MAX_JOBS:
            largest = max(jobs, key=jobs.__getitem__)
            problem = f"the config asks for {total:,} jobs, more than the limit of {MAX_JOBS:,}"
            raise KeyProblem(largest, f"{jobs[largest]:,} jobs", problem)
        return self


def load_config(files: Iterable[str | Path], settings: Iterable[str] = ()) -> Config:
    """Later files override earlier ones key by key, and KEY=VALUE `settings` override them all."""
    layers = [(str(file), read_document(Path(file))) for file in files]
    layers += [("--config", parse_settings([setting])) for setting in settings]
    sources, documents = zip(*layers, strict=True)
    merged = list(accumulate(documents, _merged))
    try:
        config = validate(Config, merged[-1], sources[-1])
    except InputError as error:
        raise _blame(error, sources, merged) from None
    _check_disk(config, sources[-1])
    return config


def as_yaml(settings: Mapping[str, Any]) -> str:
    writer, text = YAML(typ="safe", pure=True), io.StringIO()
    writer.sort_base_mapping_type_on_output, writer.width = False, 110  # type: ignore[assignment]
    writer.dump(settings, text)
    return text.getvalue()


def _merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, Mapping) and isinstance(changes, Mapping)):
        return changes
    before = {str(key).lower(): value for key, value in base.items()}
    changed = {str(key).lower() for key in changes}
    kept = {key: value for key, value in base.items() if str(key).lower() not in changed}
    return kept | {key: _merged(before.get(str(key).lower()), value) for key, value in changes.items()}


def _blame(error: InputError, sources: Iterable[str], merged: list[Any]) -> InputError:
    """The same complaint, naming the first file that gives rise to it."""
    *earlier, last = sources
    for source, document in zip(earlier, merged, strict=False):
        try:
            validate(Config, document, source)
        except InputError as found:
            if str(found).removeprefix(source) == str(error).removeprefix(last):
                return found
    return error


def _check_disk(config: Config, source: str) -> None:
    free = shutil.disk_usage(RESULTS if RESULTS.is_dir() else ".").free
    needed = 0
    for name in config.studies:
        study = getattr(config, name)
        if not isinstance(study, WalkwayStudy) or not (every := study.scenario.steps_per_frame):
            continue
        cells = [cell for cell in study.cells() if not (RESULTS / name / cell.folder).is_dir()]
        sizes = {cell: cell.n_p * (cell.n_iter // every + 1) * BYTES_PER_ROW for cell in cells}
        needed += sum(sizes.values())
        if needed > free:
            largest = max(sizes, key=sizes.__getitem__)
            raise InputError(
                f"{source}: {name}: n_p = {largest.n_p}, n_iter = {largest.n_iter}: the trajectories need "
                f"about {needed / 1e9:,.1f} GB and the disk has {free / 1e9:,.1f} GB free; "
                f"lower these or raise {name}.scenario.record_every"
            )
