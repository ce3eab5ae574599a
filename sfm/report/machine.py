"""The machines and versions behind a report."""

import json
from collections.abc import Mapping

import pandas as pd

from sfm.bench.machine import machine_columns
from sfm.report.content import Table, labelled


def machine_table(timings: Mapping[str, pd.DataFrame]) -> Table:
    """One row for each machine that a study was timed on, and one for the machine that runs this."""
    here = machine_columns()
    parts = [
        table[list(here)].assign(used=f"{study} timings") for study, table in timings.items() if len(table)
    ]
    rows = pd.concat([*parts, pd.DataFrame([here | {"used": "this report"}])]).drop_duplicates()
    rows["versions"] = [", ".join(map(" ".join, json.loads(text).items())) for text in rows["versions"]]
    machines = rows.groupby(["machine", "system", "versions"], sort=False)["used"].unique().map(", ".join)
    labels = {"used": "Used for", "machine": "Processor", "system": "System", "versions": "Versions"}
    return Table("machine", "Machines and software.", labelled(machines.reset_index(), labels))
