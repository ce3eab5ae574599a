"""What a rule asks of a job: settings and input paths on standard input, output paths as arguments."""

import json
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sfm.errors import InputError
from sfm.jobs.receipt import issuing_receipt


@dataclass(frozen=True)
class Request:
    spec: dict[str, Any]
    jobs: list[dict[str, Any]]  # the simulations to run, each as the fields of a `Job`
    source_digest: str
    inputs: list[Path]
    outputs: list[Path]

    @property
    def facts(self) -> dict[str, Any]:
        """For an output's footer, so that it tells how it was made when .snakemake/ is gone."""
        return {"spec": self.spec, "jobs": self.jobs, "source_digest": self.source_digest}

    def inputs_named(self, name: str) -> list[Path]:
        return [path for path in self.inputs if path.name == name]

    def input(self, name: str) -> Path:
        (path,) = self.inputs_named(name)
        return path

    def output(self, name: str) -> Path:
        (path,) = (path for path in self.outputs if path.name == name)
        return path


def serve(job: Callable[[Request], None]) -> None:
    """Read the request, and run `job` on it."""
    text, *inputs = os.fsdecode(sys.stdin.buffer.read()).removesuffix("\0").split("\0")
    given = json.loads(text)
    paths = [Path(path) for path in inputs], [Path(path) for path in sys.argv[1:]]
    try:
        with issuing_receipt(text, *paths):
            job(Request(given["spec"], given["jobs"], given["source_digest"], *paths))
    except InputError as error:
        print(f"sfm: {error}", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        sys.exit(f"sfm: {sys.argv[1]} was not made: {error}")
