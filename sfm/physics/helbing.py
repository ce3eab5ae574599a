"""The social force model of Helbing and Molnár (1995). α is the person acted on, β the other."""

import math
from collections.abc import Callable
from typing import NamedTuple

from sfm.compiler.exact import Real, exp, fma, length, select, sin_cos, sqrt
from sfm.compiler.jit import inlined
from sfm.spec.helbing import HelbingParameters

_ROOT_HALF = math.sqrt(0.5)


class Repulsion(NamedTuple):
    """A potential strength · exp(−distance / decay), and the view that weights its force."""

    strength: float  # m²/s²
    decay: float  # m
    view_edge: float  # cos φ · |cos φ|
    unseen_weight: float


class Law(NamedTuple):
    dt: float
    tau: float
    people: Repulsion
    walls: Repulsion
    look_ahead: float
    max_speed_factor: float
    wall_margin: float


def law_of(given: HelbingParameters) -> Law:
    _, cosine = sin_cos(given.view_angle * (math.pi / 180))
    # An all-round view has no edge for rounding to fall over.
    edge = -2.0 if given.view_angle == 180 else cosine * abs(cosine)
    people = Repulsion(given.person_strength, given.person_range, edge, given.unseen_weight)
    walls = Repulsion(
        given.wall_strength, given.wall_range, edge, given.unseen_weight if given.walls_weighted else 1.0
    )
    return Law(
        given.dt, given.tau, people, walls, given.look_ahead, given.max_speed_factor, given.wall_margin
    )


@inlined
def driving_force(
    desired_speed: float, ex: float, ey: float, vx: float, vy: float, tau: float
) -> tuple[float, float]:
    """(v⁰ e − v) / τ."""
    rate = 1 / tau
    return (desired_speed * ex - vx) * rate, (desired_speed * ey - vy) * rate


@inlined
def stride(vx: float, vy: float, ex: float, ey: float, look_ahead: float) -> tuple[float, float]:
    """s = |v| Δt e: from β to the second focus of their ellipse."""
    distance = length(vx, vy) * look_ahead
    return distance * ex, distance * ey


@inlined
def in_view(ex: Real, ey: Real, fx: Real, fy: Real, view_edge: float) -> Real:
    """e · (−f) ≥ |f| cos φ, with both sides squared and their signs kept."""
    against = fma(ex, fx, ey * fy)
    return against * abs(against) <= fma(fx, fx, fy * fy) * -view_edge


@inlined
def pair_force(
    rx: Real, ry: Real, sx: Real, sy: Real, ex: Real, ey: Real, law: Repulsion, exp: Callable[[Real], Real]
) -> tuple[Real, Real]:
    """β's force on α, weighted by α's view; r = r_α − r_β, s is β's stride and e is α's direction.

    With d = r − s, q = r·d, k = r × s and p = |r||d| = √(q² + k²), the ellipse through α has 2b² = p + q, and
    the hyperbola with the same foci has 2c² = p − q. Differentiating gives

        ∇b = (b (r + d) + sign(k) c (s_y, −s_x)) / 2p.

    As 2bc = |k|, the smaller of b and c follows from the larger, so nothing cancels, not even on the segment
    between the foci, where b = 0. There sign(0) = 1 sends α to β's right. At a focus the force is zero.
    """
    dx, dy = rx - sx, ry - sy
    q = fma(rx, dx, ry * dy)
    k = rx * sy - ry * sx  # not fused: it must be exactly zero on the segment
    p = length(q, k)
    larger = p + abs(q)
    # b and sign(k) c, both times √(2 · larger)
    outside = q >= 0.0
    b = select(outside, larger, abs(k))
    c = select(outside, k, select(k < 0.0, -larger, larger))
    ux, uy = fma(b, rx + dx, c * sy), fma(b, ry + dy, -(c * sx))
    inverse = select(p > 0.0, 1.0 / (p * sqrt(larger)), 0.0)
    falloff = exp(b * p * (-_ROOT_HALF / law.decay) * inverse)
    peak = law.strength / law.decay * _ROOT_HALF / 2
    seen = in_view(ex, ey, ux, uy, law.view_edge)
    size = select(seen, inverse, inverse * law.unseen_weight) * peak * falloff
    return size * ux, size * uy


@inlined
def wall_force(
    distance: float, nx: float, ny: float, ex: float, ey: float, law: Repulsion
) -> tuple[float, float]:
    """(U⁰/R) exp(−distance / R) along the unit vector n from the wall to α, weighted by α's view."""
    rate = 1 / law.decay
    weight = select(in_view(ex, ey, nx, ny, law.view_edge), 1.0, law.unseen_weight)
    size = weight * law.strength * rate * exp(-distance * rate)
    return size * nx, size * ny


@inlined
def capped(wx: float, wy: float, max_speed: float) -> tuple[float, float]:
    """v = w g(v_max / |w|)."""
    speed = length(wx, wy)
    factor = select(speed > max_speed, max_speed / speed, 1.0)
    return wx * factor, wy * factor


def reach(law: Repulsion, tolerance: float, longest_stride: float = 0.0) -> float:
    """The b (for walls, the distance) beyond which the force is below `tolerance`.

    On the ellipse |∇b| is largest at the tips, where it is √(1 + s²/4b²).
    """
    low, high = 0.0, 100 * law.decay
    for _ in range(30):
        b = (low + high) / 2
        steepest = length(1.0, longest_stride / (2 * b))
        too_strong = law.strength / law.decay * exp(-b / law.decay) * steepest >= tolerance
        low, high = (b, high) if too_strong else (low, b)
    return high
