"""How Snakemake was called, which is all that decides the config."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sfm.spec.study.config import Config, load_config


class Launch(NamedTuple):
    snakefile: str = "Snakefile"
    configfiles: Sequence[str] = ()
    settings: Sequence[str] = ()  # KEY=VALUE

    def files(self) -> list[Path]:
        return [Path(self.snakefile).parent / "config" / "config.yaml", *map(Path, self.configfiles)]

    def config(self) -> Config:
        return load_config(self.files(), self.settings)

    def arguments(self) -> list[str]:
        """For `snakemake`, after any targets."""
        snakefile = [self.snakefile] if self.snakefile != "Snakefile" else []
        options = {"--snakefile": snakefile, "--configfile": self.configfiles, "--config": self.settings}
        return [word for option, values in options.items() if values for word in (option, *values)]
