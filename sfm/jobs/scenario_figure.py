"""Draw one run of the scenarios study."""

from sfm.figures.run import story
from sfm.figures.style import save
from sfm.jobs.request import Request, serve


def main(request: Request) -> None:
    folder = request.input("trajectory.parquet").parent
    save(story(folder, title=folder.name), request.outputs[0])


if __name__ == "__main__":
    serve(main)
