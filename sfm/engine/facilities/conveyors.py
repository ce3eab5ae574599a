"""Escalators and gates: a queue at the mouth, and kinematics in place of forces."""

import math

from sfm.compiler.exact import length
from sfm.compiler.jit import inlined
from sfm.engine.facilities.flights import log_passage, place_on, within
from sfm.engine.facilities.state import QUEUEING, RIDING, WALKING, floor_of
from sfm.engine.goals import set_course
from sfm.engine.world import NO_PLACE, ON_TIME, Person, World
from sfm.scene.facilities import ESCALATOR, GATE, NONE, STAIR

_STEP_ON_SECONDS = 0.7  # from the queue to the mouth; the same for all, so that passages keep their spacing
_STEP_ON_METRES = 0.6  # between the body and the mouth, at most
_WAIT_METRES = 0.3  # the same, where the first in the queue stands
_LANDING_METRES, _LANDING_FULL, _LANDING_SPEED = 2.0, 6, 0.25  # so many so near and so slow (m/s) fill it
# Where the ride begins. An odd length, so that no step ends right on a line that measures it.
_THRESHOLD = -0.0137  # m
_LOOKS, _BRUSH = 7, 0.01  # moments at which the way onto a conveyor is checked, and the overlap allowed (m)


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
    to_lane = length(along, aside - _lane(passage, person.radius, state.boarded))
    if metres < _STEP_ON_METRES + person.radius and to_lane < state.candidate_metres:
        state.candidate, state.candidate_metres = slot, to_lane
    if time < state.free_at:  # waiting for one's turn is no stall, however slow the service
        person.progress_at = world.itineraries.last_arrival[0, person.place] = time
    return speed if metres > _WAIT_METRES + person.radius else 0.0


@inlined
def take_on(world: World) -> None:
    """Each conveyor that is free takes whoever waits nearest, and one that is blocked halts."""
    clock, dt = world.clock[0], world.law.dt
    for index, passage in enumerate(world.facilities.passages):
        state = world.operations.conveyors[index]
        waits = state.candidate_metres < math.inf and clock.step > 0
        state.candidate_metres = math.inf
        if passage.kind == STAIR:
            continue
        if state.blocked_at >= clock.step - 1:
            _halt(world, index)
            continue
        if not waits or clock.time < state.free_at - ON_TIME:
            continue
        if passage.kind == ESCALATOR and _landing_is_full(world, passage):
            continue
        person = world.people[state.candidate]
        lane = _lane(passage, person.radius, state.boarded)
        if not _has_room(world, index, person, lane):
            continue
        # A belt's steps keep their own time; a gate's service starts with the person.
        keeps_time = passage.kind == ESCALATOR and clock.time - state.free_at < dt
        state.free_at = (state.free_at if keeps_time else clock.time) + passage.interval
        state.boarded += 1
        along, aside = within(world, passage, person.x, person.y)
        along -= _THRESHOLD
        person.vx = ((aside - lane) * passage.ty - along * passage.tx) / _STEP_ON_SECONDS
        person.vy = ((lane - aside) * passage.tx - along * passage.ty) / _STEP_ON_SECONDS
        person.side_x, person.side_y = person.vx, person.vy  # kept, to go on with if the belt stops
        person.activity, person.passage, person.began, person.squeezed = RIDING, index, clock.time, False
        world.itineraries.last_arrival[0, person.place] = clock.time


@inlined
def _halt(world: World, index: int) -> None:
    """All riders in the same step, so that they keep their spacing; also those who are stepping on."""
    for slot in range(world.clock[0].inside):
        rider = world.people[slot]
        if rider.passage == index:
            rider.vx = rider.vy = 0.0
            if within(world, world.facilities.passages[index], rider.x, rider.y)[0] < _THRESHOLD - 1e-6:
                rider.began += world.law.dt


@inlined
def _lane(passage: Person, radius: float, boarded: int) -> float:
    """Metres left of the middle. An escalator's riders stand on alternate sides, as far as they fit."""
    aside = min(passage.width / 4, passage.width / 2 - radius) if passage.kind == ESCALATOR else 0.0
    return max(aside, 0.0) * (-1 if boarded % 2 else 1)


@inlined
def _has_room(world: World, index: int, person: Person, lane: float) -> bool:
    """Whether someone who steps on now stays clear of every rider until their own ride begins."""
    clock, passage, clear = world.clock[0], world.facilities.passages[index], True
    along, aside = within(world, passage, person.x, person.y)
    for slot in range(clock.inside):
        other = world.people[slot]
        for look in range(1, _LOOKS + 1 if other.passage == index else 0):
            share = look / _LOOKS
            seconds = share * _STEP_ON_SECONDS
            stepping = min(max(other.began + _STEP_ON_SECONDS - clock.time, 0.0), seconds)
            x, y = other.x + other.vx * stepping, other.y + other.vy * stepping
            ahead, left = within(world, passage, x, y)
            ahead += passage.speed * (seconds - stepping) - (along + share * (_THRESHOLD - along))
            left -= aside + share * (lane - aside)
            clear &= length(ahead, left) > person.radius + other.radius - _BRUSH
    return clear


@inlined
def stop_behind(world: World, person: Person) -> None:
    """Someone who is held on a landing cannot give way, so the conveyor stands until they set off."""
    clock = world.clock[0]
    last_step = clock.step + int((person.sets_off - clock.time) / world.law.dt)
    for index, passage in enumerate(world.facilities.passages):
        along, aside = within(world, passage, person.x, person.y)
        beyond = along - passage.length
        if (
            passage.to_floor == floor_of(world, person.y)
            and 0 < beyond < person.radius + 2 * world.top_radius + passage.speed * world.law.dt
            and abs(aside) < passage.width / 2 + person.radius
        ):
            state = world.operations.conveyors[index]
            state.blocked_at = max(state.blocked_at, last_step)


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
    if person.squeezed and along > passage.length / 2:  # someone before its end cannot give way
        state.blocked_at = max(state.blocked_at, clock.step)
    person.squeezed = False
    along -= _THRESHOLD
    if along > -1e-6:
        person.vx, person.vy = passage.speed * passage.tx, passage.speed * passage.ty
    else:
        if person.vx == 0 and person.vy == 0:
            person.vx, person.vy = person.side_x, person.side_y
        stride = (person.vx * passage.tx + person.vy * passage.ty) * world.law.dt
        if along + stride > 0:
            person.vx, person.vy = person.vx * (-along / stride), person.vy * (-along / stride)
    if state.blocked_at < clock.step - 1:
        person.progress_at = clock.time


@inlined
def _number_in_line(world: World, index: int) -> int:
    passages, number = world.facilities.passages, 0
    for other in range(index if passages[index].kind == GATE else 0):
        number += passages[other].element == passages[index].element
    return number
