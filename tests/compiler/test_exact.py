"""The portable functions against 40 digits."""

import math
from decimal import Decimal, localcontext

import numba
import numpy as np
import pytest

from sfm.compiler.exact import LOG2_E, exp, halved, sin_cos
from sfm.compiler.lanes import lane_count, load, store, total, zero_lanes

doubles, singles = zero_lanes(numba.float64, 4), zero_lanes(numba.float32, 8)


def on_lanes(zeros):
    @numba.njit
    def halve_all(x, rate):
        result = np.empty_like(x)
        for at in range(0, len(x), lane_count(zeros())):
            store(result, at, halved(load(zeros(), x, at), rate))
        return result

    return halve_all


@numba.njit
def on_floats(x, rate):
    return np.array([halved(value, rate) for value in x])


# The compiled form, its precision, and the most halvings.
FORMS = {
    "floats": (on_floats, np.float64, 900),
    "lanes": (on_lanes(doubles), np.float64, 900),
    "lanes32": (on_lanes(singles), np.float32, 72),
}


def ulps_off(results, exponents):
    """How far the results are from e to these powers."""
    with localcontext(prec=40):
        errors = [float(Decimal(float(y)) - power.exp()) for y, power in zip(results, exponents, strict=True)]
    return np.abs(errors) / np.spacing(results)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("rate", [1.0, LOG2_E / 0.6, 72.0])
def test_halved_is_within_three_ulp(form, rate):
    function, kind, most = FORMS[form]
    random, rate = np.random.default_rng(0), float(kind(rate))
    halvings = [random.uniform(-99, most, 2000), random.uniform(0, 4, 2000), np.arange(0, 8, 0.5)]
    x = (np.concatenate(halvings) / rate).astype(kind)
    with localcontext(prec=40):
        per_unit = Decimal(rate) * Decimal(2).ln()
        assert ulps_off(function(x, rate), [-Decimal(float(value)) * per_unit for value in x]).max() <= 3


@pytest.mark.parametrize("form", FORMS)
def test_halved_is_one_at_zero_and_levels_off(form):
    function, kind, most = FORMS[form]
    x = np.array([0, 1, 10, most, most + 1, 1e30, np.inf, np.nan], kind)
    assert function(x, 1.0).tolist() == [1, 0.5, 2.0**-10] + [2.0**-most] * 5


def test_lanes_and_floats_give_the_same_bits():
    x = np.random.default_rng(0).uniform(0, 60, 1000)
    assert FORMS["lanes"][0](x, 2.4).tolist() == on_floats(x, 2.4).tolist()


def test_compiled_exp_meets_its_bound():
    x = np.random.default_rng(0).uniform(-100, 60, 2000)
    results = numba.njit(lambda x: np.array([exp(value) for value in x]))(x)
    assert (ulps_off(results, map(Decimal, x)) <= 3 + abs(x) / 4).all()


def test_sin_cos_meets_its_bound():
    for angle in np.linspace(-math.pi, math.pi, 721):
        assert sin_cos(angle) == pytest.approx((math.sin(angle), math.cos(angle)), rel=0, abs=2e-15)


def test_lanes_add_up_half_upon_half():
    # From left to right, the first 1 would be lost.
    assert numba.njit(lambda x: total(load(doubles(), x, 0)))(np.array([1e20, 1, -1e20, 1])) == 2
