"""The files that come with the package: the workflow, the configs and the lock file."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1]
# A wheel holds them inside the package, a checkout beside it.
PROJECT = PACKAGE / "project" if (PACKAGE / "project").is_dir() else PACKAGE.parent
