"""Tables of a whole study: gathered from its jobs, and written for people to read."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from sfm.tables.atomic import replacing
from sfm.tables.store import read_table


def read_all(paths: Iterable[Path]) -> pd.DataFrame:
    return pd.concat([read_table(path) for path in paths], ignore_index=True)


def write_csv(path: Path, table: pd.DataFrame) -> None:
    """For tables that hold no text of the user's, which a spreadsheet might take for a formula."""
    with replacing(path) as partial:
        table.to_csv(partial, index=False, float_format="%.6g")
