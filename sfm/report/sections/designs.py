"""Designs compared on paired seeds."""

from typing import Any

import pandas as pd

from sfm.report.content import Headline, Results, Section, Table, counted, labelled, number, with_interval

_ABOUT = {"design": "Design", "measure": "Measure", "subject": "Of", "unit": "Unit", "seeds": "Seeds"}


def section(results: Results, settings: dict[str, Any]) -> Section:
    runs, means, differences = (
        _worded(results(f"{name}.parquet")) for name in ("runs", "means", "differences")
    )
    baseline = runs["design"].iloc[0]
    journeys = differences[(differences["measure"] == "mean journey") & (differences["subject"] == "")]
    overall = means[means["subject"] == ""].merge(differences.drop(columns="seeds"), how="left")
    overall = overall.assign(place=overall["design"].map([*runs["design"]].index)).drop(columns="subject")
    quickest = overall[overall["measure"] == "mean journey"].nsmallest(1, "value")
    endings = {
        "stalled": "stalled: no mean or difference includes a stalled run",
        "time_limit": "ran out of time: only the journeys that ended count",
    }
    return Section(
        "Designs",
        findings=[
            *(
                f"With {row.design} instead of {baseline}, the mean journey changes by "
                f"{with_interval(row.difference, row.difference_low, row.difference_high)} s."
                for row in journeys.itertuples()
            ),
            *(
                f"Of {counted(len(runs), 'run')}, {count:,} {ending}."
                for status, ending in endings.items()
                if (count := int((runs["status"] == status).sum()))
            ),
        ],
        headlines=[
            Headline(f"{number(row.value)} s", f"the shortest mean journey of the designs, with {row.design}")
            for row in quickest.itertuples()
        ],
        tables=[
            Table(
                "overall",
                f"Means for everyone, and differences from {baseline}, with 95 % intervals.",
                labelled(
                    overall.sort_values(["measure", "place"]),
                    _ABOUT | {"value": "Mean", "difference": "Difference"},
                ),
            ),
            Table(
                "differences",
                f"Each design less {baseline}, seed by seed.",
                labelled(differences, _ABOUT | {"difference": "Difference"}),
                folded=True,
            ),
            Table("means", "Each design's means.", labelled(means, _ABOUT | {"value": "Mean"}), folded=True),
        ],
        method=f"Each design ran on the same "
        f"{counted(runs['seed'].nunique(), 'seed')}. Intervals are Student's at 95 %; that of a difference "
        "is over the pairs of runs that share a seed.",
    )


def _worded(table: pd.DataFrame) -> pd.DataFrame:
    return (
        table.assign(measure=table["measure"].str.replace("_", " ").str.replace(" at e ", " at E "))
        if "measure" in table
        else table
    )
