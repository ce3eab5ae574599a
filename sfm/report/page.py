"""The report's page: one file, with no script and nothing to fetch."""

import base64
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from sfm.report.content import Section


class Picture(NamedTuple):
    png: Path
    caption: str

    @property
    def address(self) -> str:
        return f"data:image/png;base64,{base64.b64encode(self.png.read_bytes()).decode()}"


def page(
    template: Path, sections: Mapping[str, Section], pictures: Mapping[str, Sequence[Picture]], **facts: Any
) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(template.read_text("utf-8")).render(
        sections=sections, pictures=pictures, **facts
    )
