"""The soft push of walls, and the slide along them."""

from sfm.compiler.exact import LOG2_E, halved, length
from sfm.compiler.jit import inlined
from sfm.physics.station.law import Law

_GRAZING = 0.1  # sine of the angle between route and wall under which the slide fades


@inlined
def wall_push(gap: float, law: Law) -> float:
    """min(cap, A exp(−gap/B) + K max(0, −gap)); the gap runs from the body's rim and is negative inside."""
    if gap >= law.wall_range:
        return 0.0
    soft = law.wall_a * halved(max(gap, -60 * law.wall_b), LOG2_E / law.wall_b)
    return min(law.wall_cap, soft + law.wall_k * max(0.0, -gap))


@inlined
def jamb_relief(back_from_left: float, back_from_right: float, law: Law) -> float:
    """What is taken off the backward push of two jambs, which would shut a door that a body fits."""
    return (1 - law.jamb_braking) * 2 * min(back_from_left, back_from_right)


@inlined
def slide(
    wall: tuple[float, float],
    drive: tuple[float, float],
    heading: tuple[float, float],
    route: tuple[float, float],
    velocity: tuple[float, float],
    speed: float,
    law: Law,
) -> tuple[float, float]:
    """The push along a wall that fights the drive and is in the way of the `route`'s direction.

    It stops at the desired `speed`, and a wall that runs alongside gives none, so it is no motor.
    """
    size = length(wall[0], wall[1])
    if size <= law.slide_above or wall[0] * drive[0] + wall[1] * drive[1] >= 0:
        return 0.0, 0.0
    tx, ty = wall[1] / size, -wall[0] / size  # to the left of someone who faces the wall
    agreement = tx * heading[0] + ty * heading[1]
    if (agreement if abs(agreement) > 1e-9 else law.side) < 0:
        tx, ty = -tx, -ty
    room = (speed - (velocity[0] * tx + velocity[1] * ty)) / law.dt - (drive[0] * tx + drive[1] * ty)
    in_the_way = min(max(-(wall[0] * route[0] + wall[1] * route[1]) / (size * _GRAZING), 0.0), 1.0)
    push = min(law.slide_a * in_the_way, max(room, 0.0))
    return push * tx, push * ty
