"""The collision-free headway of Tordeux, Chraibi and Seyfried (2015)."""

import math

from sfm.compiler.exact import Real, fma, select
from sfm.compiler.jit import inlined
from sfm.physics.station.law import Law


@inlined
def gap_ahead(px: Real, py: Real, gap: Real, hx: float, hy: float, law: Law) -> Real:
    """The gap to a neighbour who is ahead within the band; infinite for any other."""
    in_band = (fma(px, hx, py * hy) > 0.0) & (abs(fma(py, hx, px * -hy)) < law.headway_band / 2)
    return select(in_band, gap, math.inf)


@inlined
def allowed_speed(gap: Real, alignment: Real, law: Law) -> Real:
    """gap / T; negative where bodies overlap."""
    return select(alignment < -law.alignment, gap * (1 / law.oncoming_time_gap), gap * (1 / law.time_gap))


@inlined
def gives_way(px: Real, py: Real, ex: float, ey: float, its_ex: Real, its_ey: Real) -> Real:
    """Whether the neighbour heads for the walker more directly than the walker for them.

    Two who converge on a narrow door each have the other ahead, and would wait for ever. This holds for
    one of them only: the one who is further from the door.
    """
    return fma(px, its_ex, py * its_ey) < -abs(fma(px, ex, py * ey))
