"""A table for LaTeX. It needs the package longtable, and breaks across pages."""

import re

from sfm.report.content import Table

_COMMANDS = str.maketrans(
    {letter: f"\\{letter}" for letter in "&%$#_{}"}
    # After a row's \\ these would be read as its options, and the rest would join into ligatures.
    | {letter: f"{{{letter}}}" for letter in "[]*'"}
    | {"-": "-{}", "`": r"\textasciigrave{}", '"': r'\texttt{"}'}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"≤": r"$\leq$", "≥": r"$\geq$", "−": "$-$", "Δ": r"$\Delta$", "ρ": r"$\rho$"}
)


def escaped(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f]+", " ", text).translate(_COMMANDS)


def _width(name: str, texts: list[str], numeric: bool) -> float:
    """In letters: a whole number or the longest word, and more where text is long."""
    longest = max(map(len, texts), default=0)
    words = " ".join([name, *texts]).split()
    return 2 + max(*map(len, words), longest if numeric else min(longest, 80) ** 0.75)


def latex(table: Table) -> str:
    shown = table.shown()
    widths = [_width(name, list(texts), table.is_numeric(name)) for name, texts in shown.items()]
    shares = [0.995 * width / sum(widths) for width in widths]
    columns = "".join(rf"p{{\dimexpr {share:.4f}\linewidth-2\tabcolsep\relax}}" for share in shares)
    aligned = [r"\raggedleft" if table.is_numeric(name) else r"\raggedright" for name in shown]

    def row(texts: list[str]) -> str:
        cells = (f"{side} {escaped(text)}" for side, text in zip(aligned, texts, strict=True))
        return " & ".join(cells) + r" \tabularnewline"

    head = [r"\hline", row(list(shown)), r"\hline"]
    lines = [
        r"\begingroup\setlength{\tabcolsep}{3pt}\renewcommand{\arraystretch}{1.2}",
        r"\scriptsize" if sum(widths) > 70 else r"\small",
        rf"\begin{{longtable}}{{{columns}}}",
        rf"\caption{{{escaped(table.caption)}}}\label{{tab:{table.name}}}\\",
        *(*head, r"\endfirsthead", *head, r"\endhead"),
        *map(row, shown.to_numpy().tolist()),
        r"\hline",
        r"\end{longtable}",
        r"\endgroup",
    ]
    return "\n".join(lines) + "\n"
