"""What a report is made of. All text here is plain; each format escapes it in its own way."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, NamedTuple

import pandas as pd

Results = Callable[[str], pd.DataFrame]  # a study's table, by its file's name


class Headline(NamedTuple):
    value: str
    meaning: str


class Table(NamedTuple):
    name: str
    caption: str
    frame: pd.DataFrame  # the columns `X low` and `X high` are an interval about `X`
    folded: bool = False

    def shown(self) -> pd.DataFrame:
        """As text, rounded, with each interval beside its value."""
        frame, columns = self.frame, {}
        ends = {f"{name} {end}" for name in frame for end in ("low", "high") if f"{name} low" in frame}
        for name in (name for name in frame if name not in ends):
            bounds = [frame[end] for end in (f"{name} low", f"{name} high") if end in ends]
            columns[name] = [with_interval(*values) for values in zip(frame[name], *bounds, strict=True)]
        return pd.DataFrame(columns, dtype=object)

    def is_numeric(self, column: str) -> bool:
        return self.frame[column].dtype.kind in "iuf"


@dataclass
class Section:
    title: str
    findings: list[str] = field(default_factory=list)
    headlines: list[Headline] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    method: str = ""
    first_figures: tuple[str, ...] = ()  # shown before the study's others
    folded_figures: tuple[str, ...] = ()  # those that repeat a table


def number(value: Any) -> str:
    """Three significant digits, but all of a whole part; nothing for a missing value."""
    if pd.isna(value):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{int(value):,}"
    if isinstance(value, Real):
        return f"{value:,.0f}" if 999.5 <= abs(float(value)) < math.inf else f"{value:.3g}"
    return str(value)


def with_interval(value: Any, low: float = math.nan, high: float = math.nan) -> str:
    if pd.isna(low) or number(low) == number(high):
        return number(value)
    return f"{number(value)} ({number(low)} to {number(high)})"


def labelled(frame: pd.DataFrame, labels: dict[str, str]) -> pd.DataFrame:
    """These columns under these labels, each with its `_low` and `_high` if it has them."""
    ends = {"": "", "_low": " low", "_high": " high"}
    names = {key + old: label + new for key, label in labels.items() for old, new in ends.items()}
    return frame[[key for key in names if key in frame]].rename(columns=names).reset_index(drop=True)


def in_words(values: Iterable[Any]) -> str:
    *first, last = [number(value) for value in values] or ["none"]
    return f"{', '.join(first)} and {last}" if first else last


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (int(count) != 1)}"
