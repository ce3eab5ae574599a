"""Where someone is on a stair or conveyor: their height, and the change of floors halfway."""

import math

from sfm.compiler.jit import inlined
from sfm.engine.facilities.state import PASSED, WALKING, floor_of, log
from sfm.engine.world import NO_PLACE, Person, World
from sfm.scene.facilities import NONE, STAIR


@inlined
def within(world: World, passage: Person, x: float, y: float) -> tuple[float, float]:
    """A point as metres along the passage from its first mouth, and to the left of its middle."""
    dx, dy = x - passage.x, y - floor_of(world, y) * world.facilities.pitch - passage.y
    return dx * passage.tx + dy * passage.ty, dy * passage.tx - dx * passage.ty


@inlined
def place_on(world: World, person: Person, passage: Person, along: float) -> None:
    """Give them the height of this point of the passage, and the floor of its nearer end."""
    heights, share = world.facilities.heights, min(max(along / passage.length, 0.0), 1.0)
    person.z = heights[passage.from_floor] + share * (heights[passage.to_floor] - heights[passage.from_floor])
    floors = (passage.from_floor if share <= 0.5 else passage.to_floor) - floor_of(world, person.y)
    if floors != 0:
        person.y += floors * world.facilities.pitch
        person.last_x, person.last_y = person.x, person.y
        if person.activity == WALKING and person.place >= 0:
            world.itineraries.last_arrival[0, person.place], person.place = world.clock[0].time, NO_PLACE


@inlined
def find_flight(world: World, person: Person) -> float:
    """Note whether they are on or near a stair, and return the speed in plan that they want there."""
    floor, time, was_on = floor_of(world, person.y), world.clock[0].time, person.passage
    person.z, person.passage, person.near_stair = world.facilities.heights[floor], NONE, False
    speed = person.desired_speed
    for index, stair in enumerate(world.facilities.passages):
        if stair.kind != STAIR or (floor != stair.from_floor and floor != stair.to_floor):
            continue
        along, aside = within(world, stair, person.x, person.y)
        outside = max(-along, along - stair.length, abs(aside) - stair.width / 2)
        person.near_stair |= outside < world.walls.reach
        if outside < 0:
            if index != was_on:
                person.began, person.began_on = time, floor
            person.passage = index
            place_on(world, person, stair, along)
            forward = person.ex * stair.tx + person.ey * stair.ty > 0
            factor = stair.forward_factor if forward else stair.backward_factor
            speed = speed * factor if math.isnan(stair.speed) else stair.speed
    if was_on != NONE and was_on != person.passage and floor != person.began_on:
        stair = world.facilities.passages[was_on]
        log_passage(world, person, stair, int(floor == stair.from_floor))
    return speed


@inlined
def log_passage(world: World, person: Person, passage: Person, part: int) -> None:
    queued = person.began if math.isnan(person.queued) else person.queued
    log(world, person, passage.element, PASSED, part, queued, person.began)
    person.queued = math.nan
