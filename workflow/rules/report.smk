# The report, from the studies that the config names. Include this after all of them.

from sfm.spec.project import PROJECT

CAPTIONS = PROJECT / "workflow" / "report"

# Those of each module in sfm/report/sections/.
REPORT_TABLES = {
    "scaling": ["variants", "errors", "timings", "skipped"],
    "crowd": ["diagram"],
    "scenarios": ["runs"],
    "designs": ["overall", "differences", "means"],
    "validation": ["summary", "causes", "scorecard", "sources"],
    "peers": ["ratios"],
}


def summaries(study):
    """A study's tables and figures, without its single runs."""
    folders = {f"results/{study}", f"results/{study}/figures"}
    return [f"{file}" for file in getattr(rules, study).input if os.path.dirname(file) in folders]


def caption(study, figure):
    """Figures that are named by the config share their study's caption."""
    candidates = (CAPTIONS / study / f"{Path(figure).stem}.rst", CAPTIONS / f"{study}.rst")
    return next((str(path) for path in candidates if path.exists()), "")


SUMMARIES = {study: found for study in CONFIG.studies if (found := summaries(study))}
PICTURES = {
    study: {file: caption(study, file) for file in found if file.endswith(".png")}
    for study, found in SUMMARIES.items()
}
TABLES = ["machine", *(f"{study}_{name}" for study in SUMMARIES for name in REPORT_TABLES.get(study, []))]


report: str(CAPTIONS / "workflow.rst")


rule report:
    input:
        [file for found in SUMMARIES.values() for file in found if not file.endswith(".png")],
        [
            report(
                file, caption=text or None, category=study.capitalize(), labels={"figure": Path(file).stem}
            )
            for study, pictures in PICTURES.items()
            for file, text in pictures.items()
        ],
        sorted({text for pictures in PICTURES.values() for text in pictures.values() if text}),
        CAPTIONS / "page.html",
    output:
        report(update("results/report/report.html"), category="Report", labels={"page": "the whole study"}),
        [report(file, category="Tables") for file in files("results/report", *(f"{t}.csv" for t in TABLES))],
        files("results/report", "launch.json", *(f"{table}.tex" for table in TABLES)),
        files(
            "results/report", *(f"{study}_{Path(f).stem}.pdf" for study in PICTURES for f in PICTURES[study])
        ),
    log:
        "results/logs/report.log",
    localrule: True
    resources:
        machine=1,
    params:
        **call(
            "report",
            spec=lambda _: {
                "studies": PICTURES,
                "config": CONFIG.model_dump(
                    mode="json", exclude_unset=True, include={"studies", *SUMMARIES}
                ),
                "launch": LAUNCH._asdict(),
            },
        ),
    shell:
        COMMAND


WHOLE_STUDY = [[getattr(rules, study).input for study in CONFIG.studies], rules.report.output]
