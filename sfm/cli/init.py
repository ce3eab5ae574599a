"""`sfm init`: make a study folder."""

from pathlib import Path
from typing import Annotated

import typer


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder, or one to add to.")],
) -> None:
    """Make a folder in which `snakemake -j8` runs the study."""
    from sfm.spec.study.folder import make_study_folder

    make_study_folder(folder)
    print(f"Made {folder}. In it, run: snakemake -j8 --configfile config/quick.yaml")
