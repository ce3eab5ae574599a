"""How far a hard disc gets before it meets another."""

import math

from sfm.compiler.jit import inlined


@inlined
def free_share(px: float, py: float, dx: float, dy: float, apart: float) -> float:
    """The share of the move d that keeps a centre `apart` from a neighbour at p, or brings it no nearer."""
    closing, excess = px * dx + py * dy, px * px + py * py - apart * apart
    discriminant = closing * closing - (dx * dx + dy * dy) * excess
    if closing <= 0 or discriminant <= 0:
        return 1.0
    return min(max(excess, 0.0) / (closing + math.sqrt(discriminant)), 1.0)
