"""Draw the figures of the validation study."""

from sfm.figures.style import save
from sfm.figures.validation import figures
from sfm.jobs.request import Request, serve
from sfm.spec.cases import Case
from sfm.tables.store import read_table


def main(request: Request) -> None:
    card, readings = (read_table(request.input(f"{name}.parquet")) for name in ("scorecard", "readings"))
    for name, figure in figures(card, readings, {name: Case(**case) for name, case in request.spec.items()}):
        save(figure, request.output(f"{name}.png"))


if __name__ == "__main__":
    serve(main)
