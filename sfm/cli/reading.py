"""The options that say how to read a trajectory, shared by the commands that take one."""

from pathlib import Path
from typing import Annotated, Any

import typer

Source = Annotated[Path, typer.Argument(help="A run's folder or a trajectory file.")]
Walkable = Annotated[str | None, typer.Option(metavar="WKT", help="The walkable area, or a .wkt file.")]
Unit = Annotated[str | None, typer.Option(metavar="m|cm|mm", help="The file's unit, if it states none.")]
Fps = Annotated[float | None, typer.Option(metavar="F", help="Frames a second, if the file states none.")]
Floor = Annotated[str | None, typer.Option(metavar="NAME", help="The floor, where there are several.")]
Columns = Annotated[
    str | None, typer.Option(metavar="NAMES", help="A text file's columns in order, such as frame,id,x,z,y.")
]
Period = Annotated[
    float | None, typer.Option(metavar="L", help="x wraps round at this length (a run says so itself).")
]


def reading(columns: str | None, **others: Any) -> Any:
    return others | {"columns": columns.split(",") if columns else None}
