"""`python -m tests.station.checksum` prints a checksum of runs that use every stage of the model."""

import hashlib

import numpy as np

import sfm
from tests.scene.plans import box
from tests.station.buildings import crowd, flight, storeys
from tests.station.scenes import ROOM, bystanders, plan

# Enough people for eight threads: a run takes one for every 48.
BUSY_ROOM = plan(
    {"area": box(-10, 0, 10, 10), "count": 400, "choose": "quickest", "radius": {"min": 0.2, "max": 0.28}},
    {"area": box(0, 8, 2, 10), "rate": 4, "delay": {"min": 0, "max": 1}},
    bystanders(positions=[[7, 7], [-4, 3]]),
    walkable=[*ROOM, box(-10, 0, 0, 10)],
    obstacles="POLYGON ((7 4, 8 4.4, 7.4 5.3, 7 4))",
    exits={"east": box(11.5, 4.5, 12, 5.5), "west": box(-10, 4, -9.5, 6)},
    duration=6,
)
JAMMED_WALKWAY = {"model": "station", "n_p": 400, "n_iter": 70, "walkway": {"length": 20, "width": 6}}
STATION = storeys(
    [
        crowd("out", ["up"], train="train", count=50),
        crowd("in", ["train"], floor="high", area=box(18, 0, 22, 10), count=30, group_size=2),
        crowd("through_the_gates", ["down"], floor="high", area=box(25, 0, 28, 10), count=20),
    ],
    stairs={"stair": flight(6, width=3)},
    escalators={"escalator": flight(3, direction="up")},
    duration=45,
)
STATION["floors"]["low"]["trains"] = {
    "train": {"area": box(1, 0, 7, 10), "doors": [[2, 0], [5, 0]], "door_flow": 2, "times": [1], "dwell": 35}
}
STATION["floors"]["high"]["gates"] = {
    "gates": {"line": "LINESTRING (23.5 0, 23.5 10)", "inside": [20, 5], "inward": 3, "outward": 3}
}


def checksum(threads=1):
    digest = hashlib.sha256()
    for scenario in (BUSY_ROOM, JAMMED_WALKWAY, STATION):
        run = sfm.run(scenario, threads=threads)
        digest.update(run.trajectory.select_dtypes("number").to_numpy(float).tobytes())
        digest.update(repr(run.events.to_numpy().tolist()).encode())
        digest.update(np.nan_to_num(run.people[["entered", "left"]].to_numpy(float)).tobytes())
        digest.update(repr(run.summary | {"step_seconds": 0}).encode())
    return digest.hexdigest()


if __name__ == "__main__":
    print(checksum())
