"""A long run's progress on disk, from which it resumes to the same bits."""

import shutil
import time
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from sfm.engine.engine import Engine
from sfm.tables.atomic import replacing

_PREFIX = ".checkpoint-"


class Checkpoints:
    """The engine's state, and the trajectory up to it in whole parts, in a hidden folder beside the results.

    The folder is named after all that decides the run, so no other run can resume from it.
    """

    def __init__(self, out: Path, fingerprint: str, seconds: float) -> None:
        self._folder, self._seconds = out / f"{_PREFIX}{fingerprint}", seconds
        self._saved_at = time.monotonic()
        self.parts = 0

    def resume(self, engine: Engine) -> None:
        """Put the engine where the last checkpoint left it. After a damaged one the run starts over."""
        try:
            with np.load(self._folder / "state.npz") as saved:
                state = dict(saved)
            for part in range(state["parts"]):
                pq.read_metadata(self._part(part))
        except (OSError, ValueError, EOFError, zipfile.BadZipFile):
            return
        self.parts = int(state.pop("parts"))
        engine.restore(state)

    @property
    def due(self) -> bool:
        return time.monotonic() - self._saved_at >= self._seconds

    def save(self, engine: Engine, trajectory: Path) -> None:
        """Keep the state, and take the closed file `trajectory` as the next part."""
        with replacing(self._part(self.parts)) as partial:
            trajectory.replace(partial)
        self.parts += 1
        state: dict[str, Any] = engine.snapshot()
        with replacing(self._folder / "state.npz") as partial, partial.open("wb") as file:
            np.savez(file, parts=self.parts, **state)
        self._saved_at = time.monotonic()

    def replay(self, write: Callable[[pa.Table], None]) -> None:
        for part in range(self.parts):
            with pq.ParquetFile(self._part(part)) as file:
                for group in range(file.num_row_groups):
                    write(file.read_row_group(group))

    def clear(self) -> None:
        """Remove this run's checkpoint, and those of the runs that it has replaced."""
        for folder in self._folder.parent.glob(f"{_PREFIX}*"):
            shutil.rmtree(folder, ignore_errors=True)

    def _part(self, number: int) -> Path:
        return self._folder / f"part{number}"
