"""Trains and pick-ups: who gets a place, boarding at the doors, and who is left behind."""

import math

from sfm.compiler.exact import length
from sfm.compiler.jit import inlined
from sfm.engine.facilities.state import ARRIVED, BOARDED, BOARDING, LEFT_BEHIND, WALKING, log
from sfm.engine.facilities.venues import free_spot, leave
from sfm.engine.world import NO_PLACE, ON_TIME, Person, World
from sfm.scene.facilities import NONE, PICK_UP, TRAIN
from sfm.scene.ways import has_reached

_CROWDED_DOOR = 1.0  # s that each person takes at least, as people reckon it
_IN_GOOD_TIME = 2.0  # times the free walk to the nearest door


@inlined
def run_vehicles(world: World) -> None:
    time = world.clock[0].time + ON_TIME
    for index, venue in enumerate(world.facilities.venues):
        vehicle = world.operations.vehicles[index]
        if (venue.kind != PICK_UP and venue.kind != TRAIN) or not _is_expected(world, index):
            continue
        call = venue.times[0] + vehicle.served
        if time < world.facilities.times[call, 0] or _is_emptying(world, index, call):
            continue
        _call_up(world, index)
        if time >= world.facilities.times[call, 1]:
            _depart(world, index)


@inlined
def _is_expected(world: World, index: int) -> bool:
    """Whether a vehicle is at this venue or will come."""
    times = world.facilities.venues[index].times
    return times[0] + world.operations.vehicles[index].served < times[1]


@inlined
def _is_emptying(world: World, index: int, call: int) -> bool:
    """Whether someone on this train has yet to alight; until then nobody boards, and it does not leave."""
    is_last = call + 1 == world.facilities.venues[index].times[1]
    next_arrival = math.inf if is_last else world.facilities.times[call + 1, 0]
    for crowd in world.itineraries.crowds:
        waits = crowd.train == index and crowd.next_entrant < crowd.end_entrant
        if waits and world.itineraries.due[crowd.next_entrant] < next_arrival - ON_TIME:
            return True
    return False


@inlined
def _call_up(world: World, index: int) -> None:
    """Give the free places to those who have waited longest."""
    venue, vehicle = world.facilities.venues[index], world.operations.vehicles[index]
    while vehicle.called < venue.capacity:
        first, since = NONE, (math.inf, 0)
        for slot in range(world.clock[0].inside):
            other = world.people[slot]
            if other.venue == index and other.activity != BOARDING and (other.queued, other.id + 0) < since:
                first, since = slot, (other.queued, other.id + 0)
        if first == NONE:
            return
        person = world.people[first]
        vehicle.called += 1
        if venue.kind == PICK_UP:
            _take_aboard(world, person)
        else:
            free_spot(world, person)
            _head_for_door(world, person, venue)


@inlined
def _head_for_door(world: World, person: Person, venue: Person) -> None:
    """The door that they expect to be through first."""
    time, booked, soonest = world.clock[0].time, world.operations.door_booked, math.inf
    shortest = math.inf
    for number in range(venue.doors[0], venue.doors[1]):
        door = world.facilities.doors[number]
        walk = length(door.x - person.x, door.y - person.y) / person.desired_speed
        shortest = min(shortest, walk)
        if max(time + walk, booked[number]) + walk / 4 < soonest:
            soonest, person.door, person.place = (
                max(time + walk, booked[number]) + walk / 4,
                number,
                door.place,
            )
    booked[person.door] = max(booked[person.door], time) + max(venue.door_interval, _CROWDED_DOOR)
    # Whoever is still outside after this time was left behind.
    person.until = person.queued + _IN_GOOD_TIME * shortest
    person.activity, person.lost, person.best_left = BOARDING, True, math.inf


@inlined
def board(world: World, person: Person) -> None:
    """Take someone who has a place aboard, if they are at their door and it is free."""
    time, free_at = world.clock[0].time, world.operations.door_free_at
    # No stall, since the train leaves; but they may be idle long enough to find a way round those who stand.
    person.progress_at = max(person.progress_at, time - world.stall_seconds / 2)
    at_door = has_reached(world.routes, person.place, person.x, person.y, person.x, person.y)
    if at_door and time >= free_at[person.door] - ON_TIME:
        since = free_at[person.door] if time - free_at[person.door] < world.law.dt else time
        free_at[person.door] = since + world.facilities.venues[person.venue].door_interval
        _take_aboard(world, person)


@inlined
def turn_back(world: World, person: Person) -> None:
    """Someone whom a stream has carried onto a stair gives up their spot or place, and finds the way anew."""
    if person.activity == BOARDING:
        world.operations.vehicles[person.venue].called -= 1
    free_spot(world, person)
    person.activity, person.venue, person.place, person.queued = WALKING, NONE, NO_PLACE, math.nan


@inlined
def _take_aboard(world: World, person: Person) -> None:
    _log(world, person, BOARDED)
    leave(world, person)


@inlined
def _depart(world: World, index: int) -> None:
    for slot in range(world.clock[0].inside):
        person = world.people[slot]
        if person.venue == index:
            # Someone who had a place, and came too late to walk to a door, has only missed the train.
            if person.activity != BOARDING or world.clock[0].time >= person.until:
                _log(world, person, LEFT_BEHIND)
            if person.activity == BOARDING:
                person.activity, person.place = ARRIVED, world.facilities.venues[index].place
    vehicle = world.operations.vehicles[index]
    vehicle.served, vehicle.called = vehicle.served + 1, 0


@inlined
def _log(world: World, person: Person, event: int) -> None:
    element, number = (
        world.facilities.venues[person.venue].element,
        world.operations.vehicles[person.venue].served,
    )
    log(world, person, element, event, number, person.queued, world.clock[0].time)
