"""How fast the variants are, and how accurate."""

from typing import Any

import pandas as pd

from sfm.report.content import Headline, Results, Section, Table, counted, in_words, labelled, number

_LABELS = {
    "variant": "Variant",
    "n_p": "People",
    "n_iter": "Steps",
    "density": "Fixed density (1/m²)",
    "threads": "Threads",
    "time": "Time per person and step (µs)",
    "speed_up": "Speed-up over baseline",
    "of_peak": "Share of peak flop rate (%)",
}


def section(results: Results, settings: dict[str, Any]) -> Section:
    speed, errors, skipped = results("speed.parquet"), results("errors.parquet"), results("skipped.csv")
    scale = 1e6 / speed["person_steps"]
    cells = speed.assign(
        time=speed["seconds"] * scale,
        time_low=speed["fastest"] * scale,
        time_high=speed["slowest"] * scale,
        of_peak=100 * speed["flops"] / speed["peak_flops"],
    )
    labels = _LABELS | ({"machine": "Machine"} if cells["machine"].nunique() > 1 else {})
    labels |= {"gpu": "GPU"} if cells["gpu"].any() else {}
    single = cells[cells["threads"] == 1].sort_values(["n_p", "n_iter"], kind="stable")
    largest = (
        single[single["density"].isna()].drop_duplicates(["machine", "variant"], keep="last").sort_index()
    )
    error_labels = {
        "variant": "Variant",
        "median_error": "Median",
        "rms_error": "Rms",
        "max_error": "Largest",
    }
    skipped_labels = {key: label for key, label in _LABELS.items() if key in skipped} | {"reason": "Reason"}
    report = Section(
        "Speed and accuracy",
        findings=[
            f"The Helbing–Molnár model was timed on the walkway in {counted(len(cells), 'configuration')}; "
            f"{len(skipped):,} more of the grid were skipped."
        ],
        tables=[
            Table(
                "variants",
                "Each variant's largest crowd on the fixed walkway, on one thread: median and range of the "
                "repeats. A speed-up needs a run of baseline of the same size.",
                labelled(largest, {k: v for k, v in labels.items() if k not in ("density", "threads")}),
            ),
            Table(
                "errors",
                f"Error in velocity (m/s) after one step, against baseline, with {errors['n_p'].max():,} "
                "people.",
                labelled(errors, error_labels),
            ),
            Table("timings", "Every configuration that was timed.", labelled(cells, labels), folded=True),
            Table(
                "skipped", "Configurations that were skipped.", labelled(skipped, skipped_labels), folded=True
            ),
        ],
        method=f"Each configuration had the machine to itself. It ran once as a warm-up, and then "
        f"{counted(settings['repeats'], 'time')} from the same start; only stepping was timed, and the "
        "median counts. Timings of different machines are never compared. The model is chaotic, so errors "
        f"are taken over single steps, from each of {counted(errors['n_iter'].max(), 'state')} of a run of "
        "baseline.",
        first_figures=("time_against_n_p", "speed_up"),
    )
    _add_speed(report, single, cells[cells["threads"] > 1].dropna(subset="thread_speed_up"))
    if len(others := errors[errors["variant"] != "baseline"]):
        report.findings.append(
            f"After one step, no velocity of {in_words(others['variant'])} differs from baseline's by more "
            f"than {number(others['max_error'].max())} m/s."
        )
    return report


def _add_speed(report: Section, single: pd.DataFrame, threaded: pd.DataFrame) -> None:
    compared = single[single["speed_up"].notna() & (single["variant"] != "baseline")]
    if len(compared):
        best = _of_largest(compared, "speed_up")
        meaning = (
            f"the speed of baseline, by {best.variant} with {best.n_p:,} people on {best.gpu or 'one thread'}"
        )
        report.headlines.append(Headline(f"{number(best.speed_up)}×", meaning))
        report.findings.append(
            f"The largest crowd timed with baseline and another variant is {best.n_p:,} people. There the "
            f"best of the others is {best.variant}, at {number(best.speed_up)} times the speed of baseline."
        )
    if len(single):
        best = _of_largest(single.assign(rate=1 / single["time"]), "rate")
        meaning = (
            f"per person and step, by {best.variant} with {best.n_p:,} people on {best.gpu or 'one thread'}"
        )
        report.headlines.append(Headline(f"{number(best.time)} µs", meaning))
    if len(threaded):
        best = _of_largest(threaded, "thread_speed_up")
        report.findings.append(
            f"With {best.n_p:,} people, {best.variant} on {best.threads} threads runs at "
            f"{number(best.thread_speed_up)} times its speed on one."
        )


def _of_largest(cells: pd.DataFrame, merit: str) -> Any:
    """The best cell of the largest crowd and longest run, where noise matters least."""
    return cells.sort_values(["n_p", "n_iter", merit]).iloc[-1]
