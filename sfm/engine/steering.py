"""Following a route: reaching its stops, choosing among places, and the direction to walk in."""

import numpy as np

from sfm.compiler.jit import inlined
from sfm.compiler.team import Team, share
from sfm.engine.goals import set_course
from sfm.engine.itineraries import QUEUE_METRES
from sfm.engine.world import GONE, NO_PLACE, Person, World
from sfm.scene.berths import swing_wider
from sfm.scene.ways import find_way, follow_way, has_reached, way_length

_SURVEY_SECONDS = 1.0
_FLOW_SECONDS = 8.0  # over which a place's flow is smoothed
_RETHINK_SECONDS = 4.0
_WORTH_TURNING = 0.85  # another place must promise this share of the time, less a second
_JAMMED = 0.35  # of the desired speed
_HELD_UP = 0.6  # of the desired speed; anyone slower swings wider at a turn
_SWING_SPEED = 1.0  # m/s
_GETTING_GOING = 2.0  # s
_SLOWEST_FLOW = 0.05  # people/s


def steer_on_routes(world: World, team: Team) -> None:
    time, tally = world.clock[0].time, world.tallies[team.member]
    for slot in share(team, world.clock[0].inside):
        person = world.people[slot]
        if person.stop == NO_PLACE:
            set_course(person, 0.0, 0.0, 0.0, time)
            continue
        _pass_stops(world, team, person)
        if person.place == GONE:
            tally.leavers += 1
            tally.last_progress = time
            continue
        if person.lost:
            find_way(world.routes, person)
            person.lost = False
        held_up = person.vx * person.ex + person.vy * person.ey < _HELD_UP * person.desired_speed
        if held_up and time > person.sets_off + _GETTING_GOING:
            swing_wider(person, _SWING_SPEED * world.law.dt)
        ex, ey, metres_left = follow_way(world.routes, person)
        set_course(person, ex, ey, metres_left, time)
        if person.desired_speed > 0:
            tally.walkers += 1
            tally.last_progress = max(tally.last_progress, person.progress_at)


@inlined
def _pass_stops(world: World, team: Team, person: Person) -> None:
    while True:
        stop = world.itineraries.stops[person.stop]
        if person.place == NO_PLACE:
            _head_for(world, person, _best_place(world, person, stop, False)[0])
        # Any place of the stop will do, such as an exit that they are pushed through on the way to another.
        reached = False
        for choice in range(stop.first, stop.end):
            place = world.itineraries.choices[choice]
            reached |= has_reached(world.routes, place, person.last_x, person.last_y, person.x, person.y)
        if not reached or world.clock[0].time < person.sets_off:
            return
        world.itineraries.arrivals[team.member, person.place] += 1
        world.itineraries.last_arrival[team.member, person.place] = world.clock[0].time
        if stop.last:
            person.place = GONE
            return
        person.stop, person.place = person.stop + 1, NO_PLACE


@inlined
def _head_for(world: World, person: Person, place: int) -> None:
    person.place, person.lost = place, True
    person.best_left, person.progress_at = np.inf, world.clock[0].time


@inlined
def _best_place(world: World, person: Person, stop: Person, by_time: bool) -> tuple[int, float, float]:
    """The nearest or quickest place of a stop, what it costs, and the metres to it."""
    plans = world.itineraries
    best, least, its_metres = plans.choices[stop.first], np.inf, np.inf
    for choice in range(stop.first, stop.end if stop.end - stop.first > 1 else stop.first):
        place = plans.choices[choice]
        metres = way_length(world.routes, place, person.x, person.y, person.radius)
        cost = _seconds_to(plans.queues[place], metres, person.desired_speed) if by_time else metres
        if cost < least - 1e-6:
            best, least, its_metres = place, cost, metres
    return best, least, its_metres


@inlined
def _seconds_to(queue: Person, metres: float, speed: float) -> float:
    """The walk, or the time that those nearer the place take to pass it, whichever is longer."""
    return max(metres / speed, queue.ahead[_bin(metres)] / queue.capacity)


@inlined
def _bin(metres: float) -> int:
    return int(min(max(metres, 0.0), QUEUE_METRES - 1))


def choose_quickest(world: World, team: Team) -> None:
    """Let a few people at a time think again, one after another, so that they do not all turn at once."""
    if team.member != 0:
        return
    clock, plans = world.clock[0], world.itineraries
    steps_per_survey = max(round(_SURVEY_SECONDS / world.law.dt), 1)
    if clock.step % steps_per_survey == 0:
        _survey_queues(world, steps_per_survey * world.law.dt)
    steps_per_turn = max(round(_RETHINK_SECONDS / world.law.dt), 1)
    for rank in range(clock.inside):
        if (world.present[rank] + clock.step) % steps_per_turn != 0:
            continue
        person = world.people[world.slot_of[world.present[rank]]]
        if person.place >= 0 and person.desired_speed > 0 and plans.stops[person.stop].quickest:
            now = _seconds_to(plans.queues[person.place], person.metres_left, person.desired_speed)
            place, seconds, metres = _best_place(world, person, plans.stops[person.stop], True)
            if place != person.place and seconds < _WORTH_TURNING * now - 1:
                for further in range(_bin(person.metres_left), QUEUE_METRES):
                    plans.queues[person.place].ahead[further] -= 1
                for further in range(_bin(metres), QUEUE_METRES):
                    plans.queues[place].ahead[further] += 1
                _head_for(world, person, place)


@inlined
def _survey_queues(world: World, seconds: float) -> None:
    """Count who heads where, and learn each place's capacity from the flow through it while it is jammed."""
    queues = world.itineraries.queues
    for queue in queues:
        queue.jammed = 0
        for metres in range(QUEUE_METRES):
            queue.ahead[metres] = 0
    for slot in range(world.clock[0].inside):
        person = world.people[slot]
        if person.place >= 0 and person.desired_speed > 0 and person.sets_off <= world.clock[0].time:
            queues[person.place].ahead[_bin(person.metres_left)] += 1
            speed = person.vx * person.ex + person.vy * person.ey
            queues[person.place].jammed += speed < _JAMMED * person.desired_speed
    for place, queue in enumerate(queues):
        arrivals = 0
        for counts in world.itineraries.arrivals:
            arrivals, counts[place] = arrivals + counts[place], 0
        for metres in range(1, QUEUE_METRES):
            queue.ahead[metres] += queue.ahead[metres - 1]
        queue.flow += (arrivals - queue.flow * seconds) / _FLOW_SECONDS
        if queue.jammed >= 5 and queue.flow > 0:
            queue.capacity += (queue.flow - queue.capacity) * seconds / _FLOW_SECONDS
        queue.capacity = max(queue.capacity, queue.flow, _SLOWEST_FLOW)
