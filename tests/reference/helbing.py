"""The `helbing` model on the walkway, formula by formula in 50 digits. It shares no code with sfm."""

import math
from dataclasses import dataclass
from decimal import Decimal, localcontext

DIGITS = 50
DEFAULTS = {
    "dt": 0.2,
    "tau": 0.5,
    "person_strength": 2.1,
    "person_range": 0.3,
    "wall_strength": 10.0,
    "wall_range": 0.2,
    "look_ahead": 2.0,
    "view_angle": 45.0,
    "unseen_weight": 0.5,
    "walls_weighted": True,
    "max_speed_factor": 1.3,
    "wall_margin": 1e-3,
}
PAPER = {"view_angle": 100.0, "walls_weighted": False}


class Vector:
    def __init__(self, x, y):
        self.x, self.y = Decimal(x), Decimal(y)

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y)

    def __sub__(self, other):
        return Vector(self.x - other.x, self.y - other.y)

    def __mul__(self, factor):
        return Vector(self.x * factor, self.y * factor)

    def __truediv__(self, divisor):
        return Vector(self.x / divisor, self.y / divisor)

    def __matmul__(self, other):
        return self.x * other.x + self.y * other.y

    def __abs__(self):
        return (self @ self).sqrt()


@dataclass
class Walker:
    r: Vector
    v: Vector
    w: Vector
    e: Vector
    desired_speed: Decimal
    goal: Vector


class Walkway:
    """`rows` hold x, y, vx, vy, desired_speed, goal_x, goal_y; an infinite goal_x is the walkway's gate."""

    def __init__(self, rows, length=50.0, width=10.0, **parameters):
        self.length, self.width, self.wall_stops = Decimal(length), Decimal(width), 0
        for name, default in DEFAULTS.items():
            setattr(self, name, Decimal(parameters.pop(name, default)))
        assert not parameters, f"unknown parameters {parameters}"
        self.walkers = []
        with localcontext(prec=DIGITS):
            for x, y, vx, vy, speed, goal_x, goal_y in rows:
                r, v, goal = Vector(x, y), Vector(vx, vy), Vector(goal_x, goal_y)
                self.walkers.append(Walker(r, v, v, Vector(0, 0), Decimal(speed), goal))
                self._turn(self.walkers[-1])

    def state(self):
        return [[float(value) for value in (a.r.x, a.r.y, a.v.x, a.v.y)] for a in self.walkers]

    def step(self):
        with localcontext(prec=DIGITS):
            forces = [self._total_force(a) for a in self.walkers]
            for a, force in zip(self.walkers, forces, strict=True):
                self._move(a, force)
                self._turn(a)

    def potential(self, r, stride):
        return self.person_strength * (-_semi_minor_axis(r, stride) / self.person_range).exp()

    def pair_force(self, r, stride):
        """On someone at `r` from a person with this stride, before the view weight."""
        if abs(r) == 0 or abs(r - stride) == 0:
            return Vector(0, 0)
        if r.x * stride.y == r.y * stride.x and r @ (r - stride) < 0:
            # Between the foci the formula is 0/0: take its limit from the other's right-hand side.
            r = r + Vector(stride.y, -stride.x) * (abs(r) * abs(r - stride) / (stride @ stride) / 10**13)
        d = r - stride
        gradient = (r / abs(r) + d / abs(d)) * ((abs(r) + abs(d)) / (4 * _semi_minor_axis(r, stride)))
        return gradient * (self.potential(r, stride) / self.person_range)

    def _total_force(self, a):
        force = (a.e * a.desired_speed - a.v) / self.tau
        for b in self.walkers:
            if b is not a:
                r = a.r - b.r
                r.x -= self.length * round(r.x / self.length)
                force += self._weighted(a, self.pair_force(r, b.e * (abs(b.v) * self.look_ahead)))
        for wall_y in (0, self.width):
            r = a.r - Vector(a.r.x, wall_y)
            push = r / abs(r) * (self.wall_strength / self.wall_range * (-abs(r) / self.wall_range).exp())
            force += self._weighted(a, push) if self.walls_weighted else push
        return force

    def _weighted(self, a, force):
        cosine = Decimal(round(math.cos(math.radians(self.view_angle)), 16))
        seen = self.view_angle == 180 or a.e @ (force * -1) >= abs(force) * cosine
        return force if seen else force * self.unseen_weight

    def _move(self, a, force):
        a.w += force * self.dt
        cap = self.max_speed_factor * a.desired_speed
        a.v = a.w if abs(a.w) <= cap else a.w * (cap / abs(a.w))
        move = a.v * self.dt
        if not 0 < a.r.y + move.y < self.width:
            gap = a.r.y if move.y < 0 else self.width - a.r.y
            move *= max(gap - self.wall_margin, 0) / abs(move.y)
            a.v = a.w = Vector(a.v.x, 0)
            self.wall_stops += 1
        a.r += move
        a.r.x -= self.length * math.floor(a.r.x / self.length)

    def _turn(self, a):
        if a.goal.x.is_infinite():
            a.e = Vector(Decimal(1).copy_sign(a.goal.x), 0)
        elif abs(a.goal - a.r) > 0:
            a.e = (a.goal - a.r) / abs(a.goal - a.r)


def _semi_minor_axis(r, stride):
    return ((abs(r) + abs(r - stride)) ** 2 - stride @ stride).sqrt() / 2
