"""Ways across floors and gate lines: what lies beyond each link, worked out before a run."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sfm.scene.facilities import STAIR
from sfm.scene.routes import Routes
from sfm.scene.scene import Scene
from sfm.scene.tracks import distance_to

TYPICAL_SPEED = 1.34  # m/s; it weighs walking against riding where the best way on is chosen
_STAIR_CAPACITY = 0.93  # people/(m s), after Fruin

# A cost is metres at one's own speed, and seconds that take the same for everyone.
COST = np.dtype([("metres", "f8"), ("seconds", "f8")])


class Links(NamedTuple):
    through: Any  # COST by link, from its place to its exit point
    beyond: Any  # COST by link and place: the quickest way from its exit point, with no queues
    hops: NDArray[np.float64]  # by link and place: the fewest further links
    capacity: NDArray[np.float64]  # by link, people/s


def survey_links(scene: Scene, routes: Routes, radius: float) -> Links:
    links = scene.facilities.links
    passages = scene.facilities.passages[links["passage"]]
    is_stair, timed = passages["kind"] == STAIR, ~np.isnan(passages["speed"])
    factor = np.where(links["backward"], passages["backward_factor"], passages["forward_factor"])
    # The ways on both floors already count a stair's length, at the speed of the level.
    through = np.zeros((len(links), 2))
    through[:, 0] = passages["length"] * (np.where(timed, 0, 1 / np.where(timed, 1, factor)) - is_stair)
    through[:, 1] = np.where(timed, passages["length"] / passages["speed"], 0)

    beyond = np.zeros((len(links), len(scene.places), 2))
    for index, link in enumerate(links):
        for place in range(len(scene.places)):
            beyond[index, place, 0] = distance_to(routes, place, link["exit_x"], link["exit_y"], radius)
    to_next = beyond[:, links["place"]] + through
    hops = np.where(np.isfinite(beyond[..., 0]), 0.0, np.inf)
    one_hop = np.where(np.isfinite(to_next[..., 0]), 1.0, np.inf)
    for _ in range(len(links)):  # Bellman and Ford
        before = beyond.copy(), hops
        for following in range(len(links)):
            by_it = to_next[:, following, None] + beyond[following]
            beyond = np.where((_seconds(by_it) < _seconds(beyond) - 1e-9)[..., None], by_it, beyond)
            hops = np.minimum(hops, one_hop[:, following, None] + hops[following])
        if np.array_equal(beyond, before[0]) and np.array_equal(hops, before[1]):
            break
    capacity = np.where(
        is_stair, _STAIR_CAPACITY * passages["width"], 1 / np.where(is_stair, 1, passages["interval"])
    )
    return Links(through.view(COST)[..., 0].copy(), beyond.view(COST)[..., 0].copy(), hops, capacity)


def _seconds(costs: NDArray[np.float64]) -> NDArray[np.float64]:
    return costs[..., 0] / TYPICAL_SPEED + costs[..., 1]
