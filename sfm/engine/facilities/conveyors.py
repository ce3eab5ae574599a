"""Escalators and gates: a queue at the mouth, and kinematics in place of forces."""

import math

from sfm.compiler.exact import length
from sfm.compiler.jit import inlined
from sfm.engine.facilities.flights import log_passage, place_on, within
from sfm.engine.facilities.state import QUEUEING, RIDING, WALKING
from sfm.engine.goals import set_course
from sfm.engine.world import NO_PLACE, Person, World
from sfm.scene.facilities import ESCALATOR, GATE, NONE, STAIR

_STEP_ON_SECONDS = 0.7  # from the queue to the mouth; the same for all, so that passages keep their spacing
_STEP_ON_METRES = 0.6  # between the body and the mouth, at most
_WAIT_METRES = 0.3  # the same, where the first in the queue stands
_LANDING_METRES, _LANDING_FULL, _LANDING_SPEED = 2.0, 6, 0.25  # so many so near and so slow (m/s) fill it
# Where the ride begins. An odd length, so that no step ends right on a line that measures it.
_THRESHOLD = -0.0137  # m
_ON_TIME = 1e-9  # s


@inlined
def queue_up(world: World, person: Person, slot: int, speed: float) -> float:
    """Walk up to the mouth and wait there; returns the speed wanted."""
    index = world.facilities.links[person.link].passage
    passage, state, time = (
        world.facilities.passages[index],
        world.operations.conveyors[index],
        world.clock[0].time,
    )
    along, aside = within(world, passage, person.x, person.y)
    beside = math.copysign(max(abs(aside) - max(passage.width / 2 - person.radius, 0.0), 0.0), aside)
    metres = length(along, beside)
    if metres > 3 * _STEP_ON_METRES + person.radius:  # shoved out of the queue
        person.activity, person.lost = WALKING, True
        return speed
    ex, ey = beside * passage.ty - along * passage.tx, -beside * passage.tx - along * passage.ty
    set_course(person, ex / metres, ey / metres, metres, time)
    if metres < _STEP_ON_METRES + person.radius and metres < state.candidate_metres:
        state.candidate, state.candidate_metres = slot, metres
    if time < state.free_at:  # waiting for one's turn is no stall, however slow the service
        person.progress_at = world.itineraries.last_arrival[0, person.place] = time
    return speed if metres > _WAIT_METRES + person.radius else 0.0


@inlined
def take_on(world: World) -> None:
    """Each conveyor that is free takes whoever waits nearest."""
    clock, dt = world.clock[0], world.law.dt
    for index, passage in enumerate(world.facilities.passages):
        state = world.operations.conveyors[index]
        waits = state.candidate_metres < math.inf and clock.step > 0
        state.candidate_metres = math.inf
        if passage.kind == STAIR or not waits or clock.time < state.free_at - _ON_TIME:
            continue
        if state.blocked_at >= clock.step - 1 or (
            passage.kind == ESCALATOR and _landing_is_full(world, passage)
        ):
            continue
        person = world.people[state.candidate]
        # A belt's steps keep their own time; a gate's service starts with the person.
        keeps_time = passage.kind == ESCALATOR and clock.time - state.free_at < dt
        state.free_at = (state.free_at if keeps_time else clock.time) + passage.interval
        state.boarded += 1
        along, aside = within(world, passage, person.x, person.y)
        along -= _THRESHOLD
        abreast = passage.width >= 4 * person.radius - 1e-9
        lane = passage.width / 4 * (1 if state.boarded % 2 else -1) if abreast else 0.0
        person.vx = ((aside - lane) * passage.ty - along * passage.tx) / _STEP_ON_SECONDS
        person.vy = ((lane - aside) * passage.tx - along * passage.ty) / _STEP_ON_SECONDS
        person.activity, person.passage, person.began, person.squeezed = RIDING, index, clock.time, False
        world.itineraries.last_arrival[0, person.place] = clock.time


@inlined
def _landing_is_full(world: World, passage: Person) -> bool:
    x = passage.x + passage.length * passage.tx
    y = passage.y + passage.length * passage.ty + passage.to_floor * world.facilities.pitch
    slow = 0
    for slot in range(world.clock[0].inside):
        other = world.people[slot]
        if other.activity <= QUEUEING and length(other.x - x, other.y - y) < _LANDING_METRES:
            slow += length(other.vx, other.vy) < _LANDING_SPEED and other.desired_speed > 0
    return slow >= _LANDING_FULL


@inlined
def ride(world: World, person: Person) -> None:
    """Set a rider's velocity for the next step, or let them off."""
    clock, index = world.clock[0], person.passage
    passage, state = world.facilities.passages[index], world.operations.conveyors[index]
    along, _ = within(world, passage, person.x, person.y)
    place_on(world, person, passage, along)
    person.ex, person.ey = passage.tx, passage.ty
    person.out_of_reach = person.radius < along < passage.length - person.radius
    if along >= passage.length + person.radius:
        log_passage(world, person, passage, _number_in_line(world, index))
        person.activity, person.passage, person.place = WALKING, NONE, NO_PLACE
        person.last_x, person.last_y = person.x, person.y
        return
    if person.squeezed and along > passage.length / 2:
        state.blocked_at = clock.step
    person.squeezed = False
    # A belt stops only when someone before its end cannot give way.
    stopped = state.blocked_at >= clock.step - 1
    along -= _THRESHOLD
    if along > -1e-6:
        speed = 0.0 if stopped else passage.speed
        person.vx, person.vy = speed * passage.tx, speed * passage.ty
    elif along + (person.vx * passage.tx + person.vy * passage.ty) * world.law.dt > 0:
        last_part = -along / ((person.vx * passage.tx + person.vy * passage.ty) * world.law.dt)
        person.vx, person.vy = person.vx * last_part, person.vy * last_part
    if not stopped:
        person.progress_at = clock.time


@inlined
def _number_in_line(world: World, index: int) -> int:
    passages, number = world.facilities.passages, 0
    for other in range(index if passages[index].kind == GATE else 0):
        number += passages[other].element == passages[index].element
    return number
