"""The validation study's rules, on a small batch."""

import subprocess
import sys
from pathlib import Path

import pandas as pd

SNAKEFILE = Path(__file__).parents[2] / "Snakefile"
CONFIG = """
validation:
  models:
    bold: {model: helbing, parameters: {look_ahead: 0.5, wall_strength: 2}}
  batches:
    - {name: few, cases: [rimea1, imo4, alternation], models: [bold, helbing], seeds: [0, 1]}
"""


def test_the_study_scores_and_draws(tmp_path):
    (tmp_path / "few.yaml").write_text(CONFIG)
    command = [
        sys.executable,
        "-m",
        "snakemake",
        "validation",
        "-j2",
        "-s",
        SNAKEFILE,
        "--configfile",
        "few.yaml",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr

    results = tmp_path / "results/validation"
    card = pd.read_parquet(results / "scorecard.parquet").set_index(["case", "name"]).sort_index()
    assert card.loc["rimea1", "verdict"].to_dict() == {"bold": "pass", "helbing": "pass"}
    assert card.loc["imo4", "verdict"].to_dict() == {"bold": "miss", "helbing": "stalled"}
    assert "stalled on 2 of 2 seeds" in (results / "scorecard.md").read_text("utf-8")
    drawn = {path.name for path in results.glob("figures/*.p??")}
    assert drawn == {"scorecard.png", "scorecard.pdf", "paper.png", "paper.pdf"}
