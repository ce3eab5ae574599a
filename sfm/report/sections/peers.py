"""Speed beside other programs."""

from typing import Any

from sfm.report.content import Results, Section, Table, counted, labelled

_LABELS = {
    "scene": "Scene",
    "n_p": "People",
    "variant": "Variant",
    "peer": "Peer",
    "goal": "Goal",
    "ratio": "Ratio",
    "ratio_per_simulated_second": "Per simulated second",
    "verdict": "Verdict",
}


def section(results: Results, settings: dict[str, Any]) -> Section:
    ratios = results("ratios.parquet")
    met, missed = ((ratios["verdict"] == verdict).sum() for verdict in ("met", "missed"))
    return Section(
        "Beside other programs",
        findings=[
            f"Of {counted(len(ratios), 'comparison')}, {met} met the goal, {missed} missed it and "
            f"{len(ratios) - met - missed} were skipped."
        ],
        tables=[Table("ratios", "The peer's time per person and step over ours.", labelled(ratios, _LABELS))],
        method="All programs were timed in turn on one core of one machine, and each counts with its best "
        "lap.",
    )
